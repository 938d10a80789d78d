"""PHP's built-in functions, constants and classes."""

from __future__ import annotations

from collections.abc import Callable

from auditor.php.call import Call
from auditor.php.objects import Object
from auditor.php.values import MISSING, Missing, Value


def function(name: str) -> Callable[[Call], Value] | None:
    """A function by its lower-case name."""
    return None


def constant(name: str) -> Value | Missing:
    return MISSING


def model(name: str) -> type[Object] | None:
    """A class by its lower-case name."""
    return None
