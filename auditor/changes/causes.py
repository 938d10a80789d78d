"""From an effect to the edit that has it."""

from functools import cache

from auditor.changes.edits import Cause, Edits, is_installed
from auditor.changes.effect import Effect, Lead
from auditor.source.paths import is_php


class Causes:
    def __init__(self, edits: Edits) -> None:
        self._edits = edits
        self._follow = cache(self._edit_of)
        self._by_word = cache(self._edit_with)

    def of(self, effect: Effect) -> Cause:
        home = effect.home
        if effect.by_file:
            return self._follow(home) or self._at(home)
        found = next(filter(None, map(self._follow, effect.leads)), None) or self._follow(home)
        found = found or next(filter(None, map(self._by_word, filter(None, effect.words))), None)
        return found or self._nearest(effect) or self._at(home)

    def _at(self, lead: Lead) -> Cause:
        return Cause(self._edits.now(lead.at) if lead.is_earlier else self._edits.line_start(lead.at))

    def _edit_of(self, lead: Lead) -> Cause | None:
        edits, at = self._edits, lead.at
        if is_installed(at.file):
            return None
        if lead.onwards:
            file = edits.of_earlier(at.file)
            return file.below_old(file.old.of(at).start)
        return edits.cause_of_earlier(at) if lead.is_earlier else edits.cause_of_later(at)

    def _edit_with(self, word: str) -> Cause | None:
        """A line that brings the word, or takes it away."""
        wanted = word.encode(errors="replace")
        for file in map(self._edits.of_later, self._edits.files):
            for hunk in file.hunks:
                for lines, indexes, cause in ((file.new, hunk.new, file.of_new), (file.old, hunk.old, file.of_old)):
                    for index in indexes:
                        text = lines.texts[index]
                        if wanted in text and not text.startswith(b"use"):
                            return cause(range(index, index + 1))
        return None

    def _nearest(self, effect: Effect) -> Cause | None:
        """The last edit above the route, which may open or close a group; else the only edit that could be it."""
        edits, home = self._edits, effect.home
        if effect.route and not home.is_earlier and not is_installed(home.at.file):
            file = edits.of_later(home.at.file)
            line = file.new.of(home.at).start
            if above := [hunk for hunk in file.hunks if hunk.new.start <= line]:
                return file.cause(above[-1])
        edited = [file for file in map(edits.of_later, edits.files) if file.hunks]
        settings = [file for file in edited if "config/" in file.new.path or not is_php(file.new.path)]
        return next((each[0].cause(each[0].hunks[0]) for each in (edited, settings) if len(each) == 1), None)
