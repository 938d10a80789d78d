"""The result of one run, as plain data: it holds no tree, no file's content and no variable's value."""

from typing import TYPE_CHECKING

from msgspec import Struct

from auditor.analysis.site import Site
from auditor.findings.finding import Finding, Severity
from auditor.findings.places import Places, Repository
from auditor.model.application import BlindSpot
from auditor.model.coverage import Coverage
from auditor.source.span import Span

if TYPE_CHECKING:
    from rules.manual import Manual


class Reported(Struct, frozen=True):
    """A finding that is neither suppressed nor baselined, once for all the environments in which it holds."""

    finding: Finding
    fingerprint: str
    environments: tuple[str, ...]
    app: str = ""  # the root of its app
    severities: tuple[Severity, ...] = ()  # the worst in each of `environments`
    harm: float = 0  # what a fault of its rule can cost, from 0 to 10


class Notice(Struct, frozen=True):
    """Something about the run and not about the app: a stale baseline entry, a rule that crashed."""

    kind: str  # for machines, such as "stale-baseline"
    message: str
    at: Span | None = None
    fatal: bool = False  # the audit is incomplete because of it


class AuditedApp(Struct, frozen=True):
    root: str
    sites: tuple[Site, ...]  # one for each environment, never empty
    coverage: Coverage = Coverage()
    name: str = ""  # from composer.json, or its folder's where that is still the skeleton's
    rules: tuple[str, ...] = ()  # those that ran
    fail_on: Severity = Severity.WARNING


class Family(Struct, frozen=True):
    id: str
    name: str
    rules: tuple[str, ...]  # whether they ran or not


class Commit(Struct, frozen=True):
    """The one that is checked out. Only what the audit read or looked for is compared with it, and not vendor/."""

    id: str
    changed: tuple[str, ...] = ()  # edited or deleted since
    uncommitted: tuple[str, ...] = ()  # read, and not in the commit, such as `.env`


class Result(Struct, frozen=True):
    """`places`, `manuals`, `repository` and `commit` are empty until `audit.presenting` fills them in."""

    root: str  # where the audited folder is
    apps: tuple[AuditedApp, ...]
    findings: tuple[Reported, ...] = ()
    blind_spots: tuple[BlindSpot, ...] = ()
    notices: tuple[Notice, ...] = ()
    suppressed: int = 0
    baselined: int = 0
    excluded: int = 0  # findings in the paths that the settings exclude
    accepted_rules: frozenset[str] = frozenset()  # those with a suppressed or baselined finding
    families: tuple[Family, ...] = ()
    strict: bool = False  # any blind spot makes the audit incomplete
    verbose: bool = False  # text tells every finding in full
    folder: str = ""  # the tree's root as seen from the working folder, so that a terminal's paths can be opened
    portable: dict[str, str] = {}  # each command in a message, and the same with paths from the audited folder
    places: Places = Places()
    manuals: "dict[str, Manual]" = {}
    repository: Repository = Repository()
    commit: Commit | None = None  # also None where git has none of the app

    @property
    def blocking(self) -> list[Reported]:
        return list(filter(self.blocks, self.findings))

    def blocks(self, reported: Reported) -> bool:
        return any(app.root == reported.app and reported.finding.severity >= app.fail_on for app in self.apps)

    @property
    def incomplete(self) -> bool:
        return any(spot.fatal or self.strict for spot in self.blind_spots) or any(note.fatal for note in self.notices)
