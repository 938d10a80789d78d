"""Subjects as release 0.1.0 wrote them: with a secret as it stood, or as `{?}`, where today's has a mark."""

import re
from collections.abc import Hashable, Iterable

from auditor.model.marks import SECRET_MARK
from auditor.source.secrecy import has_secret_shape, is_plain, without_tokens

_HOLE = "{?}"


class OldSubjects:
    def __init__(self, entries: Iterable[tuple[Hashable, str, str]], sources: Iterable[bytes]) -> None:
        """Each entry is a place, a subject and a name. Only subjects of one place are compared.

        `sources` is all that the audit has read, which holds any secret that is still in use.
        """
        self._sources = list(sources)
        self._written: dict[str, bool] = {}
        self._by_word: dict[tuple[Hashable, str], dict[str, list[str]]] = {}
        for place, subject, name in entries:
            for word in {"", *_words(subject)}:
                self._by_word.setdefault((place, word), {}).setdefault(subject, []).append(name)

    def fitting(self, place: Hashable, subject: str) -> frozenset[str]:
        """The names of the entries that today's subject could have been."""
        pieces = re.split(SECRET_MARK, subject)
        texts, marks = pieces[::2], pieces[1::2]
        if not marks:
            return frozenset()
        whole_words = ("", *(word for word in _words(subject) if "{" not in word and "}" not in word))
        candidates = min((self._by_word.get((place, word), {}) for word in whole_words), key=len)
        return frozenset(name for old, names in candidates.items() if self._fits(old, texts, marks) for name in names)

    def _fits(self, old: str, texts: list[str], marks: list[str]) -> bool:
        first, *middle, last = map(re.escape, texts)
        found = re.fullmatch(first + "".join(f"(?>(.+?){text})" for text in middle) + f"(.+){last}", old, re.DOTALL)
        return found is not None and all(map(self._stood_for, found.groups(), marks))

    def _stood_for(self, text: str, mark: str) -> bool:
        """A text of plain words has to be still written somewhere, or else its route is simply gone."""
        if text in (_HOLE, f"{{{mark}}}"):
            return True
        if "{" in text:
            return False
        if has_secret_shape(text) or without_tokens(text) != text:
            return True
        return mark != "secret" and (not is_plain(text) or self._is_written(text))

    def _is_written(self, text: str) -> bool:
        if text not in self._written:
            wanted = text.encode().lower()
            self._written[text] = any(wanted in source.lower() for source in self._sources)
        return self._written[text]


def _words(subject: str) -> list[str]:
    return re.split("[ /]", subject)
