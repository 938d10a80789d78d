"""Which values must never be shown, by their name or their shape, wherever they are written."""

import re
from functools import lru_cache

_KEYWORDS = frozenset({"", "0", "true", "false", "null", "empty", "yes", "no", "on", "off", "*", "**"})

# In the name of a variable or a constant in PHP, only these mean a secret: `$key` mostly names a counter.
_SURE = r"secrets?|pass(?:word|wd|phrase|code)|token|credentials?|(?:api|private|signing|license|licence)_?key"
_SURE_WORDS = frozenset({"pass", "pwd", "pin", "salt", "pepper"})
_LIKELY = r"(?<!by)(?<!com)pass|pwd|salt|(?<!mon)(?<!hot)(?<!tur)keys?"
_LIKELY_WORDS = frozenset({"pw", "dsn", "signature", "webhook", "private", "license", "licence", "bearer", "hmac"})

# A name that ends so is about a secret and does not hold one, as in PASSWORD_RESET_PATH.
_PLACES = frozenset({"path", "prefix", "domain", "host", "route", "uri", "slug"})
_SETTINGS = _PLACES | frozenset(
    {"file", "dir", "driver", "store", "connection", "guard", "limit", "limiter", "throttle", "middleware"}
    | {"enabled", "mode", "header", "proxies", "broker", "name", "table", "type", "field", "column", "view"}
)
_QUANTITY = (
    r"limit|throttl|attempt|rate|max|min|ttl|expir|time|length|size|decay|second|hour|day|count|bits|port|rounds|tries"
)
# In a dotted key, what stands before the last name can say that it holds secrets, or that it holds none.
_SECRET_LISTS = frozenset({"secrets", "tokens", "keys", "credentials"})
_OTHER_LISTS = frozenset({"paths", "routes", "limiters", "middleware", "aliases", "views", "features", "columns"})
_KEY_FILES = frozenset({"key", "pem", "secret", "token", "p8", "p12", "pfx", "htpasswd"})

_ADDRESS = r"(?:\d{1,3}(?:\.\d{1,3}){3}|(?=.*::|(?:.*:){7})[0-9a-fA-F:]+)(?:/\d{1,3})?"
_RUN = r"[A-Za-z0-9+=_-]{16,}"
_UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"


def is_secret(name: str, value: str, *, in_code: bool = False) -> bool:
    """`name` is a variable's, or a dotted key. With `in_code`, it is one that PHP code has chosen for itself."""
    if value.lower().strip("()") in _KEYWORDS or _is_class(value):
        return False
    if is_secret_name(name, in_code):
        return not _is_setting(name, value, in_code=in_code)
    return not in_code and has_secret_shape(value)


@lru_cache(maxsize=4096)
def is_secret_name(name: str, in_code: bool = False) -> bool:
    *outer, last = [part for part in name.split(".") if not part.isdigit()] or [""]
    parts, holder = _words(last), _words(outer[-1])[-1:] if outer else []
    if not parts or parts[-1] in _SETTINGS or _OTHER_LISTS.intersection(holder):
        return "secret" in parts and parts[-1] in _PLACES  # a secret path is the secret
    if (_SECRET_LISTS - {"keys", "tokens"} if in_code else _SECRET_LISTS).intersection((*holder, parts[-1])):
        return True
    if re.search(rf"(?:{_SURE})(?:_|$)", "_".join(parts)) or not _SURE_WORDS.isdisjoint(parts):
        return True
    return not in_code and any(part in _LIKELY_WORDS or re.search(rf"(?:{_LIKELY})$", part) for part in parts)


def has_secret_shape(value: str) -> bool:
    """A URL with credentials, a PEM block, or a long run that no person would type as words."""
    if "@" not in value and len(value) < 20:
        return False
    if re.search(r"(?i)://[^/\s@]*+@|[?&;]\w{0,30}(?:key|token|secret|password|pwd|sig)=|-----BEGIN|^base64:", value):
        return True
    return any(map(_looks_random, re.findall(_RUN, value)))


def holds_secret(path: str, content: str) -> bool:
    """Whether a file of any format is named like a secret, or has one in it."""
    *folders, name = path.split("/")
    stem, _, ending = name.rpartition(".")
    if ending.lower() in _KEY_FILES or is_secret_name(stem or ending) or _SECRET_LISTS.intersection(folders[-1:]):
        return bool(content.strip())
    named = re.findall(r"""(?<![\w.-])([\w.-]{1,80}+)["']?\s*+(?:=>|[:=>])(?=\s*+["']?([^\s"';<]{1,200}+))""", content)
    return has_secret_shape(content) or any(is_secret_name(key) and is_secret(key, value) for key, value in named)


def without_tokens(text: str) -> str:
    """A path or a parameter, with a mark in place of each run that looks random."""
    return re.sub(_RUN, lambda run: "{secret}" if _looks_random(run[0]) else run[0], str(text))


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def _is_class(value: str) -> bool:
    return re.fullmatch(r"\\?[A-Z]\w*(?:\\[A-Z]\w*)+(?:@\w+)?", value) is not None


def _is_setting(name: str, value: str, *, in_code: bool) -> bool:
    """Whether a value under a secret's name is a limit, a list of addresses or, in code, the name said again."""
    if re.fullmatch(r"throttle:[\w,|.-]+|\d{1,5}(?:[,|] ?\d{1,5}(?:\.\d{1,2})?)+|\d{1,3}(?:\.\d{1,2})?", value):
        return True
    if value.isdigit():
        return len(value) < 8 and any(re.match(_QUANTITY, word) for word in _words(name))
    if in_code and not re.search(r"\d", value) and not set(_words(value)).isdisjoint(_words(name)):
        return True
    return all(re.fullmatch(_ADDRESS, part) for part in re.split(r"[\s,]+", value.strip()))


def _looks_random(run: str) -> bool:
    """A name is made of a few words, while a token keeps changing between small letters, capitals and digits."""
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", run)
    one_case = run.isupper() or run.islower()
    if len(parts := re.split("[_-]", run)) > 1:
        dense = not one_case and len(pieces) * 2.6 > len(run) and re.search("[A-Z]", run) is not None
        return dense or re.search(_UUID, run) is not None or any(len(p) >= 16 and _looks_random(p) for p in parts)
    if re.fullmatch(r"[0-9a-fA-F]+", run):
        return not run.isdigit()
    return len(pieces) >= 4 or len(run) >= 40 if one_case else len(pieces) * 3.2 > len(run)
