"""The rows of the HTML route table. Routes with the same limits share the markup for them."""

from collections.abc import Iterable, Iterator, Mapping

from markupsafe import Markup, escape
from msgspec import Struct

from auditor.analysis.site import Site
from auditor.report import sharing
from auditor.report.limits import RouteLimit, route_limits
from auditor.report.terminal import visible
from auditor.wording import route_methods, route_path


class RouteRow(Struct, frozen=True):
    kind: str
    methods: str
    path: str
    detail: str
    limits: Markup


def route_rows(site: Site, numbers: Mapping[str, int]) -> Iterator[RouteRow]:
    """`numbers` has the number of each shared counter, by id."""
    cells: dict[tuple[RouteLimit, ...], Markup] = {(): Markup("<td>no throttle</td><td></td><td></td><td></td>")}
    for route in sorted(site.app.routes, key=route_path):
        if (limits := route_limits(route, site.counters)) not in cells:
            cells[limits] = _limit_cells(limits, numbers)
        remarks = dict.fromkeys(remark for limit in limits for remark in limit.remarks)
        detail = "; ".join(filter(None, (route.name, *sharing.provenance(route), *remarks)))
        kind = "throttled" if limits else "open"
        yield RouteRow(kind, route_methods(route), route_path(route), detail, cells[limits])


def _limit_cells(limits: tuple[RouteLimit, ...], numbers: Mapping[str, int]) -> Markup:
    """Each cell has a line for each limit."""
    declared = (escape(visible(", ".join(limit.declared_words))) for limit in limits)
    ceilings = (f"<mark>{limit.ceiling_word}</mark>" if limit.lowered else limit.ceiling_word for limit in limits)
    shared = [[numbers[counter.id] for counter in limit.counters if counter.id in numbers] for limit in limits]
    links = (
        " ".join(f'<a href="#counter-{number}">#{number}</a>' for number in each) or ("own" if limit.counters else "")
        for each, limit in zip(shared, limits, strict=True)
    )
    return Markup(
        _cell(declared, (rate.attempts for limit in limits for rate in limit.declared))
        + _cell(ceilings, (limit.ceiling for limit in limits))
        + _cell(escape(limit.whom) for limit in limits)
        + _cell(links, (number for each in shared for number in each))
    )


def _cell(lines: Iterable[str], numbers: Iterable[int | None] = ()) -> str:
    """The column sorts by the smallest of `numbers`."""
    key = min((number for number in numbers if number is not None), default=None)
    return f"<td{'' if key is None else f' data-number={key}'}>{'<br>'.join(lines)}</td>"
