"""What a rule reports."""

from enum import IntEnum

from msgspec import Struct

from auditor.model.witness import Step
from auditor.source.span import Span


class Severity(IntEnum):
    NOTE = 1
    WARNING = 2
    ERROR = 3

    def __str__(self) -> str:
        return self.name.lower()


class Label(Struct, frozen=True):
    at: Span
    message: str
    gives_value: bool = False  # the faulty value is written here
    is_part: bool = False  # another line to edit for the same cause


def value_source(at: Span) -> Label:
    return Label(at, "the value comes from here", gives_value=True)


class Edit(Struct, frozen=True):
    """Replace exactly these bytes. An empty span inserts."""

    at: Span
    text: str


class Root(Struct, frozen=True):
    """The one line behind all the findings of a cause, where they are shown once there are several."""

    label: Label
    message: str  # goes before that of the finding that speaks for all
    advice: str  # takes the place of its advice


class Cause(Struct, frozen=True):
    """Findings whose causes have one name are shown as one. The worst speaks for all, and then the lowest in rank."""

    name: str
    rank: tuple[float, ...] = ()
    # What is left of a finding for which another speaks: a label on its line, and a sentence to add to each text.
    label: str = ""
    message: str = ""
    advice: str = ""
    value_at: Span | None = None  # the line outside PHP that gives the faulty value, and so is the one to edit
    root: Root | None = None


class Finding(Struct, frozen=True):
    """`subject` feeds the fingerprint, so it says what this is about in terms that survive moved lines."""

    subject: str
    message: str  # what happens, with numbers
    advice: str  # what to write instead
    primary: Label
    related: tuple[Label, ...] = ()
    severity: Severity = Severity.WARNING
    witness: tuple[Step, ...] = ()
    fix: tuple[Edit, ...] = ()
    counter: str | None = None  # id of the shared counter, by which reports group findings
    only_seconds: bool = False  # it counts only as a sign that the same finding in another environment is real
    rule: str = ""  # filled in by the run
    cause: Cause | None = None
    only_if: str = ""  # completes "It holds if", where that takes more than its environment
