"""Everything that differs between two audits."""

from collections.abc import Hashable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from auditor.analysis.site import Site
from auditor.changes.edits import Edits
from auditor.changes.effect import Effect, Lead, whole
from auditor.changes.findings import compare_findings
from auditor.changes.grouping import Grouping, Seen
from auditor.changes.pairing import Paired, is_live, pair, pair_apps, pair_sites
from auditor.changes.policy import baseline_effects, policy_effects
from auditor.changes.proxies import proxy_effects
from auditor.changes.routes.effects import has_callers, route_effects
from auditor.changes.secrets import Secrets
from auditor.changes.settings import setting_effects
from auditor.changes.sides import Side
from auditor.findings.change_kinds import WEAKENINGS, Kind
from auditor.findings.result import AuditedApp, Notice, Reported
from auditor.findings.review import Change
from auditor.model.access import Caller
from auditor.model.application import BlindSpot
from auditor.source.paths import join
from auditor.source.span import Span
from auditor.wording import plural, route_title


class AppDifference(Struct, frozen=True):
    grouping: Grouping
    seen: list[Seen]


class Comparison:
    def __init__(self, before: Side, after: Side) -> None:
        self._before, self._after = before, after
        self.apps: list[AppDifference] = []
        self._told: set[Effect] = set()
        self.whole_apps: list[Change] = []
        self.findings: list[Reported] = []
        self.fixed: list[Reported] = []
        self.blind_spots = new_blind_spots(before, after)
        self.masked = Secrets(() if before is after else (before, after)).masked
        if before is after:
            return
        apps = pair_apps(before.result.apps, after.result.apps)
        for old, new in apps.pairs:
            self._compare(old, new)
        for old in apps.gone:
            self.whole_apps.append(_whole_app(Kind.REMOVED_APP, old, "is gone"))
            self.fixed += _findings(before, old)
        for new in apps.new:
            self.whole_apps.append(_whole_app(Kind.ADDED_APP, new, "is new"))
            self.findings += _findings(after, new)

    def changes(self) -> tuple[list[Change], list[Notice]]:
        found = [change for app in self.apps for change in app.grouping.changes(app.seen, self.blind_spots)]
        masked = [
            replace(each, message=self.masked(each.message), routes=tuple(map(self.masked, each.routes)))
            for each in (*self.whole_apps, *found)
        ]
        return masked, [notice for app in self.apps for notice in app.grouping.notices()]

    def _compare(self, old: AuditedApp, new: AuditedApp) -> None:
        edits = Edits(self._before.tree, self._after.tree, old.root, new.root, self.masked)
        sites = pair_sites(old, new, edits.later_path)
        sites.new = [site for site in sites.new if site.environment.name not in self._before.skipped]
        earlier_names = {now.environment.name: then.environment.name for then, now in sites.pairs}
        compared = [site.environment.name for site in new.sites if site.environment.name in earlier_names]
        live = [now.environment.name for _, now in sites.pairs if is_live(now)] or compared
        with_callers = [now.environment.name for then, now in sites.pairs if has_callers(then) and has_callers(now)]
        grouping = Grouping(new.root, edits, compared, live, with_callers)
        self.apps.append(AppDifference(grouping, list(_effects(sites, edits, new))))
        seen = {*compared, *(site.environment.name for site in sites.new)}
        later = [each for each in _findings(self._after, new) if not seen.isdisjoint(each.environments)]
        brought, ended = compare_findings(_findings(self._before, old), later, edits, earlier_names, new.fail_on)
        self.apps[-1].seen.extend(Seen(effect, tuple(compared)) for effect in self._policy(old, new, brought))
        self.findings += brought
        self.fixed += (
            replace(each, finding=replace(each.finding, message=self.masked(each.finding.message))) for each in ended
        )

    def _policy(self, old: AuditedApp, new: AuditedApp, brought: list[Reported]) -> Iterator[Effect]:
        before, after = self._before.audit, self._after.audit
        if before is not None and after is not None:
            effects = [each for each in policy_effects(before, after, old, new) if each not in self._told]
            self._told.update(effects)  # apps can share their settings
            yield from effects
            result = replace(self._after.result, apps=(new,), findings=tuple(brought))
            yield from baseline_effects(before, after, old, result)


def new_blind_spots(before: Side, after: Side) -> list[BlindSpot]:
    def in_file(spot: BlindSpot, _: bool) -> Hashable:
        return spot.reason, spot.fatal, spot.at.file

    sites = [site for app in after.result.apps for site in app.sites]
    skipped, booted = (
        {spot for site in sites if (site.environment.name in before.skipped) == wanted for spot in site.app.blind_spots}
        for wanted in (True, False)
    )
    spots = (
        before.result.blind_spots,
        (each for each in after.result.blind_spots if each not in skipped or each in booted),
    )
    return pair(*spots, in_file, lambda spot, _: (spot.reason, spot.fatal)).new


def _findings(side: Side, app: AuditedApp) -> list[Reported]:
    return [each for each in side.result.findings if each.app == app.root]


def _effects(sites: Paired[Site], edits: Edits, app: AuditedApp) -> Iterator[Seen]:
    """Environments that share a boot on both sides share what follows from it."""
    by_boot: dict[tuple[int, int], list[tuple[Site, Site]]] = {}
    for old, new in sites.pairs:
        by_boot.setdefault((id(old.app), id(new.app)), []).append((old, new))
        yield from (Seen(effect, (new.environment.name,)) for effect in setting_effects(old, new))
    for alike in by_boot.values():
        names = tuple(new.environment.name for _, new in alike)
        yield from (Seen(effect, names) for effect in (*route_effects(*alike[0], edits), *proxy_effects(*alike[0])))
    yield from _in_new_deployments(sites, edits)
    for kind, found, verb in (
        (Kind.REMOVED_ENVIRONMENT, sites.gone, "gone"),
        (Kind.ADDED_ENVIRONMENT, sites.new, "new"),
    ):
        for name in (site.environment.name for site in found):
            file, tree = name.partition(":")[0], edits.before if found is sites.gone else edits.after
            at = Span(file if file in tree.files_read() else join(app.root, "bootstrap/app.php"), 0, 0)
            home = Lead(at, found is sites.gone)
            yield Seen(Effect(kind, f"The environment {name} is {verb}", home, by_file=True), ())


def _in_new_deployments(sites: Paired[Site], edits: Edits) -> Iterator[Seen]:
    """Where its routes are less guarded than those of one that was there. It had no checks to lose, so none blocks."""
    old, now = next((each for each in sites.pairs if is_live(each[1])), (None, None))
    for new in (site for site in sites.new if is_live(site)):
        if old is None or now is None or new.app is now.app:
            continue
        common = {(each.kind, each.route) for each in route_effects(old, now, edits)}
        for each in route_effects(old, new, edits):
            if each.kind in WEAKENINGS and (each.kind, each.route) not in common:
                text = f"{each.text}, in the new {new.environment.name} beside {old.environment.name}"
                yield Seen(replace(each, text=text, home=whole(new.environment.name.partition(":")[0]), leads=()), ())


def _whole_app(kind: Kind, app: AuditedApp, verb: str) -> Change:
    routes = app.sites[0].app.routes
    public = [route for route in routes if route.access.caller is Caller.GUEST]
    message = f"The app{f' in {app.root}' if app.root else ''} {verb}, with {plural(len(routes), 'route')}"
    if kind is Kind.ADDED_APP:
        message += f"; a guest can call {len(public):,} of them"
    titles = tuple(route_title(route, all_methods=True) for route in (public if kind is Kind.ADDED_APP else routes))
    return Change(kind, False, message, Span(join(app.root, "bootstrap/app.php"), 0, 0), app.root, titles)
