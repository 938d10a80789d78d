"""One probe: the checks in their order, each with the readings that it rests on."""

from collections.abc import Callable

from auditor.errors import AuditError
from auditor.probe.client import Client
from auditor.probe.counter import LiveCounter
from auditor.probe.disguises import check_cookie, check_forwarded_for
from auditor.probe.exhaustion import Caps, Exhaustion
from auditor.probe.result import Cause, Check, CheckId, Conclusion, Inconclusive, ProbeResult, Verdict
from auditor.probe.sharing import check_shared_counter
from auditor.probe.target import Target


def run_probe(
    client: Client, target: Target, other: Target | None, caps: Caps | None, tell: Callable[[str], None]
) -> ProbeResult:
    """With `caps` the allowance is used up, and `tell` is given the progress."""
    counter = LiveCounter(client, target)
    shared = _skipped(CheckId.SHARED_COUNTER, "Name a second route with --other URL.")
    if other is not None:
        shared = _run(CheckId.SHARED_COUNTER, client, lambda: check_shared_counter(counter, other))
    checks = [
        _run_on_baseline(CheckId.FORWARDED_FOR, counter, check_forwarded_for, shown_from=0),
        _run_on_baseline(CheckId.COOKIE, counter, check_cookie, shown_from=-1),
    ]
    checks.append(_with_hindsight(shared, counter))
    if not client.readings and counter.doubt:
        raise AuditError(str(counter.doubt))
    if caps is None:
        checks += (_skipped(each, "Needs --exhaust.") for each in (CheckId.BOUNDARY, CheckId.WINDOW))
    else:
        exhaustion = Exhaustion(counter, caps, tell)
        checks.append(_run(CheckId.BOUNDARY, client, exhaustion.check_boundary))
        checks.append(_run(CheckId.WINDOW, client, exhaustion.check_window))
    return ProbeResult(
        target=str(target),
        other=str(other) if other else None,
        checks=tuple(checks),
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
    except Inconclusive as doubt:
        conclusion = doubt.conclusion
    return Check(check_id, conclusion, tuple(client.readings[first:]))


def _run_on_baseline(
    check_id: CheckId, counter: LiveCounter, check: Callable[[LiveCounter], Conclusion], shown_from: int
) -> Check:
    """A check that begins on a known count shows the earlier readings too, from the one at `shown_from`."""
    known = counter.count is not None and counter.cost is not None and counter.doubt is None
    earlier = counter.client.readings[shown_from:] if known else []
    done = _run(check_id, counter.client, lambda: check(counter))
    return Check(check_id, done.conclusion, (*earlier, *done.readings) if done.readings else ())


def _with_hindsight(shared: Check, counter: LiveCounter) -> Check:
    """Strays and other nodes can mimic either answer, unless both routes were seen to read the very same count."""
    doubt = counter.doubt
    decided = shared.conclusion.verdict in (Verdict.SHARED, Verdict.SEPARATE)
    if decided and counter.other_limit is None and doubt and doubt.cause in (Cause.OTHER_TRAFFIC, Cause.JUMPS):
        return Check(shared.id, doubt.conclusion, shared.readings)
    return shared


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
