"""Runs limiters, middleware and actions against a symbolic request.

This module is the index that the host consults. Each part is imported when the audited code first names it.
"""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import Any

from auditor.php.call import Call
from auditor.php.machine import Machine
from auditor.php.objects import Object
from auditor.php.values import Value
from auditor.source.span import Span

SERVICES = {
    "request": "Illuminate\\Http\\Request",
    "auth": "Illuminate\\Auth\\AuthManager",
    "auth.driver": "Illuminate\\Auth\\AuthManager",
    "hash": "Illuminate\\Hashing\\HashManager",
    "session": "Illuminate\\Session\\Store",
    "session.store": "Illuminate\\Session\\Store",
}

_MODELS = {
    "symfony\\component\\httpfoundation\\request": "request.SymfonyRequest",
    "illuminate\\http\\request": "request.Request",
    "laravel\\lumen\\http\\request": "request.Request",
    "illuminate\\foundation\\http\\formrequest": "request.FormRequest",
    "illuminate\\auth\\authmanager": "auth.Auth",
    "illuminate\\contracts\\auth\\factory": "auth.Auth",
    "illuminate\\contracts\\auth\\guard": "auth.Auth",
    "illuminate\\contracts\\auth\\statefulguard": "auth.Auth",
    "illuminate\\hashing\\hashmanager": "auth.Hasher",
    "illuminate\\contracts\\hashing\\hasher": "auth.Hasher",
    "illuminate\\session\\store": "bags.Session",
    "illuminate\\contracts\\session\\session": "bags.Session",
}

_FUNCTIONS = {
    "request": "request.request",
    "session": "bags.session",
    "auth": "auth.auth",
    "bcrypt": "auth.hash_password",
    "password_hash": "auth.hash_password",
    "password_verify": "auth.verify_password",
    "tenant": "auth.tenant",
}


def model(name: str) -> type[Object] | None:
    """The model of a class, by its lower-case name."""
    return _load(_MODELS[name]) if name in _MODELS else None


def function(name: str) -> Callable[[Call], Value] | None:
    """A helper function, by its lower-case name."""
    return _load(_FUNCTIONS[name]) if name in _FUNCTIONS else None


def superglobal(vm: Machine, name: str, at: Span) -> Value:
    """`name` has no dollar sign."""
    from auditor.laravel.requests import bags

    return bags.superglobal(vm, name, at)


def rate_limiter_call(call: Call) -> Value:
    """Any method of the RateLimiter service but `for` and `limiter`."""
    return call.unknown("RateLimiter")


def throttle_call(instance: Object, call: Call) -> Value:
    """A method that a throttle subclass inherits."""
    return call.unknown("ThrottleRequests")


def _load(place: str) -> Any:
    module, _, name = place.partition(".")
    return getattr(import_module(f"{__name__}.{module}"), name)
