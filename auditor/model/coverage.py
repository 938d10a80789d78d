"""What an audit of one app has left out, knowingly."""

from enum import Enum

from msgspec import Struct

from auditor.source.span import Span


class Reading(Enum):
    SOURCE = "source"  # its code is in vendor/ or in the repository, and was run like the app's
    MODEL = "model"
    NO = "no"


class PackageCoverage(Struct, frozen=True):
    name: str
    read: Reading
    is_framework: bool = False
    development_only: bool = False
    caveat: str = ""  # why its source was not read, or what in it was not; whole sentences


class InstalledCode(Struct, frozen=True):
    """Where a package's source lies, and the line by which the user has it."""

    name: str
    folder: str
    required_at: Span
    development_only: bool = False

    def holds(self, at: Span) -> bool:
        return at.file.startswith(f"{self.folder}/")


class Lowered(Struct, frozen=True):
    """The settings give a finding of this rule a lower severity than it has."""

    rule: str
    usual: str
    given: str


class Coverage(Struct, frozen=True):
    packages: tuple[PackageCoverage, ...] = ()
    installed: tuple[InstalledCode, ...] = ()
    unread_deployments: tuple[str, ...] = ()  # tree paths
    helm_values: tuple[str, ...] = ()  # read by convention, in place of what their chart renders
    rules_off: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()  # patterns, as the settings have them
    environments_left_out: tuple[str, ...] = ()
    env_file: str = ""  # the name of the environment that was given in place of the repository's
    variables: tuple[str, ...] = ()  # the names of those that were set for this run
    lowered: tuple[Lowered, ...] = ()

    @property
    def is_narrowed(self) -> bool:
        """Whether the user has kept something out of the audit, or changed it."""
        left_out = self.rules_off or self.excluded or self.environments_left_out
        return bool(left_out or self.env_file or self.variables or self.lowered)
