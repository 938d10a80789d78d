"""What a counter's key is made of. Parts survive hashing, so rules reason about them and not about text."""

from enum import Enum

from msgspec import Struct

from auditor.source.span import Span


class Part(Enum):
    CONSTANT = "constant"
    ADDRESS = "client address"
    PEER = "peer address"
    USER = "user"
    SESSION = "session value"
    TENANT = "tenant"
    ROUTE = "route"
    DOMAIN = "route's domain"
    ROUTE_PARAMETER = "route parameter"
    INPUT = "request input"
    HEADER = "request header"
    UNKNOWN = "unknown"


class KeyPart(Struct, frozen=True):
    """`name` is a constant's text, or which header, field, attribute or parameter is read."""

    kind: Part
    name: str = ""


Key = tuple[KeyPart, ...]


class Limit(Struct, frozen=True):
    """One allowance. A number that we could not work out is None; an empty key is one counter for all clients."""

    attempts: int | None
    seconds: int | None
    key: Key
    at: Span
    keyed_at: Span | None = None  # the call of by(), if there is one
    counts_selectively: bool = False  # after() decides which responses count
