"""What a user asks of a run."""

from msgspec import Struct

from auditor.findings.finding import Severity


class Request(Struct, frozen=True):
    path: str = "."
    env_file: str | None = None  # audit this environment alone
    environments: tuple[str, ...] = ()  # or these, by name
    variables: dict[str, str] = {}  # process variables
    settings_file: str | None = None
    committed_only: bool = False
    no_vendor: bool = False
    callers: bool = False  # work out who can call every route, and not only those that a rule needs
    deployed_callers: bool = False  # the same, but only in the environments that are deployed, if any is
    skipped: frozenset[str] = frozenset()  # environments to leave unbooted, unless an app has no other
    rules: tuple[str, ...] = ()  # run only these rules and families
    baseline: str | None = None  # in place of the one that the settings name
    no_baseline: bool = False
    fail_on: Severity | None = None  # None leaves it to the settings
    strict: bool = False
    verbose: bool = False

    @property
    def narrowed(self) -> bool:
        """The run leaves out or changes environments, so a finding that it lacks may still be there."""
        return bool(self.env_file or self.environments or self.variables)
