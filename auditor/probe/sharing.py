"""The check that asks whether two routes spend one counter."""

from auditor.probe.counter import LiveCounter, highest_cost, little_left, spare
from auditor.probe.reliability import count_of, explain
from auditor.probe.result import Cause, Conclusion, Count, Inconclusive, Verdict
from auditor.probe.target import Target

OTHER = "other"


class _OtherRoute:
    """Until the two are known to be apart, a request to either is taken to spend the allowance of both."""

    def __init__(self, counter: LiveCounter, target: Target) -> None:
        self.counter = counter
        self.target = target
        self.counts: list[Count] = []

    def read(self) -> Count:
        counter = self.counter
        cost = highest_cost(self.counts[0]) if self.counts else 0
        if not counter.can_afford() or (counter.spare_on_other or 0) < cost:
            raise little_left()
        try:
            count = count_of(counter.client.send(self.target, OTHER))
        except Inconclusive as inconclusive:
            raise Inconclusive(inconclusive.cause, f"On the other route: {inconclusive}") from inconclusive
        counter.spare_on_other = spare(count)
        self.counts.append(count)
        return count


def check_shared_counter(counter: LiveCounter, target: Target) -> Conclusion:
    """Comes before any other request, because those could use up a smaller allowance on the other route."""
    other = _OtherRoute(counter, target)
    before = other.read()
    count, cost = counter.settle()
    between = cost * len(counter.baseline)
    try:
        after = other.read()
        if after == before.after(between + 1) and after.used == count.used + 1:
            counter.count, counter.other_limit, counter.spare_on_other = count.after(1), after.limit, None
            return _shared(count, after)
        return _compare_movements(counter, other, between)
    except Inconclusive:
        counter.cost = None  # the other route may have moved the count, so the next check starts afresh
        raise


def _compare_movements(counter: LiveCounter, other: _OtherRoute, between: int) -> Conclusion:
    """With stacked throttles a request costs more than one, and a route shows only the lowest of its counters."""
    count, cost = counter.settle()
    before, after = other.counts
    other_cost = 1 if after == before.after(1) else after.remaining - other.read().remaining
    if other_cost < 1 or after not in (before.after(other_cost), before.after(other_cost + between)):
        inconclusive = explain(other.counts, max(1, other_cost))
        raise Inconclusive(inconclusive.cause, f"On the other route: {inconclusive}")
    pushes = after != before.after(other_cost)

    now = counter.read()
    if now not in (count.after(cost), count.after(cost + other_cost * (len(other.counts) - 1))):
        raise counter.disturbed([count, now])
    pulls = now != count.after(cost)

    if not pushes and not pulls:
        counter.spare_on_other = None
        return Conclusion(Verdict.SEPARATE, "Requests to one route leave the other's count alone.")
    # Stray requests would look the same, so it has to happen again.
    expected = other.counts[-1].after(other_cost + cost * pushes), now.after(cost + other_cost * pulls)
    if (other.read(), counter.read()) != expected:
        raise Inconclusive(Cause.OTHER_TRAFFIC, "One counter moved by itself: other traffic spends it too.")
    return _shared(count, after)


def _shared(count: Count, other: Count) -> Conclusion:
    smallest = min(count.limit, other.limit)
    limits = f"of {count.limit} and {other.limit}" if count.limit != other.limit else f"of {smallest}"
    return Conclusion(
        Verdict.SHARED,
        f"The two routes, with limits {limits}, spend one counter: requests to one use up the other's allowance. "
        "If that is not meant, give each throttle its own prefix or named limiter.",
        fault=True,
    )
