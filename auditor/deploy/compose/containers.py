"""Which Compose services run the app's web requests, and with which variables."""

import re
from functools import cached_property
from posixpath import basename, dirname

from auditor.deploy.compose.env_file import read_env_file
from auditor.deploy.compose.service import Service
from auditor.deploy.discovery import is_within
from auditor.deploy.dotenv.names import file_or_example
from auditor.deploy.files import DeploymentFiles
from auditor.deploy.images.contents import baked_dotenv, ignores_dotenv
from auditor.deploy.images.dockerfile import Image, built_image
from auditor.deploy.images.roles import (
    LARAVEL_VARIABLES,
    OTHER_PRODUCTS,
    has_php,
    is_app_name,
    is_named_for_package,
    is_other_product,
    mentions_php,
    repository,
    takes_requests,
)
from auditor.deploy.images.startup import Start, Startup
from auditor.deploy.names import TEST_WORDS, words
from auditor.model.environment import Variable
from auditor.source.paths import join

_OWN_NAMES = ("app", "laravel", "octane", "php", "php-fpm")
_VARIABLE_IMAGE = r"\$(?:\w++|\{\w++(?::?\?[^}]*+)?\})(?:[:@].*)?"


class DockerContainer:
    """A service as seen from the app in `folder`."""

    def __init__(self, files: DeploymentFiles, folder: str, package: str, service: Service) -> None:
        self._files = files
        self._folder = folder
        self._package = package
        self.service = service
        self.build = service.build
        self.mounts = service.mounts
        self.image: Image | None = None
        self.complete = True  # False when its Dockerfile could not be read
        if (build := self.build) and build.dockerfile and files.is_file(build.dockerfile):
            self.image = files.parse(build.dockerfile, lambda content: built_image(content, build))
            self.complete = self.image is not None

    @cached_property
    def serves_app(self) -> bool:
        return self._runs_app() and self._takes_requests()

    @property
    def has_unnamed_image(self) -> bool:
        """Its name is left to whoever deploys."""
        return self.build is None and re.fullmatch(_VARIABLE_IMAGE, self.service.node.get("image").text) is not None

    @cached_property
    def startup(self) -> Startup:
        service = self.service
        homes = (self._folder, self.build.context or "" if self.build else "")
        start = Start(service.command, service.node.at, keeps_entrypoint="entrypoint" not in service.node.fields)
        mounted = [(mount.path, mount.target) for mount in self.mounts if mount.path]
        return Startup(self._files, homes, self.image, start, mounted)

    def mounts_app(self) -> bool:
        return any(mount.path is not None and is_within(self._folder, mount.path) for mount in self.mounts)

    def mounts_classes(self) -> bool:
        """The `app` folder alone, over the image's own, so that edits show."""
        return any(mount.path == join(self._folder, "app") for mount in self.mounts)

    def mounts_dotenv(self) -> bool:
        return self.mounts_app() or any(basename(mount.target) == ".env" for mount in self.mounts)

    def process(self) -> tuple[dict[str, Variable], bool]:
        """Its variables, and whether those are all."""
        variables = dict(self.image.variables) if self.image else {}
        doubtful: dict[str, Variable] = {}
        complete = self.complete
        outer = self.service.scope(self.service.node).variables
        for path, required in self.service.env_files:
            found = self._env_file(path)
            if found and (loaded := read_env_file(self._files, found, outer)) is not None:
                variables |= loaded
            elif found or required:
                # The missing file could give any earlier name another value.
                doubtful |= {name: Variable(None, known.at, known.secret) for name, known in variables.items()}
                variables, complete = {}, False
        given = doubtful | variables | self.service.environment
        return self.startup.process(given, complete), complete and self.startup.complete

    def dotenv_path(self, app_env: str) -> tuple[str | None, bool]:
        """The file that Laravel loads in the container, and whether we know."""
        for mount in self.mounts:
            if basename(mount.target) == ".env":
                found = self._env_file(mount.path)
                return found, found is not None
        own = join(self._folder, f".env.{app_env}")
        has_own, fallback = bool(app_env) and self._files.is_file(own), self.startup.fallback
        if self.startup.copied:
            return own if has_own else self.startup.copied, True
        if not self.mounts_app():
            if baked := self.baked_dotenv():
                return baked, True
            if not (self.build and self._builds_app()):
                return fallback, True
            if (is_ignored := ignores_dotenv(self._files, self.build.context or "")) is not False:
                return fallback, is_ignored is not None
        plain = join(self._folder, ".env")
        if has_own or self._files.is_file(plain):
            return own if has_own else plain, True
        return fallback or file_or_example(self._files, plain), True

    def baked_dotenv(self) -> str | None:
        """The file that the Dockerfile copies to `.env`."""
        return baked_dotenv(self._files, self._folder, self.image)

    def _env_file(self, path: str | None) -> str | None:
        """A plain `.env`, wherever it lies, is made from the app's own template if it has none beside it."""
        if path is None:
            return None
        templates = (join(self._folder, name) for name in (".env.docker", ".env") if basename(path) == ".env")
        return next(filter(None, (file_or_example(self._files, each) for each in (path, *templates))), None)

    def _runs_app(self) -> bool:
        if self.image:
            may_have_php = not is_other_product(self.image.base) and (
                self._has_app_name() or self._is_named_for_app(self.image.base)
            )
            return (has_php(self.image) or may_have_php) and (self._builds_app() or self.mounts_app())
        image = self.service.image
        if self.build:
            place = f"{basename(self.build.context or '')} {basename(self.build.dockerfile or '')} {self.build.target}"
            if not OTHER_PRODUCTS.isdisjoint(words(f"{self.service.name} {place}")) and not mentions_php(place):
                return False
            if self._builds_app():
                return True
            return self.mounts_app() and (self._has_app_name() or mentions_php(f"{image} {self.build.context}"))
        if not image or is_other_product(image):
            return False
        if self.mounts_app():
            return mentions_php(image) or self._has_app_name() or self._is_named_for_app(image)
        if self.has_unnamed_image and "artisan" in self.service.command and self._is_beside_app():
            return True
        if self._is_named_for_app(image):
            return self._is_beside_app() or self._loads_env_file() or self._is_named_for_folder()
        is_configured = not self.service.environment.keys().isdisjoint(LARAVEL_VARIABLES)
        if not (self._has_app_name() or self._is_named_for_app(self.service.name)):
            # Where some service is built, that is the app, and this one only shares its settings.
            is_built = any("build" in other.fields for other in self.service.document.get("services").fields.values())
            return not is_built and self._loads_env_file() and (is_configured or self.service.replicas.count > 1)
        if self.service.name in _OWN_NAMES and dirname(self.service.node.at.file) == self._folder:
            return True
        return self._loads_env_file() or (is_configured and (self._is_beside_app() or self._is_named_for_folder()))

    def _takes_requests(self) -> bool:
        service = self.service
        name = set(words(service.name)) if service.name != "laravel.test" else set()
        if service.replicas.count == 0 or (not TEST_WORDS.isdisjoint(name) and not service.name.endswith(".test")):
            return False
        return takes_requests(service.name, service.command, self.image, service.environment, bool(service.ports))

    def _builds_app(self) -> bool:
        if self.build is None or self.build.context is None or not is_within(self._folder, self.build.context):
            return False
        if self.build.context == self._folder or is_within(self.build.dockerfile or "", self._folder):
            return True
        copied = {path for path, _ in self.image.copied} if self.image else set()
        if any(is_within(path, self._folder) for path in copied):
            return True
        is_named = self._is_named_for_folder() or self.service.name in _OWN_NAMES
        return self.build.context in copied or (self.image is None and is_named)

    def _loads_env_file(self) -> bool:
        paths = [*(path for path, _ in self.service.env_files), *(mount.path for mount in self.mounts)]
        return any(path and path.startswith(join(self._folder, ".env")) for path in paths)

    def _is_beside_app(self) -> bool:
        return is_within(self.service.node.at.file, self._folder)

    def _has_app_name(self) -> bool:
        return is_app_name(self.service.name)

    def _is_named_for_folder(self) -> bool:
        return basename(self._folder).lower() in words(f"{self.service.name} {repository(self.service.image)}")

    def _is_named_for_app(self, image: str) -> bool:
        return is_named_for_package(image, self._package)
