"""URLs. urllib is slow to import and splits `host:80` differently, so it serves only for escaping."""

from __future__ import annotations

import re

from auditor.php.values import Key

_COMPONENTS = ("scheme", "host", "port", "user", "pass", "path", "query", "fragment")
_URL = r"(?s)(?:([A-Za-z0-9+.-]+):)?(?://([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?"


def php_parse_url(url: str, component: int = -1) -> dict[Key, Key] | Key | bool | None:
    if re.match(r"/(?!/)[^:?#]*:[0-9]{1,5}(?:/|$)", url) or not url.isprintable():
        raise ValueError
    found = re.fullmatch(_URL, f"//{url}" if re.match(r"[^:/?#]*:[0-9]{1,5}(?:/|$)", url) else url)
    assert found is not None
    scheme, authority, path, query, fragment = found.groups()
    parts: dict[str, Key | None] = {"scheme": scheme, "query": query, "fragment": fragment}
    parts["path"] = path if path or not url else None
    if authority is not None and (authority or scheme != "file"):
        credentials, at_sign, address = authority.rpartition("@")
        host, colon, port = address.rpartition(":")
        if not colon or address.endswith("]"):
            host, port = address, ""
        if not host or (port and not (re.fullmatch("[0-9]{1,5}", port) and int(port) < 1 << 16)):
            return False
        user, colon, password = credentials.partition(":")
        parts |= {"host": host, "port": int(port) if port else None}
        parts |= {"user": user if at_sign else None, "pass": password if colon else None}
    if component >= len(_COMPONENTS):
        raise ValueError
    if component >= 0:
        return parts.get(_COMPONENTS[component])
    return {name: part for name in _COMPONENTS if (part := parts.get(name)) is not None}


def php_rawurlencode(string: str) -> str:
    from urllib.parse import quote

    return quote(string, safe="")


def php_urlencode(string: str) -> str:
    return php_rawurlencode(string).replace("%20", "+").replace("~", "%7E")


def php_rawurldecode(string: str) -> str:
    from urllib.parse import unquote

    return unquote(string)


def php_urldecode(string: str) -> str:
    return php_rawurldecode(string.replace("+", " "))
