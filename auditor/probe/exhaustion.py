"""The checks that use up the allowance: where it ends, and how it comes back.

Hits that come in one burst also leave a rolling window together, which would look like a fixed one. So the burst
follows a pause. When the first request passes again, a fixed window has forgotten the burst and a rolling one has not.
"""

import math
import time
from collections.abc import Callable

from msgspec import Struct

from auditor.model.rates import plural
from auditor.probe.counter import PLAIN, LiveCounter
from auditor.probe.doubts import REFUSED, count_of, explain, falls
from auditor.probe.result import Cause, Conclusion, Count, Inconclusive, Reading, Verdict

_PAUSES = (1.2, 0.6, 0.3)  # seconds; the next is tried when a window ends before its allowance does
_POLLS_PER_PAUSE = 3
_ROUNDING = 1.5  # Retry-After is in whole seconds, so polling starts this much before it
_PROGRESS_SECONDS = 10
_ERRATIC = (Cause.STUCK, Cause.JUMPS)
_HARMLESS = (Cause.ROLLED_OVER, *_ERRATIC)


class Caps(Struct, frozen=True):
    requests: int
    seconds: int

    def __str__(self) -> str:
        return f"{plural(self.requests, 'request')} and {self.seconds} s"


class _Spending(Struct, frozen=True):
    """The requests that passed on the way to a refusal."""

    opened: Reading  # the earliest request of ours that this window counted
    paused_after: Reading
    passes: list[Reading]
    refusal: Reading
    pause: float


class Exhaustion:
    def __init__(self, counter: LiveCounter, caps: Caps, tell: Callable[[str], None]) -> None:
        self._counter = counter
        self._client = counter.client
        self._caps = caps
        self._tell = tell
        self._deadline = math.inf
        self._requests_left = caps.requests
        self._erratic = counter.doubt if counter.doubt and counter.doubt.cause in _ERRATIC else None
        self._cost = counter.cost
        self._spending: _Spending | None = None
        self._obstacle = Inconclusive(Cause.AMBIGUOUS, "No request was refused.")

    def check_boundary(self) -> Conclusion:
        try:
            return self._find_boundary()
        except Inconclusive as doubt:
            self._obstacle = doubt
            raise

    def check_window(self) -> Conclusion:
        if self._erratic:
            raise self._erratic
        if (spending := self._spending) is None:
            raise self._obstacle
        last_refusal, back = self._wait_for_allowance(spending)
        count, cost = count_of(back), self._cost or 1
        seconds = round(back.received - spending.refusal.received, 1)
        when = f"{seconds:g} s after the refusal"
        if spending.refusal.retry_after is not None:
            when += f" (Retry-After said {spending.refusal.retry_after})"
        if spending.passes and count.limit != spending.passes[-1].limit:
            raise explain([count_of(spending.passes[-1]), count], cost)
        if count.used - cost >= max(1, cost * len(spending.passes) / 2):
            message = f"The allowance returns bit by bit: {count.remaining + cost} of {count.limit} were back {when}."
            return Conclusion(Verdict.ROLLING, message, seconds=seconds)
        # In a rolling window, the last hit outlives those from before the pause by at least this much.
        spread = spending.passes[-1].sent - spending.paused_after.received if spending.passes else 0
        if count.used <= cost and back.received - last_refusal.sent < spread:
            return Conclusion(Verdict.FIXED, f"The whole allowance returned at once, {when}.", seconds=seconds)
        raise Inconclusive(
            Cause.AMBIGUOUS,
            f"{count.remaining + cost} of {count.limit} were back {when}, which either kind of window could explain.",
        )

    def _find_boundary(self) -> Conclusion:
        count = self._announce()
        opened = next(reading for reading in self._client.readings if reading.label == PLAIN)
        if self._counter.doubt and self._counter.doubt.cause is Cause.ROLLED_OVER:
            opened = self._client.readings[-1]
        for pause in _PAUSES:
            paused_after = self._client.readings[-1]
            if not self._erratic:  # a slow server blurs the moment of return, by two round trips
                self._sleep_until(self._client.now() + pause + 2 * (paused_after.received - paused_after.sent))
            passes: list[Reading] = []
            while len(passes) <= count.limit:
                reading = self._send("spending")
                if self._is_refusal(reading, count):
                    self._spending = _Spending(opened, paused_after, passes, reading, pause)
                    return self._judge_boundary(passes, count, reading)
                previous, count = count, count_of(reading)
                if self._cost is None and previous.used < count.used <= 2 * previous.used:
                    self._cost = count.used - previous.used
                if not self._erratic and count.used <= min(previous.used, self._cost or 1):
                    opened = reading
                    break
                passes.append(reading)
            else:
                return self._judge_no_refusal(passes, count)
        raise Inconclusive(Cause.ROLLED_OVER, "The window keeps ending before the allowance can be used up.")

    def _announce(self) -> Count:
        counter = self._counter
        if counter.doubt and counter.doubt.cause not in _HARMLESS:
            raise counter.doubt
        if (count := counter.count) is None:
            raise Inconclusive(Cause.LITTLE_LEFT, "The other route has too little left. Probe this one alone.")
        needed = 1 + (count.limit if self._erratic else math.ceil(max(0, count.remaining) / (counter.cost or 1)))
        if needed > self._caps.requests:
            raise Inconclusive(
                Cause.CAP,
                f"The allowance takes {needed:,} requests to use up, above --max-requests ({self._caps.requests:,}).",
            )
        self._tell(
            f"using up the allowance with {plural(needed, 'request')}, then waiting for the window to end; "
            f"at most {self._caps} in all"
        )
        self._deadline = self._client.now() + self._caps.seconds
        return count

    def _judge_no_refusal(self, passes: list[Reading], last: Count) -> Conclusion:
        if not self._erratic and last.remaining > 0:
            raise Inconclusive(Cause.AMBIGUOUS, "The allowance comes back as fast as the probe can spend it.")
        took = passes[-1].received - passes[0].sent
        message = f"{len(passes)} requests passed in {took:.1f} s against a limit of {last.limit}"
        return Conclusion(Verdict.OFF, f"{message}, and none was refused.")

    def _judge_boundary(self, passes: list[Reading], last: Count, refusal: Reading) -> Conclusion:
        """Requests from before the burst are taken from the server's own count."""
        counts, cost = [count_of(reading) for reading in passes], self._cost or 1
        if self._erratic:
            raise self._erratic
        if self._cost is None and not passes and last.used > 1:
            raise Inconclusive(
                Cause.AMBIGUOUS,
                "Only one request passed. The others were spent earlier, or stacked throttles counted it again.",
            )
        if any(fall != cost for fall in falls([count for count in counts if count.remaining > 0])):
            raise explain(counts, cost)
        earlier = (counts[0].used - 1) // cost if counts else math.ceil(last.used / cost)
        passed = earlier + len(passes)
        story = f"{plural(passed, 'request')} passed ({earlier} before the burst)" if earlier else f"{passed} passed"
        if passed != last.limit and cost == 1 and self._counter.cost is None:
            raise Inconclusive(
                Cause.AMBIGUOUS, f"{story}, but the limit of {last.limit} is too small to rule out other traffic."
            )
        if passed != last.limit:
            reason = f": each is counted {cost} times, as with stacked throttles" if cost > 1 else ""
            return Conclusion(Verdict.OFF, f"{story}, where the limit says {last.limit}{reason}.", passed=passed)
        if refusal.status != REFUSED or refusal.retry_after is None:
            flaw = "has no Retry-After" if refusal.status == REFUSED else f"is a {refusal.status}, not a 429"
            return Conclusion(Verdict.OFF, f"{story}, as the limit says, but the refusal {flaw}.", passed=passed)
        message = f"Exactly {story}, and the next got a 429 with Retry-After: {refusal.retry_after}."
        return Conclusion(Verdict.EXACT, message, passed=passed)

    def _wait_for_allowance(self, spending: _Spending) -> tuple[Reading, Reading]:
        """The last refusal, and the first reply after it that is none."""
        refusal, interval = spending.refusal, spending.pause / _POLLS_PER_PAUSE
        wait = refusal.retry_after or 0
        promised = refusal.sent + wait
        if promised > self._deadline:
            raise Inconclusive(
                Cause.CAP, f"Retry-After says {wait:,} s, which would go past --max-seconds ({self._caps.seconds})."
            )
        self._tell(f"refused; waiting about {wait} s" if wait else f"refused; asking again every {interval:.1f} s")
        # Some limiters always answer with the window's length, which began with our first request.
        wake = spending.opened.sent + wait - _ROUNDING
        announced = self._client.now()
        while True:
            wake = max(wake, refusal.received + interval)
            while announced + _PROGRESS_SECONDS < wake:
                announced += _PROGRESS_SECONDS
                self._sleep_until(announced)
                left = round(promised - announced)
                self._tell(f"about {left} s to go" if left > 0 else "still refused")
            self._sleep_until(wake)
            reading = self._send("waiting")
            if reading.status != refusal.status or (reading.status != REFUSED and reading.remaining):
                return refusal, reading
            refusal = reading
            if (due := refusal.sent + (refusal.retry_after or 0)) <= promised + _ROUNDING:
                wake = due - _ROUNDING

    def _is_refusal(self, reading: Reading, before: Count) -> bool:
        """A limiter can be given a response of its own, such as a redirect or a 503."""
        unusual = reading.status != self._counter.baseline[-1].status
        return reading.status == REFUSED or (before.remaining <= 0 and unusual)

    def _send(self, label: str) -> Reading:
        time_left = self._deadline - self._client.now()
        if self._requests_left <= 0 or time_left <= 0:
            raise self._capped()
        self._requests_left -= 1
        try:
            return self._client.send(self._counter.target, label, within=time_left)
        except Inconclusive:
            if self._client.now() >= self._deadline:
                raise self._capped() from None
            raise

    def _sleep_until(self, moment: float) -> None:
        if moment > self._deadline:
            raise self._capped()
        time.sleep(max(0, moment - self._client.now()))

    def _capped(self) -> Inconclusive:
        return Inconclusive(Cause.CAP, f"Stopped at the cap of {self._caps}: see --max-requests and --max-seconds.")
