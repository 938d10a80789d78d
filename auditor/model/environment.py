"""One way in which the app is deployed."""

from msgspec import Struct

from auditor.source.span import Span


class Variable(Struct, frozen=True):
    value: str | None  # None when it is set and we cannot tell to what
    at: Span | None = None  # exactly `NAME=value`, never a neighbour; None on the command line
    secret: bool = False  # the value must not reach any output


class Environment(Struct, frozen=True):
    name: str  # ".env.production", "compose.yaml:app" or "defaults"
    dotenv: dict[str, Variable] = {}  # Laravel loads these during the boot
    process: dict[str, Variable] = {}  # these are there from the start, and win
    complete: bool = True  # False when any other variable may be set too
