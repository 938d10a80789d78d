"""The one door to a backend, which remembers each question and its answer."""

import os
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from auditor.source.backend import Backend, Kind, Refused, Target
from auditor.source.disk import Disk

_Answer = TypeVar("_Answer")


class Recorder:
    """Nothing is asked twice, so a run sees one state of the files.

    A key of `answers` is the name of a method here and its arguments. The value is what that returned, or the `Refused`
    that it raised. A run would end the same on any backend that gives the same answers.
    """

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.answers: dict[tuple[Any, ...], Any] = {}
        self._listings: dict[tuple[Any, ...], Any] = {}  # looking one name up does not depend on its neighbours
        self._disk = Disk()
        self._untracked: tuple[str, ...] = ()  # folders that are read from the disk, whatever the backend

    def take_from_disk(self, folder: str, marker: str) -> bool:
        """If the disk has a real folder here, with the file `marker` in it, all that follows is asked of the disk."""

        def look() -> bool:
            return os.path.realpath(folder) == folder and os.path.isfile(os.path.join(folder, marker))

        is_there = _once(self.answers, ("take_from_disk", folder, marker), look)
        if is_there and not self._is_untracked(folder):
            self._untracked += (os.path.join(folder, ""),)
            for asked in (self.answers, self._listings):
                for question in [each for each in asked if self._is_about_disk(each)]:
                    del asked[question]
        return is_there

    def _is_about_disk(self, question: tuple[Any, ...]) -> bool:
        method, location, *_ = question
        return method != "take_from_disk" and self._is_untracked(location)

    def _is_untracked(self, location: str) -> bool:
        return bool(self._untracked) and os.path.join(location, "").startswith(self._untracked)

    def _of(self, location: str) -> Backend:
        return self._disk if self._is_untracked(location) else self.backend

    def kind(self, folder: str, name: str) -> Kind | None:
        """None is an absence."""
        return _once(self.answers, ("kind", folder, name), lambda: self._listing(folder).get(name))

    def listing(self, folder: str) -> Mapping[str, Kind]:
        return _once(self.answers, ("listing", folder), lambda: self._listing(folder))

    def read(self, location: str, limit: int) -> bytes:
        return _once(self.answers, ("read", location, limit), lambda: self._of(location).read(location, limit))

    def follow(self, location: str) -> Target:
        return _once(self.answers, ("follow", location), lambda: self._of(location).follow(location))

    def read_named(self, name: str, limit: int) -> bytes:
        """A file that the user names, which can be anywhere: from the backend if that has it, else from the disk."""

        def read() -> bytes:
            location = os.path.realpath(name)
            return self.backend.read(location, limit) if self.backend.holds(location) else Disk().read(name, limit)

        return _once(self.answers, ("read_named", name, limit), read)

    def agrees_with(self, other: "Recorder") -> bool:
        """Whether each question that the other has had gets the same answer here."""
        for (method, *arguments), theirs in other.answers.items():
            try:
                if getattr(self, method)(*arguments) != theirs:
                    return False
            except Refused as refusal:
                if not (isinstance(theirs, Refused) and theirs.args == refusal.args):
                    return False
        return True

    def _listing(self, folder: str) -> Mapping[str, Kind]:
        return _once(self._listings, ("listing", folder), lambda: self._of(folder).listing(folder))


def _once(answers: dict[tuple[Any, ...], Any], question: tuple[Any, ...], ask: Callable[[], _Answer]) -> _Answer:
    if question not in answers:
        try:
            answers[question] = ask()
        except Refused as refusal:
            answers[question] = Refused(*refusal.args)
    answer: _Answer | Refused = answers[question]
    if isinstance(answer, Refused):
        raise Refused(*answer.args)
    return answer
