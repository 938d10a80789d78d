"""The check that waits for a spent allowance, to see whether it returns at once or bit by bit."""

from collections.abc import Callable

from auditor.probe.burst import Burst
from auditor.probe.counter import LiveCounter
from auditor.probe.reliability import REFUSED, count_of, explain, other_traffic
from auditor.probe.result import Cause, Conclusion, Count, Inconclusive, Reading, Verdict

_WAITING = "waiting"
_POLLS_PER_PAUSE = 3
_ROUNDING = 1.5  # Retry-After is in whole seconds, so polling starts this much before it
_PROGRESS_SECONDS = 10
_FEW_STRAYS = 4  # so many requests from others could reach a new window before ours


def check_window(counter: LiveCounter, burst: Burst, tell: Callable[[str], None]) -> Conclusion:
    if counter.inconclusive and counter.is_stuck:
        raise counter.inconclusive
    if (refusal := burst.refusal) is None:
        raise Inconclusive(Cause.AMBIGUOUS, "No request was refused.")
    last_refusal, back = _wait_for_allowance(counter, burst, refusal, tell)
    count, cost = count_of(back), burst.cost or 1
    if count.limit != burst.counts[-1].limit:
        raise explain([burst.counts[-1], count], cost)
    seconds = round(back.received - refusal.received, 1)
    when = f"{seconds:g} s after the refusal"
    if refusal.retry_after is not None:
        when += f" (Retry-After said {refusal.retry_after})"
    returned = f"{count.remaining + cost} of {count.limit} were back {when}"

    still_counted = (count.used - cost) / cost
    if still_counted >= max(1, len(burst.passes) / 2):
        if burst.met_other_traffic:
            raise other_traffic()
        was_spent = burst.counts[-1].remaining < cost  # or else another limit, or another node, refused
        if was_spent and (still_counted > _FEW_STRAYS or _more_comes_back(counter, burst, count)):
            return Conclusion(Verdict.ROLLING, f"The allowance returns bit by bit: {returned}.", seconds=seconds)
    # In a rolling window, the last hit outlives those from before the pause by at least this much.
    spread = burst.last_pass.sent - burst.paused_after.received
    if still_counted <= 0 and not burst.was_refilled and back.received - last_refusal.sent < spread:
        return Conclusion(Verdict.FIXED, f"The whole allowance returned at once, {when}.", seconds=seconds)
    raise Inconclusive(Cause.AMBIGUOUS, f"{returned}, which either kind of window could explain.")


def _more_comes_back(counter: LiveCounter, burst: Burst, count: Count) -> bool:
    """Once the burst has had time to leave a rolling window. Other traffic cannot imitate that."""
    client = counter.client
    client.sleep_until(client.now() + burst.last_pass.received - burst.opened.sent)
    reading = client.send(counter.target, _WAITING)
    return reading.status != REFUSED and count_of(reading).used <= count.used


def _wait_for_allowance(
    counter: LiveCounter, burst: Burst, refusal: Reading, tell: Callable[[str], None]
) -> tuple[Reading, Reading]:
    """The last refusal, and the first reply after it that is none."""
    client, interval = counter.client, burst.pause / _POLLS_PER_PAUSE
    wait = refusal.retry_after or 0
    promised = refusal.sent + wait
    if promised > client.deadline:
        raise Inconclusive(Cause.CAP, f"Retry-After says {wait:,} s, which would go past --max-seconds.")
    tell(f"refused; waiting about {wait} s" if wait else f"refused; asking again every {interval:.1f} s")
    # Some limiters always answer with the window's length, which began with our first request.
    wake = burst.opened.sent + wait - _ROUNDING
    announced = client.now()
    while True:
        wake = max(wake, refusal.received + interval)
        while announced + _PROGRESS_SECONDS < wake:
            announced += _PROGRESS_SECONDS
            client.sleep_until(announced)
            left = round(promised - announced)
            tell(f"about {left} s to go" if left > 0 else "still refused")
        client.sleep_until(wake)
        reading = client.send(counter.target, _WAITING)
        if reading.status != refusal.status or (reading.status != REFUSED and reading.remaining):
            return refusal, reading
        refusal = reading
        if (due := refusal.sent + (refusal.retry_after or 0)) <= promised + _ROUNDING:
            wake = due - _ROUNDING
