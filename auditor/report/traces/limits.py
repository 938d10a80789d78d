"""The part of a trace that says when a client gets a 429, and which other routes can bring that about."""

from collections.abc import Iterator
from itertools import groupby
from math import inf

from auditor.analysis.counters import Quota, QuotaVerdict, audiences
from auditor.model.routes import Route
from auditor.report.traces.layout import Layout
from auditor.report.traces.words import is_in_cache, key_words, store_words
from auditor.source.span import Span
from auditor.trace.follow import Trace
from auditor.trace.spending import Brake, Count
from auditor.wording import CLIENTS, capitalised, duration, plural, route_title, times

_ALL_SHOWN = 25  # of a larger counter, only so many are shown for each limit:
_GENEROUS, _TIGHTER = 10, 3
_ALONE = {
    QuotaVerdict.UNLIMITED: "no limit",
    QuotaVerdict.CRASHES: "a 500, since a throttle crashes",
    QuotaVerdict.UNKNOWN: "a limit that is not known",
}


def limit_lines(trace: Trace, route: Route, layout: Layout) -> Iterator[str]:
    if not trace.brakes:
        where = " in what could be read" if trace.site.app.blind_spots else ""
        yield from layout.text(f"None{where}. If it answers 429, look at its action or in front of the app.")
    for brake in trace.brakes:
        yield from _brake(brake, trace, len(audiences(route)), layout)
    if quotas := trace.site.counters.quotas(route):
        yield from layout.text(f"By itself, its throttles give {'; '.join(_alone(quotas))}.")


def sharing_lines(trace: Trace, layout: Layout, with_routes: bool) -> Iterator[str]:
    """Each counter with this route's tightest limit on it. Those that are spent alike are told together."""
    counts = [(brake, count) for brake in trace.brakes for count in brake.counts if count.others]
    tightest: dict[object, tuple[str, Count]] = {}
    for brake, count in sorted(counts, key=lambda pair: pair[1].rate.attempts or inf):
        name = count.counter.id if count.counter else f"{brake.label}, by {key_words(count.key)}"
        tightest.setdefault(count.counter or (brake.at, count.key), (name, count))
    alike: dict[object, dict[str, Count]] = {}
    for name, count in tightest.values():
        alike.setdefault((count.rate, *((id(other.route), other.rate) for other in count.others)), {})[name] = count
    for number, named in enumerate(alike.values()):
        count = next(iter(named.values()))
        yield from [""] * bool(number)
        yield from layout.text(f"{capitalised('; '.join(named))}: {plural(len(count.others), 'other route')}")
        yield from layout.text(" ".join(_consequences(count)), 2)
        if with_routes:
            yield from layout.table(list(_spenders(count)), 2)


def _brake(brake: Brake, trace: Trace, kinds: int, layout: Layout) -> Iterator[str]:
    remarks = ", hand-written" * brake.hand_written + ", under a condition" * brake.conditional
    rows: list[tuple[str, Span | None]] = [(brake.label + remarks, brake.at)]
    yield from layout.table(rows + ([("  defined at", brake.defined_at)] if brake.defined_at else []))
    for count in brake.counts:
        whom = "" if count.signed_in is None else f" for {CLIENTS[count.signed_in]}"
        notes = ", on some requests" * count.sometimes + ", counting only some responses" * count.selective
        notes += "" if count.fewest is None else f", falling to {count.fewest:,} at worst"
        rate = "an unknown limit" if count.rate.attempts is count.rate.seconds is None else count.rate
        yield from layout.text(f"{rate}{whom}{notes}; key: {key_words(count.key)}", 2)
    unlimited = "no limit, on some requests" if brake.counts else "no limit"
    for words, signed_in in (
        ("it crashes, with a 500", brake.crashes_for),
        ("what it does is not known", brake.unknown_for),
        (unlimited, brake.unlimited_for),
    ):
        if signed_in:
            whom = "" if len(signed_in) == kinds else f"for {CLIENTS[signed_in[0]]}: "
            yield from layout.text(whom + words, 2)
    if brake.in_component:
        yield from layout.text("for calls of this Livewire method, and not for loading the page", 2)
    if not is_in_cache(brake):
        yield from layout.text(f"counts in {store_words(brake, trace.site.app.store)}", 2)


def _alone(quotas: tuple[Quota, ...]) -> Iterator[str]:
    told = [
        (quota, f"{quota.real}{', or more on some requests' * quota.varies}" if quota.real else _ALONE[quota.verdict])
        for quota in quotas
    ]
    if len({words for _, words in told}) == 1:
        return iter([f"a client {told[0][1]}"])
    return (f"{CLIENTS[quota.signed_in]} {words}" for quota, words in told)


def _spenders(count: Count) -> Iterator[tuple[str, Span | None]]:
    width = max(len(other.rate.short) for other in count.others)
    for rate, group in groupby(count.others, key=lambda other: other.rate):
        others = list(group)
        is_tighter = rate.attempts is not None and rate.attempts < (count.rate.attempts or 0)
        shown = others if len(count.others) <= _ALL_SHOWN else others[: _TIGHTER if is_tighter else _GENEROUS]
        for other in shown:
            cost = f" (counted {times(other.cost)})" if other.cost > 1 else ""
            yield f"{rate.short:>{width}}  {route_title(other.route, all_methods=True)}{cost}", other.route.at
        if rest := others[len(shown) :]:
            throttles = {other.at for other in rest}
            at = rest[0].at if len(throttles) == 1 else None
            yield f"{'':{width}}  and {len(rest):,} more{', by the throttle at' * bool(at)}", at
    if len(count.others) > _ALL_SHOWN:
        yield "--format json lists them all.", None


def _consequences(count: Count) -> Iterator[str]:
    own = count.rate
    if own.attempts is None:
        yield "Each request to one of them counts against this route."
        return
    verb = "can get" if count.sometimes else "gets"
    yield f"A client {verb} 429 here once its count reaches {own.attempts:,}, whichever routes added to it."
    known = [other for other in count.others if other.rate.attempts is not None]
    if known and not count.sometimes and ((top := known[0]).rate.attempts or 0) > own.attempts:
        yield f"So {route_title(top.route, all_methods=True)} can lock it while staying within its own {top.rate}."
    if known and ((last := known[-1]).rate.attempts or 0) < own.attempts:
        tightest = route_title(last.route, all_methods=True)
        yield f"The limit of {tightest}, {last.rate}, does not apply here, but requests here use it up."
    longest = max(other.rate.seconds or 0 for other in count.others)
    if count.counter and own.seconds and longest > own.seconds:
        yield f"The first request sets the window, so the wait can be {duration(longest)}."
