"""A review for a hook: what blocks, and one line for the rest."""

from auditor.findings.review import Review
from auditor.report.changes import sentences
from auditor.report.changes.text import change_lines
from auditor.report.formats import short
from auditor.report.terminal import Terminal

needs = short.needs

_MAX_ROUTES = 3


def render(review: Review, terminal: Terminal) -> bytes:
    blocking = [change for change in review.changes if change.blocks]
    lines = [line for change in blocking for line in change_lines(review, change, terminal, _MAX_ROUTES)]
    lines += short.blocking_lines(review.result, terminal)
    has_more = len(review.changes) + len(review.result.findings) > len(blocking) + len(review.result.blocking)
    more = " `laraudit changes --staged` shows everything." if review.to == "the index" and has_more else ""
    return terminal.encode([*lines, *terminal.wrap(sentences.verdict(review) + more)])
