"""The formats of `changes`, by name. Each one's module is imported only when it is asked for."""

import importlib
from collections.abc import Callable
from typing import TYPE_CHECKING

from auditor.report.terminal import Terminal

if TYPE_CHECKING:
    from auditor.findings.places import Needs
    from auditor.findings.review import Review

FORMATS = ("text", "short", "json", "markdown", "github")


def review_needs(review: "Review", name: str) -> "Needs":
    """What has to be looked up for a review before this format can render it."""
    from msgspec.structs import replace

    needs: Needs = importlib.import_module(f"{__name__}.{name}").needs(review.result)
    places = (at for change in review.changes for at in (change.at, change.accepted_at) if at)
    return replace(needs, regions=(*needs.regions, *places))


def render_review(review: "Review", name: str, terminal: Terminal) -> bytes:
    render: Callable[[Review, Terminal], bytes] = importlib.import_module(f"{__name__}.{name}").render
    return render(review, terminal)
