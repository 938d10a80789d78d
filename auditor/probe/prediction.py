"""What the static audit expects of the probed routes in each environment, set beside what the server did."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from auditor.analysis.applied_throttles import Allowance, Gate
from auditor.analysis.client_address import sighting
from auditor.analysis.counters import measure
from auditor.analysis.forwarding import Sees
from auditor.analysis.simulator import VOLATILE_DRIVERS
from auditor.analysis.site import Site
from auditor.model.keys import Part
from auditor.probe.result import Cause, CheckId, Comparison, ProbeResult, Verdict
from auditor.probe.routes import Base
from auditor.probe.spoofing import FORWARDED_FOR, OTHER_ADDRESS_HEADERS
from auditor.probe.target import Target

_ADDRESS_HEADERS = {name.lower() for name in (FORWARDED_FOR, *OTHER_ADDRESS_HEADERS)}
_NO_LIMIT = "none"
_STUCK, _JUMPS = "never moves", "jumps between values"


class _Prediction(Struct, frozen=True):
    subject: str
    outcomes: tuple[str, ...]  # any of them agrees
    open_because: str = ""  # the code alone does not decide


def compare(
    result: ProbeResult, base: Base, target: Target, other: Target | None, sites: Sequence[Site]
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
            predicted=prediction.open_because or " or ".join(prediction.outcomes),
            observed=seen,
            environments=tuple(names),
            agrees=None if prediction.open_because else seen in prediction.outcomes,
        )
        for subject, seen in observed.items()
        for prediction, names in environments.items()
        if prediction.subject == subject
    )


def _observations(result: ProbeResult) -> dict[str, str]:
    causes = {check.conclusion.cause for check in result.checks}
    observed = {}
    if result.count is not None:
        observed["limit"] = str(result.count.limit)
    elif result.plain_status is not None and Cause.NO_HEADERS in causes:
        observed["limit"] = _NO_LIMIT if result.plain_status < 400 else f"a {result.plain_status} reply"
    if result.cost is not None:
        observed["counter"] = _falls(result.cost)
    elif causes & {Cause.STUCK, Cause.JUMPS}:
        observed["counter"] = _STUCK if Cause.STUCK in causes else _JUMPS
    for check in result.checks:
        if check.conclusion.verdict not in (Verdict.INCONCLUSIVE, Verdict.SKIPPED):
            observed[check.id.value] = check.conclusion.verdict.value
    return observed


def _predictions(site: Site, base: Base, target: Target, other: Target | None) -> Iterator[_Prediction]:
    gates = _gates(site, base, target)
    if gates is None:
        yield _Prediction("limit", ("no such route",))
        return
    if not all(gate.known for gate in gates):
        yield _Prediction("limit", (), "unknown: a throttle could not be read")
        return
    if any(gate.crashes for gate in gates):
        yield _Prediction("limit", ("a 500 reply",))
        return
    limits = {each.rate.attempts for gate in gates for outcome in gate.outcomes for each in outcome}
    exempt = all(() in gate.outcomes for gate in gates)
    yield _Prediction("limit", (*sorted(map(str, limits), key=int), *([_NO_LIMIT] if exempt else [])))
    if not (allowances := _allowances(gates)):
        return

    # The headers show whichever counter has the least left.
    shown = min(allowances, key=lambda each: each.rate.attempts or 0)
    yield _counter(site, shown, cost=sum(each.counter == shown.counter for each in allowances))
    yield _forwarded_for(site, shown)
    if {part.kind for part in shown.counter.parts} & {Part.SESSION, Part.HEADER, Part.INPUT, Part.UNKNOWN}:
        yield _Prediction(CheckId.COOKIE, (), "depends on what the key reads from the request")
    elif not base.signed_in:
        yield _Prediction(CheckId.COOKIE, (Verdict.SAME_BUCKET,))
    if other is not None and (others := _allowances(_gates(site, base, other) or ())):
        common = {each.counter for each in allowances} & {each.counter for each in others}
        visible = common & {shown.counter, min(others, key=lambda each: each.rate.attempts or 0).counter}
        if visible or not common:
            yield _Prediction(CheckId.SHARED_COUNTER, (Verdict.SHARED if common else Verdict.SEPARATE,))
    _, real = measure(site.app, gates, base.signed_in, site.app.store.driver)
    is_exact = real is not None and real.attempts == shown.rate.attempts
    yield _Prediction(CheckId.BOUNDARY, (Verdict.EXACT if is_exact else Verdict.OFF,))
    yield _Prediction(CheckId.WINDOW, (Verdict.FIXED,))


def _gates(site: Site, base: Base, target: Target) -> tuple[Gate, ...] | None:
    route = base.route_of(target, site)
    return None if route is None else site.counters.gates(route, base.signed_in)


def _allowances(gates: tuple[Gate, ...]) -> list[Allowance]:
    return [each for gate in gates for each in gate.allowances]


def _falls(cost: int) -> str:
    return f"falls by {cost}"


def _counter(site: Site, shown: Allowance, cost: int) -> _Prediction:
    store, replicas = site.app.store, site.environment.replicas
    if shown.counter.redis:
        return _Prediction("counter", (_falls(cost),))
    if store.driver is None:
        return _Prediction("counter", (), "depends on a cache store that could not be read")
    if store.driver in VOLATILE_DRIVERS:
        return _Prediction("counter", (_STUCK,))
    if replicas is not None and replicas.count > 1 and store.driver != "redis":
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
    seen = sighting(site.app, site.environment)
    forged = {journey.sees is Sees.CLAIM for journey in seen.journeys}
    if forged == {True} and not seen.supposed:
        return _Prediction(subject, (Verdict.BYPASSABLE,))
    if forged == {False} and Sees.CLAIM.value not in seen.line:
        return _Prediction(subject, (Verdict.HOLDS,))
    return _Prediction(subject, (), seen.line)
