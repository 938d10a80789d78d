"""Which values must never be shown."""

import re

from auditor.deploy.text import words
from auditor.model.environment import Variable
from auditor.networks import network
from auditor.source.span import Span

MAX_VALUE_LENGTH = 16 * 1024
MAX_EXPANDED_LENGTH = 2 * 1024  # of a value that refers to other variables

_KEYWORDS = frozenset({"", "true", "false", "null", "empty", "yes", "no", "on", "off", "*", "**"})
_SECRET_WORDS = frozenset(
    {"key", "keys", "pass", "passphrase", "pwd", "pw", "pin", "salt", "pepper", "dsn", "credential", "credentials"}
    | {"signature", "webhook", "private", "license", "licence", "apikey", "secrets", "bearer"}
)
_SECRET_ENDINGS = ("secret", "password", "passwd", "token")
# A name that ends so is about a secret and does not hold one, as in PASSWORD_RESET_PATH.
_SETTING_WORDS = frozenset(
    {"path", "prefix", "domain", "host", "route", "uri", "file", "dir", "driver", "store", "connection", "guard"}
    | {"limit", "limiter", "throttle", "middleware", "enabled", "mode", "header", "proxies", "broker", "name"}
)


def variable(name: str, value: str | None, at: Span | None, from_secret: bool = False) -> Variable:
    """A variable with its secrecy decided. An absurdly long value is not kept."""
    if value is None or len(value) > MAX_VALUE_LENGTH:
        return Variable(None, at, from_secret or value is not None or _is_secret_name(name))
    return Variable(value, at, from_secret or _is_secret(name, value))


def _is_secret(name: str, value: str) -> bool:
    if value.lower().strip("()") in _KEYWORDS:
        return False
    if _is_secret_name(name):
        return not _is_limit_or_addresses(value)
    return ("@" in value or len(value) >= 20) and _has_secret_shape(value)


def _is_secret_name(name: str) -> bool:
    parts = words(name)
    return any(part in _SECRET_WORDS or part.endswith(_SECRET_ENDINGS) for part in parts) and (
        parts[-1] not in _SETTING_WORDS
    )


def _is_limit_or_addresses(value: str) -> bool:
    """Six digits in a row under a secret name are a PIN, not a plain number."""
    parts = re.split(r"[\s,|]+", value.removeprefix("throttle:").strip())
    return all(
        re.fullmatch(r"\d{1,5}(\.\d{1,2})?", part) or (("." in part or ":" in part) and network(part)) for part in parts
    )


def _has_secret_shape(value: str) -> bool:
    """A URL with credentials, a PEM block, or a long run that no person would type as words."""
    if re.search(r"(?i)://[^/\s@]*+@|[?&;]\w{0,30}(?:key|token|secret|password|pwd|sig)=|-----BEGIN|^base64:", value):
        return True
    runs = re.findall(r"[A-Za-z0-9+=]{16,}|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}", value)
    return any(_looks_random(run) for run in runs)


def _looks_random(run: str) -> bool:
    digits = sum(map(str.isdigit, run))
    if digits == len(run):
        return False
    return digits >= 2 or len(run) >= 40 or (not run.isupper() and sum(map(str.isupper, run)) * 3 > len(run))
