"""Validation of booleans, numbers and addresses."""

from __future__ import annotations

import re

from auditor.php.evaluation.call import Call
from auditor.php.library.constants import CONSTANTS
from auditor.php.library.lifting import Known, Option, known_text
from auditor.php.values import MISSING, Array, Missing, Unknown, Value, derived
from auditor.php.values.convert import fit, numeric, to_int
from auditor.php.values.objects import Object

_BOOLEANS = dict.fromkeys(("1", "true", "on", "yes"), True) | dict.fromkeys(("0", "false", "off", "no", ""), False)
_MODELLED_FLAGS = 0b1000_1111 << 20  # the kinds of address, and null on failure
_OCTET = "(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
_EXCLUDED = {
    "FILTER_FLAG_NO_PRIV_RANGE": ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7"),
    "FILTER_FLAG_NO_RES_RANGE": ("0.0.0.0/8", "127.0.0.0/8", "169.254.0.0/16", "240.0.0.0/4", "::/127", "fe80::/10"),
}


def php_filter_var(call: Call, value: Option, filter: int = 516, options: Known = 0) -> Value:
    if isinstance(value, Unknown):
        return Unknown(value.reason, value.at, (value,), nullable=_has(options, "FILTER_NULL_ON_FAILURE"))
    if _flags(options) & ~_MODELLED_FLAGS:
        raise ValueError
    settings = options.get("options") if isinstance(options, Array) else None
    limits = settings.entries if isinstance(settings, Array) else {}
    result = MISSING if isinstance(value, Array | Object) else _validated(known_text(value), filter, options)
    if type(result) in (int, float) and isinstance(result, int | float):
        low, high = (to_int(limits[end]) if end in limits else result for end in ("min_range", "max_range"))
        if isinstance(low, Unknown) or isinstance(high, Unknown):
            return derived(low, high)
        result = result if low <= result <= high else MISSING
    failure = None if _has(options, "FILTER_NULL_ON_FAILURE") else False
    return limits.get("default", failure) if result is MISSING else result


def _flags(options: Value) -> int:
    flags = to_int(options.get("flags") if isinstance(options, Array) else options)
    return flags if isinstance(flags, int) else 0


def _has(options: Value, flag: str) -> bool:
    return _flags(options) & _flags(CONSTANTS[flag]) != 0


def _validated(text: str, kind: int, options: Value) -> Value | Missing:
    trimmed = text.strip(" \t\n\r\v")
    if kind == CONSTANTS["FILTER_DEFAULT"]:
        return text
    if kind == CONSTANTS["FILTER_VALIDATE_BOOL"]:
        return _BOOLEANS.get(trimmed.lower(), MISSING)
    if kind == CONSTANTS["FILTER_VALIDATE_INT"]:
        whole = re.fullmatch("[+-]?(?:0|[1-9][0-9]{0,18})", trimmed) and isinstance(fit(int(trimmed)), int)
        return int(trimmed) if whole else MISSING
    if kind == CONSTANTS["FILTER_VALIDATE_FLOAT"]:
        return MISSING if (number := numeric(trimmed)) is None else float(number)
    if kind == CONSTANTS["FILTER_VALIDATE_IP"]:
        return text if _is_address(text, options) else MISSING
    if not text:
        return MISSING
    raise ValueError


def _is_address(text: str, options: Value) -> bool:
    import ipaddress

    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return False
    versions = [version for version in (4, 6) if _has(options, f"FILTER_FLAG_IPV{version}")] or [4, 6]
    excluded = [network for flag, networks in _EXCLUDED.items() if _has(options, flag) for network in networks]
    return (
        address.version in versions
        and "%" not in text
        and not any(address in ipaddress.ip_network(n) for n in excluded)
    )


def php_ip2long(ip: str) -> int | bool:
    return bool(re.fullmatch(rf"(?:{_OCTET}\.){{3}}{_OCTET}", ip)) and int.from_bytes(bytes(map(int, ip.split("."))))


def php_long2ip(ip: int) -> str:
    return ".".join(map(str, (ip % (1 << 32)).to_bytes(4)))
