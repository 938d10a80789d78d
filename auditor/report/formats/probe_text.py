"""A probe's result for a terminal."""

from auditor.probe.result import Comparison, ProbeResult
from auditor.report.probe_wording import agreement, headline, tone, trail
from auditor.report.terminal import Terminal
from auditor.wording import plural

_STYLES = {"error": ("bold", "red"), "warning": ("bold", "yellow"), "good": ("green",), "neutral": ("dim",)}
_NAME_WIDTH = 16
_INDENT = "  "


def render(result: ProbeResult, terminal: Terminal) -> bytes:
    lines = terminal.wrap(result.target, "Probed ")
    if result.other:
        lines += terminal.wrap(result.other, "   and ")
    said: dict[str, str] = {}
    for check in result.checks:
        verdict = terminal.paint(check.conclusion.verdict, *_STYLES[tone(check)])
        lines += ["", f"{terminal.paint(check.id.ljust(_NAME_WIDTH), 'bold')}{verdict}"]
        first = said.setdefault(check.conclusion.message, check.id)
        repeated = first != check.id and check.conclusion.cause is not None
        lines += terminal.wrap(f"As for {first}." if repeated else check.conclusion.message, _INDENT)
        if check.readings:
            lines += (terminal.paint(line, "dim") for line in terminal.wrap(trail(check.readings), f"{_INDENT}left: "))
    if result.comparisons is not None:
        lines += ["", terminal.paint("Against the static audit", "bold"), *_comparisons(result.comparisons, terminal)]
    for note in result.notes:
        lines += ["", *terminal.wrap(note, "Note: ")]
    summary = f"{headline(result)} Sent {plural(result.requests, 'request')}."
    return terminal.encode([*lines, "", *(terminal.paint(line, "bold") for line in terminal.wrap(summary))])


def _comparisons(comparisons: tuple[Comparison, ...], terminal: Terminal) -> list[str]:
    if not comparisons:
        return [f"{_INDENT}Nothing was measured that the audit predicts."]
    lines = []
    for each in comparisons:
        word, word_tone = agreement(each)
        where = ", ".join(each.environments)
        text = f"{each.observed}, as predicted for {where}"
        if each.agrees is None:
            text = f"{each.observed}; left open for {where}: {each.predicted}"
        elif not each.agrees:
            text = f"{each.observed}; predicted for {where}: {each.predicted}"
        first, *rest = terminal.wrap(f"{each.subject}: {text}", f"{_INDENT}{word:9}")
        lines += [first.replace(word, terminal.paint(word, *_STYLES[word_tone]), 1), *rest]
    return lines
