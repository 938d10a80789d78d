"""Booting each app in each of its environments."""

from collections.abc import Collection, Iterable

from msgspec import Struct

from auditor.audit.request import Request
from auditor.audit.settings import Deployment, Settings
from auditor.deploy.environments import environments
from auditor.deploy.text import words
from auditor.errors import AuditError, describe_crash, suggest
from auditor.findings.result import AuditedApp, Notice
from auditor.laravel.project import Project
from auditor.model.application import BlindSpot
from auditor.model.counters import Counters
from auditor.model.environment import DEFAULTS, Environment
from auditor.model.site import Site
from auditor.source.tree import Tree, join

_PRODUCTION = frozenset({"prod", "production", "live"})
_DEVELOPMENT = frozenset({"dev", "development", "local", "sail", "devcontainer"})


class Booted(Struct):
    apps: list[AuditedApp] = []
    blind_spots: dict[BlindSpot, None] = {}  # an ordered set
    notices: list[Notice] = []


class _Described(Struct, frozen=True):
    root: str
    project: Project
    settings: Settings
    environments: tuple[Environment, ...]

    def is_named(self, environment: Environment, names: Iterable[str]) -> bool:
        """A name is written as reports show it, or without the app's folder."""
        return any(environment.name in (name, f"{self.root}/{name}") for name in names)


def boot_apps(tree: Tree, apps: dict[str, Settings], request: Request, one_environment: bool = False) -> Booted:
    """An app or environment that cannot be booted leaves a fatal notice. If that is all of them, this raises."""
    booted, described = Booted(), []
    for root, settings in apps.items():
        try:
            project = Project(tree, root)
            found = environments(tree, root, project.release, request.env_file, request.variables)
        except Exception as error:
            booted.notices.append(_failure(error, root))
            continue
        described.append(_Described(root, project, settings, found.environments))
        _add_blind_spots(booted, tree, settings, found.blind_spots)
    if request.env_file is None and not booted.notices:
        _refuse_unknown_names(described, request, booted.blind_spots)
    for app in described:
        _boot(booted, tree, app, _choose(app, request)[: 1 if one_environment else None])
    booted.notices = list(dict.fromkeys(booted.notices))
    if not booted.apps:
        raise AuditError(booted.notices[0].message)
    return booted


def _boot(booted: Booted, tree: Tree, app: _Described, chosen: list[Environment]) -> None:
    sites = []
    counters: dict[int, Counters] = {}
    for environment in chosen:
        try:
            application = app.project.boot(environment)
        except Exception as error:
            booted.notices.append(_failure(error, f"{app.root or 'the app'} in {environment.name}"))
            continue
        if id(application) not in counters:
            counters[id(application)] = Counters(application)
            _add_blind_spots(booted, tree, app.settings, application.blind_spots)
        sites.append(Site(application, environment, counters[id(application)]))
    if sites:
        booted.apps.append(AuditedApp(app.root, tuple(sites)))


def _failure(error: Exception, what: str) -> Notice:
    if isinstance(error, AuditError):
        return Notice("unreadable-app", str(error), fatal=True)
    return Notice("crash", f"{what or 'the app'} was not audited: {describe_crash(error)}", fatal=True)


def _add_blind_spots(booted: Booted, tree: Tree, settings: Settings, spots: Iterable[BlindSpot]) -> None:
    booted.blind_spots |= {spot: None for spot in spots if spot.fatal or not settings.excludes(tree, spot.at.file)}


def _choose(app: _Described, request: Request) -> list[Environment]:
    """The environments to audit, the most production-like first, with what the settings declare about them."""
    settings = app.settings
    wanted = [each for each in app.environments if app.is_named(each, request.environments or settings.environments)]
    chosen = []
    for environment in sorted(wanted or app.environments, key=_distance_from_production):
        own = (declared for name, declared in settings.deployments.items() if app.is_named(environment, [name]))
        chosen.append(next(own, Deployment()).over(settings.deployment).declared_on(environment))
    return chosen


def _distance_from_production(environment: Environment) -> tuple[bool, ...]:
    name = words(environment.name.rpartition("/")[2])
    stage = (environment.dotenv | environment.process).get("APP_ENV")
    return (
        environment.name == DEFAULTS,
        _PRODUCTION.isdisjoint(name),
        not _DEVELOPMENT.isdisjoint(name),
        stage is not None and stage.value not in _PRODUCTION,
        name != ["env"],
        name != ["env", "example"],
    )


def _refuse_unknown_names(apps: list[_Described], request: Request, spots: Collection[BlindSpot]) -> None:
    """A misspelt name would otherwise leave an environment unaudited, and nobody would know."""
    claims = {("--environment", name): apps for name in request.environments}
    for app in apps:
        for name in (*app.settings.environments, *app.settings.deployments):
            claims.setdefault((app.settings.file, name), []).append(app)
    for (source, name), concerned in claims.items():
        if not any(app.is_named(environment, [name]) for app in concerned for environment in app.environments):
            files = {join(root, name.partition(":")[0]) for app in concerned for root in ("", app.root)}
            if spot := next((spot for spot in spots if spot.at.file in files), None):
                raise AuditError(f"{source}: {name!r} cannot be audited: {spot.reason}")
            known = dict.fromkeys(environment.name for app in concerned for environment in app.environments)
            raise AuditError(f"{source}: there is no environment {name!r}; {suggest(name, known)}")
