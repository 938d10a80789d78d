"""Why one reply, or a series of them, cannot be relied on."""

from collections.abc import Sequence
from itertools import pairwise

from auditor.probe.result import Cause, Count, Inconclusive, Reading

REFUSED = 429

_NO_HEADER_HINTS = {
    401: "Laravel checks credentials before it throttles: pass them with --header",
    403: "Something refuses the request before the throttle runs; it may need credentials (--header)",
    404: "Check the URL",
    405: "The route takes another method: see --method",
    419: "The CSRF check runs before the throttle: pass a session cookie and X-CSRF-TOKEN with --header",
}


def count_of(reading: Reading) -> Count:
    """The state of the counter after a request that it let through."""
    if reading.redirect and reading.remaining is None:
        raise Inconclusive(
            Cause.REDIRECT,
            f"The reply is a {reading.status} redirect, which is never followed. "
            f"If that is the route you mean, probe {reading.redirect} instead.",
        )
    if reading.cached:
        raise Inconclusive(Cause.CACHED, "The reply came from a cache, so the limiter never saw the request.")
    if reading.status == REFUSED:
        when = "later" if reading.retry_after is None else f"in {reading.retry_after} s"
        raise Inconclusive(Cause.SPENT, f"The allowance is already spent (429). Try again {when}.")
    if reading.limit is not None and reading.remaining is not None:
        return Count(reading.limit, reading.remaining)
    usual = "The route is not throttled, or something in front removes them"
    hint = _NO_HEADER_HINTS.get(reading.status, "The server failed" if reading.status >= 500 else usual)
    raise Inconclusive(
        Cause.NO_HEADERS,
        f"The {reading.status} reply lacks X-RateLimit-Limit or X-RateLimit-Remaining. {hint}.",
    )


def falls(counts: Sequence[Count]) -> list[int]:
    return [earlier.remaining - later.remaining for earlier, later in pairwise(counts)]


def rolled_over(counts: Sequence[Count], cost: int) -> bool:
    """Whether the count went back to its start once, and otherwise fell steadily."""
    steps = falls(counts)
    odd = [place for place, fall in enumerate(steps) if fall != cost]
    return len(odd) == 1 and steps[odd[0]] <= 0 and counts[odd[0] + 1].used == cost


def other_traffic() -> Inconclusive:
    return Inconclusive(
        Cause.OTHER_TRAFFIC,
        "Other traffic spends this counter too. If none of it is yours, clients share one key, "
        "as they do behind a proxy that the app does not trust.",
    )


def explain(counts: Sequence[Count], cost: int) -> Inconclusive:
    """Why equal requests did not each lower the count by `cost`."""
    steps = falls(counts)
    if len({count.limit for count in counts}) > 1:
        limits = " and ".join(str(limit) for limit in dict.fromkeys(count.limit for count in counts))
        return Inconclusive(
            Cause.LIMIT_CHANGED,
            f"The limit itself changes ({limits}): it adapts, several limits take turns, or nodes are set up unalike.",
        )
    if not any(steps):
        return Inconclusive(
            Cause.STUCK,
            "The counter never moves, so this route may not be limited at all. That is what the array and null cache "
            "stores do. A window of a second or less, or a cache that does not mark its replies, looks the same.",
        )
    if all(fall > 0 for fall in steps):
        return other_traffic()
    if rolled_over(counts, cost):
        return Inconclusive(Cause.ROLLED_OVER, "The window rolled over during the check. Run the probe again.")
    return Inconclusive(
        Cause.JUMPS,
        "The counter jumps between values. Most likely each node counts in a cache of its own, which multiplies "
        "the limit. A rolling window that is giving back earlier requests looks the same.",
    )
