"""Lines of PHP that show only the values that the findings are about."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from auditor.audit.literals import STARS, Literal, literals
from auditor.model.routes import Route
from auditor.php.limits import BoundReached
from auditor.php.syntax import FUNCTIONS, parse
from auditor.source.position import Mask, Positions
from auditor.source.span import Row, Span
from auditor.source.tree import Tree

_Declared = tuple[Span, Route]

_MAX_ROWS = 4
_SEPARATORS = re.compile(r"[/.:,@\\{}?| ]+")


class CodeQuotes:
    """One file's. `pointed_at` are the spans of all findings in it, so that labels on one line share one text."""

    def __init__(
        self, tree: Tree, positions: Positions, path: str, pointed_at: Iterable[Span], routes: Iterable[_Declared]
    ) -> None:
        self._positions = positions
        self._source = tree.read(path)
        self._root = _syntax(self._source)
        self._routes = sorted(routes, key=_start)
        self._route_spans = {route.at for _, route in self._routes}
        self._pointed_at = sorted(pointed_at)
        self._published: dict[Node, set[str]] = {}

    def rows(self, span: Span) -> tuple[Row, ...]:
        """None from a file with a syntax error, in which a string cannot be told from code."""
        if self._root is None:
            return ()
        around = self._positions.surroundings(span, _MAX_ROWS)
        first, last = (bisect_left(self._pointed_at, Span(span.file, at, 0)) for at in (around.start, around.end))
        # What there is to say about a route is published with it.
        subjects = [each for each in (span, *self._pointed_at[first:last]) if each not in self._route_spans]
        found = literals(self._root, span.file, self._source, around.start, around.end)
        masks = [mask for literal in found for mask in self._masks(literal, subjects) if mask.start < mask.end]
        return _tidied(self._positions.excerpt(span, _MAX_ROWS, masks=masks))

    def _masks(self, literal: Literal, subjects: list[Span]) -> Iterator[Mask]:
        start, end = literal.start, literal.end
        subject = next((span for span in subjects if _is_about(span, literal)), None)
        if literal.is_comment:
            yield Mask(start, end, "")
        elif literal.is_small_number:
            return
        elif not (subject or literal.is_name or self._is_published(literal)) or literal.is_secret:
            yield Mask(start, end, STARS)
        elif subject:
            yield from (Mask(start, subject.start, STARS), Mask(subject.end, end, STARS))

    def _is_published(self, literal: Literal) -> bool:
        """Whether the route table spells it out for a route that its statement declares."""
        statement = next((node for node in literal.above if node.type.endswith("_statement")), None)
        if statement is None or not (published := self._words_of(statement)):
            return False
        text = re.sub(r"(\{\w+):\w+", r"\1", literal.text)  # the router keeps a binding's field apart
        if literal.is_middleware:
            text = re.sub(r"^[A-Za-z][\w.-]*", "", text)  # an alias or a group is published as its classes
        return published.issuperset(_SEPARATORS.split(text))

    def _words_of(self, statement: Node) -> set[str]:
        if statement not in self._published:
            first, last = (bisect_left(self._routes, at, key=_start) for at in statement.byte_range)
            texts = {text for _, route in self._routes[first:last] for text in _texts(route)}
            self._published[statement] = {"", *_SEPARATORS.split(" ".join(texts))} if texts else set()
        return self._published[statement]


def _syntax(source: bytes) -> Node | None:
    try:
        root = parse(source)
    except BoundReached:
        return None
    return None if root.has_error else root


def _start(declared: _Declared) -> int:
    return declared[0].start


def _texts(route: Route) -> Iterator[str]:
    yield from (route.uri, route.domain or "", route.name or "", route.action, *route.middleware)
    yield from (*route.methods, *map(str.lower, route.methods))


def _is_about(span: Span, literal: Literal) -> bool:
    """A span that merely passes a closure on is not about what the closure holds."""
    if span.end <= literal.start or literal.end <= span.start:
        return False
    return not any(node.type in FUNCTIONS and span.start < node.start_byte for node in literal.above)


def _tidied(excerpt: list[Row]) -> tuple[Row, ...]:
    """Without tabs, and without the indentation that all rows share."""
    rows = [
        Row(row.number, *(part.replace("\t", "    ") for part in (row.before, row.marked, row.after)))
        for row in excerpt
    ]
    starts = [row.before + row.marked for row in rows]
    indent = min((len(start) - len(start.lstrip(" ")) for start in starts if start.strip()), default=0)
    return tuple(
        Row(row.number, row.before[indent:], row.marked[max(indent - len(row.before), 0) :], row.after.rstrip())
        for row in rows
    )
