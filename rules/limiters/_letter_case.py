"""The finding for a login whose limiter counts each spelling of an account apart."""

from collections.abc import Iterator

from msgspec.structs import replace

from auditor.analysis.site import Site
from auditor.analysis.witnesses import Simulation
from auditor.findings.finding import Finding, Label, Severity
from auditor.model.keys import CHOSEN_BY_CLIENT, KeyPart, Limit, Part
from auditor.model.limiters import CaseBlindness, Folder
from auditor.model.routes import Route
from auditor.model.witness import Step
from auditor.wording import capitalised

from ._uses import UseGroup, allowance, grouped, strict_limits, uses

_CAUSES = {Folder.CODE: "the login ignores its case", Folder.DATABASE: "the database's collation ignores its case"}


def case_findings(site: Site) -> Iterator[Finding]:
    blind = {(id(site.app.routes[each.route]), each.field): each for each in site.app.case_blind}
    found = (
        ((limit.at, part), replace(use, routes=(route,)))
        for use in (uses(site) if blind else ())
        for limit, _ in (() if use.signed_in else use.limits())
        for part in limit.as_typed
        for route in use.routes
        if (cause := blind.get((id(route), part.name))) and (limit.hashed or not cause.in_store)
    )
    for (at, part), group in grouped(found).items():
        limit = next(limit for limit, _ in group.use.limits() if limit.at == at and part in limit.as_typed)
        yield _finding(site, group, limit, part, blind[id(group.route), part.name])


def _finding(site: Site, group: UseGroup, limit: Limit, part: KeyPart, cause: CaseBlindness) -> Finding:
    use, at = group.use, limit.keyed_at or limit.at
    backed = any(_is_sound(other, part) for other in strict_limits(site, use.routes[0]))
    is_stock = group.route.origin != "app" and cause.by is Folder.DATABASE  # as starter kits had it for years
    return Finding(
        subject=f"{use.limiter.name} by the spelling of {part.name}",
        message=f"{capitalised(use.title)} counts by '{part.name}' as it is typed, while {_CAUSES[cause.by]}. On "
        f"{group.coverage}, each way to capitalise one account gets a fresh {allowance(limit)}"
        f"{', up to the other limit on the route' * backed}.",
        advice=f"Put it in lower case for the key: Str::lower($request->input('{part.name}')).",
        primary=Label(at, "keeps the letter case"),
        related=group.context(at, Label(cause.at, "ignores the letter case")),
        severity=Severity.NOTE if backed or is_stock else Severity.WARNING,
        witness=_witness(site, group, part),
    )


def _is_sound(limit: Limit, part: KeyPart) -> bool:
    """A new spelling does not get round it."""
    return part not in limit.as_typed and all(each == part or each.kind not in CHOSEN_BY_CLIENT for each in limit.key)


def _witness(site: Site, group: UseGroup, part: KeyPart) -> tuple[Step, ...]:
    spellings = ("ann@example.com", "Ann@example.com") if "mail" in part.name.lower() else ("ann", "Ann")
    first, second = (replace(group.use.client, fixed=((Part.INPUT, value),)) for value in spellings)

    def play(simulation: Simulation, route: Route) -> bool:
        simulation.exhaust(route, first)
        return simulation.send(route, 1, second, note="the same account, with a capital") == 1

    return tuple(
        replace(step, fields=((part.name, value), ("password", "wrong")))
        for step, value in zip(group.witness(site, play), spellings, strict=False)
    )
