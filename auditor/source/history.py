"""Finding commits."""

import os
from contextlib import suppress

from auditor.errors import AuditError
from auditor.source.git_process import Git, git_folder

_DEEPEN = "this clone is shallow; run `git fetch --unshallow`, or have CI fetch the whole history"


class History:
    """Of the repository whose working copy is at `top`. Commits are given by their ids."""

    def __init__(self, top: str) -> None:
        self._git = Git(top)

    def find(self, revision: str) -> str | None:
        return self._git.find(revision, "commit")

    def commit(self, revision: str) -> str:
        if (found := self.find(revision)) is None:
            hint = self._hint()  # this raises if git refuses the repository as a whole
            if ".." in revision:
                raise AuditError(f"{revision}: is a range; give its ends as --since and --to")
            raise AuditError(f"{revision}: is not a commit of the repository at {self._git.top}{hint}")
        return found

    def is_unborn(self) -> bool:
        """Whether the next commit is the first of its branch."""
        with suppress(AuditError):
            return not self._answer("for-each-ref", self._answer("symbolic-ref", "HEAD"))
        return False

    def find_merge_base(self, one: str, other: str) -> str | None:
        with suppress(AuditError):
            return self._answer("merge-base", one, other)
        return None

    def merge_base(self, one: str, other: str) -> str:
        if found := self.find_merge_base(one, other):
            return found
        raise AuditError(f"{one[:7]} and {other[:7]} have no commit in common{self._hint()}")

    def being_merged(self) -> str | None:
        return (
            self.find("MERGE_HEAD") if os.path.exists(os.path.join(git_folder(self._git.top), "MERGE_HEAD")) else None
        )

    def _hint(self) -> str:
        return f", and {_DEEPEN}" if self._answer("rev-parse", "--is-shallow-repository") == "true" else ""

    def _answer(self, *arguments: str) -> str:
        return os.fsdecode(self._git.run(*arguments)).strip()
