"""Which of many names a misspelt one is worth comparing with."""

from bisect import bisect_left
from collections.abc import Iterable

_FEW = 40  # up to this many, every name is a candidate
_NEIGHBOURS = 3


class NameIndex:
    """A slip leaves the start or the end of a name alone, so the name meant sorts nearby, forwards or backwards."""

    def __init__(self, names: Iterable[str]) -> None:
        self._forwards = sorted(names, key=str.lower)
        self._backwards = sorted(self._forwards, key=_backwards)

    def near(self, word: str) -> list[str]:
        if len(self._forwards) <= _FEW:
            return self._forwards
        by_start = _around(self._forwards, bisect_left(self._forwards, word.lower(), key=str.lower))
        by_end = _around(self._backwards, bisect_left(self._backwards, _backwards(word), key=_backwards))
        return list(dict.fromkeys((*by_start, *by_end)))


def _backwards(name: str) -> str:
    return name.lower()[::-1]


def _around(names: list[str], place: int) -> list[str]:
    return names[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS]
