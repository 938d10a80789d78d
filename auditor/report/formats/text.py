"""The report for a terminal: a block for each problem and a line for each note, or with `verbose` everything."""

import re
from collections.abc import Iterator

from auditor.analysis.counters import Counter
from auditor.findings.finding import Finding, Severity
from auditor.findings.places import Needs
from auditor.findings.result import AuditedApp, Reported, Result
from auditor.report import digest, sharing, witness
from auditor.report.coverage import audited_line, coverage_line
from auditor.report.families import family_verdicts
from auditor.report.snippet import Snippets
from auditor.report.terminal import Terminal, cells
from auditor.source.span import Span
from auditor.wording import listed, plural, route_title

COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.NOTE: "cyan"}
_FEW = 3  # more findings of one rule are one problem; more environments or related lines are only counted
_TELLING = 60  # the columns that a message needs, to say something when it is cut


def needs(result: Result) -> Needs:
    told = (problem.first.finding for problem in _problems(result))
    quoted = (label.at for each in told for label in (each.primary, *each.related) if not label.is_part)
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
        if tier.remark:
            yield terminal.paint(f"{'':{width}}  {tier.remark}", "dim")


def _takes_one_line(result: Result, reported: Reported) -> bool:
    return reported.finding.severity is Severity.NOTE and not (result.verbose or result.blocks(reported))


def _problems(result: Result) -> Iterator[digest.FindingGroup]:
    """Each gets a block, in which its first finding is told in full and the others take a line."""
    for group in digest.groups(result, (each for each in result.findings if not _takes_one_line(result, each))):
        if result.verbose or not (group.counter or len(group.findings) > _FEW):
            yield from (digest.FindingGroup([each], group.counter) for each in group.findings)
        else:
            yield group


def _first_sentence(text: str) -> str:
    return re.split(r"(?<=\.) (?=[A-Z])", text, maxsplit=1)[0]


class TextReport:
    def __init__(self, result: Result, terminal: Terminal) -> None:
        self._result = result
        self._terminal = terminal
        self._snippets = Snippets(result, terminal)

    def lines(self) -> Iterator[str]:
        result = self._result
        yield from self.findings()
        if result.verbose:
            yield from self._families()
        for app in result.apps:
            yield from self._answers(app)
        yield ""
        yield from self.caveats()
        yield from self._terminal.wrap(audited_line(result), "", "  ")
        yield from self._verdict()

    def findings(self) -> Iterator[str]:
        result, drawn = self._result, set()
        for problem in _problems(result):
            counter = problem.counter
            if result.verbose and counter and counter.route_count > 1 and id(counter) not in drawn:
                drawn.add(id(counter))
                yield from self._counter(counter, problem.first.app)
            yield from self._in_full(problem.first)
            yield from self._others(problem)
            yield ""
        if notes := digest.worst_first(each for each in result.findings if _takes_one_line(result, each)):
            for each in notes:
                yield from self._in_brief(each.finding, "", f"note[{each.finding.rule}]")
            yield ""

    def caveats(self) -> Iterator[str]:
        result = self._result
        if result.blind_spots:
            yield from self._title("Blind spots: these could hide a route, a limit or a setting")
            alike: dict[tuple[str, str, bool], list[Span]] = {}
            for spot in digest.blind_spots(result):
                alike.setdefault((spot.at.file, spot.reason, spot.fatal), []).append(spot.at)
            for (_, reason, fatal), (first, *others) in alike.items():
                lines = dict.fromkeys(str(result.places.lines[at]) for at in others)
                also = f" Also on {'lines' if len(lines) > 1 else 'line'} {listed(lines)}." if others else ""
                yield from self.remark(first, reason + also, fatal)
            yield ""
        if result.notices:
            yield from self._title("Notices")
            for notice in result.notices:
                yield from self.remark(notice.at, notice.message, notice.fatal)
            yield ""
        if left_out := coverage_line(result.apps):
            yield from self._terminal.wrap(left_out, "", "  ")

    def place(self, span: Span) -> str:
        return self._snippets.place(span)

    def remark(self, at: Span | None, text: str, fatal: bool) -> list[str]:
        text += " (so the audit is incomplete)" if fatal else ""
        return self._terminal.wrap(f"{self.place(at)}: {text}" if at else text, "  ", "    ")

    def parts(self, finding: Finding, at_most: int | None = None) -> Iterator[str]:
        """The other lines that have the same cause."""
        parts = [label for label in finding.related if label.is_part]
        for label in parts[:at_most]:
            yield from self._terminal.wrap(f"{self.place(label.at)}: {label.message}", "    - ", "      ")
        if more := len(parts) - len(parts[:at_most]):
            yield f"    - and {more:,} more"

    def _title(self, text: str) -> Iterator[str]:
        return (self._terminal.paint(line, "bold") for line in self._terminal.wrap(text, "", "  "))

    def _field(self, name: str, text: str) -> list[str]:
        first, *rest = self._terminal.wrap(text, f"  {name}: ", "    ")
        return [first.replace(f"{name}:", self._terminal.paint(f"{name}:", "bold", "green"), 1), *rest]

    def _counter(self, counter: Counter, app: str) -> Iterator[str]:
        yield from self._title(f"== Shared counter{f' in {app}' if app else ''}: {counter.id}")
        ceiling = sharing.counter_ceiling(counter)
        yield f"  {plural(counter.route_count, 'route')} spend it. The effective ceiling is {ceiling}."
        yield from tier_lines(counter, self._terminal, examples=1)
        yield ""

    def _in_full(self, reported: Reported) -> Iterator[str]:
        finding, terminal, verbose = reported.finding, self._terminal, self._result.verbose
        colour = COLOURS[finding.severity]
        yield terminal.paint(f"{finding.severity}[{finding.rule}]", "bold", colour)
        yield from (terminal.paint(line, "bold") for line in terminal.wrap(finding.message, "  "))
        yield from self._snippets.lines(finding, colour, None if verbose else _FEW)
        yield from self._field("Holds in", digest.where_it_holds(self._result, reported))
        if finding.witness and verbose:
            yield from self._field("To see it", witness.preparation(finding.witness))
            for number, step in enumerate(witness.tell(finding.witness), 1):
                yield from terminal.wrap(step.sentence, f"    {number}. ")
                yield terminal.paint(f"       {terminal.show(step.command)}", "dim")
        yield from self._field("Fix", finding.advice)
        yield from self.parts(finding)

    def _others(self, problem: digest.FindingGroup) -> Iterator[str]:
        counter, others = problem.counter, problem.findings[1:]
        if others:
            yield f"  {len(others):,} more {'on this counter' if counter else 'of this rule'}:"
        members = {member.throttle.at: member for member in counter.members} if counter else {}
        for finding in (each.finding for each in others):
            what = ""
            if member := members.get(finding.primary.at):
                more = f" (+{len(member.routes) - 1:,})" if len(member.routes) > 1 else ""
                what = f"{member.rate.short} {route_title(member.routes[0], all_methods=True)}{more}"
            yield from self._in_brief(finding, "    ", str(finding.severity), what)

    def _in_brief(self, finding: Finding, indent: str, tag: str, what: str = "") -> Iterator[str]:
        """One line, or two in a window that has too little room after the place."""
        terminal, text = self._terminal, what or _first_sentence(finding.message)
        place = terminal.end_of_path(f"{indent}{tag} ", self.place(finding.primary.at))
        head, before = f"{indent}{terminal.paint(tag, COLOURS[finding.severity])} {place}", f"{indent}{tag} {place}: "
        rest = terminal.rest_of_line(before, text)
        if rest == terminal.show(text) or cells(rest) >= _TELLING:
            yield f"{head}: {rest}"
        else:
            yield from (head, f"{indent}  {terminal.rest_of_line(f'{indent}  ', text)}")

    def _families(self) -> Iterator[str]:
        yield from self._title("Families of rules")
        for each in family_verdicts(self._result):
            yield from self._terminal.wrap(f"{each.family.name} ({each.family.id}): {each.words}", "  ", "    ")
        yield ""

    def _answers(self, app: AuditedApp) -> Iterator[str]:
        """What the limiter sees."""
        for answer, names in digest.answers(app).items():
            if len(names) > _FEW + 1 and not self._result.verbose:
                names = [*names[:_FEW], f"{len(names) - _FEW} more"]
            yield from self._terminal.wrap(f"In {listed(names)}{app.root and f' of {app.root}'}: {answer}", "", "  ")

    def _verdict(self) -> Iterator[str]:
        result, terminal = self._result, self._terminal
        worst = max((reported.finding.severity for reported in result.findings), default=None)
        calm = "green" if digest.is_clean(result) else "yellow"
        colour = "red" if result.incomplete else COLOURS[worst] if worst else calm
        yield from (terminal.paint(line, "bold", colour) for line in terminal.wrap(digest.verdict(result)))
        if hint := digest.fix_hint(result):
            yield from terminal.wrap(hint)
        if result.findings:
            more = "" if result.verbose else "--verbose shows each in full. "
            yield from terminal.wrap(f"{more}laraudit explain RULE tells more about a rule.")
