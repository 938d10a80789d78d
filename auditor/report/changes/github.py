"""A review as GitHub annotations. GitHub keeps ten of each level, so weakenings come first."""

from auditor.findings.review import Change, Review
from auditor.report.anchors import Anchors
from auditor.report.changes import sentences
from auditor.report.formats import github
from auditor.report.terminal import Terminal

needs = github.needs

_MAX_ROUTES = 12


def render(review: Review, terminal: Terminal) -> bytes:
    anchors = Anchors(review.result)

    def annotation(change: Change) -> str:
        text = [sentences.sentence(change), sentences.routes(change, _MAX_ROUTES)]
        text.append(sentences.how_to_accept(change) if change.blocks else "")
        level = "error" if change.blocks else "notice"
        return github.command(level, change.kind, change.at, list(filter(None, text)), anchors)

    lines = [*map(annotation, review.changes), *github.annotations(review.result)]
    return "\n".join((*lines, f"laraudit changes: {sentences.verdict(review)}\n")).encode()
