"""What middleware and actions do to a request, as far as limits and addresses go."""

from msgspec import Struct

from auditor.source.span import Span


class AddressOverwrite(Struct, frozen=True):
    """App code takes the client's address from a header."""

    header: str
    at: Span
    checks_peer: bool
