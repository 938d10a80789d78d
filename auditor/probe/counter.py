"""One route's counter on the server, followed from reply to reply and never used up."""

from collections.abc import Mapping
from contextlib import suppress

from auditor.probe.client import Client
from auditor.probe.reliability import count_of, explain, falls, rolled_over
from auditor.probe.result import Cause, Count, Inconclusive, Reading
from auditor.probe.target import Target

PLAIN = "plain"

_LONGEST_SERIES = 6  # enough to come round to the same node again, with up to five of them
_DEEPEST_STACK = 3


def spare(count: Count) -> int:
    """What may be spent: all but a tenth of the limit, and never the last request."""
    return count.remaining - max(1, count.limit // 10)


def highest_cost(count: Count) -> int:
    """What one request may cost, going by a single reading. Stacked throttles count it more than once."""
    return max(1, min(count.used, _DEEPEST_STACK))


class LiveCounter:
    def __init__(self, client: Client, target: Target) -> None:
        self.client = client
        self.target = target
        self.count: Count | None = None
        self.cost: int | None = None  # how far one request lowers the count
        self.baseline: tuple[Reading, ...] = ()  # the plain readings that showed the cost
        self.inconclusive: Inconclusive | None = (
            None  # once the counter has misbehaved, no later reading proves anything
        )
        self.spare_on_other: int | None = None  # set while our requests may be spending another route's allowance
        self.other_limit: int | None = None  # of another route that is known to read this very count
        self.latest: Count | None = None  # of whichever counter answered last

    @property
    def is_stuck(self) -> bool:
        return self.inconclusive is not None and self.inconclusive.cause is Cause.STUCK

    def settle(self) -> tuple[Count, int]:
        """The count and the cost of a request, after plain requests have shown that it falls steadily."""
        if self.inconclusive is not None:
            raise self.inconclusive
        if self.count is None or self.cost is None:
            first = len(self.client.readings)
            try:
                self.count, self.cost = self._find_cost()
            finally:
                self.baseline = tuple(self.client.readings[first:]) or self.baseline
        return self.count, self.cost

    def can_afford(self, requests: int = 1) -> bool:
        counts = [count for count in (self.count, self.latest) if count is not None]
        cost = self.cost or max(map(highest_cost, counts), default=1)
        if self.other_limit is not None:
            counts += [Count(self.other_limit, self.other_limit - count.used) for count in counts]
        margins = [*map(spare, counts), self.spare_on_other]
        return all(margin >= requests * cost for margin in margins if margin is not None)

    def ask(self, label: str, spoofed: Mapping[str, str] | None = None) -> Reading:
        if not self.can_afford():
            raise little_left()
        if self.spare_on_other is not None:
            self.spare_on_other -= self.cost or 1
        try:
            reading = self.client.send(self.target, label, spoofed)
        except Inconclusive as inconclusive:
            self.inconclusive = inconclusive
            raise
        if reading.limit is not None and reading.remaining is not None:
            self.latest = Count(reading.limit, reading.remaining)
        return reading

    def read(self) -> Count:
        """Send a plain request."""
        reading = self.ask(PLAIN)
        try:
            self.count = count_of(reading)
        except Inconclusive as inconclusive:
            self.inconclusive = inconclusive
            raise
        return self.count

    def continues(self, seen: Count) -> bool:
        """Whether a spoofed request was counted here, in which case the count moves on."""
        count, cost = self.settle()
        if seen != count.after(cost):
            return False
        self.count = seen
        return True

    def confirm_untouched(self, elsewhere: list[Count]) -> None:
        """Prove with a plain request that the spoofed requests which read `elsewhere` were not counted here."""
        count, cost = self.settle()
        now = self.read()
        if rolled_over(everything := [count, *elsewhere, now], cost):
            self.inconclusive = explain(everything, cost)
            raise self.inconclusive
        if now != count.after(cost):
            raise self.disturbed([count, now])

    def disturbed(self, series: list[Count]) -> Inconclusive:
        """Read on for a little, to tell what is wrong with a series of plain readings."""
        with suppress(Inconclusive):
            for _ in range(2):
                series.append(self.read())
        self.inconclusive = self.inconclusive or explain(series, self.cost or 1)
        return self.inconclusive

    def _find_cost(self) -> tuple[Count, int]:
        had_cookies = bool(self.client.cookies(self.target))
        series = [self.read()]
        # A limiter that keys on a cookie may count the request that earned the cookie somewhere else.
        first_may_differ = not had_cookies and bool(self.client.cookies(self.target))
        series.append(self.read())
        for cost in (1, highest_cost(series[0])):
            if series[1] == series[0].after(cost) and cost in (1, series[0].used):
                return series[1], cost
        while len(series) < _LONGEST_SERIES and (len(series) < 3 or self.can_afford()):
            series.append(self.read())
            if steady := _steady_cost(series) or (first_may_differ and _steady_cost(series[1:])):
                return series[-1], steady
        self.inconclusive = explain(series, max(1, min(abs(fall) for fall in falls(series)[-2:])))
        raise self.inconclusive


def little_left() -> Inconclusive:
    return Inconclusive(
        Cause.LITTLE_LEFT,
        "Stopped early, because more requests could use up the allowance. "
        "Wait for a new window, or probe a route with a higher limit.",
    )


def _steady_cost(series: list[Count]) -> int | None:
    steps = set(falls(series))
    if len(series) < 3 or len(steps) > 1 or len({count.limit for count in series}) > 1:
        return None
    cost = steps.pop()
    return cost if 0 < cost <= series[0].used else None
