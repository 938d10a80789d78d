"""What takes the place of the variables that are supplied at deployment."""

from posixpath import basename

from msgspec.structs import replace

from auditor.deploy.dotenv.names import is_env_file
from auditor.deploy.names import is_example, is_example_env_file, says_development, words
from auditor.deploy.source import AppContext
from auditor.model.environment import PRODUCTION, Variable
from auditor.source.paths import join
from auditor.source.secrecy import is_secret_name

_SUPPLIED = ("APP_DEBUG", "APP_URL", "APP_KEY")
_BLANK = ("", "null")
_PRODUCTION = frozenset({"production", "prod"})


def stand_in_file(app: AppContext, stage: str = PRODUCTION) -> str | None:
    """The env file that is named for this stage, else an example for it, else the app's example."""
    named = _PRODUCTION if stage in _PRODUCTION else {stage}
    paths = (join(app.folder, name) for name in app.files.names(app.folder) if is_env_file(name))
    ranked = []
    for path in filter(app.files.is_file, paths):
        is_named = not named.isdisjoint(words(basename(path))) and not says_development(basename(path))
        if is_named or is_example(path) or is_example_env_file(path):
            ranked.append((not is_named, is_example(path), not is_example_env_file(path), path))
    return min(ranked)[-1] if ranked else committed_dotenv(app)


def committed_dotenv(app: AppContext) -> str | None:
    """Some projects commit their `.env`, often in place of an example."""
    plain = join(app.folder, ".env")
    return plain if app.files.is_file(plain) and plain in (app.files.tree.committed() or ()) else None


def stand_in_variables(app: AppContext, path: str | None, process: dict[str, Variable]) -> dict[str, Variable] | None:
    """Those of the file, marked as not the real ones. None, with a blind spot, if it cannot be read.

    An example says nothing about a server's debug switch, URL and secrets, and its APP_ENV is a developer's.
    """
    if path and not is_example(path) and basename(path) != ".env":
        loaded = app.load_dotenv(path, process)
        return loaded and {name: replace(each, example=True) for name, each in loaded.items()}
    supplied = {name: _supplied(name) for name in _SUPPLIED} | {"APP_ENV": _supplied("APP_ENV", PRODUCTION)}
    # As process variables they also go into each `${APP_URL}` of the file.
    loaded = app.load_dotenv(path, supplied | process) if path else {}
    if loaded is None:
        return None
    blank = (name for name, each in loaded.items() if is_secret_name(name) and each.value in _BLANK)
    built = (name for name, each in loaded.items() if each.value is None)
    own = {name: replace(each, example=True) for name, each in loaded.items()}
    given = supplied | {name: _supplied(name) for name in (*blank, *built)}
    return own | {name: each for name, each in given.items() if name not in process}


def _supplied(name: str, value: str | None = None) -> Variable:
    return Variable(value, secret=is_secret_name(name), example=True, supplied=True)
