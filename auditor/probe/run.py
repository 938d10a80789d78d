"""One probe: the checks in their order, each with the readings that it rests on."""

from collections.abc import Callable

from auditor.errors import AuditError
from auditor.probe.boundary import judge_boundary
from auditor.probe.burst import spend
from auditor.probe.client import Caps, Client
from auditor.probe.counter import LiveCounter
from auditor.probe.result import Cause, Check, CheckId, Conclusion, Inconclusive, ProbeResult, Verdict
from auditor.probe.sharing import check_shared_counter
from auditor.probe.spoofing import check_cookie, check_forwarded_for
from auditor.probe.target import Target
from auditor.probe.window import check_window

# Verdicts that a disturbance can imitate. One that any check has met was there during the others too.
_IMITATED_BY = {
    Cause.OTHER_TRAFFIC: {Verdict.SHARED, Verdict.SEPARATE, Verdict.OFF, Verdict.ROLLING},
    Cause.JUMPS: set(Verdict) - {Verdict.HOLDS, Verdict.SAME_BUCKET, Verdict.INCONCLUSIVE, Verdict.SKIPPED},
}


def run_probe(
    client: Client, target: Target, other: Target | None, caps: Caps | None, tell: Callable[[str], None]
) -> ProbeResult:
    """With `caps` the allowance is used up, and `tell` is given the progress."""
    if caps is not None:
        client.cap(caps)
    counter = LiveCounter(client, target)
    shared = _skipped(CheckId.SHARED_COUNTER, "Name a second route with --other URL.")
    if other is not None:
        shared = _run(CheckId.SHARED_COUNTER, client, lambda: check_shared_counter(counter, other))
    checks = [
        _run_on_baseline(CheckId.FORWARDED_FOR, counter, check_forwarded_for, shown_from=0),
        _run_on_baseline(CheckId.COOKIE, counter, check_cookie, shown_from=-1),
        shared,
    ]
    if not client.readings and counter.inconclusive:
        raise AuditError(str(counter.inconclusive))
    if caps is None:
        checks += (_skipped(each, "Needs --exhaust.") for each in (CheckId.BOUNDARY, CheckId.WINDOW))
    else:
        checks += _exhaust(counter, caps, tell)
    return ProbeResult(
        target=str(target),
        other=str(other) if other else None,
        checks=tuple(_with_hindsight(check, checks) for check in checks),
        readings=tuple(client.readings),
        requests=client.requests,
        count=counter.count,
        cost=counter.cost,
        plain_status=counter.baseline[0].status if counter.baseline else None,
        notes=tuple(_notes(counter)),
    )


def _run(check_id: CheckId, client: Client, check: Callable[[], Conclusion]) -> Check:
    first = len(client.readings)
    try:
        conclusion = check()
    except Inconclusive as inconclusive:
        conclusion = inconclusive.conclusion
    return Check(check_id, conclusion, tuple(client.readings[first:]))


def _run_on_baseline(
    check_id: CheckId, counter: LiveCounter, check: Callable[[LiveCounter], Conclusion], shown_from: int
) -> Check:
    """A check that begins on a known count shows the earlier readings too, from the one at `shown_from`."""
    known = counter.count is not None and counter.cost is not None and counter.inconclusive is None
    earlier = counter.client.readings[shown_from:] if known else []
    done = _run(check_id, counter.client, lambda: check(counter))
    return Check(check_id, done.conclusion, (*earlier, *done.readings) if done.readings else ())


def _exhaust(counter: LiveCounter, caps: Caps, tell: Callable[[str], None]) -> list[Check]:
    """The boundary is judged last, because a rolling window can let more than its limit through a burst."""
    client = counter.client
    first = len(client.readings)
    try:
        burst = spend(counter, caps, tell)
    except Inconclusive as inconclusive:
        spent = tuple(client.readings[first:])
        return [Check(CheckId.BOUNDARY, inconclusive.conclusion, spent), Check(CheckId.WINDOW, inconclusive.conclusion)]
    spent = tuple(client.readings[first:])
    window = _run(CheckId.WINDOW, client, lambda: check_window(counter, burst, tell))
    boundary = _run(CheckId.BOUNDARY, client, lambda: judge_boundary(counter, burst, window.conclusion.verdict))
    return [Check(boundary.id, boundary.conclusion, spent), window]


def _with_hindsight(check: Check, checks: list[Check]) -> Check:
    for conclusion in (each.conclusion for each in checks):
        if conclusion.cause and check.conclusion.verdict in _IMITATED_BY.get(conclusion.cause, ()):
            return Check(check.id, conclusion, check.readings)
    return check


def _skipped(check_id: CheckId, message: str) -> Check:
    return Check(check_id, Conclusion(Verdict.SKIPPED, message))


def _notes(counter: LiveCounter) -> list[str]:
    notes = []
    first = counter.baseline[0] if counter.baseline else None
    if first and first.redirect and first.remaining is not None:
        notes.append(
            f"The route answers with a {first.status} redirect, which is counted and was not followed. "
            f"To measure where it leads, probe {first.redirect}"
        )
    if counter.cost and counter.cost > 1:
        notes.append(f"Each request lowers the count by {counter.cost}, as it does when throttles are stacked.")
    if counter.count and counter.client.has_credentials(counter.target):
        notes.append("Signed-in users are usually counted by user and guests by address, so probe a guest route too.")
    return notes
