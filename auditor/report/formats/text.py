"""The report for a terminal."""

from collections.abc import Iterator

from auditor.analysis.counters import Counter
from auditor.findings.finding import Finding, Severity
from auditor.findings.places import Needs
from auditor.findings.result import Reported, Result
from auditor.report import digest, sharing, witness
from auditor.report.coverage import audited_line, coverage_line
from auditor.report.snippet import Snippets
from auditor.report.terminal import Terminal
from auditor.source.span import Span
from auditor.wording import plural, route_title

COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.NOTE: "cyan"}
_SMALL_GROUP = 3  # in a larger one, only the first finding of each severity is told in full


def needs(result: Result) -> Needs:
    quoted: list[Span] = []
    for group in digest.groups(result, result.findings):
        for reported, leader in _with_leaders(group):
            if leader is None:
                labels = (reported.finding.primary, *reported.finding.related)
                quoted += (label.at for label in labels if not label.is_part)
            elif not group.counter:
                quoted.append(reported.finding.primary.at)
    return Needs(regions=digest.parts(result.findings), quoted=tuple(quoted), commit=True)


def render(result: Result, terminal: Terminal) -> bytes:
    return terminal.encode(list(TextReport(result, terminal).lines()))


def tier_lines(counter: Counter, terminal: Terminal, examples: int) -> Iterator[str]:
    """Each limit on a counter, with some of the routes that declare it."""
    tiers = sharing.tiers(counter, examples)
    rates = [tier.rate.short for tier in tiers]
    width = max(map(len, rates)) + 4
    for rate, tier in zip(rates, tiers, strict=True):
        for number, route in enumerate(tier.examples, 1):
            more = f" (+{tier.more:,})" if tier.more and number == examples else ""
            yield f"{rate if number == 1 else '':>{width}}  {terminal.clip(route, width + 2 + len(more))}{more}"


def _with_leaders(group: digest.FindingGroup) -> Iterator[tuple[Reported, Reported | None]]:
    """Each finding with the one that is told in full in its stead, if there is one."""
    leaders: dict[Severity, Reported] = {}
    for reported in group.findings:
        leader = leaders.setdefault(reported.finding.severity, reported)
        yield reported, None if leader is reported or len(group.findings) <= _SMALL_GROUP else leader


class TextReport:
    def __init__(self, result: Result, terminal: Terminal) -> None:
        self._result = result
        self._terminal = terminal
        self._snippets = Snippets(result, terminal)

    def lines(self) -> Iterator[str]:
        result = self._result
        for group in digest.groups(result, result.findings):
            yield from self.group(group)
        for app in result.apps:
            yield from self._title(f"{app.root}: {digest.scope(app)}" if app.root else digest.scope(app))
            for answer, names in digest.answers(app).items():
                yield from self._terminal.wrap(", ".join(names), "  ")
                yield from self._terminal.wrap(answer, "    ")
            yield ""
        yield from self.caveats()
        yield from self._terminal.wrap(audited_line(result), "", "  ")
        yield from self._verdict()

    def caveats(self) -> Iterator[str]:
        result = self._result
        if result.blind_spots:
            yield from self._title("Blind spots: these could hide a route, a limit or a setting")
            for spot in digest.blind_spots(result):
                yield from self.remark(spot.at, spot.reason, spot.fatal)
            yield ""
        if result.notices:
            yield from self._title("Notices")
            for notice in result.notices:
                yield from self.remark(notice.at, notice.message, notice.fatal)
            yield ""
        if left_out := coverage_line(result.apps):
            yield from self._terminal.wrap(left_out, "", "  ")

    def _tag(self, finding: Finding) -> str:
        return self._terminal.paint(f"{finding.severity}[{finding.rule}]", "bold", COLOURS[finding.severity])

    def _heading(self, reported: Reported) -> Iterator[str]:
        finding = reported.finding
        yield self._tag(finding)
        yield from (self._terminal.paint(line, "bold") for line in self._terminal.wrap(finding.message, "  "))

    def place(self, span: Span) -> str:
        return self._snippets.place(span)

    def remark(self, at: Span | None, text: str, fatal: bool) -> list[str]:
        text += " (so the audit is incomplete)" if fatal else ""
        return self._terminal.wrap(f"{self.place(at)}: {text}" if at else text, "  ", "    ")

    def _title(self, text: str) -> Iterator[str]:
        return (self._terminal.paint(line, "bold") for line in self._terminal.wrap(text, "", "  "))

    def _field(self, name: str, text: str) -> list[str]:
        first, *rest = self._terminal.wrap(text, f"  {name}: ", "    ")
        return [first.replace(f"{name}:", self._terminal.paint(f"{name}:", "bold", "green"), 1), *rest]

    def group(self, group: digest.FindingGroup) -> Iterator[str]:
        if group.counter and group.counter.route_count > 1:
            yield from self._counter(group.counter, group.first.app)
        others = []
        for reported, leader in _with_leaders(group):
            if leader is None:
                yield from self._in_full(reported)
            elif group.counter:
                others.append(reported)
            else:
                yield from self._briefly(reported, leader)
        if group.counter and others:
            yield from self._others(others, group.counter)

    def _counter(self, counter: Counter, app: str) -> Iterator[str]:
        yield from self._title(f"== Shared counter{f' in {app}' if app else ''}: {counter.id}")
        ceiling = sharing.counter_ceiling(counter)
        yield f"  {plural(counter.route_count, 'route')} spend it. The effective ceiling is {ceiling}."
        yield from tier_lines(counter, self._terminal, examples=1)
        yield ""

    def _in_full(self, reported: Reported) -> Iterator[str]:
        finding, terminal = reported.finding, self._terminal
        if finding.brief and finding.severity is Severity.NOTE:
            yield f"{self._tag(finding)} {terminal.show(f'{self.place(finding.primary.at)}: {finding.message}')}"
            yield ""
            return
        yield from self._heading(reported)
        yield from self._snippets.lines(finding, COLOURS[finding.severity], with_related=True)
        yield from self._field("Holds in", digest.where_it_holds(self._result, reported))
        if finding.witness:
            yield from self._field("To see it", witness.preparation(finding.witness))
            for number, step in enumerate(witness.tell(finding.witness), 1):
                yield from terminal.wrap(step.sentence, f"    {number}. ")
                yield terminal.paint(f"       {terminal.show(step.command)}", "dim")
        yield from self._field("Fix", finding.advice)
        yield from self.parts(finding)
        yield ""

    def parts(self, finding: Finding, at_most: int | None = None) -> Iterator[str]:
        """The other lines that have the same cause."""
        parts = [label for label in finding.related if label.is_part]
        for label in parts[:at_most]:
            yield from self._terminal.wrap(f"{self.place(label.at)}: {label.message}", "    - ", "      ")
        if more := len(parts) - len(parts[:at_most]):
            yield f"    - and {more:,} more"

    def _briefly(self, reported: Reported, leader: Reported) -> Iterator[str]:
        finding = reported.finding
        yield from self._heading(reported)
        yield from self._snippets.lines(finding, COLOURS[finding.severity], with_related=False)
        if reported.environments != leader.environments or finding.only_if:
            yield from self._field("Holds in", digest.where_it_holds(self._result, reported))
        if finding.advice != leader.finding.advice:
            yield from self._field("Fix", finding.advice)
        yield from self.parts(finding)
        yield ""

    def _others(self, others: list[Reported], counter: Counter) -> Iterator[str]:
        terminal = self._terminal
        members = {member.throttle.at: member for member in counter.members}
        yield from self._title(f"{plural(len(others), 'more declaration')} on this counter, to fix in the same way:")
        for reported in others:
            finding = reported.finding
            severity, place = str(finding.severity), terminal.show(self.place(finding.primary.at))
            what = finding.primary.message
            if member := members.get(finding.primary.at):
                more = f" (+{len(member.routes) - 1:,})" if len(member.routes) > 1 else ""
                what = f"{member.rate.short} {route_title(member.routes[0], all_methods=True)}{more}"
            what = terminal.clip(what, len(f"  {severity} {place} "))
            yield f"  {terminal.paint(severity, COLOURS[finding.severity])} {place} {what}"
        yield ""

    def _verdict(self) -> Iterator[str]:
        result = self._result
        worst = max((reported.finding.severity for reported in result.findings), default=None)
        calm = "green" if digest.is_clean(result) else "yellow"
        colour = "red" if result.incomplete else COLOURS[worst] if worst else calm
        yield from (self._terminal.paint(line, "bold", colour) for line in self._terminal.wrap(digest.verdict(result)))
        if hint := digest.fix_hint(result):
            yield from self._terminal.wrap(hint)
        if result.findings:
            yield "laraudit explain RULE tells more about a rule."
