"""The URLs and headers that the user gives. Either can hold a credential, so no message quotes them."""

import ipaddress
import re
from collections.abc import Iterable

import httpx
from msgspec import Struct

from auditor.errors import AuditError

HIDDEN = "***"

_HEADER = re.compile(r"([\w!#$%&'*+.^`|~-]+):([^\x00-\x08\x0a-\x1f\x7f]*)", re.ASCII)


class Target(Struct, frozen=True):
    url: httpx.URL
    method: str = "GET"

    def __str__(self) -> str:
        return f"{self.method} {shown(self.url)}"

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.url.host).is_loopback
        except ValueError:
            return self.url.host == "localhost"


def parse_url(text: str, option: str) -> httpx.URL:
    try:
        url = httpx.URL(text.strip())
        if url.scheme in ("http", "https") and url.host and (url.port or 0) < 65536:
            return url.copy_with(fragment=None)
    except (httpx.InvalidURL, UnicodeError):
        pass
    raise AuditError(f"{option}: expected a whole URL, such as http://localhost:8000/api/items")


def parse_headers(lines: Iterable[str]) -> httpx.Headers:
    pairs = []
    for number, line in enumerate(lines, 1):
        match = _HEADER.fullmatch(line.strip())
        if not match:
            raise AuditError(f"--header number {number}: expected 'Name: value' on one line")
        if match[1].lower() in ("content-length", "transfer-encoding"):
            raise AuditError(f"--header number {number}: the probe sends no body, so {match[1]} cannot be set")
        pairs.append((match[1].encode(), match[2].strip().encode(errors="surrogateescape")))
    return httpx.Headers(pairs)


def shown(url: httpx.URL, secrets: Iterable[str] = ()) -> str:
    """The URL without its user, password and query values, and without `secrets` that a server put into it."""
    path, _, query = url.raw_path.decode().partition("?")
    fields = (f"{field.partition('=')[0]}={HIDDEN}" if "=" in field else HIDDEN for field in query.split("&"))
    rest = f"{path}?{'&'.join(fields)}" if query else path
    for secret in sorted(secrets, key=len, reverse=True):
        rest = rest.replace(secret, HIDDEN)
    return f"{url.scheme}://{url.netloc.decode()}{rest}"
