"""What middleware and actions do to a request, as far as limits and addresses go."""

from enum import Enum, auto

from msgspec import Struct

from auditor.model.guesses import Hint
from auditor.model.keys import Key
from auditor.model.limiters import Limiter
from auditor.source.span import Span


class AddressOverwrite(Struct, frozen=True):
    """App code takes the client's address from a header."""

    header: str
    at: Span
    checks_peer: bool
    through_proxy: bool = False  # it rewrites X-Forwarded-For, which counts only from a trusted proxy


class Backend(Enum):
    REDIS = auto()
    CACHE = auto()
    RATE_LIMITER = auto()
    REDIS_LIMITER = auto()


class Tally(Struct, frozen=True):
    """One key in which a hand-written limiter counts."""

    at: Span  # the command that counts, or the call of the script that does
    key: Key
    backend: Backend
    is_log: bool  # a sorted set or a list with an entry for each request, as opposed to a number
    expires: bool | None  # None when we cannot tell
    read_at: Span | None = None  # an earlier, separate command on whose answer the request is admitted
    is_flag: bool = False  # only whether the key is there matters, as for a pause between two requests
    timestamp_member: bool = False  # nothing but the time tells one entry of the set from the next


class ScriptCall(Struct, frozen=True):
    """A Lua script sent to Redis. A number that we could not work out is None."""

    at: Span
    declared: int | None  # how many of the values that follow are said to be keys
    given: int | None  # how many values follow
    keys_read: int | None  # the highest index of KEYS in the script
    arguments_read: int | None  # the highest index of ARGV
    number_as_key: int | None = None  # the position, from 1, of a declared key that is a number or the time


class HandLimiter(Limiter, frozen=True):
    """Middleware or an action that counts requests and refuses them by itself. It is named after its class."""

    tallies: tuple[Tally, ...] = ()
    scripts: tuple[ScriptCall, ...] = ()
    guests: bool = True  # a request can get here with no user known
    guards_secret: bool = False  # its action tries a password or a code; asked only if a tally has a `read_at`
    in_component: bool = False  # in a method of a Livewire component, which a request for the route does not call


class Tenancy(Struct, frozen=True):
    """Each tenant has a database of its own, so user ids repeat."""

    at: Span  # what shows it
    separated: tuple[Backend, ...] = ()  # stores whose keys get the tenant added by the package
    middleware: str | None = None  # the class that switches the database, if it is the app's
    everywhere: bool = False  # global middleware looks for the tenant
    hints: tuple[Hint, ...] = ()  # that keys have the tenant in them all the same
