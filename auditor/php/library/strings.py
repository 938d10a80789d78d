"""String functions. PHP counts bytes where Python counts characters."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import takewhile

from auditor.php.evaluation.call import Call
from auditor.php.library.lifting import Items, Known, Option, items_of, known_text
from auditor.php.values import Array, Key, Value, derived
from auditor.php.values.convert import INT_MAX, check_length, concatenate

_BLANKS = " \t\n\r\0\v"
_WIDE_BLANKS = (
    _BLANKS + "\f\x85\xa0\u1680\u180e\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
)


def text_of(data: bytes) -> str:
    """Bytes that are not UTF-8 have no form here: they raise ValueError."""
    return data.decode()


def single_bytes(characters: str) -> str:
    """For an argument that PHP takes byte by byte."""
    if not characters.isascii():
        raise ValueError
    return characters


def _in_utf8(string: str, encoding: str | None) -> str:
    return string if encoding is None or encoding.upper() in ("UTF-8", "UTF8") else single_bytes(string)


def window(size: int, offset: int, length: int | None) -> slice:
    """What an offset and a length select, either of which counts from the end when it is negative."""
    start = min(offset, size) if offset >= 0 else max(size + offset, 0)
    return slice(start, size if length is None else max(start, start + length if length >= 0 else size + length))


def texts(value: Value) -> list[str]:
    """Of an argument that is one string or a list of them."""
    return [known_text(item) for item in (value.values() if isinstance(value, Array) else [value])]


def php_strlen(string: str) -> int:
    return len(string.encode())


def php_mb_strlen(string: str, encoding: str | None = None) -> int:
    return php_strlen(string) if encoding == "8bit" else len(_in_utf8(string, encoding))


def php_strtolower(string: str) -> str:
    return string.encode().lower().decode()


def php_strtoupper(string: str) -> str:
    return string.encode().upper().decode()


def php_mb_strtolower(string: str, encoding: str | None = None) -> str:
    return _in_utf8(string, encoding).lower()


def php_mb_strtoupper(string: str, encoding: str | None = None) -> str:
    return _in_utf8(string, encoding).upper()


def php_ucfirst(string: str) -> str:
    return php_strtoupper(string[:1]) + string[1:]


def php_lcfirst(string: str) -> str:
    return php_strtolower(string[:1]) + string[1:]


def php_ucwords(string: str, separators: str = " \t\r\n\f\v") -> str:
    starts, letters = _characters(separators), list[str]()
    for letter in string:
        letters.append(php_strtoupper(letter) if not letters or letters[-1] in starts else letter)
    return "".join(letters)


def _characters(listed: str) -> str:
    """A list of characters in which `a..z` is a range."""
    if ".." not in single_bytes(listed):
        return listed
    return re.sub(r"([ -~])\.\.([ -~])", lambda m: bytes(range(ord(m[1]), ord(m[2]) + 1)).decode() or m[0], listed)


def php_trim(string: str, characters: str = _BLANKS) -> str:
    return string.strip(_characters(characters))


def php_ltrim(string: str, characters: str = _BLANKS) -> str:
    return string.lstrip(_characters(characters))


def php_rtrim(string: str, characters: str = _BLANKS) -> str:
    return string.rstrip(_characters(characters))


def php_str_contains(haystack: str, needle: str) -> bool:
    return needle in haystack


def php_str_starts_with(haystack: str, needle: str) -> bool:
    return haystack.startswith(needle)


def php_str_ends_with(haystack: str, needle: str) -> bool:
    return haystack.endswith(needle)


def php_strpos(haystack: str, needle: str, offset: int = 0) -> int | bool:
    position = haystack.encode().find(needle.encode(), offset)
    return position >= 0 and position


def php_stripos(haystack: str, needle: str, offset: int = 0) -> int | bool:
    return php_strpos(php_strtolower(haystack), php_strtolower(needle), offset)


def php_strrpos(haystack: str, needle: str) -> int | bool:
    position = haystack.encode().rfind(needle.encode())
    return position >= 0 and position


def php_strstr(haystack: str, needle: str, before_needle: bool = False) -> str | bool:
    position = haystack.find(needle)
    return position >= 0 and (haystack[:position] if before_needle else haystack[position:])


def php_stristr(haystack: str, needle: str, before_needle: bool = False) -> str | bool:
    position = php_strtolower(haystack).find(php_strtolower(needle))
    return php_strstr(haystack, haystack[position:][: len(needle)], before_needle) if position >= 0 else False


def php_mb_strpos(haystack: str, needle: str) -> int | bool:
    return needle in haystack and haystack.index(needle)


def php_mb_trim(string: str) -> str:
    return string.strip(_WIDE_BLANKS)


def php_strrchr(haystack: str, needle: str) -> str | bool:
    position = haystack.rfind(single_bytes(needle[:1]) or "\0")
    return position >= 0 and haystack[position:]


def php_substr(string: str, offset: int, length: int | None = None) -> str:
    data = string.encode()
    return text_of(data[window(len(data), offset, length)])


def php_mb_substr(string: str, start: int, length: int | None = None, encoding: str | None = None) -> str:
    return _in_utf8(string, encoding)[window(len(string), start, length)]


def php_substr_count(haystack: str, needle: str) -> int:
    return haystack.count(needle)


def php_substr_replace(string: str, replace: str, offset: int, length: int | None = None) -> str:
    data = bytearray(string.encode())
    data[window(len(data), offset, length)] = replace.encode()
    return text_of(bytes(data))


def replace_each(
    call: Call, search: Value, replace: Value, subject: Value, replace_one: Callable[[str, str, str], tuple[str, int]]
) -> tuple[str | dict[Key, str], int]:
    """Replace as PHP does where each of the three may be a list. Also gives the number of replacements."""
    searches, total = texts(search), 0
    replacements = (
        texts(replace) + [""] * len(searches) if isinstance(replace, Array) else texts(replace) * len(searches)
    )

    def replace_in(text: str) -> str:
        nonlocal total
        for old, new in zip(searches, replacements, strict=False):
            call.vm.spend(1 + (len(text) >> 8))
            text, count = replace_one(text, old, new)
            check_length(len(text))
            total += count
        return text

    if isinstance(subject, Array):
        return {key: replace_in(known_text(item)) for key, item in subject.entries.items()}, total
    return replace_in(known_text(subject)), total


def _rejoined(pieces: list[str], glue: str) -> tuple[str, int]:
    check_length(len(pieces) * len(glue))
    return glue.join(pieces), len(pieces) - 1


def replaced(subject: str, search: str, replace: str) -> tuple[str, int]:
    return _rejoined(subject.split(search) if search else [subject], replace)


def _replaced_in_any_case(subject: str, search: str, replace: str) -> tuple[str, int]:
    pieces = re.split(re.escape(search), subject, flags=re.IGNORECASE | re.ASCII) if search else [subject]
    return _rejoined(pieces, replace)


def _replacer(replace_one: Callable[[str, str, str], tuple[str, int]]) -> Callable[..., str | dict[Key, str]]:
    def replace_all(
        call: Call, search: Known, replace: Known, subject: Known, count: Value = None
    ) -> str | dict[Key, str]:
        result, total = replace_each(call, search, replace, subject, replace_one)
        call.write_back(3, total)
        return result

    return replace_all


php_str_replace = _replacer(replaced)
php_str_ireplace = _replacer(_replaced_in_any_case)


def php_strtr(call: Call, string: str, old: Known, new: str | None = None) -> str:
    if not isinstance(old, Array):
        return string.translate(
            {ord(a): b for a, b in zip(single_bytes(known_text(old)), single_bytes(new or ""), strict=False)}
        )
    pairs = {str(key): known_text(value) for key, value in old.entries.items() if key != ""}
    check_length(sum(string.count(key) * len(value) for key, value in pairs.items()))
    longest_first = "|".join(map(re.escape, sorted(pairs, key=len, reverse=True)))
    call.vm.spend(len(longest_first) * (len(string) + 256) >> 8)
    return re.sub(longest_first, lambda found: pairs[found[0]], string) if pairs else string


def php_explode(separator: str, string: str, limit: int = INT_MAX) -> list[str]:
    return string.split(separator)[:limit] if limit < 0 else string.split(separator, max(limit - 1, 0))


def php_strtok(string: str, token: str) -> str | bool:
    """Only the first token: a call with one argument is not followed."""
    return "".join(takewhile(lambda character: character not in token, string.lstrip(single_bytes(token)))) or False


def php_str_getcsv(string: str, separator: str = ",") -> list[str] | list[None]:
    if '"' in string or "\n" in string or "\r" in string or php_strlen(separator) != 1:
        raise ValueError
    return string.split(separator) if string else [None]


def php_implode(call: Call, separator: Option, array: Option = None) -> Value:
    if array is None or isinstance(separator, Array):
        separator, array = "" if array is None else array, separator
    return joined(call, separator, items_of(call, array))


def joined(call: Call, separator: Value, items: Items) -> Value:
    if items.shifted:
        return derived(items)
    return concatenate([piece for item in items.values() for piece in (separator, item)][1:], call.at)


def php_str_repeat(string: str, times: int) -> str:
    check_length(len(string) * times)
    return string * times


def php_str_pad(string: str, length: int, pad_string: str = " ", pad_type: int = 1) -> str:
    missing = max(length - php_strlen(string), 0)
    check_length(missing)
    left = {0: missing, 2: missing // 2}.get(pad_type, 0)
    padding = single_bytes(pad_string) * (missing // len(pad_string) + 1)
    return padding[:left] + string + padding[: missing - left]


def php_str_split(string: str, length: int = 1) -> list[str]:
    data = string.encode()
    return [text_of(data[start : start + length]) for start in range(0, len(data), length)]


def php_strrev(string: str) -> str:
    return text_of(string.encode()[::-1])


def php_strcmp(string1: str, string2: str) -> int:
    return (string1 > string2) - (string1 < string2)


def php_strcasecmp(string1: str, string2: str) -> int:
    return php_strcmp(php_strtolower(string1), php_strtolower(string2))


def php_strncmp(string1: str, string2: str, length: int) -> int:
    return php_strcmp(php_substr(string1, 0, length), php_substr(string2, 0, length))


def php_addslashes(string: str) -> str:
    return php_addcslashes(string, "'\"\\").replace("\0", "\\0")


def php_addcslashes(string: str, characters: str) -> str:
    if not _characters(characters).isprintable():
        raise ValueError
    return string.translate({ord(character): "\\" + character for character in _characters(characters)})


def php_ord(character: str) -> int:
    return (character.encode() or b"\0")[0]


def php_chr(codepoint: int) -> str:
    return text_of(bytes([codepoint % 256]))


def _class_test(test: Callable[[bytes], bool]) -> Callable[..., bool]:
    def fits(text: Known) -> bool:
        """An integer stands for a character if it can."""
        if type(text) is int:
            return test(bytes([text % 256]) if -128 <= text < 256 else str(text).encode())
        return isinstance(text, str) and test(text.encode())

    return fits


php_ctype_alnum = _class_test(bytes.isalnum)
php_ctype_alpha = _class_test(bytes.isalpha)
php_ctype_digit = _class_test(bytes.isdigit)
php_chop = php_rtrim
php_join = php_implode
