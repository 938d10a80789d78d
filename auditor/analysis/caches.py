"""Whether a project runs config:cache and route:cache when it is deployed."""

import re
from posixpath import basename

from auditor.analysis.site import Site
from auditor.model.application import Layout
from auditor.model.release import Feature
from auditor.model.wiring import Command

CONFIG, ROUTES = "config:cache", "route:cache"
_BOTH = "optimize"
_KEYS = {CONFIG: "config", ROUTES: "routes"}  # by which `optimize --except` leaves one out


def caching(site: Site, cache: str) -> list[Command]:
    """The commands that make a cache, with the one to cite first. The app's PHP is searched only if no script does."""
    for search in (site.commands.in_files, site.commands.named):
        if found := [command for command in search(CONFIG, ROUTES, _BOTH) if _makes(site, command, cache)]:
            names = {basename(each.at.file) for each in found}
            return sorted(found, key=lambda each: (each.may_fail, _is_variant(basename(each.at.file), names)))
    return []


def can_cache(site: Site) -> bool:
    return site.app.layout is not Layout.LUMEN


def _is_variant(name: str, names: set[str]) -> bool:
    """As `nightly-start.sh` is of `start.sh`. One for production is not."""
    words = re.split(r"[-_.]", name.lower())
    is_longer = any(set(re.split(r"[-_.]", other.lower())) < set(words) for other in names)
    return is_longer and not any(word.startswith("prod") for word in words)


def _makes(site: Site, command: Command, cache: str) -> bool:
    if command.development or command.name != _BOTH:
        return command.name == cache and not command.development
    spared = command.options.get("except") or command.options.get("e")
    if spared and (spared.value is None or {cache, _KEYS[cache]} & set(spared.value.split(","))):
        return False
    return site.app.release.newest_has(Feature.OPTIMIZE_CACHES)
