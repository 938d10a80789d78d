"""The route table for a terminal. A route gives its counter's number, and each counter is described once."""

from collections.abc import Callable, Iterator
from itertools import zip_longest

from auditor.analysis.counters import Counter
from auditor.findings.places import Needs
from auditor.findings.result import AuditedApp, Result
from auditor.model.access import Caller
from auditor.model.keys import CountedBy, Part
from auditor.model.routes import Route
from auditor.report import digest, sharing
from auditor.report.formats.text import TextReport, tier_lines
from auditor.report.limits import RouteLimit, route_limits
from auditor.report.terminal import Terminal, cells
from auditor.wording import plural, route_methods, route_path

_METHOD, _CALLER, _DECLARED, _ALONE, _COUNTS, _COUNTER = 7, 7, 11, 8, 10, 7
_CALLERS = {Caller.GUEST: "guest", Caller.SIGNED_IN: "user", Caller.UNKNOWN: "?"}
_SHORT_WHOM: dict[tuple[CountedBy, ...], str] = {
    (((Part.USER,), (Part.ADDRESS,)),): "user/IP",
    (((Part.ADDRESS,), (Part.USER,)),): "user/IP",
    (((),),): "all as 1",
}


def needs(result: Result) -> Needs:
    return Needs()


def render(result: Result, keep: Callable[[Route], bool], terminal: Terminal) -> bytes:
    lines = [line for app in result.apps for line in _Table(app, keep, terminal).lines()]
    return terminal.encode([*lines, *TextReport(result, terminal).caveats()])


class _Table:
    def __init__(self, app: AuditedApp, keep: Callable[[Route], bool], terminal: Terminal) -> None:
        self._app, self._site, self._terminal = app, app.sites[0], terminal
        self._routes = sorted(filter(keep, self._site.app.routes), key=route_path)
        shared = (each for each in sharing.spent_by(self._routes, self._site.counters) if each.route_count > 1)
        self._numbers = {counter: f"#{number}" for number, counter in enumerate(shared, 1)}
        self._left = terminal.width - _CALLER - _DECLARED - _ALONE - _COUNTS - _COUNTER
        self._usual_guards = sharing.usual_guards(self._routes)

    def lines(self) -> Iterator[str]:
        terminal, app = self._terminal, self._app
        name = f"{app.root}: " if app.root else ""
        yield from terminal.wrap(f"{name}{digest.extent(self._site)}, in {self._site.environment.name}")
        yield ""
        if not self._routes:
            yield from ("No route matches.", "")
            return
        heading = f"{'METHOD':{_METHOD}}{'PATH':{self._left - _METHOD}}{'CALLER':{_CALLER}}"
        heading += f"{'DECLARED':{_DECLARED}}{'ALONE':{_ALONE}}"
        yield terminal.paint(f"{heading}{'COUNTS':{_COUNTS}}COUNTER", "bold")
        for route in self._routes:
            yield from self._route(route)
        yield ""
        if legend := " ".join(self._legend()):
            yield from (*terminal.wrap(legend), "")
        for counter, number in self._numbers.items():
            yield from self._counter(counter, number)

    def _legend(self) -> Iterator[str]:
        """What holds for the routes that do not say otherwise."""
        if self._numbers:
            yield "ALONE is what a client gets who calls no other route on the same counter."
            yield "`laraudit trace` shows which routes can use it up."
        if self._usual_guards:
            yield f"Unless a route says otherwise, a user is signed in by {sharing.guards(self._usual_guards)}."
        if any(route.access.csrf for route in self._routes):
            yield "A route that writes and has a session checks CSRF, unless it says otherwise."
        if unknown := sum(route.access.caller is Caller.UNKNOWN for route in self._routes):
            yield f"? marks {plural(unknown, 'route')} where we cannot tell whether a guest gets through."

    def _route(self, route: Route) -> Iterator[str]:
        terminal = self._terminal
        left = terminal.show(f"{route_methods(route):{_METHOD - 1}} {route_path(route)}")
        remarks = [*sharing.provenance(route), *sharing.access_checks(route, self._usual_guards)]
        limits = route_limits(route, self._site.counters)
        rows: list[str] = []
        for above, limit in zip((None, *limits), limits, strict=False):
            repeats = above is not None and above.declared_words == limit.declared_words
            rows += self._limit(limit, ("same",) if repeats else limit.declared_words, remarks)
        if cells(left) >= self._left:
            yield from _folded(left, terminal.width)
            left = ""
        caller = _CALLERS[route.access.caller]
        for row in rows or [""]:
            yield f"{left}{' ' * (self._left - cells(left))}{caller:{_CALLER}}{row}".rstrip()
            left = caller = ""
        if remarks:
            lines = terminal.wrap("; ".join(dict.fromkeys(remarks)), " " * (_METHOD + 2))
            yield from (terminal.paint(line, "dim") for line in lines)

    def _limit(self, limit: RouteLimit, declared: tuple[str, ...], remarks: list[str]) -> Iterator[str]:
        """A row for each declared rate. What is too long for its column goes to `remarks`."""
        remarks += limit.remarks
        counts = _SHORT_WHOM.get(limit.counted_by, limit.whom)
        if len(counts) >= _COUNTS:
            remarks.append(f"counts by {limit.whom}")
            counts = "see below"
        numbers = [self._numbers[counter] for counter in limit.counters if counter in self._numbers]
        numbers = numbers or (["own"] if limit.counters else [])
        rates = [self._terminal.show(word) for word in declared]
        if too_long := [rate for rate in rates if cells(rate) >= _DECLARED]:
            remarks.append(f"declares {', '.join(too_long)}")
            rates = ["see below" if rate in too_long else rate for rate in rates]
        middle = f"{limit.alone_word:{_ALONE - 1}} {counts:{_COUNTS}}"
        for rate, number in zip_longest(rates, numbers, fillvalue=""):
            yield f"{rate:{_DECLARED - 1}} {middle}{number}".rstrip()
            middle = " " * (_ALONE + _COUNTS)

    def _counter(self, counter: Counter, number: str) -> Iterator[str]:
        report = f"{counter.id}: {plural(counter.route_count, 'route')}{_ceiling(counter)}"
        yield from (self._terminal.paint(line, "bold") for line in self._terminal.wrap(report, f"{number} "))
        yield from tier_lines(counter, self._terminal, examples=4)
        yield ""


def _ceiling(counter: Counter) -> str:
    """Where limits differ, it is said whose limit the ceiling is."""
    tightest, *looser = sharing.tiers(counter, examples=1)
    text = f", effective ceiling {sharing.counter_ceiling(counter)}"
    if counter.effective_ceiling is None or all(tier.passes == counter.effective_ceiling for tier in looser):
        return text
    return f"{text}, set by {tightest.examples[0]}" + (f" and {tightest.more:,} more" if tightest.more else "")


def _folded(text: str, width: int) -> Iterator[str]:
    yield text[:width]
    room = width - _METHOD
    yield from (" " * _METHOD + text[start : start + room] for start in range(width, len(text), room))
