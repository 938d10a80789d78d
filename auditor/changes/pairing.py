"""Which app, environment and route of one side is which of the other."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import repeat
from typing import Generic, TypeVar

from msgspec import Struct

from auditor.analysis.site import Site
from auditor.findings.result import AuditedApp
from auditor.model.access import PARAMETER, MiddlewarePlaces
from auditor.model.routes import Route
from auditor.wording import route_path

Item = TypeVar("Item")
_HOLE = "{?}"


class Paired(Struct, Generic[Item]):
    pairs: list[tuple[Item, Item]]
    gone: list[Item]
    new: list[Item]


def pair(before: Iterable[Item], after: Iterable[Item], *keys: Callable[[Item, bool], Hashable]) -> Paired[Item]:
    """By each key in turn, among what is left. A key is told whether the item is an earlier one; None fits nothing."""
    paired = Paired([], list(before), list(after))
    for key in keys:
        if not (paired.gone and paired.new):
            break
        waiting: dict[Hashable, list[int]] = {}
        for index in reversed(range(len(paired.gone))):
            waiting.setdefault(key(paired.gone[index], True), []).append(index)
        waiting.pop(None, None)
        taken, new = set(), []
        for item in paired.new:
            if alike := waiting.get(key(item, False)):
                taken.add(index := alike.pop())
                paired.pairs.append((paired.gone[index], item))
            else:
                new.append(item)
        paired.gone, paired.new = [each for index, each in enumerate(paired.gone) if index not in taken], new
    return paired


def pair_apps(before: Sequence[AuditedApp], after: Sequence[AuditedApp]) -> Paired[AuditedApp]:
    """An app has moved if most of the paths that it serves turn up in a new folder."""
    paired = pair(before, after, lambda app, _: app.root)
    for old in list(paired.gone):
        paths = _paths(old)
        if moved := next((new for new in paired.new if 2 * len(paths & _paths(new)) >= len(paths)), None):
            paired.pairs.append((old, moved))
            paired.gone = [each for each in paired.gone if each is not old]
            paired.new = [each for each in paired.new if each is not moved]
    return paired


def _paths(app: AuditedApp) -> set[str]:
    return {route.uri for route in app.sites[0].app.routes}


def pair_sites(before: AuditedApp, after: AuditedApp, later_path: Callable[[str], str]) -> Paired[Site]:
    """By name, then through a renamed file, then by what they are for."""

    def name(site: Site, is_earlier: bool) -> str:
        return site.environment.name.removeprefix(f"{(before if is_earlier else after).root}/")

    def renamed(site: Site, is_earlier: bool) -> tuple[str, str]:
        file, _, service = site.environment.name.partition(":")
        return later_path(file) if is_earlier else file, service

    return pair(before.sites, after.sites, name, renamed, lambda site, _: is_live(site) or None)


def is_live(site: Site) -> bool:
    return site.environment.deployed or site.environment.serves_users


class Endpoint(Struct, frozen=True, eq=False):
    """One method of one route."""

    method: str
    route: Route
    places: MiddlewarePlaces
    site: Site

    @property
    def title(self) -> str:
        shown = [method for method in self.route.methods if method != "HEAD"]
        return f"{'ANY' if len(shown) >= 6 else '|'.join(shown) or 'HEAD'} {route_path(self.route)}"

    @property
    def shape(self) -> str:
        """Its path without the names of parameters."""
        return re.sub(PARAMETER, "{}", route_path(self.route))


def pair_endpoints(before: Site, after: Site) -> Paired[Endpoint]:
    """An action that only one route has is followed to a new path, so that it cannot lose a check on the way."""
    sides = {True: _endpoints(before), False: _endpoints(after)}
    uses = {side: Counter((each.method, each.route.action) for each in found) for side, found in sides.items()}

    def same(each: Endpoint, _: bool) -> Hashable:
        return each.method, each.route.domain, each.route.uri, each.route.action

    def by_action(each: Endpoint, is_earlier: bool) -> Hashable:
        key = each.method, each.route.action
        return key if uses[is_earlier][key] == 1 and _is_own(each.route.action) else None

    def by_path(each: Endpoint, _: bool) -> Hashable:
        """A redirect that stands in for a page gives nothing away."""
        is_redirect = "\\RedirectController" in each.route.action
        return None if _HOLE in each.route.uri else (each.method, each.shape, is_redirect)

    def by_name(each: Endpoint, _: bool) -> Hashable:
        return each.route.name and (each.method, each.route.name, each.route.action)

    return pair(sides[True], sides[False], same, by_action, by_path, by_name)


def _is_own(action: str) -> bool:
    return action != "Closure" and _HOLE not in action and not action.lstrip("\\").startswith("Illuminate\\")


def _endpoints(site: Site) -> list[Endpoint]:
    return [
        Endpoint(method, route, places, site)
        for route, places in zip(site.app.routes, site.app.checks.places or repeat(MiddlewarePlaces()), strict=False)
        for method in route.methods
        if method != "HEAD" or "GET" not in route.methods
    ]
