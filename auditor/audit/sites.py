"""Booting each app in each of its environments."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from auditor.analysis.counters import Counters
from auditor.analysis.site import Site
from auditor.audit.choosing import Described, choose, refuse_unknown_names
from auditor.audit.coverage import cached_start_up, coverage, with_choice, with_packages
from auditor.audit.request import Request
from auditor.audit.searches import Searches
from auditor.audit.settings import Settings
from auditor.deploy.environments import environments
from auditor.errors import AuditError, describe_crash
from auditor.findings.result import AuditedApp, Notice
from auditor.laravel.boot.boots import Boots
from auditor.laravel.project.project import Project
from auditor.model.application import Application, BlindSpot
from auditor.model.environment import Environment
from auditor.source.tree import Tree


class Booted(Struct):
    apps: list[AuditedApp] = []
    blind_spots: dict[BlindSpot, None] = {}  # an ordered set
    notices: list[Notice] = []


def boot_apps(
    tree: Tree, apps: dict[str, Settings], request: Request, keys: Collection[str], one_environment: bool = False
) -> Booted:
    """An app or environment that cannot be booted leaves a fatal notice. If that is all of them, this raises.

    `keys` are the config entries that the rules read.
    """
    booted, described = Booted(), []
    for root, settings in apps.items():
        try:
            project = Project(tree, root, vendor=not request.no_vendor)
            package = project.composer.name
            manifests = settings.manifests_in(tree)
            found = environments(tree, root, project.release, request.env_file, request.variables, package, manifests)
            covered = coverage(found, settings, tree)
            caches = cached_start_up(tree, project)
        except Exception as error:
            booted.notices.append(_failure(error, root))
            continue
        if project.vendor.fault is not None:
            booted.notices.append(Notice("unread-vendor", f"no package was read from source: {project.vendor.fault}"))
        described.append(Described(root, project, settings, found.environments, covered))
        _add_blind_spots(booted, tree, settings, (*found.blind_spots, *caches))
    if request.env_file is None and not any(notice.fatal for notice in booted.notices):
        refuse_unknown_names(described, request, booted.blind_spots)
    for app in described:
        chosen = choose(app, request)
        if one_environment:
            chosen = chosen[:1]
        else:
            app = replace(app, coverage=with_choice(app, chosen, request))
        chosen = [each for each in chosen if each.name not in request.skipped] or chosen
        boots = Boots(app.project, keys, callers=request.callers or request.deployed_callers)
        if not request.callers and request.deployed_callers and any(each.deployed for each in chosen):
            with suppress(Exception):  # it will fail again, where that is reported
                for environment in (each for each in chosen if each.deployed):
                    boots.of(environment)
                boots.callers = False
        _boot(booted, tree, app, chosen, boots)
    booted.notices = list(dict.fromkeys(booted.notices))
    if not booted.apps:
        raise AuditError(next(notice.message for notice in booted.notices if notice.fatal))
    return booted


def _boot(booted: Booted, tree: Tree, app: Described, chosen: list[Environment], boots: Boots) -> None:
    sites = []
    counters: dict[int, Counters] = {}
    searches = Searches(app.project, app.environments)
    by_name = {each.name: each for each in (*app.environments, *chosen)}
    deployments = tuple(each for each in by_name.values() if each.deployed and each.is_ready)
    for environment in chosen:
        try:
            application = _as_built(boots.of(environment), environment)
        except Exception as error:
            booted.notices.append(_failure(error, f"{app.root or 'the app'} in {environment.name}"))
            continue
        if id(application) not in counters:
            counters[id(application)] = Counters(application)
            _add_blind_spots(booted, tree, app.settings, application.blind_spots)
        sites.append(
            Site(
                application,
                environment,
                counters[id(application)],
                searches.commands,
                searches.env_reads,
                searches.jobs,
                searches.may_reach_process,
                searches.hsts_at,
                searches,
                deployments,
                tuple(each for each in by_name.values() if each.deployed and not each.is_ready),
            )
        )
    if sites:
        covered = with_packages(app.coverage, app.project)
        booted.apps.append(AuditedApp(app.root, tuple(sites), covered, _name(tree, app)))


def _name(tree: Tree, app: Described) -> str:
    """Most apps keep the Composer name of the skeleton or the starter kit that they began as."""
    package = app.project.composer.name
    return package if package and not package.startswith("laravel/") else app.root or os.path.basename(tree.root)


def _as_built(app: Application, environment: Environment) -> Application:
    doubt = environment.trust_doubt
    if doubt is None or any(trust.proxies or trust.unknown for trust in app.proxies.trusts):
        return app
    trusts = tuple(replace(trust, unknown=True, by_host_suffix=False) for trust in app.proxies.trusts)
    spot = BlindSpot(doubt.at, doubt.reason)
    return replace(app, proxies=replace(app.proxies, trusts=trusts), blind_spots=(*app.blind_spots, spot))


def _failure(error: Exception, what: str) -> Notice:
    if isinstance(error, AuditError):
        return Notice("unreadable-app", str(error), fatal=True)
    return Notice("crash", f"{what or 'the app'} was not audited: {describe_crash(error)}", fatal=True)


def _add_blind_spots(booted: Booted, tree: Tree, settings: Settings, spots: Iterable[BlindSpot]) -> None:
    booted.blind_spots |= {spot: None for spot in spots if spot.fatal or not settings.excludes(tree, spot.at.file)}
