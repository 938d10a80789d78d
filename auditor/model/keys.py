"""What a counter's key is made of. Parts survive hashing, so rules reason about them and not about text."""

from enum import Enum, auto

from msgspec import Struct

from auditor.model.release import Feature, Release
from auditor.source.span import Span


class Part(Enum):
    CONSTANT = auto()
    ADDRESS = auto()
    PEER = auto()
    USER = auto()
    SESSION = auto()
    TENANT = auto()
    ROUTE = auto()
    DOMAIN = auto()
    ROUTE_PARAMETER = auto()
    INPUT = auto()
    HEADER = auto()
    COOKIE = auto()
    TIME = auto()
    UNKNOWN = auto()


class KeyPart(Struct, frozen=True):
    """`name` is a constant's text, or which header, field, attribute or parameter is read."""

    kind: Part
    name: str = ""


class VettedPart(KeyPart, frozen=True, kw_only=True):
    """A part that comes from the client, and the code that seems to check or to replace it."""

    at: Span
    proven: bool = False


Key = tuple[KeyPart, ...]
# For each key that a client may be counted under, the kinds of part that tell clients apart.
CountedBy = tuple[tuple[Part, ...], ...]

SESSION_ID = KeyPart(Part.SESSION, "getId()")  # or its CSRF token, which lasts no longer
CHOSEN_BY_CLIENT = frozenset((Part.INPUT, Part.HEADER, Part.COOKIE))
SAME_FOR_ALL = frozenset((Part.CONSTANT, Part.ROUTE, Part.DOMAIN, Part.TIME))
_ACCOUNT_WORDS = (
    *("mail", "user", "login", "account", "credential", "identi", "member", "nick", "handle", "customer", "employee"),
    *("phone", "mobile", "msisdn", "recipient", "number"),
)


def is_shared(key: Key) -> bool:
    """Whether every client of a route has this same key."""
    return all(part.kind in SAME_FOR_ALL for part in key)


def is_session_id(part: KeyPart) -> bool:
    """Whether a guest gets a new value by sending no cookie."""
    if part.kind is Part.COOKIE:
        return part.name.endswith(("_session", "-session"))
    return part in (SESSION_ID, KeyPart(Part.SESSION, "_token"))


def is_only_peer(key: Key) -> bool:
    """Whether nothing but REMOTE_ADDR tells clients apart."""
    return {part.kind for part in key} - SAME_FOR_ALL == {Part.PEER}


def plain_key(release: Release, has_user: bool) -> Key:
    """What a plain throttle counts by, after its prefix."""
    if not release.newest_has(Feature.SHARED_COUNTER):
        return KeyPart(Part.ROUTE), KeyPart(Part.ADDRESS)
    return (KeyPart(Part.USER),) if has_user else (KeyPart(Part.DOMAIN), KeyPart(Part.ADDRESS))


def names_account(part: KeyPart) -> bool:
    """Whether an input says whose account is meant. A field whose name is a setting is taken for the login field."""
    name = part.name.lower()
    named = name in ("", "name", "to", "tel") or any(word in name for word in _ACCOUNT_WORDS)
    return part.kind is Part.INPUT and named and "agent" not in name


def is_chosen(part: KeyPart) -> bool:
    """Whether a client can change it and still go after the same target."""
    return part.kind in CHOSEN_BY_CLIENT and not names_account(part)


def names_address(header: str) -> bool:
    """Whether proxies use a header of this name to pass on the client's address."""
    return header.lower().endswith(("-ip", "-ipv6", "forwarded-for", "forwarded"))


class Limit(Struct, frozen=True):
    """One allowance. A number that we could not work out is None; an empty key is one counter for all clients."""

    attempts: int | None
    seconds: int | None
    key: Key
    at: Span
    keyed_at: Span | None = None  # the call of by(), if there is one
    counts_selectively: bool = False  # after() decides which responses count
    vetted: tuple[VettedPart, ...] = ()
    fewest: int | None = None  # set where what is in the store can lower `attempts` this far
    as_typed: tuple[KeyPart, ...] = ()  # the inputs in its key that name an account and keep their letter case
    hashed: bool = False  # or reshaped in another way
