"""What the static audit expects of the probed routes in each environment, set beside what the server did."""

from collections.abc import Iterator, Sequence
from enum import Enum

from msgspec import Struct

from auditor.analysis.applied_throttles import Allowance, AppliedThrottle
from auditor.analysis.client_address import limiter_address
from auditor.analysis.counters import measure
from auditor.analysis.forwarding import Sees
from auditor.analysis.site import Site
from auditor.analysis.stores import VOLATILE_DRIVERS, is_local
from auditor.findings.address_answer import address_answer
from auditor.model.keys import Part
from auditor.probe.result import Cause, CheckId, Comparison, ProbeResult, Verdict
from auditor.probe.routes import BaseUrl
from auditor.probe.spoofing import FORWARDED_FOR, OTHER_ADDRESS_HEADERS
from auditor.probe.target import Target

_ADDRESS_HEADERS = {name.lower() for name in (FORWARDED_FOR, *OTHER_ADDRESS_HEADERS)}


class _Kind(Enum):
    """A kind of outcome. Its value shows it, with the outcome's number in the braces."""

    LIMIT = "{}"
    NO_LIMIT = "none"
    NO_ROUTE = "no such route"
    STATUS = "a {} reply"
    FALLS = "falls by {}"
    STUCK = "never moves"
    JUMPS = "jumps between values"


class _Reply(Struct, frozen=True):
    """What replies show of a limit or a counter."""

    kind: _Kind
    number: int | None = None

    def __str__(self) -> str:
        return self.kind.value.format(self.number)


_Outcome = _Reply | Verdict
_NO_LIMIT, _STUCK, _JUMPS = _Reply(_Kind.NO_LIMIT), _Reply(_Kind.STUCK), _Reply(_Kind.JUMPS)


class _Prediction(Struct, frozen=True):
    subject: str
    outcomes: tuple[_Outcome, ...]  # any of them agrees
    open_because: str = ""  # the code alone does not decide


def compare(
    result: ProbeResult, base: BaseUrl, target: Target, other: Target | None, sites: Sequence[Site]
) -> tuple[Comparison, ...]:
    """One comparison for each distinct prediction about something that was observed."""
    observed = _observations(result)
    environments: dict[_Prediction, list[str]] = {}
    for site in sites:
        for prediction in _predictions(site, base, target, other):
            environments.setdefault(prediction, []).append(site.environment.name)
    return tuple(
        Comparison(
            subject=subject,
            predicted=prediction.open_because or " or ".join(map(str, prediction.outcomes)),
            observed=str(seen),
            environments=tuple(names),
            agrees=None if prediction.open_because else seen in prediction.outcomes,
        )
        for subject, seen in observed.items()
        for prediction, names in environments.items()
        if prediction.subject == subject
    )


def _observations(result: ProbeResult) -> dict[str, _Outcome]:
    causes = {check.conclusion.cause for check in result.checks}
    observed: dict[str, _Outcome] = {}
    if result.count is not None:
        observed["limit"] = _Reply(_Kind.LIMIT, result.count.limit)
    elif result.plain_status is not None and Cause.NO_HEADERS in causes:
        observed["limit"] = _NO_LIMIT if result.plain_status < 400 else _Reply(_Kind.STATUS, result.plain_status)
    if result.cost is not None:
        observed["counter"] = _falls(result.cost)
    elif causes & {Cause.STUCK, Cause.JUMPS}:
        observed["counter"] = _STUCK if Cause.STUCK in causes else _JUMPS
    for check in result.checks:
        if check.conclusion.verdict not in (Verdict.INCONCLUSIVE, Verdict.SKIPPED):
            observed[check.id.value] = check.conclusion.verdict
    return observed


def _predictions(site: Site, base: BaseUrl, target: Target, other: Target | None) -> Iterator[_Prediction]:
    throttles = _throttles(site, base, target)
    if throttles is None:
        yield _Prediction("limit", (_Reply(_Kind.NO_ROUTE),))
        return
    if not all(applied.known for applied in throttles):
        yield _Prediction("limit", (), "unknown: a throttle could not be read")
        return
    if any(applied.crashes for applied in throttles):
        yield _Prediction("limit", (_Reply(_Kind.STATUS, 500),))
        return
    limits = {each.rate.attempts for applied in throttles for outcome in applied.outcomes for each in outcome}
    exempt = all(() in applied.outcomes for applied in throttles)
    numbers = sorted(limit for limit in limits if limit is not None)
    yield _Prediction("limit", (*(_Reply(_Kind.LIMIT, number) for number in numbers), *([_NO_LIMIT] if exempt else [])))
    if not (allowances := _allowances(throttles)):
        return

    # The headers show whichever counter has the least left.
    shown = min(allowances, key=lambda each: each.rate.attempts or 0)
    yield _counter(site, shown, cost=sum(each.counter == shown.counter for each in allowances))
    yield _forwarded_for(site, shown)
    if {part.kind for part in shown.counter.parts} & {Part.SESSION, Part.HEADER, Part.INPUT, Part.UNKNOWN}:
        yield _Prediction(CheckId.COOKIE, (), "depends on what the key reads from the request")
    elif not base.signed_in:
        yield _Prediction(CheckId.COOKIE, (Verdict.SAME_BUCKET,))
    if other is not None and (others := _allowances(_throttles(site, base, other) or ())):
        common = {each.counter for each in allowances} & {each.counter for each in others}
        visible = common & {shown.counter, min(others, key=lambda each: each.rate.attempts or 0).counter}
        if visible or not common:
            yield _Prediction(CheckId.SHARED_COUNTER, (Verdict.SHARED if common else Verdict.SEPARATE,))
    _, real = measure(site.app, throttles, base.signed_in, site.app.store.driver)
    is_exact = real is not None and real.attempts == shown.rate.attempts
    yield _Prediction(CheckId.BOUNDARY, (Verdict.EXACT if is_exact else Verdict.OFF,))
    yield _Prediction(CheckId.WINDOW, (Verdict.FIXED,))


def _throttles(site: Site, base: BaseUrl, target: Target) -> tuple[AppliedThrottle, ...] | None:
    route = base.route_of(target, site)
    return None if route is None else site.counters.throttles(route, base.signed_in)


def _allowances(throttles: tuple[AppliedThrottle, ...]) -> list[Allowance]:
    return [each for applied in throttles for each in applied.allowances]


def _falls(cost: int) -> _Reply:
    return _Reply(_Kind.FALLS, cost)


def _counter(site: Site, shown: Allowance, cost: int) -> _Prediction:
    store, replicas = site.app.store, site.environment.replicas
    if shown.counter.redis:
        return _Prediction("counter", (_falls(cost),))
    if store.driver is None:
        return _Prediction("counter", (), "depends on a cache store that could not be read")
    if store.driver in VOLATILE_DRIVERS:
        return _Prediction("counter", (_STUCK,))
    if replicas.count > 1 and is_local(store, replicas) is not False:
        return _Prediction("counter", (), "depends on whether the replicas share their store")
    return _Prediction("counter", (_falls(cost),))


def _forwarded_for(site: Site, shown: Allowance) -> _Prediction:
    subject, parts = CheckId.FORWARDED_FOR, shown.counter.parts
    kinds = {part.kind for part in parts}
    if any(part.kind is Part.HEADER and part.name.lower() in _ADDRESS_HEADERS for part in parts):
        return _Prediction(subject, (), "bypassable, unless a front replaces the header that the key reads")
    if Part.UNKNOWN in kinds:
        return _Prediction(subject, (), "depends on a key that could not be read")
    if Part.ADDRESS not in kinds:
        return _Prediction(subject, (Verdict.HOLDS,))
    seen = limiter_address(site.app, site.environment)
    forged = {trace.sees is Sees.CLAIM for trace in seen.traces}
    if forged == {True} and not seen.supposed:
        return _Prediction(subject, (Verdict.BYPASSABLE,))
    if forged == {False} and not seen.may_be_forged:
        return _Prediction(subject, (Verdict.HOLDS,))
    return _Prediction(subject, (), address_answer(seen))
