"""What the user asks about. A URL can hold a credential in any part, so no message or report quotes it."""

import re
from urllib.parse import parse_qs, urlsplit

from msgspec import Struct

from auditor.analysis.routing.router import VERBS, Address
from auditor.errors import AuditError

_HOST_FIRST = r"(?i)(?:(?:[\w-]+\.)+(?!php\b)[a-z]{2,}|localhost|\d{1,3}(?:\.\d{1,3}){3})(?::\d+)?/"
_REQUEST_LINE = r"(?s)(?:([A-Za-z-]+)\s+)?(.*?)(?: HTTP/[\d.]+)?"
_MAX_LENGTH = 16_384
_EXAMPLE = 'such as "POST /login", https://example.com/login or a route\'s name'


class Question(Struct, frozen=True):
    method: str | None
    address: Address
    name: str | None  # the text, if it could be a route's name
    written: str = ""  # the text without its method

    @property
    def is_one_word(self) -> bool:
        return self.name is not None and "/" not in self.name


def parse_question(text: str) -> Question:
    """`[METHOD ]URL|PATH|NAME`, or a request's first line as an access log has it."""
    parts = re.fullmatch(_REQUEST_LINE, text.strip()) if len(text) <= _MAX_LENGTH else None
    if parts is None or not parts[2]:
        raise AuditError(f"give a request of up to {_MAX_LENGTH:,} characters, {_EXAMPLE}")
    if parts[2] in VERBS:
        raise AuditError(f"put the method and the path in one argument, {_EXAMPLE}")
    method, target = parts[1] and parts[1].upper(), parts[2]
    if method and method not in VERBS and not (parts[1].isupper() or "/" in target):
        method, target = None, parts[0]  # a name can hold a space
    address, query = _address(target)
    if method == "POST" and (override := parse_qs(query).get("_method", [""])[-1].upper()) in VERBS:
        method = override
    return Question(method, address, None if target.startswith("/") or address.scheme else target, target)


def _address(target: str) -> tuple[Address, str]:
    has_scheme = re.match(r"(?i)[a-z][a-z0-9+.-]*://", target)
    if not has_scheme and not re.match(_HOST_FIRST, target):
        path, _, query = target.partition("#")[0].partition("?")
        return Address(path if path.startswith("/") else f"/{path}"), query
    try:
        url = urlsplit(target if has_scheme else f"//{target}")
        host = url.hostname if not url.hostname or url.hostname.isascii() else url.hostname.encode("idna").decode()
    except ValueError:
        host = None
    if not host or url.scheme not in ("", "http", "https"):
        raise AuditError("the URL cannot be read; write one such as https://example.com/login")
    return Address(url.path or "/", host, url.scheme or None), url.query
