"""What every format says of a review."""

from auditor.findings.review import Change, Review
from auditor.report import digest
from auditor.wording import listed, plural


def title(review: Review) -> str:
    return f"From {review.since} to {review.to}"


def route_lines(change: Change, most: int) -> tuple[str, ...]:
    """None if the message names the only one."""
    if len(change.routes) == 1 and change.message.startswith(change.routes[0]):
        return ()
    if len(change.routes) <= most:
        return change.routes
    return *change.routes[: most - 1], f"and {len(change.routes) - most + 1:,} more"


def routes(change: Change, most: int) -> str:
    return ", ".join(route_lines(change, most))


def sentence(change: Change) -> str:
    return f"{change.message}." + ("" if change.everywhere else f" Holds in: {', '.join(change.environments)}.")


def how_to_accept(change: Change) -> str:
    return f"If that is intended, say why in a new comment there: {comment(change)}"


def comment(change: Change) -> str:
    return f"laraudit: ignore[{', '.join((change.kind, *change.rules))}] REASON"


def verdict(review: Review) -> str:
    """It never says that nothing changed over code that was not read."""
    result = review.result
    if not review.compared:
        return "The audit is incomplete, so nothing was compared."
    weakenings = sum(change.weakens for change in review.changes)
    blocking = sum(change.blocks for change in review.changes)
    counts = (
        (blocking, plural(blocking, "weakening")),
        (weakenings - blocking, plural(weakenings - blocking, "accepted weakening")),
        (others := len(review.changes) - weakenings, plural(others, "other change" if weakenings else "change")),
        (
            len(result.findings),
            f"{plural(len(result.findings), 'new finding')} ({listed(digest.tally(result.findings))})",
        ),
        (len(review.fixed), f"{plural(len(review.fixed), 'finding')} gone"),
    )
    spots = len(result.blind_spots) + review.old_blind_spots
    found = listed(words for count, words in counts if count)
    found = found or "No change to routes, checks, limits or settings" + " in what could be read" * bool(spots)
    rest = f" {plural(spots, 'blind spot')}, {len(result.blind_spots) or 'none'} new." if spots else ""
    return f"{'The audit is incomplete. ' * result.incomplete}{found}.{rest}"
