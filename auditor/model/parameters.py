"""The parameters of a plain throttle, read as ThrottleRequests reads them."""

import re
from collections.abc import Container
from enum import Enum, auto

from msgspec import Struct

from auditor.model.release import Feature, Release

_NUMBER = r"[ \t\n\r\v\f]*([+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)[ \t\n\r\v\f]*"
_LARGEST = 2.0**63


class Misreading(Enum):
    """How a throttle fails to mean what it seems to say."""

    UNDEFINED_LIMITER = auto()  # `api` with no such limiter
    LIMITER_NOT_ALONE = auto()  # `api,1` or `a|b`: a name is looked up only when it is the whole text
    ATTRIBUTE_OF_GUEST = auto()  # `rate_limit,1` where there is no user to ask
    LIMIT_NOT_A_NUMBER = auto()  # `3:60`, or nothing at all
    LIMIT_NOT_WHOLE = auto()  # `3.2` alone, a full stop for the comma
    LIMIT_NOT_POSITIVE = auto()  # `0,1`
    WINDOW_NOT_A_NUMBER = auto()  # `3,1m`
    WINDOW_EMPTY = auto()  # `3,0`
    NO_ROUTE = auto()  # global middleware runs before there is a route to make a guest's key from
    GLOBAL_ALIAS = auto()  # the global list takes class names, and knows no alias


class ThrottleParameters(Struct, frozen=True):
    attempts: int | None  # None when an attribute of the user holds it
    seconds: int
    prefix: str
    crashes: bool = False
    misreading: Misreading | None = None


def split_parameters(parameters: str, bare: bool) -> tuple[str, str, str]:
    """The limit, the window and the prefix as written, with Laravel's defaults for what is left out."""
    given = [] if bare else parameters.split(",")[:3]
    limit, window, prefix = (*given, *("60", "1", "")[len(given) :])
    return limit, window, prefix


def read_parameters(
    parameters: str, bare: bool, release: Release, has_user: bool, limiters: Container[str]
) -> ThrottleParameters:
    """What parameters that name no limiter mean for a request with or without a known user."""
    limit, window, prefix = split_parameters(parameters, bare)
    if not release.newest_has(Feature.THROTTLE_PREFIX):
        prefix = ""
    if "|" in limit and release.newest_has(Feature.GUEST_AND_USER_LIMITS):
        limit = limit.split("|", 1)[has_user]

    attempts: int | None = _whole(_leading_number(limit))
    crashes = False
    misreading = None
    if (number := _number(limit)) is not None:
        if number < 1:
            misreading = Misreading.LIMIT_NOT_POSITIVE
        elif limit == parameters and not number.is_integer():
            misreading = Misreading.LIMIT_NOT_WHOLE
    else:
        misreading = _not_a_number(limit, limit == parameters, release, has_user, limiters)
        crashes = misreading is not None and release.newest_has(Feature.MISSING_LIMITER_THROWS)
        if misreading is None:
            attempts = None
        elif has_user and release.newest_has(Feature.USER_ATTRIBUTE_LIMIT):
            attempts = 0  # the user has no such attribute, and null is cast to a number

    if (minutes := _number(window)) is None:
        return ThrottleParameters(attempts, 0, prefix, True, misreading or Misreading.WINDOW_NOT_A_NUMBER)
    seconds = max(0, _whole(minutes * 60))
    return ThrottleParameters(
        attempts, seconds, prefix, crashes, misreading if seconds or crashes else Misreading.WINDOW_EMPTY
    )


def _not_a_number(
    limit: str, alone: bool, release: Release, has_user: bool, limiters: Container[str]
) -> Misreading | None:
    """None when the limit is a plausible attribute of the user."""
    if not alone and limit in limiters:
        return Misreading.LIMITER_NOT_ALONE
    if not limit.strip() or re.match(rf"{_NUMBER}($|[^A-Za-z0-9_-])", limit):
        return Misreading.LIMIT_NOT_A_NUMBER
    if alone and release.newest_has(Feature.NAMED_LIMITERS):
        return Misreading.UNDEFINED_LIMITER
    if not limit.isidentifier() or not release.newest_has(Feature.USER_ATTRIBUTE_LIMIT):
        return Misreading.LIMIT_NOT_A_NUMBER
    return None if has_user else Misreading.ATTRIBUTE_OF_GUEST


def _number(text: str) -> float | None:
    """The value of a numeric string, as PHP's is_numeric defines one."""
    if text.isascii() and text.isdigit():
        return float(text)
    match = re.fullmatch(_NUMBER, text)
    return float(match[1]) if match else None


def _leading_number(text: str) -> float:
    """What PHP casts a string to."""
    if (number := _number(text)) is not None:
        return number
    match = re.match(_NUMBER, text)
    return float(match[1]) if match else 0.0


def _whole(number: float) -> int:
    return int(max(-_LARGEST, min(_LARGEST, number)))
