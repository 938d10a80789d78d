"""What the user asks about. A URL can hold a credential in any part, so no message or report quotes it."""

import re
from urllib.parse import parse_qs, urlsplit

from msgspec import Struct

from auditor.analysis.routing.router import VERBS, Address
from auditor.errors import AuditError

_SCHEME = r"(?i)[a-z][a-z0-9+.-]*://|https?:/"
_LOCAL = r"localhost|\d{1,3}(?:\.\d{1,3}){3}|\[[\da-f:.]+\]"
# Without a port or a slash, a host's name looks like that of a route or a file.
_HOST_FIRST = (
    rf"(?i)(?:(?:{_LOCAL})(?::\d+)?|[\w.-]+:\d{{2,5}})(?:[/?#]|\Z)|(?:[\w-]+\.)+(?!php\b)[a-z]{{2,}}(?::\d+)?/"
)
_METHOD = r"[A-Za-z-]{1,20}"
_LOGGED = rf"""(?<![^\s"'])({_METHOD}) (\S+) HTTP/\d"""
_TYPED = rf"(?s)(?:({_METHOD})(?:\|{_METHOD})*\s+)?(.*?)(?: HTTP/[\d.]+)?"
_PLACEHOLDER = r"\{[^{}/]*\}|(?<=/):[A-Za-z_]\w*"
_MAX_LENGTH = 16_384
_EXAMPLE = 'such as "POST /login", https://example.com/login or a route\'s name'
ONE_ARGUMENT = f"put the method and the path in one argument, before the app's folder, {_EXAMPLE}"


class Question(Struct, frozen=True):
    method: str | None
    address: Address
    name: str | None  # the text, if it could be a route's name
    written: str = ""  # the text without its method
    template: str | None = None  # the shape of its path, if that has parameters in place of values

    @property
    def is_one_word(self) -> bool:
        return self.name is not None and "/" not in self.name


def shape(path: str) -> str:
    """Equal for paths that differ only in what their parameters are called, and in their query or outer slashes."""
    return re.split("[?#]", re.sub(_PLACEHOLDER, "{}", path))[0].strip("/")


def parse_question(text: str) -> Question:
    """`[METHOD ]URL|PATH|NAME`, or a line of a log that has a request's first line in it."""
    if len(text) > _MAX_LENGTH or re.fullmatch(r"""[\s."'`<>]*""", text):
        raise AuditError(f"give a request of up to {_MAX_LENGTH:,} characters, {_EXAMPLE}")
    method, target = _method_and_target(text.replace("\\/", "/").strip())
    if target in VERBS:
        raise AuditError(ONE_ARGUMENT)
    address, query = _address(target)
    is_relative = not (target.startswith("/") or address.host)
    if re.search(r"[\x00-\x1f]", target) or (is_relative and re.match(r"[^/?]*\s.*/", target)):
        raise AuditError(f"the request cannot be read; give one, {_EXAMPLE}")
    if method == "POST" and (override := parse_qs(query).get("_method", [""])[-1].upper()) in VERBS:
        method = override
    template = shape(re.sub(r"\A(?:[^/]*//)?[^/]*", "", target) if address.host else target)
    name = None if target.startswith("/") or address.scheme else target
    return Question(method, address, name, target, template if "{}" in template else None)


def _method_and_target(text: str) -> tuple[str | None, str]:
    """Of the methods in a route table's `GET|HEAD`, the first counts."""
    text = text[1:-1] if text[0] + text[-1] in ('""', "''", "``", "<>") and " HTTP/" not in text else text
    parts = re.search(_LOGGED, text) or re.fullmatch(_TYPED, text)
    assert parts is not None
    method, target = parts[1] and parts[1].upper(), parts[2]
    if method and method not in VERBS and not (parts[1].isupper() or "/" in target):
        return None, text  # a name can hold a space
    return None if method == "ANY" else method, target


def _address(target: str) -> tuple[Address, str]:
    has_scheme = re.match(_SCHEME, target)
    if not has_scheme and not re.match(_HOST_FIRST, target):
        path, _, query = target.partition("#")[0].partition("?")
        return Address(path if path.startswith("/") else f"/{path}"), query
    try:
        url = urlsplit(target if has_scheme else f"//{target}")
        host = url.hostname if not url.hostname or url.hostname.isascii() else url.hostname.encode("idna").decode()
        _ = url.port
    except ValueError:
        host = None
    if not host or " " in host or url.scheme not in ("", "http", "https"):
        raise AuditError("the URL cannot be read; write one such as https://example.com/login")
    return Address(url.path or "/", host, url.scheme or None), url.query
