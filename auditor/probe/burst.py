"""Using up the allowance, which the boundary and the window are then judged by.

Hits that come in one burst also leave a rolling window together, which would look like a fixed one. So the burst
follows a pause. When the first request passes again, a fixed window has forgotten the burst and a rolling one has not.
"""

import math
from collections.abc import Callable

from msgspec import Struct

from auditor.probe.client import Caps
from auditor.probe.counter import LiveCounter
from auditor.probe.reliability import REFUSED, count_of, explain, other_traffic
from auditor.probe.result import Cause, Count, Inconclusive, Reading
from auditor.wording import plural

_PAUSES = (1.2, 0.6, 0.3)  # seconds; the next is tried when a window ends before its allowance does


class Burst(Struct, frozen=True):
    opened: Reading  # the earliest request of ours that this window counted
    paused_after: Reading
    pause: float
    passes: list[Reading]
    counts: list[Count]  # the one from before the pause, then that of each pass
    cost: int | None  # None when too few requests passed to tell
    refusal: Reading | None

    @property
    def drift(self) -> list[int]:
        """For each pass, how much further the count fell than our request explains. The first spans the pause."""
        expected = (max(0, count.remaining - (self.cost or 1)) for count in self.counts)
        return [left - max(0, count.remaining) for left, count in zip(expected, self.counts[1:], strict=False)]

    @property
    def met_other_traffic(self) -> bool:
        return any(drift > 0 for drift in self.drift)

    @property
    def was_refilled(self) -> bool:
        return any(drift < 0 for drift in self.drift)

    @property
    def last_pass(self) -> Reading:
        return self.passes[-1] if self.passes else self.paused_after


def spend(counter: LiveCounter, caps: Caps, tell: Callable[[str], None]) -> Burst:
    """Up to a refusal, or to one request more than the limit."""
    client, count, cost = counter.client, _announce(counter, caps, tell), counter.cost
    opened = client.readings[-1] if counter.inconclusive else counter.baseline[0]
    for pause in _PAUSES:
        paused_after = client.readings[-1]
        # A slow server blurs the moment of return, by two round trips.
        client.sleep_until(client.now() + pause + 2 * (paused_after.received - paused_after.sent))
        passes: list[Reading] = []
        counts = [count]
        refusal = None
        while len(passes) <= count.limit:
            reading = client.send(counter.target, "spending")
            if _is_refusal(reading, count, counter):
                refusal = reading
                break
            previous, count = count, count_of(reading)
            if cost is None and count.used - previous.used in (1, count_of(counter.baseline[0]).used):
                cost = count.used - previous.used or None
            if not counter.is_stuck and count.used <= min(previous.used, cost or 1):
                opened = reading
                break
            passes.append(reading)
            counts.append(count)
        if refusal or len(passes) > count.limit:
            return _undisturbed(Burst(opened, paused_after, pause, passes, counts, cost, refusal))
    raise Inconclusive(Cause.ROLLED_OVER, "The window keeps ending before the allowance can be used up.")


def _announce(counter: LiveCounter, caps: Caps, tell: Callable[[str], None]) -> Count:
    if counter.inconclusive and counter.inconclusive.cause not in (Cause.ROLLED_OVER, Cause.STUCK):
        raise counter.inconclusive
    if (count := counter.count) is None:
        raise Inconclusive(Cause.LITTLE_LEFT, "The other route has too little left. Probe this one alone.")
    needed = 1 + (count.limit if counter.is_stuck else math.ceil(max(0, count.remaining) / (counter.cost or 1)))
    if (in_all := counter.client.requests + needed) > caps.requests:
        raise Inconclusive(
            Cause.CAP, f"The allowance takes {in_all:,} requests to use up, above --max-requests ({caps.requests:,})."
        )
    tell(
        f"using up the allowance with {plural(needed, 'request')}, then waiting for the window to end; "
        f"at most {caps} in all"
    )
    return count


def _is_refusal(reading: Reading, before: Count, counter: LiveCounter) -> bool:
    """A limiter can be given a response of its own, such as a redirect or a 503."""
    unusual = reading.status != counter.baseline[-1].status
    return reading.status == REFUSED or (before.remaining <= 0 and unusual)


def _undisturbed(burst: Burst) -> Burst:
    limit_changed = len({count.limit for count in burst.counts}) > 1
    drift = burst.drift[1:]
    if limit_changed or min(drift, default=0) < 0 < max(drift):
        raise explain(burst.counts, burst.cost or 1)
    if max(drift, default=0) > 0:
        raise other_traffic()
    return burst
