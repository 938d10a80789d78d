"""One difference between the sides, before it is traced to an edit and grouped."""

from msgspec import Struct

from auditor.findings.change_kinds import Kind
from auditor.source.span import Span

_ENDLESS = 2**62


class Lead(Struct, frozen=True):
    """A place that is the cause of an effect, if it was edited."""

    at: Span
    is_earlier: bool = False
    onwards: bool = False  # it starts a block, so the first edit a little below it will do


def whole(file: str, is_earlier: bool = False) -> Lead:
    return Lead(Span(file, 0, _ENDLESS), is_earlier)


class Effect(Struct, frozen=True):
    """With a `route`, the text follows its title or a count of routes, and `«its|their»` gives both forms."""

    kind: Kind
    text: str
    home: Lead  # where to point if no edit explains it
    leads: tuple[Lead, ...] = ()  # the likeliest first
    words: tuple[str, ...] = ()  # failing those, an edited line that has one of these, the likeliest first
    route: str | None = None
    harmless: bool = False  # whatever its kind
    of_package: bool = False  # a package brings the route
    by_file: bool = False  # it needs no cause, and is told with its like in the same file
    comes_with: str | None = None  # a package whose new release is the cause, if its home is not edited
