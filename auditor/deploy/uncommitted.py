"""Env files that are in the folder and not in the repository."""

from collections.abc import Iterator, Sequence
from posixpath import basename

from msgspec.structs import replace

from auditor.model.environment import KEY_VARIABLES, Environment, Purpose, Variable
from auditor.source.tree import Tree


def with_uncommitted(tree: Tree, found: Sequence[Environment]) -> list[Environment]:
    """Git is asked only if the answer can matter. Where it can say nothing, only a plain `.env` is taken for local."""
    doubtful = {file for environment in found for file in _doubtful_files(environment)}
    if not doubtful:
        return list(found)
    if (committed := tree.committed()) is None:
        local = frozenset(file for file in doubtful if basename(file) == ".env")
    else:
        local = frozenset(file for file in doubtful if (tree.real_path(file) or file) not in committed)
    developers = {each.name for each in found if each.stage.purpose is Purpose.DEVELOPMENT} & local
    return [_with_stand_ins(replace(each, uncommitted=local), developers) for each in found]


def _doubtful_files(environment: Environment) -> Iterator[str]:
    """Those that hold an encryption key, and each plain `.env`."""
    for name, variable in (environment.dotenv | environment.process).items():
        holds_key = name in KEY_VARIABLES and bool(variable.value)
        yield from (at.file for at in variable.places if holds_key or basename(at.file) == ".env")


def _with_stand_ins(environment: Environment, files: set[str]) -> Environment:
    """A deployed service that loads a developer's own env file here will load another on its server."""
    if not (environment.deployed and files):
        return environment

    def marked(variables: dict[str, Variable]) -> dict[str, Variable]:
        return {
            name: replace(each, example=True) if any(at.file in files for at in each.places) else each
            for name, each in variables.items()
        }

    return replace(environment, dotenv=marked(environment.dotenv), process=marked(environment.process))
