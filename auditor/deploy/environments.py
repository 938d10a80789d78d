"""Every environment of one app."""

from collections.abc import Mapping

from msgspec import Struct

from auditor.deploy import dotenv
from auditor.deploy.env_files import env_files
from auditor.deploy.secrets import variable
from auditor.deploy.text import Files, Malformed
from auditor.errors import AuditError
from auditor.model.application import BlindSpot
from auditor.model.environment import DEFAULTS, Environment
from auditor.model.release import Release
from auditor.source.tree import Tree, read_file


class Environments(Struct, frozen=True):
    environments: tuple[Environment, ...]  # never empty
    blind_spots: tuple[BlindSpot, ...] = ()


def environments(
    tree: Tree, folder: str, release: Release, env_file: str | None = None, variables: Mapping[str, str] | None = None
) -> Environments:
    """All that the repository describes, with `defaults` last; or, given `env_file` (a path on disk), that one alone.

    `variables` are process variables for each of them.
    """
    files, dialect = Files(tree), dotenv.Dialect.of(release)
    process = {name: variable(name, value, None) for name, value in (variables or {}).items()}
    if env_file is not None:
        try:
            loaded = dotenv.load(read_file(env_file, env_file), None, dialect, process)
        except Malformed as fault:
            raise AuditError(f"{env_file}: {fault}") from None
        return Environments((Environment(env_file, loaded, process),))
    found = []
    for path in env_files(files, folder):
        if (content := files.read(path)) is not None:
            try:
                found.append(Environment(path, dotenv.load(content, path, dialect, process), process))
            except Malformed as fault:
                files.give_up(path, fault)
    return Environments((*found, Environment(DEFAULTS, {}, process)), tuple(files.blind_spots.values()))
