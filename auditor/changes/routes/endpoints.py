"""Which route of one side is which of the other."""

import re
from collections import Counter
from collections.abc import Callable, Hashable
from itertools import repeat

from msgspec import Struct

from auditor.analysis.site import Site
from auditor.changes.edits import Edits
from auditor.changes.pairing import Paired, pair
from auditor.changes.routes.actions import closure_text, only_leads_away
from auditor.model.access import PARAMETER, MiddlewarePlaces
from auditor.model.routes import Route
from auditor.wording import route_path

_HOLE = "{?}"


class Endpoint(Struct, frozen=True, eq=False):
    """One method of one route."""

    method: str
    route: Route
    places: MiddlewarePlaces
    site: Site
    path: str  # without what either side knows for a secret

    @property
    def title(self) -> str:
        shown = [method for method in self.route.methods if method != "HEAD"]
        return f"{'ANY' if len(shown) >= 6 else '|'.join(shown) or 'HEAD'} {self.path}"

    @property
    def shape(self) -> str:
        """Its path without the names of parameters."""
        return re.sub(PARAMETER, "{}", self.path)

    def may_be(self, other: "Endpoint") -> bool:
        """Whether the parts of its path that we cannot read could make it the other's."""
        pattern = ".*".join(re.escape(re.sub(PARAMETER, "{}", part)) for part in self.path.split(_HOLE))
        return _HOLE in self.path and re.fullmatch(pattern, other.shape) is not None


def pair_endpoints(before: Site, after: Site, edits: Edits) -> Paired[Endpoint]:
    """A route is followed to a new path or method, so that it cannot lose a check on the way."""
    sides = {True: _endpoints(before, edits.masked), False: _endpoints(after, edits.masked)}
    trees = {True: edits.before, False: edits.after}
    uses = {side: Counter((each.method, each.route.action) for each in found) for side, found in sides.items()}

    def same(each: Endpoint, _: bool) -> Hashable:
        """Two closures may do quite different things, which matters if their checks differ."""
        route = each.route
        return each.method, each.path, route.action, route.access if route.action == "Closure" else None

    def by_action(each: Endpoint, is_earlier: bool) -> Hashable:
        key = each.method, each.route.action
        return key if uses[is_earlier][key] == 1 and _is_own(each.route.action) else None

    def by_path(each: Endpoint, is_earlier: bool) -> Hashable:
        """A redirect that stands in for a page gives nothing away."""
        is_redirect = only_leads_away(trees[is_earlier], each.route)
        has_hole = _HOLE in each.route.uri
        return each.method, (each.path, each.route.action) if has_hole else each.shape, is_redirect

    def by_name(each: Endpoint, is_earlier: bool) -> Hashable:
        """A name such as `home` may pass to another page, so the controller must stay."""
        route = each.route
        is_redirect = only_leads_away(trees[is_earlier], route)
        return route.name and (each.method, route.name, route.action.partition("@")[0], is_redirect)

    def by_code(each: Endpoint, is_earlier: bool) -> Hashable:
        """The same action, at a path that ends alike."""
        action = each.route.action
        code = action if _is_own(action) else closure_text(trees[is_earlier], each.route)
        return code and (code, each.shape.rpartition("/")[2], each.method == "GET")

    return pair(sides[True], sides[False], same, by_action, by_path, by_name, by_code)


def _is_own(action: str) -> bool:
    return action != "Closure" and _HOLE not in action and not action.lstrip("\\").startswith("Illuminate\\")


def _endpoints(site: Site, masked: Callable[[str], str]) -> list[Endpoint]:
    return [
        Endpoint(method, route, places, site, masked(route_path(route)))
        for route, places in zip(site.app.routes, site.app.checks.places or repeat(MiddlewarePlaces()), strict=False)
        for method in route.methods
        if method != "HEAD" or "GET" not in route.methods
    ]
