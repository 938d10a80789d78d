"""The check that asks whether as many requests pass as the limit says."""

import math

from auditor.probe.burst import Burst
from auditor.probe.counter import LiveCounter
from auditor.probe.reliability import REFUSED, other_traffic
from auditor.probe.result import Cause, Conclusion, Inconclusive, Reading, Verdict
from auditor.wording import plural

_SLOWEST_PACE = 0.5  # seconds a request; at a slower pace, each could have met a new window of one second
_UNLIKELY = 0.02  # a chance


def judge_boundary(counter: LiveCounter, burst: Burst, window: Verdict) -> Conclusion:
    """Requests from before the burst are taken from the server's own count."""
    if not counter.is_stuck and any(burst.drift[1:]):
        raise _refilled()
    if (refusal := burst.refusal) is None:
        return _judge_no_refusal(counter, burst)
    if counter.inconclusive and counter.is_stuck:
        raise counter.inconclusive
    last, cost = burst.counts[-1], burst.cost or 1
    if burst.cost is None and not burst.passes and last.used > 1:
        raise Inconclusive(
            Cause.AMBIGUOUS,
            "Only one request passed. The others were spent earlier, or stacked throttles counted it again.",
        )
    earlier = (burst.counts[1].used - 1) // cost if burst.passes else math.ceil(last.used / cost)
    passed = earlier + len(burst.passes)
    story = f"{plural(passed, 'request')} passed ({earlier} before the burst)" if earlier else f"{passed} passed"
    if passed != last.limit:
        if passed > last.limit and window is not Verdict.FIXED and not _nothing_came_back(burst, refusal):
            raise _refilled()
        if passed < last.limit:
            _rule_out_other_traffic(burst, refusal, story)
        reason = f": each is counted {cost} times, as with stacked throttles" if cost > 1 else ""
        return Conclusion(Verdict.OFF, f"{story}, where the limit says {last.limit}{reason}.", passed=passed)
    if refusal.status != REFUSED or refusal.retry_after is None:
        flaw = "has no Retry-After" if refusal.status == REFUSED else f"is a {refusal.status}, not a 429"
        return Conclusion(Verdict.OFF, f"{story}, as the limit says, but the refusal {flaw}.", passed=passed)
    message = f"Exactly {story}, and the next got a 429 with Retry-After: {refusal.retry_after}."
    return Conclusion(Verdict.EXACT, message, passed=passed)


def _judge_no_refusal(counter: LiveCounter, burst: Burst) -> Conclusion:
    took, last = burst.last_pass.received - burst.passes[0].sent, burst.counts[-1]
    if counter.inconclusive and counter.is_stuck:
        if len(set(burst.counts)) > 1 or took > _SLOWEST_PACE * len(burst.passes):
            raise counter.inconclusive
    elif last.remaining > 0:
        raise _refilled()
    message = f"{len(burst.passes)} requests passed in {took:.1f} s against a limit of {last.limit}"
    return Conclusion(Verdict.OFF, f"{message}, and none was refused.")


def _nothing_came_back(burst: Burst, refusal: Reading) -> bool:
    """Whether the window held only our requests, and is too long for any of them to have left it."""
    began_empty = burst.opened.limit == (burst.opened.remaining or 0) + (burst.cost or 1)
    return began_empty and (refusal.retry_after or 0) - 1 > refusal.received - burst.opened.sent


def _rule_out_other_traffic(burst: Burst, refusal: Reading, story: str) -> None:
    """Others may have taken what was left, unless the count was watched for long and never felt them."""
    if burst.met_other_traffic:
        raise other_traffic()
    if burst.was_refilled:
        raise _refilled()
    missing = burst.counts[-1].remaining // (burst.cost or 1)
    unwatched, in_all = refusal.received - burst.last_pass.sent, refusal.received - burst.opened.sent
    if missing > 0 and (unwatched / in_all) ** missing > _UNLIKELY:
        raise Inconclusive(
            Cause.AMBIGUOUS, f"{story}, fewer than the limit says, but other traffic could have taken the rest."
        )


def _refilled() -> Inconclusive:
    return Inconclusive(
        Cause.ROLLED_OVER,
        "Part of the allowance came back while it was being spent, so the requests cannot be counted against the "
        "limit. Run the probe again when the route has been idle for a whole window.",
    )
