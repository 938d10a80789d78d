"""Which env files of an app describe an environment."""

import posixpath

from auditor.deploy.files import DeploymentFiles
from auditor.deploy.names import TEST_WORDS, words

# Copies, ciphertext and code, which Laravel never loads under these names.
_OTHER_ENDINGS = frozenset(
    {"backup", "bak", "old", "orig", "swp", "swo", "encrypted", "enc", "gpg", "age", "vault", "keys"}
    | {"php", "js", "ts", "json", "md", "yaml", "yml", "sh", "j2"}
)
_EXAMPLE_ENDINGS = (".example", ".dist", ".sample", ".template", "-example", "-sample")


def file_or_example(files: DeploymentFiles, path: str) -> str | None:
    """The file itself, else the example from which people make it."""
    stem, extension = posixpath.splitext(path)
    candidates = (path, *(path + ending for ending in _EXAMPLE_ENDINGS), f"{stem}.example{extension}")
    return next(filter(files.is_file, candidates), None)


def is_env_file(path: str) -> bool:
    name = posixpath.basename(path)
    if not (name.startswith((".env.", ".env-", ".env_")) or name.endswith(".env") or name == "env.example"):
        return False
    parts = words(name)
    return TEST_WORDS.isdisjoint(parts) and parts[-1] not in _OTHER_ENDINGS and not name.endswith("~")
