"""The rows of the HTML route table. Routes with the same limits share the markup for them."""

from collections.abc import Iterable, Iterator, Mapping

from markupsafe import Markup, escape
from msgspec import Struct

from auditor.model.counters import Quota
from auditor.model.site import Site
from auditor.report import sharing
from auditor.report.terminal import visible


class RouteRow(Struct, frozen=True):
    kind: str
    methods: str
    path: str
    detail: str
    limits: Markup


def route_rows(site: Site, numbers: Mapping[str, int]) -> Iterator[RouteRow]:
    """`numbers` has the number of each shared counter, by id."""
    limits: dict[tuple[Quota, ...], Markup] = {(): Markup("<td>no throttle</td><td></td><td></td><td></td>")}
    for route in sorted(site.app.routes, key=sharing.path):
        if (quotas := site.counters.quotas(route)) not in limits:
            limits[quotas] = _limit_cells(quotas, numbers)
        detail = "; ".join(filter(None, (route.name, *sharing.provenance(route))))
        yield RouteRow(
            "throttled" if quotas else "open", sharing.methods(route), sharing.path(route), detail, limits[quotas]
        )


def _limit_cells(quotas: tuple[Quota, ...], numbers: Mapping[str, int]) -> Markup:
    """Each cell has a line for each kind of client."""
    ceilings = [(sharing.ceiling_word(quota), sharing.is_lowered(quota)) for quota in quotas]
    shared = [[numbers[counter.id] for counter in quota.counters if counter.id in numbers] for quota in quotas]
    links = (
        " ".join(f'<a href="#counter-{number}">#{number}</a>' for number in each) or ("own" if quota.counters else "")
        for each, quota in zip(shared, quotas, strict=True)
    )
    return Markup(
        _cell(map(_declared, quotas), (rate.attempts for quota in quotas for rate in quota.declared))
        + _cell((f"<mark>{word}</mark>" if low else word for word, low in ceilings), map(sharing.ceiling, quotas))
        + _cell(escape(visible(sharing.whom(quota))) for quota in quotas)
        + _cell(links, (number for each in shared for number in each))
    )


def _declared(quota: Quota) -> str:
    rates = ", ".join(map(sharing.short_rate, quota.declared)) or "none"
    remarks = "; ".join(sharing.remarks(quota))
    return f"{rates} <small>{escape(remarks)}</small>" if remarks else rates


def _cell(lines: Iterable[str], numbers: Iterable[int | None] = ()) -> str:
    """The column sorts by the smallest of `numbers`."""
    key = min((number for number in numbers if number is not None), default=None)
    return f"<td{'' if key is None else f' data-number={key}'}>{'<br>'.join(lines)}</td>"
