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
    NEVER_COUNTED = auto()  # code asks for the count, and nothing adds to it
    COUNTED_WHEN_FULL = auto()  # only a request that is refused adds to the count
    OVERWRITTEN = auto()  # the app keeps something else in the cache under its key


class LostLimit(Struct, frozen=True):
    """A limit that is written and can never be reached. It is at the line to edit."""

    limit: Limit
    slip: Slip
    by: Span | None = None  # the call that starts anew, that counts under another key, or that asks for the count


class Limiter(Struct, frozen=True):
    name: str
    at: Span  # the name in RateLimiter::for
    guest: Answer
    user: Answer
    in_route_file: bool = False  # defined by code that route:cache skips
    conditional: bool = False
    lost: tuple[LostLimit, ...] = ()
    asks_guard: bool = False  # it names the guard that has its user, and so needs no middleware to run first
    job_at: Span | None = None  # where job middleware is given its name; both answers are then those for a job
    calls_out: bool = False  # its code goes on to call another service, whose quota it may be there to keep
    silent: bool = False  # it skips some work, such as an alert, and the client's answer stays the same

    @property
    def favours_users(self) -> bool:
        """Whether signed-in users get other numbers than guests do."""
        guest, user = (
            {(limit.attempts, limit.seconds) for outcome in answer.outcomes for limit in outcome}
            for answer in (self.guest, self.user)
        )
        return bool(guest and self.user.outcomes) and guest != user


class MissedName(Struct, frozen=True):
    """The app's middleware hands a limiter's name to Laravel's throttle in such a way that it is taken for a number."""

    name: str
    at: Span
    conditional: bool
    route: int = 0  # here and below, a place in `Application.routes`


class Folder(Enum):
    CODE = auto()
    DATABASE = auto()


class CaseBlindness(Struct, frozen=True):
    """A login finds one account whatever the letter case of a field, which a limiter of its route keeps."""

    by: Folder
    at: Span
    route: int = 0
    field: str = ""
    in_store: bool = False  # the counters are in a database that ignores case too
