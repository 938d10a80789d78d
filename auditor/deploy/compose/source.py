"""An environment for each Compose service that serves the app."""

import re
from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from auditor.deploy.compose.containers import DockerContainer
from auditor.deploy.compose.names import is_override_file
from auditor.deploy.compose.projects import ComposeProject, read_projects
from auditor.deploy.compose.replicas import replicas
from auditor.deploy.compose.topology import Topology
from auditor.deploy.dockerfile_source import deployed_image, is_for_developers
from auditor.deploy.images.dockerfile import Image
from auditor.deploy.names import is_example_env_file, purpose_named, says_development
from auditor.deploy.purposes import own_names, stage_by_name, stage_by_variable
from auditor.deploy.source import AppContext, Claims, app_env
from auditor.deploy.webservers.config import WebConfig
from auditor.model.environment import Environment, Purpose, Stage, Variable

_ASSUMED = Stage(Purpose.DEPLOYED)


class ComposeSource:
    on_host = False

    def __init__(self, app: AppContext, paths: list[str], candidates: list[str]) -> None:
        self._app = app
        self._candidates = candidates
        self._projects = [(project, self._topology(project)) for project in read_projects(app.files, paths)]
        topologies = [topology for _, topology in self._projects]
        services = (service for project, _ in self._projects for service in project.services.values())
        app.files.opened -= _with_unbuilt_stage([each for topology in topologies for each in topology.containers])
        self.claims = Claims(
            configs=frozenset(path for topology in topologies for path in topology.config_paths),
            ports=frozenset(port.published for service in services for port in service.ports),
            names_hosts=bool(self._projects),
            complete=app.files.blind_spots.keys().isdisjoint(paths) and all(each.complete for each in topologies),
        )

    def environments(self, host: WebConfig) -> list[Environment]:
        """Where an override file turns a service to development, the base file alone is what gets deployed."""
        found: dict[str, Environment] = {}
        for project, topology in self._projects:
            for service, environment in self._of_project(project, topology, host):
                if project.without:
                    merged = found.get(environment.name)
                    if environment.development or merged is None or not merged.development:
                        continue
                    name = f"{project.without}:{service}"
                    found[name] = replace(merged, name=name)
                found[environment.name] = environment
        has_named = any(each.deployed and each.stage.name for each in found.values())
        # Beside a file for production, one that says nothing is its base or is for developers.
        return [
            replace(each, stage=Stage()) if has_named and each.stage == _ASSUMED else each for each in found.values()
        ]

    @cached_property
    def _deployed_image(self) -> Image | None:
        built = deployed_image(self._app, self._candidates)
        return built.image if built else None

    def _topology(self, project: ComposeProject) -> Topology:
        files, package = self._app.files, self._app.package
        containers = [DockerContainer(files, self._app.folder, package, each) for each in project.services.values()]
        for container in (each for each in containers if each.has_unnamed_image and each.serves_app):
            container.image = self._deployed_image
        return Topology(files, self._app.folder, containers, project.complete)

    def _of_project(
        self, project: ComposeProject, topology: Topology, host: WebConfig
    ) -> Iterator[tuple[str, Environment]]:
        serving = [container for container in topology.containers if container.serves_app]
        counts = replicas([container.service for container in serving], topology)
        for container, count in zip(serving, counts, strict=True):
            process, complete = container.process()
            process = topology.seen_by_php(container.service, process) | self._app.process
            path, is_known = container.dotenv_path(app_env(process))
            loaded = self._app.load_dotenv(path, process) if path else {}
            if loaded is None:
                continue
            if path == container.baked_dotenv() and not container.mounts_dotenv():  # as it stands, example or not
                loaded = {name: replace(variable, example=False) for name, variable in loaded.items()}
            loaded = container.startup.dotenv(loaded, process)
            stage = _stage(own_names(project.file, self._app.folder), container, loaded | process)
            if app_env(loaded | process) == "testing" and stage.purpose is not Purpose.DEPLOYED:
                continue
            process = process if stage.name else _with_overrides_as_stand_ins(process)
            service = container.service
            ways = topology.ways_in(service, host)
            environment = Environment(
                name=f"{project.file}:{service.name}",
                dotenv=loaded,
                process=process,
                complete=complete and is_known and project.complete,
                ways_in=ways,
                replicas=count,
                real_addresses=topology.real_addresses(service, ways),
                stage=stage,
                development=_is_development(project, container, loaded | process),
            )
            yield service.name, environment


def _with_unbuilt_stage(containers: list[DockerContainer]) -> set[str]:
    """The Dockerfiles of which only a stage for developers is used, though they have one for deployment."""
    images = [each.image for each in containers if each.image]
    used = {image.at.file for image in images if image.at and not is_for_developers(image)}
    others = (image for image in images if any(purpose_named(name) is Purpose.DEPLOYED for name in image.stages))
    return {image.at.file for image in others if image.at} - used


def _with_overrides_as_stand_ins(variables: dict[str, Variable]) -> dict[str, Variable]:
    """An override file holds one machine's own changes, unless it is what says APP_ENV."""
    own = {name for name, each in variables.items() if each.at and is_override_file(each.at.file)}
    if "APP_ENV" in own:
        return variables
    return variables | {name: replace(variables[name], example=True) for name in own}


def _stage(names: list[str], container: DockerContainer, variables: dict[str, Variable]) -> Stage:
    """With nothing said, an image that holds the app is made to be deployed, and mounted source to be edited."""
    if named := stage_by_name([*names, container.service.name.removesuffix(".test")]):
        return named
    if sail := variables.get("LARAVEL_SAIL"):
        return Stage(Purpose.DEVELOPMENT, at=sail.at)
    build = container.build
    built = stage_by_name([build.target, *own_names(build.dockerfile or "", build.context or "")]) if build else None
    if built and built.purpose in (Purpose.DEVELOPMENT, Purpose.TESTS):
        return built
    url = variables.get("APP_URL")
    if url and container.mounts_classes() and re.match(r"http://(localhost|127\.0\.0\.1)\b", url.value or ""):
        return Stage(Purpose.DEVELOPMENT, at=url.at)
    given = variables.get("APP_ENV")
    if given and (_is_edited(container) or not given.example) and (stated := stage_by_variable(given)):
        return stated
    return Stage() if container.mounts_app() else _ASSUMED


def _is_edited(container: DockerContainer) -> bool:
    """Servers mount a checkout too, over an image that is built for production."""
    target = container.build.target if container.build else ""
    return container.mounts_app() and purpose_named(target) is not Purpose.DEPLOYED


def _is_development(project: ComposeProject, container: DockerContainer, variables: dict[str, Variable]) -> bool:
    """Nearly every example file says `local`, so that counts only where the source is mounted for editing."""
    at = variables["APP_ENV"].at if "APP_ENV" in variables else None
    from_example = at is not None and is_example_env_file(at.file)
    stated = "" if from_example and not _is_edited(container) else app_env(variables)
    dockerfile = container.build.dockerfile or "" if container.build else ""
    return "LARAVEL_SAIL" in variables or says_development(project.file, dockerfile, stated)
