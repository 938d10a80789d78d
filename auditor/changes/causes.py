"""From an effect to the edit that has it."""

from functools import cache

from auditor.changes.edits import Cause, Edits, is_installed, is_manifest
from auditor.changes.effect import Effect, Lead
from auditor.findings.review import OldLine
from auditor.source.paths import is_php
from auditor.source.span import Span


class Causes:
    def __init__(self, edits: Edits) -> None:
        self._edits = edits
        self._follow = cache(self._edit_of)
        self._by_word = cache(self._edit_with)
        self._by_package = cache(self._release_of)

    def of(self, effect: Effect) -> Cause:
        home = effect.home
        if effect.by_file:
            cause = self._follow(home) or self._by_package(effect.comes_with) or self._at(home)
            return self._in_own_file(cause, home) if home.is_earlier else cause
        found = next(filter(None, map(self._follow, effect.leads)), None) or self._follow(home)
        found = found or next(filter(None, map(self._by_word, filter(None, effect.words))), None)
        return found or self._nearest(effect) or self._at(home)

    def _at(self, lead: Lead) -> Cause:
        return Cause(self._edits.now(lead.at) if lead.is_earlier else self._edits.line_start(lead.at))

    def _in_own_file(self, cause: Cause, home: Lead) -> Cause:
        """That a file was renamed is only a guess, so a mere likeness in the other file is not the place."""
        if cause.at.file == home.at.file or cause.deleted:
            return cause
        line = self._edits.of_earlier(home.at.file).old.of(home.at).start
        return Cause(Span(home.at.file, 0, 0), OldLine(home.at.file, line + 1))

    def _release_of(self, package: str | None) -> Cause | None:
        """The edit to its entry in a lock file, where the version follows the name."""
        if package is None:
            return None
        name = f"'name':'{package}'".encode()
        files = map(self._edits.of_later, filter(is_manifest, self._edits.files))
        entries = ((file, index) for file in files for index, text in enumerate(file.new.texts) if name in text)
        return next(filter(None, (file.of_new(range(index, index + 2)) for file, index in entries)), None)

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
