"""Every environment of one app."""

import os
from collections.abc import Iterator, Mapping
from posixpath import basename
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from auditor.deploy.discovery import deployment_files
from auditor.deploy.dotenv import reader as dotenv
from auditor.deploy.dotenv.files import env_files
from auditor.deploy.secrets import variable
from auditor.deploy.text import Files, Malformed, words
from auditor.errors import AuditError
from auditor.model.application import BlindSpot
from auditor.model.environment import DEFAULTS, Environment, Variable
from auditor.model.release import Release
from auditor.source.tree import Tree, read_file

if TYPE_CHECKING:
    from auditor.deploy.compose.surroundings import Deployed, Surroundings

_DEVELOPMENT_WORDS = frozenset({"local", "dev", "develop", "development", "sail", "debug"})


class Environments(Struct, frozen=True):
    environments: tuple[Environment, ...]  # never empty
    blind_spots: tuple[BlindSpot, ...] = ()


def environments(
    tree: Tree,
    folder: str,
    release: Release,
    env_file: str | None = None,
    variables: Mapping[str, str] | None = None,
    package: str = "",
) -> Environments:
    """All that the repository describes, with `defaults` last; or, given `env_file` (a path on disk), that one alone.

    `variables` are process variables for each of them. `package` is the app's Composer name, after which its images
    tend to be named.
    """
    process = {name: variable(name, value, None) for name, value in (variables or {}).items()}
    finder = _Finder(Files(tree), folder, dotenv.Dialect.of(release), process, package)
    found = (finder.given(env_file),) if env_file is not None else finder.described()
    return Environments(found, tuple(finder.files.blind_spots.values()))


class _Finder:
    def __init__(
        self, files: Files, folder: str, dialect: dotenv.Dialect, process: dict[str, Variable], package: str
    ) -> None:
        self.files = files
        self._folder = folder
        self._dialect = dialect
        self._process = process
        self._surroundings = _surroundings(files, folder, package)

    def given(self, location: str) -> Environment:
        # A null device is a common way to say "no variables".
        content = b"" if location == os.devnull else read_file(location, location)
        path = self._tree_path(location)
        try:
            loaded = dotenv.load(content, path, self._dialect, self._process)
        except Malformed as fault:
            line = len((content[: fault.offset] + b".").splitlines())
            raise AuditError(f"{location}:{line}: {fault}") from None
        return self._on_host(Environment(path or basename(location.replace(os.sep, "/")), loaded, self._process), True)

    def described(self) -> tuple[Environment, ...]:
        services = self._services()
        deployed = tuple(service for service in services if not service.development)
        from_files = list(self._from_files(deployed))
        # Config for a server describes an example file only when nothing better stands for production.
        has_production = any(not (found.development or _is_example(found.name)) for found in from_files + services)
        if not has_production and self._surroundings and self._surroundings.host_ways():
            # Nearly every example file says `local`, and is still what the server's own file is made from.
            from_files = [replace(found, development=not _is_example(found.name)) for found in from_files]
        return (
            *(self._on_host(found, not (has_production and _is_example(found.name))) for found in from_files),
            *services,
            self._on_host(Environment(DEFAULTS, {}, self._process, loaded_by=deployed), not has_production),
        )

    def _from_files(self, deployed: tuple[Environment, ...]) -> Iterator[Environment]:
        sources = [
            {known.at.file for known in (*service.dotenv.values(), *service.process.values()) if known.at}
            for service in deployed
        ]
        for path in env_files(self.files, self._folder):
            if (loaded := self._load(path, self._process)) is not None and _app_env(loaded) != "testing":
                development = _is_development(basename(path), self._process | loaded)
                loaded_by = tuple(service for service, read in zip(deployed, sources, strict=True) if path in read)
                yield Environment(path, loaded, self._process, development=development, loaded_by=loaded_by)

    def _services(self) -> list[Environment]:
        """Where an override file turns a service to development, the base file alone is what gets deployed."""
        found: dict[str, Environment] = {}
        for deployed in self._surroundings.services() if self._surroundings else ():
            if (environment := self._service(deployed)) is None:
                continue
            if override := deployed.stack.without:
                merged = found.get(environment.name)
                if environment.development or merged is None or not merged.development:
                    continue
                name = f"{override}:{deployed.container.service.name}"
                found[name] = replace(merged, name=name)
            found[environment.name] = environment
        return list(found.values())

    def _service(self, deployed: "Deployed") -> Environment | None:
        process, complete = deployed.container.process()
        process |= self._process
        path, is_known = deployed.container.dotenv_path(_app_env(process))
        loaded = self._load(path, process) if path else {}
        if loaded is None or _app_env(loaded | process) == "testing":
            return None
        return Environment(
            name=f"{deployed.stack.file}:{deployed.container.service.name}",
            dotenv=loaded,
            process=process,
            complete=complete and is_known,
            ways_in=deployed.ways_in,
            replicas=deployed.replicas,
            real_addresses=deployed.real_addresses,
            development=_is_development_service(deployed, loaded | process),
        )

    def _on_host(self, environment: Environment, is_fronted: bool) -> Environment:
        if self._surroundings is None:
            return environment
        ways = self._surroundings.host_ways() if is_fronted and not environment.development else ()
        return replace(environment, ways_in=ways, real_addresses=self._surroundings.host.real_addresses)

    def _load(self, path: str, process: dict[str, Variable]) -> dict[str, Variable] | None:
        if (content := self.files.read(path)) is None:
            return None
        try:
            return dotenv.load(content, path, self._dialect, process)
        except Malformed as fault:
            self.files.give_up(path, fault)
            return None

    def _tree_path(self, location: str) -> str | None:
        path = self.files.tree.real_path(os.path.abspath(location))
        return path if path and self.files.is_file(path) else None


def _surroundings(files: Files, folder: str, package: str) -> "Surroundings | None":
    """The readers take time to import, and many repositories have nothing for them."""
    if not (paths := deployment_files(files, folder)):
        return None
    from auditor.deploy.compose.surroundings import Surroundings

    return Surroundings(files, folder, package, paths)


def _app_env(variables: Mapping[str, Variable]) -> str | None:
    return known.value if (known := variables.get("APP_ENV")) else None


def _is_development(path: str, variables: Mapping[str, Variable]) -> bool:
    return not _DEVELOPMENT_WORDS.isdisjoint(words(f"{path} {_app_env(variables) or ''}"))


def _is_development_service(deployed: "Deployed", variables: Mapping[str, Variable]) -> bool:
    """Nearly every example file says `local`, so that counts only where the source is mounted too."""
    container, app_env = deployed.container, variables.get("APP_ENV")
    from_example = app_env is not None and app_env.at is not None and _is_example(app_env.at.file)
    names = f"{deployed.stack.file} {container.build.dockerfile if container.build else ''}"
    telling = {} if from_example and not container.mounts_app() else variables
    return "LARAVEL_SAIL" in variables or _is_development(names, telling)


def _is_example(name: str) -> bool:
    return basename(name) in (".env.example", ".env.dist", ".env.sample", ".env.template", "env.example")
