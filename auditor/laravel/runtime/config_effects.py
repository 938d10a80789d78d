"""Telling without a parse that config code only works out a value, so that it can wait until it is asked for."""

import re

from auditor.php import library

# What surely does nothing comes first. The group takes every other word and sign.
_TOKEN = re.compile(
    rb"""(?xs)
    [\s,\[\]=>.;:()!|&*+-]++ | \?(?!>) | <\?php | /\*.*?\*/ | (?://|\#(?!\[)) (?:[^\r\n?]++|\?(?!>))*+
    | (?: '(?:[^'\\]++|\\.)*+' | "(?:[^"\\$]++|\\.)*+" ) (?=\s*+[,\]=;).?:])
    | env\(\s*+ (?:'\w++'|"\w++") \s*+[,)] | use\ [\w\\]++; | [\w\\]++::\w++ (?=\s*+[,\]=|]) | \d[\d_]*+
    | ( [\w\\]++ (?:::\w++)? | . )
    """
)
_PURE_GROUPS = ("arrays", "encodings", "filters", "formatting", "maths", "strings", "urls")
_HARMLESS = frozenset(
    word.encode()
    for word in (
        *("return", "declare", "strict_types", "true", "false", "null", "array", "bool", "float", "int", "string"),
        *("array_filter", "extension_loaded", "realpath", "str::slug", "str::snake", "__dir__"),
        *(f"{name}_path" for name in ("app", "base", "config", "database", "lang", "public", "resource", "storage")),
        *(name for name, group in library.CATALOGUE.functions.items() if group in _PURE_GROUPS),
    )
)


def is_inert(path: str, code: bytes) -> bool:
    """Whether code surely changes nothing, and reads nothing but the variables that it names to env()."""
    return all(not token or token.lower() in _HARMLESS for token in set(_TOKEN.findall(code)))
