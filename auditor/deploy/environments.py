"""Every environment of one app."""

from collections.abc import Mapping, Sequence
from posixpath import basename, dirname

from msgspec import Struct
from msgspec.structs import replace

from auditor.deploy.compose.names import is_compose_file
from auditor.deploy.discovery import candidate_files, cluster_files
from auditor.deploy.dotenv.names import is_env_file
from auditor.deploy.dotenv.reader import Dialect
from auditor.deploy.env_file_source import EnvFileSource, given_env_file
from auditor.deploy.files import DeploymentFiles
from auditor.deploy.host_server import HostServer
from auditor.deploy.names import is_dockerfile, is_example_env_file, is_yaml
from auditor.deploy.platforms.names import is_platform_file
from auditor.deploy.secrets import variable
from auditor.deploy.source import AppContext, EnvironmentSource, SourceKind, app_env
from auditor.deploy.stand_in import stand_in_file, stand_in_variables
from auditor.deploy.uncommitted import with_uncommitted
from auditor.deploy.unread import unread_deployments
from auditor.model.application import BlindSpot
from auditor.model.environment import DEFAULTS, PRODUCTION, Environment, Purpose, Stage
from auditor.model.release import Release
from auditor.source.tree import Tree


# These are slow to import, and many repositories do without.
def _compose(app: AppContext, candidates: list[str]) -> EnvironmentSource | None:
    if not (paths := [path for path in candidates if is_yaml(path) and is_compose_file(app.files.tree, path)]):
        return None
    from auditor.deploy.compose.source import ComposeSource

    return ComposeSource(app, paths, candidates)


def _platforms(app: AppContext, paths: list[str]) -> EnvironmentSource:
    from auditor.deploy.platforms.source import PlatformSource

    return PlatformSource(app, paths)


def _kubernetes(app: AppContext, candidates: list[str]) -> EnvironmentSource | None:
    if not ((paths := cluster_files(app.files, app.folder, candidates)) or app.manifests):
        return None
    from auditor.deploy.kubernetes.source import KubernetesSource

    return KubernetesSource(app, paths, candidates)


def _dockerfiles(app: AppContext, paths: list[str]) -> EnvironmentSource:
    from auditor.deploy.dockerfile_source import DockerfileSource

    return DockerfileSource(app, paths)


SOURCES = (
    SourceKind(is_env_file, EnvFileSource),
    SourceKind(bool, _compose),
    SourceKind(is_platform_file, _platforms),
    SourceKind(bool, _kubernetes),  # it has folders of its own, and picks from all
    SourceKind(is_dockerfile, _dockerfiles),  # last, as it takes those that no other source has built
)


class Environments(Struct, frozen=True):
    environments: tuple[Environment, ...]  # never empty
    blind_spots: tuple[BlindSpot, ...] = ()
    unread: tuple[str, ...] = ()  # deployment files of a kind that no source reads
    by_values: tuple[str, ...] = ()  # the values of Helm charts whose templates were not rendered


def environments(
    tree: Tree,
    folder: str,
    release: Release,
    env_file: str | None = None,
    variables: Mapping[str, str] | None = None,
    package: str = "",
    manifests: tuple[str, ...] = (),
) -> Environments:
    """All that the repository describes, with `defaults` last; or, given `env_file` (a path on disk), that one alone.

    `variables` are process variables for each of them. `package` is the app's Composer name, after which its images
    tend to be named. `manifests` are the tree paths of rendered ones.
    """
    files = DeploymentFiles(tree)
    process = {name: variable(name, value, None) for name, value in (variables or {}).items()}
    app = AppContext(files, folder, package, Dialect.of(release), process, manifests)
    paths = candidate_files(files, folder)
    opened = (kind.open(app, own) for kind in SOURCES if (own := list(filter(kind.recognises, paths))))
    sources = [source for source in opened if source is not None]
    host = HostServer(app, paths, [source.claims for source in sources])
    if env_file is None:
        found = _described(app, sources, host)
    else:
        found = [host.serving(given_env_file(app, env_file), is_fronted=True)]
    found = _with_stand_ins(with_uncommitted(tree, found))
    unread = unread_deployments(files, folder, paths)
    by_values = tuple(path for source in sources for path in source.claims.by_values)
    return Environments(tuple(found), tuple(files.blind_spots.values()), unread, by_values)


def _described(app: AppContext, sources: list[EnvironmentSource], host: HostServer) -> list[Environment]:
    on_host: list[Environment] = []
    elsewhere: list[Environment] = []
    for source in sources:
        found = (each for each in source.environments(host.config) if not _is_for_tests(each))
        (on_host if source.on_host else elsewhere).extend(found)
    # A file in another folder that a service loads is that service's.
    loaded = _by_file_loaded(elsewhere)
    on_host = [each for each in on_host if dirname(each.name) == app.folder or each.name not in loaded]
    on_host = [_with_purpose_of(each, loaded.get(each.name, [])) for each in on_host]
    # Config for a server describes an example file only when nothing better stands for production.
    placed = [each for each in on_host + elsewhere if not each.image_only]
    has_production = any(not (each.development or is_example_env_file(each.name)) for each in placed)
    ready = (each for each in elsewhere if each.is_ready)
    running = tuple(each for each in ready if (each.deployed or not each.development) and not each.image_only)
    elsewhere = [replace(each, loaded_by=running) if each.image_only else each for each in elsewhere]
    # An image does not tell of a host's web server, so beside one there is still a production to add.
    deployments = placed if host.ways_in and not has_production else on_host + elsewhere
    if (on_host or elsewhere) and not any(each.deployed for each in deployments):
        elsewhere += _production(app, host, has_production, running)
    deployed = tuple(each for each in elsewhere if each.is_ready and not each.development)
    loaders = _by_file_loaded(deployed)
    served = []
    for environment in on_host:
        is_example = is_example_env_file(environment.name)
        if host.ways_in and not has_production:
            # Nearly every example file says `local`, and is still what the server's own file is made from.
            environment = replace(environment, development=not is_example)
        environment = replace(environment, loaded_by=tuple(loaders.get(environment.name, ())))
        served.append(host.serving(environment, is_fronted=not (has_production and is_example)))
    defaults = Environment(DEFAULTS, {}, app.process, loaded_by=deployed)
    served.append(host.serving(defaults, is_fronted=not has_production))
    if any(each.ways_in for each in served):  # the host's server is judged where its way in is known
        served = [each if each.ways_in else replace(each, real_addresses=()) for each in served]
    return [*served[:-1], *elsewhere, served[-1]]


def _with_purpose_of(file: Environment, services: list[Environment]) -> Environment:
    """Its APP_ENV does not make a file deployed if only developers' services load it."""
    is_for_developers = bool(services) and all(each.stage.purpose is Purpose.DEVELOPMENT for each in services)
    says_app_env = file.deployed and file.stage.at is not None and basename(file.name) != ".env"
    return replace(file, stage=services[0].stage) if is_for_developers and says_app_env else file


def _production(
    app: AppContext, host: HostServer, is_elsewhere: bool, running: tuple[Environment, ...]
) -> list[Environment]:
    """What a deployment of the example file would be. `running` are what it may be run as, such as an example stack."""
    path = stand_in_file(app)
    if (variables := stand_in_variables(app, path, app.process)) is None:
        return []
    stage = Stage(Purpose.DEPLOYED)
    production = Environment(PRODUCTION, variables, app.process, stage=stage, made_from=path or "", loaded_by=running)
    return [host.serving(production, is_fronted=not is_elsewhere)]


def _with_stand_ins(found: list[Environment]) -> list[Environment]:
    """Where no deployment shows its own env file, the examples come closest, then what does not say what it is for."""
    purposes = {each.stage.purpose for each in found if each.made_from is None}
    if Purpose.DEPLOYED in purposes or (purposes == {Purpose.UNSTATED} and any(each.deployed for each in found)):
        return found
    closest = Purpose.EXAMPLE if Purpose.EXAMPLE in purposes else Purpose.UNSTATED
    return [replace(each, stands_in=each.stage.purpose is closest) for each in found]


def _is_for_tests(environment: Environment) -> bool:
    return app_env(environment.dotenv | environment.process) == "testing" and not environment.deployed


def _by_file_loaded(deployed: Sequence[Environment]) -> dict[str, list[Environment]]:
    loaders: dict[str, list[Environment]] = {}
    for environment in deployed:
        variables = (*environment.dotenv.values(), *environment.process.values())
        for file in {known.at.file for known in variables if known.at} | {environment.made_from or ""}:
            loaders.setdefault(file, []).append(environment)
    return loaders
