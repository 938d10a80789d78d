"""What git knows about the audited folder."""

import os
from collections.abc import Iterator
from contextlib import suppress

from auditor.errors import AuditError


def upwards(folder: str) -> Iterator[str]:
    """A real path and the folders above it, as far as the root of its repository or else of the disk."""
    yield folder
    while not _is_root(folder) and (parent := os.path.dirname(folder)) != folder:
        yield (folder := parent)


def repository_root(folder: str) -> str | None:
    *_, top = upwards(folder)
    return top if _is_root(top) else None


def path_below(top: str, folder: str) -> str:
    """`folder` as seen from `top`, with `/`; empty when they are the same."""
    return "" if folder == top else os.path.relpath(folder, top).replace(os.sep, "/")


def repository_prefix(folder: str) -> str:
    """A real path as seen from the root of its repository; empty outside one."""
    return path_below(repository_root(folder) or folder, folder)


def is_within(location: str, folder: str) -> bool:
    """Both are real paths. A folder is within itself."""
    return os.path.join(location, "").startswith(os.path.join(folder, ""))


def tracked_files(folder: str) -> frozenset[str]:
    """The files below a real path that are committed or staged, relative to it. Outside a repository, none."""
    from auditor.source.git_process import Git

    if (top := repository_root(folder)) is None:
        return frozenset()
    prefix = path_below(top, folder)
    listed = Git(top).run("ls-files", "-z", "--recurse-submodules", "--", prefix or ".")
    start = len(prefix) + 1 if prefix else 0
    return frozenset(path[start:] for path in os.fsdecode(listed).split("\0") if path)


def committed_files(folder: str) -> frozenset[str] | None:
    """None where git tracks nothing, or can say nothing. Such a folder is taken as it stands, so every file counts."""
    with suppress(AuditError):
        return tracked_files(folder) or None
    return None


def _is_root(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, ".git"))
