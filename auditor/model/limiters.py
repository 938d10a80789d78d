"""Named limiters, as their callbacks answer a guest and a signed-in user."""

from enum import Enum, auto

from msgspec import Struct

from auditor.model.keys import Limit
from auditor.source.span import Span


class Refusal(Struct, frozen=True):
    """A 429 that the app's own code builds. `retry_after` is None when we cannot see all of its headers."""

    at: Span
    retry_after: bool | None
    repair: tuple[tuple[Span, str], ...] = ()  # insertions that hand it the headers that Laravel has prepared


class Answer(Struct, frozen=True):
    """What a callback gives one kind of client.

    `outcomes` has one list of limits for each way through the callback; an empty list is no limit.
    With no outcomes at all, the callback crashes or could not be read.
    """

    outcomes: tuple[tuple[Limit, ...], ...] = ()
    null_user: Span | None = None  # where a user is dereferenced who is not there
    refusals: tuple[Refusal, ...] = ()


class Slip(Enum):
    NOT_RETURNED = auto()
    CHAINED = auto()  # as in Limit::perMinute(5)->perDay(100)


class LostLimit(Struct, frozen=True):
    """A limit that a callback builds and Laravel never gets."""

    limit: Limit
    slip: Slip
    by: Span | None = None  # the call that starts anew


class Limiter(Struct, frozen=True):
    name: str
    at: Span  # the name in RateLimiter::for
    guest: Answer
    user: Answer
    in_route_file: bool = False  # defined by code that route:cache skips
    conditional: bool = False
    lost: tuple[LostLimit, ...] = ()
    asks_guard: bool = False  # it names the guard that has its user, and so needs no middleware to run first
