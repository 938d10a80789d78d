"""Named limiters, as their callbacks answer a guest and a signed-in user."""

from msgspec import Struct

from auditor.model.keys import Limit
from auditor.source.span import Span


class Answer(Struct, frozen=True):
    """What a callback gives one kind of client.

    `outcomes` has one list of limits for each way through the callback; an empty list is no limit.
    With no outcomes at all, the callback crashes or could not be read.
    """

    outcomes: tuple[tuple[Limit, ...], ...] = ()
    null_user: Span | None = None  # where a user is dereferenced who is not there


class Limiter(Struct, frozen=True):
    name: str
    at: Span  # the name in RateLimiter::for
    guest: Answer
    user: Answer
    in_route_file: bool = False  # defined by code that route:cache skips
    conditional: bool = False
