"""An environment for each env file in the app's folder."""

import os
from collections.abc import Iterator
from posixpath import basename, dirname

from auditor.deploy.dotenv.reader import load
from auditor.deploy.files import Malformed, refuse_damage
from auditor.deploy.names import says_development
from auditor.deploy.source import AppContext, Claims, app_env
from auditor.deploy.webservers.config import WebConfig
from auditor.errors import AuditError
from auditor.model.environment import Environment


class EnvFileSource:
    claims = Claims()
    on_host = True

    def __init__(self, app: AppContext, paths: list[str]) -> None:
        self._app = app
        self._paths = [path for path in paths if dirname(path) == app.folder]

    def environments(self, host: WebConfig) -> Iterator[Environment]:
        process = self._app.process
        for path in self._paths:
            loaded = self._app.load_dotenv(path, process)
            if loaded is not None and app_env(loaded) != "testing":
                development = says_development(basename(path), app_env(process | loaded))
                yield Environment(path, loaded, process, development=development)


def given_env_file(app: AppContext, location: str) -> Environment:
    """The file that the user named, anywhere on disk. Raises AuditError."""
    path = app.files.tree.real_path(os.path.abspath(location))
    path = path if path and app.files.is_file(path) else None
    # A null device is a common way to say "no variables".
    content = b"" if location == os.devnull else app.files.tree.read_named(location, location)
    try:
        refuse_damage(content)
        loaded = load(content, path, app.dialect, app.process)
    except Malformed as fault:
        line = len((content[: fault.offset] + b".").splitlines())
        raise AuditError(f"{location}:{line}: {fault}") from None
    return Environment(path or basename(location.replace(os.sep, "/")), loaded, app.process)
