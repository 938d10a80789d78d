"""Running git so that the audited repository cannot choose what runs."""

import os
import subprocess
import weakref
from contextlib import suppress
from typing import IO, cast

from auditor.errors import AuditError
from auditor.source.backend import Refused, too_large
from auditor.source.git import is_within

# Only commands that never look into working files are run, so no filter or diff driver is either.
_OPTIONS = (
    *("--no-pager", "--no-replace-objects", "--no-optional-locks"),
    *("-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}"),
)
# A partial clone fetches a missing object with a program that its config names. Older gits know only the second one.
_NO_FETCH = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
# A hook gets these for its own repository, which need not be the one that is read.
_OF_ONE_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_INDEX_FILE")


class Git:
    """The repository whose working copy is at `top`."""

    def __init__(self, top: str) -> None:
        self.top = top
        self._batch: subprocess.Popen[bytes] | None = None
        folders = _trusted_folders(top)
        self._command = [_program(folders), *_OPTIONS]
        self._variables = {
            name: value
            for name, value in os.environ.items()
            if name not in _OF_ONE_REPOSITORY and not name.endswith("_PATHSPECS")
        }
        self._variables |= _NO_FETCH | {"PATH": os.pathsep.join(folders), "GIT_LITERAL_PATHSPECS": "1"}
        if index := _chosen_index(top):
            self._variables["GIT_INDEX_FILE"] = index

    def run(self, *arguments: str) -> bytes:
        with self._start(arguments, errors=subprocess.PIPE) as process:
            output, errors = process.communicate()
        if process.returncode:
            raise AuditError(f"git {arguments[0]} failed: " + os.fsdecode(errors).strip().partition("\n")[0])
        return output

    def find(self, revision: str, kind: str) -> str | None:
        """The id of the commit or the tree that a revision stands for. A suffix would be part of a search's text."""
        with suppress(AuditError):
            if not revision.startswith("-"):
                name = (
                    os.fsdecode(self.run("rev-parse", "--verify", revision)).strip() if ":/" in revision else revision
                )
                return os.fsdecode(self.run("rev-parse", "--verify", f"{name}^{{{kind}}}")).strip()
        return None

    def object(self, name: str, limit: int) -> bytes:
        """The content of the object with this id. One process serves all requests, and ends with this instance."""
        if self._batch is None:
            self._batch = self._start(("cat-file", "--batch"), errors=subprocess.DEVNULL)
            self._stop_batch = weakref.finalize(self, _stop, self._batch)
        requests, replies = cast(IO[bytes], self._batch.stdin), cast(IO[bytes], self._batch.stdout)
        refusal = Refused("is missing from git's objects, as in a partial or damaged clone; fetch it first")
        with suppress(OSError):
            requests.write(f"{name}\n".encode())
            requests.flush()
            header = replies.readline().split()  # the id, the type and the size
            if len(header) == 3:
                size = int(header[2])
                if size > limit:
                    refusal = too_large(limit)
                elif len(content := replies.read(size + 1)) > size:
                    return content[:size]
        self._stop_batch()  # it has died, or is about to send what we do not want
        self._batch = None
        raise refusal

    def _start(self, arguments: tuple[str, ...], errors: int) -> "subprocess.Popen[bytes]":
        pipe, command = subprocess.PIPE, [*self._command, *arguments]
        try:
            return subprocess.Popen(command, cwd=self.top, env=self._variables, stdin=pipe, stdout=pipe, stderr=errors)
        except OSError as error:
            raise AuditError(f"git cannot be run: {error.strerror}") from error


def _stop(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), process:
        process.kill()


def _trusted_folders(top: str) -> list[str]:
    """PATH, less what the repository could fill: relative and empty entries, and those inside it, as npm adds them."""
    folders = (folder.strip('"') for folder in os.get_exec_path())
    is_everything = os.path.dirname(top) == top
    return [
        folder
        for folder in folders
        if os.path.isabs(folder) and (is_everything or not is_within(os.path.realpath(folder), top))
    ]


def _program(folders: list[str]) -> str:
    """An absolute path. Given a bare name, Windows looks in the working folder first, and so does `shutil.which`."""
    for folder in folders:
        program = os.path.join(folder, "git.exe" if os.name == "nt" else "git")
        if os.path.isfile(program) and os.access(program, os.X_OK):
            return program
    raise AuditError("git cannot be run: it is in no folder on PATH outside the audited repository")


def _chosen_index(top: str) -> str | None:
    """The index that `git commit -a` or `git commit FILE` is about to commit, unless it is another repository's."""
    if not (named := os.environ.get("GIT_INDEX_FILE")):
        return None
    index = os.path.join(top, named)
    folder = os.path.dirname(index)
    is_foreign = os.path.exists(os.path.join(folder, "HEAD")) and os.path.realpath(folder) != git_folder(top)
    return index if os.path.isdir(folder) and not is_foreign else None


def git_folder(top: str) -> str:
    """In a worktree or a submodule, `.git` is a file that names it."""
    folder = os.path.join(top, ".git")
    if os.path.isfile(folder):
        with open(folder, "rb") as file:
            folder = os.path.join(top, os.fsdecode(file.readline(4096).removeprefix(b"gitdir:").strip()))
    return os.path.realpath(folder)
