"""Regular expressions. The `regex` package has PCRE's syntax and, unlike `re`, can be given a deadline."""

from __future__ import annotations

import math
import re
import time
from collections.abc import Callable
from itertools import islice
from typing import TYPE_CHECKING

from auditor.php.evaluation.call import Call
from auditor.php.library.lifting import Known, Option, Undecided, check_count, known_text
from auditor.php.library.strings import replace_each
from auditor.php.limits import MAX_ARRAY_LENGTH, MAX_STEPS, BoundReached
from auditor.php.values import Array, Key, Unknown, Value, derived
from auditor.php.values.convert import check_length, to_text

if TYPE_CHECKING:
    import regex

    Match = regex.Match[str]

MAX_PATTERN_SECONDS = 0.25
MAX_PATTERN_SIZE = 50_000  # with its counted repeats written out
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_MODIFIERS = frozenset("imsxuDS")
_RESPELT = {"\\z": "\\Z", "\\Z": "(?=\\n?\\Z)", "\\e": "\\x1b"}
_NO_EMPTY, _WITH_DELIMITERS, _BY_MATCH = 1, 2, 2


def _compiled(pattern: str) -> regex.Pattern[str]:
    import regex  # slow to import, and most subjects are unknown

    opener, rest = pattern.lstrip()[:1], pattern.lstrip()[1:]
    body, closer, modifiers = rest.rpartition(_CLOSERS.get(opener, opener))
    if not closer or not _MODIFIERS.issuperset(modifiers):
        raise ValueError
    repeats = [(bool(group), int(count)) for group, count in re.findall(r"([)}]?)\{([0-9]+)", body)]
    nested = math.prod(count or 1 for group, count in repeats if group)
    if len(body) + nested * sum(count for _, count in repeats) > MAX_PATTERN_SIZE:
        raise BoundReached("uses a regular expression that is too large")

    def respell(escape: re.Match[str]) -> str:
        if escape[0] == "$":
            return "\\Z" if "D" in modifiers and "m" not in modifiers else "$"
        return f"\\U{int(escape[1], 16):08x}" if escape[1] else _RESPELT.get(escape[0], escape[0])

    by_letter = {"i": regex.I, "m": regex.M, "s": regex.S, "x": regex.X}
    flags = sum({by_letter.get(letter, 0) for letter in modifiers}) | (0 if "u" in modifiers else regex.ASCII)
    try:
        return regex.compile(re.sub(r"(?s)\\x\{(\w+)\}|\\.|\[(?:\\.|[^]\\[])*\$|\$", respell, body), flags)
    except regex.error as error:
        raise ValueError from error


def _matches(call: Call, pattern: str, subject: str, limit: int = -1) -> list[Match]:
    """Without the modifier `u`, PHP matches bytes. We answer only where that comes to the same."""
    import regex

    matches = _search(call, pattern, subject, limit)
    if not (pattern.isascii() and subject.isascii()) and _compiled(pattern).flags & regex.ASCII:
        in_bytes = [match[:] for match in _search(call, _bytewise(pattern), _bytewise(subject), limit)]
        if in_bytes != [tuple(group and _bytewise(group) for group in match[:]) for match in matches]:
            raise ValueError
    return matches


def _bytewise(text: str) -> str:
    return text.encode().decode("latin-1")


def _search(call: Call, pattern: str, subject: str, limit: int) -> list[Match]:
    """Time is paid for in steps, so that many costly patterns end a boot as an endless loop does."""
    call.vm.spend(1 + len(pattern) // 4)
    found, started = _compiled(pattern).finditer(subject, timeout=MAX_PATTERN_SECONDS), time.process_time()
    try:
        matches = list(islice(found, limit if limit >= 0 else MAX_ARRAY_LENGTH + 1))
    except (TimeoutError, MemoryError):
        raise BoundReached("uses a regular expression that takes too long") from None
    finally:
        call.vm.spend(int((time.process_time() - started) / MAX_PATTERN_SECONDS * MAX_STEPS / 8))
    check_count(len(matches))
    call.vm.spend(len(matches))
    return matches


def _groups(call: Call, match: Match, *, trailing: bool = False) -> Array:
    """PHP leaves out the last groups if they took no part in the match."""
    names = {number: name for name, number in match.re.groupindex.items()}
    taking_part = [number for number in range(match.re.groups + 1) if trailing or match[number] is not None]
    groups: dict[Key, Value] = {}
    for number in range(taking_part[-1] + 1):
        text = match[number] or ""
        call.vm.spend(1 + (len(text) >> 8))
        groups |= {names[number]: text, number: text} if number in names else {number: text}
    return Array(groups)


def _known_subject(call: Call, pattern: Value, subject: Value, flags: Value) -> tuple[str, str]:
    """Until a match has been made, what it captures is unknown."""
    call.write_back(2, call.unknown())
    if any(isinstance(value, Unknown) for value in (to_text(pattern), to_text(subject), flags)):
        call.write_back(2, captured := derived(to_text(subject), to_text(pattern), flags))
        raise Undecided(captured)
    if flags not in (0, 1, _BY_MATCH):
        raise ValueError
    return known_text(pattern), known_text(subject)


def php_preg_match(call: Call, pattern: Option, subject: Option, matches: Value = None, flags: Option = 0) -> int:
    found = _matches(call, *_known_subject(call, pattern, subject, flags), 1)
    call.write_back(2, _groups(call, found[0]) if found else Array({}))
    return len(found)


def php_preg_match_all(call: Call, pattern: Option, subject: Option, matches: Value = None, flags: Option = 0) -> int:
    written, text = _known_subject(call, pattern, subject, flags)
    rows = [_groups(call, match, trailing=flags != _BY_MATCH) for match in _matches(call, written, text)]
    compiled = _compiled(written)
    names = {number: name for name, number in compiled.groupindex.items()}
    numbers = range(compiled.groups + 1)
    columns = [key for number in numbers for key in (names.get(number), number) if key is not None]
    by_group = Array({key: Array.of(row.get(key) for row in rows) for key in columns})
    call.write_back(2, Array.of(rows) if flags == _BY_MATCH else by_group)
    return len(rows)


def _substituted(
    call: Call, pattern: str, subject: str, limit: int, replacement: Callable[[Match], str]
) -> tuple[str, int]:
    pieces, end, added = list[str](), 0, 0
    for match in _matches(call, pattern, subject, limit):
        pieces += (subject[end : match.start()], replacement(match))
        end, added = match.end(), added + len(pieces[-1])
        check_length(added)
    return "".join([*pieces, subject[end:]]), len(pieces) // 2


def php_preg_replace(
    call: Call, pattern: Known, replacement: Known, subject: Known, limit: int = -1, count: Value = None
) -> str | dict[Key, str]:
    def replace(text: str, one_pattern: str, template: str) -> tuple[str, int]:
        def filled_in(match: Match) -> str:
            def group(reference: re.Match[str]) -> str:
                if reference[1]:
                    return reference[1]
                number = int(reference[2] or reference[3])
                return (match[number] if number <= match.re.groups else "") or ""

            check_length((template.count("$") + template.count("\\")) * len(match[0]))
            return re.sub(r"\\([\\$])|[\\$]([0-9]{1,2})|\$\{([0-9]{1,2})\}", group, template)

        return _substituted(call, one_pattern, text, limit, filled_in)

    result, total = replace_each(call, pattern, replacement, subject, replace)
    call.write_back(4, total)
    return result


def php_preg_replace_callback(
    call: Call, pattern: str, callback: Value, subject: str, limit: int = -1, count: Value = None
) -> str:
    def replacement(match: Match) -> str:
        return known_text(call.vm.call(callback, call.at, _groups(call, match)))

    result, total = _substituted(call, pattern, subject, limit, replacement)
    call.write_back(4, total)
    return result


def php_preg_split(call: Call, pattern: str, subject: str, limit: int | None = -1, flags: int = 0) -> list[str]:
    if flags & ~(_NO_EMPTY | _WITH_DELIMITERS):
        raise ValueError
    pieces, end, left = list[str](), 0, math.inf if limit in (None, 0, -1) else limit or 0
    for match in _matches(call, pattern, subject):
        if left <= 1:
            break
        pieces.append(subject[end : match.start()])
        left -= bool(pieces[-1] or not flags & _NO_EMPTY)
        pieces += map(known_text, _groups(call, match).values()[1:]) if flags & _WITH_DELIMITERS else ()
        end = match.end()
    return [piece for piece in (*pieces, subject[end:]) if piece or not flags & _NO_EMPTY]


def php_preg_grep(call: Call, pattern: str, array: Array, flags: int = 0) -> Array:
    found = {key: bool(_matches(call, pattern, known_text(value), 1)) for key, value in array.entries.items()}
    return Array({key: value for key, value in array.entries.items() if found[key] != bool(flags & 1)})


def php_preg_quote(string: str, delimiter: str | None = None) -> str:
    return string.translate(
        {ord(special): "\\" + special for special in ".\\+*?[^]$(){}=!<>|:-#" + (delimiter or "")[:1]}
    ).replace("\0", "\\000")
