"""What git knows about the audited folder."""

import os
from collections.abc import Iterator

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


def tracked_files(folder: str) -> frozenset[str]:
    """The files below a real path that are committed or staged, relative to it."""
    import subprocess

    if (top := repository_root(folder)) is None:
        raise AuditError(f"{folder} is not in a git repository")
    prefix = path_below(top, folder)
    # A repository's own config can name a program for core.fsmonitor, and nothing audited may be run.
    command = ["git", "-c", "core.fsmonitor=false", "--literal-pathspecs", "ls-files", "-z", "--recurse-submodules"]
    try:
        # At the top, since in a hook git's variables take the working folder for that.
        done = subprocess.run([*command, "--", prefix or "."], cwd=top, stdin=subprocess.DEVNULL, capture_output=True)
    except OSError as error:
        raise AuditError(f"git cannot be run: {error.strerror}") from error
    if done.returncode:
        raise AuditError("git ls-files failed: " + os.fsdecode(done.stderr).strip().partition("\n")[0])
    start = len(prefix) + 1 if prefix else 0
    return frozenset(path[start:] for path in os.fsdecode(done.stdout).split("\0") if path)


def _is_root(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, ".git"))
