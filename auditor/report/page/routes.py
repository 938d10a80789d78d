"""The route table. Routes with the same limits share the markup for them, since an app can have thousands."""

from collections import Counter as Occurrences
from collections.abc import Iterable, Iterator, Mapping, Sequence

from markupsafe import Markup, escape
from msgspec import Struct

from auditor.analysis.counters import Counter, Quota
from auditor.analysis.site import Site
from auditor.model.access import Caller
from auditor.model.routes import Route
from auditor.report import sharing
from auditor.report.limits import RouteLimit, route_limits
from auditor.report.page.filters import Choice, choices
from auditor.report.terminal import visible
from auditor.wording import CLIENTS, route_methods, route_path

_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
_CALLERS = {Caller.GUEST: "anyone", Caller.SIGNED_IN: "signed in", Caller.UNKNOWN: "unknown"}
_ACCESS = {
    "guest": "Open to anyone",
    "signed_in": "Signed-in users",
    "unknown": "Caller unknown",
    "ability": "Needs an ability or a role",
    "signature": "Needs a signature",
    "no-csrf": "Has a session and no CSRF check",
}
_LIMITS = {"throttled": "Throttled", "open": "Not throttled"}


class _Lines(Struct, frozen=True):
    """The cells of each limit, and the tags and sort keys that go with them."""

    cells: tuple[Markup, ...]
    tags: tuple[str, ...]
    sort_keys: Markup = Markup()


_UNLIMITED = _Lines((Markup('<td colspan="4" class="soft">no throttle</td>'),), ("open",))


class RouteRow(Struct, frozen=True):
    tags: str
    methods: str
    path: str
    detail: str
    caller: str
    checks: str
    lines: _Lines


class RouteTable(Struct, frozen=True):
    environment: str
    rows: list[RouteRow]
    usual_guards: str
    methods: list[Choice]
    access: list[Choice]
    limits: list[Choice]


def route_table(site: Site, numbers: Mapping[Counter, int]) -> RouteTable:
    """`numbers` has the number of each shared counter."""
    usual = sharing.usual_guards(site.app.routes)
    rows = list(_rows(site, numbers, usual))
    counts = Occurrences(tag for row in rows for tag in row.tags.split())
    return RouteTable(
        site.environment.name,
        rows,
        sharing.guards(usual) if usual else "",
        choices({method: method for method in _METHODS}, counts),
        choices(_ACCESS, counts),
        choices(_LIMITS, counts),
    )


def _rows(site: Site, numbers: Mapping[Counter, int], usual_guards: tuple[str, ...]) -> Iterator[RouteRow]:
    known: dict[tuple[tuple[RouteLimit, ...], tuple[Quota, ...]], _Lines] = {((), ()): _UNLIMITED}
    for route in sorted(site.app.routes, key=route_path):
        limits, quotas = key = route_limits(route, site.counters), site.counters.quotas(route)
        lines = known.get(key) or known.setdefault(key, _lines(limits, quotas, numbers))
        remarks = dict.fromkeys(remark for limit in limits for remark in limit.remarks)
        yield RouteRow(
            " ".join((*_tags(route), *lines.tags)),
            route_methods(route),
            route_path(route),
            "; ".join(filter(None, (route.name, *sharing.provenance(route), *remarks))),
            _CALLERS[route.access.caller],
            "; ".join(sharing.access_checks(route, usual_guards)),
            lines,
        )


def _tags(route: Route) -> Iterator[str]:
    access = route.access
    yield from (method for method in _METHODS if method in route.methods)
    yield from ["ANY"] * (route_methods(route) == "ANY")
    yield access.caller.value
    unchecked = sharing.may_skip_csrf(route) and access.session and access.csrf is False
    holding = {"ability": access.abilities, "signature": access.signature, "no-csrf": unchecked}
    yield from (tag for tag, holds in holding.items() if holds)


def _lines(limits: Sequence[RouteLimit], quotas: Sequence[Quota], numbers: Mapping[Counter, int]) -> _Lines:
    """`limits` starts with one for each of `quotas`."""
    labels = [CLIENTS[quota.signed_in] if len(quotas) > 1 else "" for quota in quotas]
    labels += ["hand-written"] * (len(limits) - len(quotas))
    shared = list(dict.fromkeys(numbers[each] for limit in limits for each in limit.counters if each in numbers))
    rates = (rate for limit in limits for rate in limit.declared)
    return _Lines(
        tuple(_cells(limit, label, numbers) for limit, label in zip(limits, labels, strict=True)),
        ("throttled", *(f"#{number}" for number in shared)),
        _sort_key(
            "rate", (each.attempts / each.seconds for each in rates if each.attempts is not None and each.seconds)
        )
        + _sort_key("ceiling", (limit.ceiling for limit in limits if limit.ceiling is not None))
        + _sort_key("counter", shared),
    )


def _cells(limit: RouteLimit, label: str, numbers: Mapping[Counter, int]) -> Markup:
    links = (f'<a href="#counter-{numbers[each]}">#{numbers[each]}</a>' for each in limit.counters if each in numbers)
    cells = {
        "declared": f"{escape(visible(', '.join(limit.declared_words)))}{label and f' <small>{label}</small>'}",
        "real": f"<mark>{limit.ceiling_word}</mark>" if limit.lowered else limit.ceiling_word,
        "whom": escape(limit.whom),
        "shared": " ".join(links) or ("own" if limit.counters else ""),
    }
    return Markup("".join(f'<td class="{name}">{content}</td>' for name, content in cells.items()))


def _sort_key(name: str, numbers: Iterable[float]) -> Markup:
    """A route sorts by its tightest limit."""
    key = min(numbers, default=None)
    return Markup("" if key is None else f' data-{name}="{key:.9g}"')
