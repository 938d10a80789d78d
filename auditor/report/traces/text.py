"""A trace for a terminal: whole for the most production-like environment, then what differs in the others."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from auditor.analysis.client_address import limiter_address, shown_ways
from auditor.analysis.counters import audiences
from auditor.analysis.stores import VOLATILE_DRIVERS, is_local
from auditor.findings.address_answer import address_answer
from auditor.findings.result import Reported, Result
from auditor.model.access import Caller, Written, writing
from auditor.model.environment import Environment
from auditor.model.routes import Route
from auditor.model.way_in import WayIn
from auditor.report import digest, sharing
from auditor.report.formats.text import COLOURS, TextReport
from auditor.report.terminal import Terminal
from auditor.report.traces import words
from auditor.report.traces.layout import Layout
from auditor.report.traces.limits import limit_lines, sharing_lines
from auditor.report.traces.places import store_place
from auditor.source.span import Span
from auditor.trace.follow import Layer, Trace, TracedApp
from auditor.wording import capitalised, listed, replicas_text, route_title

_MAX_ROUTES = 8  # that may answer instead, or have the same name
_MAX_OF_A_RULE = 3


def render(result: Result, apps: Sequence[TracedApp], terminal: Terminal) -> bytes:
    layout = Layout(result, terminal)
    lines = [line for app in apps for line in _Report(app, layout).lines()]
    return terminal.encode([*lines, *TextReport(result, terminal).caveats()])


class _Report:
    def __init__(self, traced: TracedApp, layout: Layout) -> None:
        self._root, self._layout = traced.app.root, layout
        self._traces = sorted(traced.traces, key=lambda trace: trace.route is None)
        self._answered = [trace for trace in self._traces if trace.route]

    def lines(self) -> Iterator[str]:
        layout, first = self._layout, self._traces[0]
        name = f"{self._root}: " if self._root else ""
        yield from layout.text(f"{name}{digest.extent(first.site)}, in {first.site.environment.name}", 0)
        if self._answered and (without := [each.site.environment.name for each in self._traces if not each.route]):
            yield from layout.text(f"It has no route in {listed(without)}.", 0, "yellow")
        yield ""
        for title, lines in self._sections(first, whole=True).items():
            yield from self._section(title, lines)
        if self._answered:
            yield from self._section("Store", self._stores())
            yield from self._section("Way in", self._ways_in())
            yield from self._section("Findings that touch it", self._findings())
        differing: dict[tuple[tuple[str, tuple[str, ...]], ...], list[str]] = {}
        for trace in self._traces[1:]:
            if changed := tuple(self._differences(first, trace)):
                differing.setdefault(changed, []).append(trace.site.environment.name)
        for changed, names in differing.items():
            yield from (*layout.title(f"== What differs in {listed(names)}"), "")
            for title, lines in changed:
                yield from self._section(title, lines)

    def _differences(self, first: Trace, trace: Trace) -> Iterator[tuple[str, tuple[str, ...]]]:
        if trace.site.app is first.site.app:
            return
        before, now = (self._sections(each, whole=False) for each in (first, trace))
        for title in (now | before) if trace.route else now:
            if now.get(title) != before.get(title):
                yield title, now.get(title, ("  None.",))
        if trace.route:
            old, new = ([_layer(each) for each in one.layers] for one in (first, trace))
            rows = [(f"- {label}", at) for label, at in old if (label, at) not in new]
            rows += [(f"+ {label}", at) for label, at in new if (label, at) not in old]
            if old != new:
                yield "Middleware", tuple(self._layout.table(rows) if rows else self._middleware(trace))

    def _section(self, title: str, lines: Iterable[str]) -> list[str]:
        return [*self._layout.title(title), *body, ""] if (body := list(lines)) else []

    def _sections(self, trace: Trace, whole: bool) -> dict[str, tuple[str, ...]]:
        """Those that follow from the boot alone. Unless `whole`, the long lists are left out."""
        lookup, route, layout = trace.lookup, trace.route, self._layout
        sections: dict[str, Iterable[str]] = {
            "Route": self._route(trace, route) if route else layout.text(words.refusal(lookup, trace.is_certain)),
            "May answer instead" if route else "May answer": self._rivals(trace),
            "At the same address": self._routes(lookup.siblings),
            "Of the same name": self._routes(lookup.namesakes),
            "Nearest routes": self._nearest(trace),
        }
        if route:
            sections |= {
                "Who can call it": layout.text(" ".join(_callers(route))),
                "Limits": limit_lines(trace, route, layout),
                "Shared counters": sharing_lines(trace, layout, with_routes=whole),
                "Middleware, in order": self._middleware(trace) if whole else (),
            }
        return {title: lines for title, section in sections.items() if (lines := tuple(section))}

    def _route(self, trace: Trace, route: Route) -> Iterator[str]:
        layout, found = self._layout, trace.lookup.match.found
        assert found is not None
        yield from layout.table([(route_title(route, all_methods=True), route.at)])
        facts = [
            route.action,
            *([f"named {route.name}"] if route.name else []),
        ]
        facts += sharing.provenance(replace(route, conditional=False))
        facts += ["a fallback"] * found.is_fallback + [f"{found.scheme} only"] * bool(found.scheme)
        yield from layout.text("; ".join(facts))
        if found.doubts:
            yield from layout.text(f"It answers only if {words.conditions(found)}.", 1, "yellow")
        if earlier := trace.lookup.shadowed_by:
            yield from layout.text("No request reaches it, since the router prefers:", 1, "yellow")
            yield from layout.table([(route_title(earlier, all_methods=True), earlier.at)], 2)
        if trace.site.app.blind_spots:
            yield from layout.text("A blind spot, listed below, may hide a route or a limit.", 1, "yellow")

    def _routes(self, routes: Sequence[Route]) -> Iterator[str]:
        yield from self._layout.table([(route_title(each, all_methods=True), each.at) for each in routes[:_MAX_ROUTES]])
        if more := routes[_MAX_ROUTES:]:
            yield from self._layout.text(f"and {len(more):,} more")

    def _rivals(self, trace: Trace) -> Iterator[str]:
        by_condition: dict[str, list[Route]] = {}
        for rival in trace.lookup.match.rivals:
            by_condition.setdefault(words.conditions(rival), []).append(rival.route)
        for condition, routes in by_condition.items():
            yield from self._routes(routes)
            yield from self._layout.text(f"if {condition}" if condition else "otherwise", 2)

    def _nearest(self, trace: Trace) -> Iterator[str]:
        nearest, layout = trace.lookup.nearest, self._layout
        titles = (route_title(each.route, all_methods=True) for each in nearest)
        names = (f" ({each.route.name})" if each.route.name else "" for each in nearest)
        rows = [(title + name, each.route.at) for title, name, each in zip(titles, names, nearest, strict=True)]
        for line, each in zip(layout.table(rows), nearest, strict=True):
            yield from (line, *(layout.text(each.reason, 2) if each.reason else ()))

    def _middleware(self, trace: Trace) -> Iterator[str]:
        digits = len(str(len(trace.layers)))
        numbered = enumerate(map(_layer, trace.layers), 1)
        rows = [(f"{number:{digits}} {label}", at) for number, (label, at) in numbered]
        running = {each.at for each in trace.layers}
        given = [each for each in trace.written.given if each.at not in running]
        rows += _by_line("The route is given", given, self._layout)
        rows += _by_line("It goes without", trace.written.excluded, self._layout)
        return self._layout.table(rows)

    def _stores(self) -> Iterator[str]:
        alike: dict[tuple[str, Span], list[str]] = {}
        for trace in self._answered:
            store, environment = trace.site.app.store, trace.site.environment
            if brake := next(filter(words.is_in_cache, trace.brakes), None):
                text = capitalised(words.store_words(brake, store))
                if store.driver in VOLATILE_DRIVERS:
                    text += ", which keeps no count"
                elif environment.replicas.count > 1 and is_local(store, environment.replicas):
                    text += f", in each of {replicas_text(environment.replicas)}"
                alike.setdefault((text, store_place(store)), []).append(environment.name)
        for row, names in alike.items():
            yield from (*self._layout.table([row]), *self._layout.text(f"in {listed(names)}", 2))

    def _ways_in(self) -> Iterator[str]:
        alike: dict[tuple[str, bool], list[Environment]] = {}
        for site in (trace.site for trace in self._answered):
            answer = address_answer(limiter_address(site.app, site.environment))
            alike.setdefault((answer, bool(shown_ways(site.environment))), []).append(site.environment)
        for (answer, is_shown), environments in alike.items():
            if is_shown:
                ways = ((f"{each.name}: {_hops(way)}", way.at) for each in environments for way in shown_ways(each))
                yield from self._layout.table(list(dict.fromkeys(ways)))
            else:
                yield from self._layout.text(f"{listed(each.name for each in environments)}: no front is shown")
            yield from self._layout.text(answer, 2)

    def _findings(self) -> Iterator[str]:
        layout = self._layout
        where: dict[str, list[str]] = {}
        for trace in self._answered:
            for each in trace.findings:
                where.setdefault(each.fingerprint, []).append(trace.site.environment.name)
        by_rule: dict[str, list[Reported]] = {}
        for each in {each.fingerprint: each for trace in self._answered for each in trace.findings}.values():
            by_rule.setdefault(each.finding.rule, []).append(each)
        if not by_rule:
            yield from layout.text("None. `laraudit check` has those about the whole app.")
        for rule, found in sorted(by_rule.items(), key=lambda pair: -max(each.finding.severity for each in pair[1])):
            for each in found[:_MAX_OF_A_RULE]:
                finding, names = each.finding, where[each.fingerprint]
                tag = layout.terminal.paint(f"{finding.severity}[{rule}]", "bold", COLOURS[finding.severity])
                yield f"  {tag}  {layout.terminal.show(layout.place(finding.primary.at))}"
                holds = "" if len(names) == len(self._answered) else f" Holds in: {', '.join(names)}."
                yield from layout.text(finding.message + holds, 2)
                yield from layout.text(f"Fix: {finding.advice}", 2)
            if more := found[_MAX_OF_A_RULE:]:
                yield from layout.text(f"and {len(more):,} more of {rule}, which `laraudit check` shows")


def _layer(layer: Layer) -> tuple[str, Span]:
    return layer.label + " (global)" * layer.is_global + " (may run)" * layer.conditional, layer.at


def _hops(way: WayIn) -> str:
    """A way that only the host can reach may start with a proxy that is not shown."""
    return " > ".join(("client" if way.public else "client > ?", *(hop.name for hop in way.hops), "Laravel"))


def _by_line(word: str, written: Iterable[Written], layout: Layout) -> Iterator[tuple[str, Span]]:
    lines: dict[str, list[Written]] = {}
    for each in written:
        lines.setdefault(layout.place(each.at), []).append(each)
    return ((f"{word} {', '.join(each.label for each in same)}", same[0].at) for same in lines.values())


def _callers(route: Route) -> Iterator[str]:
    access, only_guests = route.access, audiences(route) == (False,)
    if access.caller is Caller.GUEST:
        yield "Guests." if only_guests else "Anyone: a guest reaches the action."
    elif access.caller is Caller.SIGNED_IN:
        yield f"Users who are signed in by {sharing.guards(access.guards)}."
    else:
        cause = f": that depends on {listed(access.undecided_by)}" if access.undecided_by else ""
        yield f"Whether a guest gets through is not known{cause}."
    if access.abilities:
        yield f"A caller must also pass {listed(access.abilities)}."
    if access.signature:
        yield "The URL needs a signature."
    if only_guests:
        yield "A signed-in user is redirected."
    elif others := [each for each in access.may_refuse if each not in access.undecided_by]:
        yield f"{listed(others, 'or')} may turn a user away."
    if writing(route.methods) and access.session is not False:
        own_pages = " from the app's own pages" * access.only_stateful
        yield {
            True: f"A request that writes{own_pages} needs a CSRF token.",
            False: "It has a session and no CSRF check.",
            None: "Whether it checks CSRF is not known.",
        }[access.csrf]
