"""The part of a trace that says when a client gets a 429, and which other routes can bring that about."""

from collections.abc import Iterator
from itertools import groupby

from auditor.analysis.counters import Quota, QuotaVerdict, audiences
from auditor.model.routes import Route
from auditor.report.traces.layout import Layout
from auditor.report.traces.words import is_in_cache, key_words, store_words
from auditor.source.span import Span
from auditor.trace.follow import Trace
from auditor.trace.spending import Brake, Count
from auditor.wording import CLIENTS, capitalised, duration, listed, plural, route_title

# Routes shown for each limit on a counter: those that can use up this route's allowance, and the tighter ones.
_GENEROUS, _TIGHTER = 20, 5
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


def sharing_lines(trace: Trace, route: Route, layout: Layout) -> Iterator[str]:
    """Counters that the same routes spend in the same way are told together."""
    alike: dict[object, dict[str, Count]] = {}
    for brake in trace.brakes:
        for count in filter(lambda each: each.others, brake.counts):
            name = count.counter.id if count.counter else f"{brake.label}, by {key_words(count.key)}"
            shape = count.rate, tuple((id(other.route), other.rate) for other in count.others)
            alike.setdefault(shape, {})[name] = count
    for number, counts in enumerate(alike.values()):
        count = next(iter(counts.values()))
        yield from [""] * bool(number)
        yield from layout.text(f"{capitalised('; '.join(counts))}: {plural(len(count.others), 'other route')}")
        yield from layout.table(list(_spenders(count)), 2)
        yield from layout.text(" ".join(_consequences(count)), 2)


def _brake(brake: Brake, trace: Trace, kinds: int, layout: Layout) -> Iterator[str]:
    remarks = ", hand-written" * brake.hand_written + ", under a condition" * brake.conditional
    rows: list[tuple[str, Span | None]] = [(brake.label + remarks, brake.at)]
    yield from layout.table(rows + ([("  defined at", brake.defined_at)] if brake.defined_at else []))
    for count in brake.counts:
        whom = "" if count.signed_in is None else f" for {CLIENTS[count.signed_in]}"
        notes = ", on some requests" * count.sometimes + ", counting only some responses" * count.selective
        notes += "" if count.fewest is None else f", which what is in the store can lower to {count.fewest:,}"
        yield from layout.text(f"{count.rate}{whom}{notes}; key: {key_words(count.key, count.prefix)}", 2)
    unlimited = "no limit, on some requests" if brake.counts else "no limit"
    for words, signed_in in (
        ("it crashes, with a 500", brake.crashes_for),
        ("what it does is not known", brake.unknown_for),
        (unlimited, brake.unlimited_for),
    ):
        if signed_in:
            whom = "" if len(signed_in) == kinds else f"for {CLIENTS[signed_in[0]]}: "
            yield from layout.text(whom + words, 2)
    if not is_in_cache(brake):
        yield from layout.text(f"counts in {store_words(brake, trace.site.app.store)}", 2)


def _alone(quotas: tuple[Quota, ...]) -> Iterator[str]:
    told = [
        (
            quota,
            (str(quota.real) if quota.real else _ALONE[quota.verdict]) + ", or more on some requests" * quota.varies,
        )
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
        shown = others[: _TIGHTER if is_tighter else _GENEROUS]
        for other in shown:
            yield f"{rate.short:>{width}}  {route_title(other.route, all_methods=True)}", other.route.at
        if len(others) > len(shown):
            yield f"{'':{width}}  and {len(others) - len(shown):,} more, which --format json lists", None


def _consequences(count: Count) -> Iterator[str]:
    own = count.rate
    if own.attempts is None:
        yield "Each request to one of them counts against this route."
        return
    yield f"A client gets 429 here after {plural(own.attempts, 'request')} to this route and those together."
    known = [other for other in count.others if other.rate.attempts is not None]
    if known and ((top := known[0]).rate.attempts or 0) > own.attempts:
        yield f"So {route_title(top.route, all_methods=True)} can lock it while staying within its own {top.rate}."
    if count.counter and (ceiling := count.counter.ceiling) is not None and ceiling < own.attempts:
        tightest = [route_title(other.route, all_methods=True) for other in known if other.rate.attempts == ceiling]
        names = listed([*tightest[:1], *([f"{len(tightest) - 1:,} more"] if tightest[1:] else [])])
        if names:
            yield f"The counter's ceiling of {ceiling:,} is the limit of {names}, and does not stop this route."
    longest = max(other.rate.seconds or 0 for other in count.others)
    if count.counter and own.seconds and longest > own.seconds:
        yield f"The first request sets the window, so the wait can be {duration(longest)}."
