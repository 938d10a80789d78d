"""Findings as release 0.1.0 saw them: in the env files of the app's folder, in files named for Compose, and unset."""

from posixpath import dirname

from msgspec.structs import replace

from auditor.deploy.compose.names import has_compose_name
from auditor.deploy.dotenv.names import is_env_file
from auditor.findings.finding import Severity
from auditor.findings.result import AuditedApp, Reported
from auditor.model.environment import DEFAULTS


def in_old_environments(reported: Reported, app: AuditedApp) -> Reported:
    """Its baseline says nothing of any other, so neither their names nor a worse harm there make a finding new."""
    old = {site.environment.name for site in app.sites if _was_known(site.environment.name, app.root)}
    if old.issuperset(reported.environments):
        return reported
    severities = dict(zip(reported.environments, reported.severities, strict=True))
    counted = (severities[name] for name in (old - {DEFAULTS} or old) if name in severities)
    finding = replace(reported.finding, severity=max(counted, default=Severity.NOTE))
    return replace(reported, finding=finding, environments=tuple(filter(old.__contains__, severities)), severities=())


def _was_known(name: str, root: str) -> bool:
    file, colon, _ = name.rpartition(":")
    return has_compose_name(file) if colon else name == DEFAULTS or (dirname(name) == root and is_env_file(name))
