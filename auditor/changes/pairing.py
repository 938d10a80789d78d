"""Which app, environment and route of one side is which of the other."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Generic, TypeVar

from msgspec import Struct

from auditor.analysis.site import Site
from auditor.findings.result import AuditedApp

Item = TypeVar("Item")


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
    """An app has moved if most of its paths, or of its actions, turn up in a new folder."""
    paired = pair(before, after, lambda app, _: app.root)
    for old in list(paired.gone):
        if moved := next((new for new in paired.new if _is_mostly_in(old, new)), None):
            paired.pairs.append((old, moved))
            paired.gone = [each for each in paired.gone if each is not old]
            paired.new = [each for each in paired.new if each is not moved]
    return paired


def _is_mostly_in(old: AuditedApp, new: AuditedApp) -> bool:
    routes, others = (app.sites[0].app.routes for app in (old, new))
    paths, actions = {each.uri for each in others}, {each.action for each in others} - {"Closure"}
    return 2 * sum(each.uri in paths or each.action in actions for each in routes) >= len(routes)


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
