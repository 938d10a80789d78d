"""An audited app and the server that runs it."""

from msgspec.structs import replace

from auditor.errors import AuditError
from auditor.findings.result import Result
from auditor.probe.client import Client
from auditor.probe.prediction import compare
from auditor.probe.result import CheckId, ProbeResult, Verdict
from auditor.probe.routes import BaseUrl, choose_targets
from auditor.probe.target import Target


class Deployment:
    def __init__(self, client: Client, home: Target, audited: Result) -> None:
        host = client.own_headers.get("host", "").partition(":")[0] or home.url.host
        self._base = BaseUrl(home.url, host.lower(), client.has_credentials(home))
        self._sites = audited.apps[0].sites
        self._clashes = [each.finding for each in audited.findings if each.finding.rule == "shared-throttle-counter"]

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
        comparisons = compare(result, self._base, target, other, self._sites)
        sharing = (each for each in comparisons if each.subject == CheckId.SHARED_COUNTER)
        if not self._clashes or any(Verdict.SHARED in (each.predicted, each.observed) for each in sharing):
            return replace(result, comparisons=comparisons)
        unchecked = max(self._clashes, key=lambda finding: finding.severity).message
        note = (
            f"The audit predicts a shared counter that this probe did not test. {unchecked} Name the routes with "
            "--route, --method, --other and --other-method, or run the commands that `laraudit check --verbose` prints."
        )
        return replace(result, comparisons=comparisons, unchecked=unchecked, notes=(*result.notes, note))
