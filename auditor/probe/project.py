"""An audited app and the server that runs it."""

from collections.abc import Sequence

from msgspec.structs import replace

from auditor.analysis.site import Site
from auditor.errors import AuditError
from auditor.probe.client import Client
from auditor.probe.prediction import compare
from auditor.probe.result import ProbeResult
from auditor.probe.routes import BaseUrl, choose_targets
from auditor.probe.target import Target


class Deployment:
    def __init__(self, client: Client, home: Target, sites: Sequence[Site]) -> None:
        host = client.own_headers.get("host", "").partition(":")[0] or home.url.host
        self._base = BaseUrl(home.url, host.lower(), client.has_credentials(home))
        self._sites = sites

    def targets(self, path: str | None, method: str, other: Target | None) -> tuple[Target, Target | None]:
        """What the user named, and otherwise what the audit suggests."""
        if path is not None:
            return self._base.target(path, method), other
        if method != "GET":
            raise AuditError(f"--method {method} can change data, so with --project it needs a --route of your choice")
        first, second = choose_targets(self._base, self._sites)
        if other is None:
            return first, second
        return (second if other == first and second else first), other

    def compared(self, result: ProbeResult, target: Target, other: Target | None) -> ProbeResult:
        return replace(result, comparisons=compare(result, self._base, target, other, self._sites))
