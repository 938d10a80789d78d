"""The Limit class that a named limiter returns."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from auditor.laravel.runtime.context import Component, Context
from auditor.model.release import Feature
from auditor.php.evaluation.call import Call
from auditor.php.values import Unknown, Value
from auditor.php.values.operators import BINARY

if TYPE_CHECKING:
    from auditor.php.evaluation.classes import PhpClass
    from auditor.source.span import Span

# The name of each factory's window argument, and the seconds in one unit of it.
_FACTORIES = {
    "persecond": ("decaySeconds", 1),
    "perminute": ("decayMinutes", 60),
    "perminutes": ("decayMinutes", 60),
    "perhour": ("decayHours", 3600),
    "perday": ("decayDays", 86400),
}


class LimitObject(Component):
    """The hooks for missing methods serve its factories, as they can tell `$limit->perDay()` from a fresh start."""

    NAME = "Illuminate\\Cache\\RateLimiting\\Limit"
    DEFAULTS: ClassVar[dict[str, Value]] = {"key": "", "responseCallback": None, "afterCallback": None}
    at: Span | None = None
    keyed_at: Span | None = None
    replaced_at: Span | None = None  # a factory was chained on it
    unused = False  # the statement that made it did nothing with it

    def php_construct(self, call: Call) -> Value:
        self.set("key", call.arg(0, "key", ""))
        self.begin(call, call.arg(1, "maxAttempts", 60), self._window_argument(call, 2))
        return None

    def php_by(self, call: Call) -> Value:
        self.set("key", call.arg(0, "key"))
        self.keyed_at = call.at
        return self

    def php_response(self, call: Call) -> Value:
        self.set("responseCallback", call.arg(0, "callback"))
        return self

    def php_after(self, call: Call) -> Value:
        self.set("afterCallback", call.arg(0, "callback"))
        return self

    def begin(self, call: Call, attempts: Value, seconds: Value) -> None:
        name, unit = self._window
        self.set("maxAttempts", attempts)
        self.set(name, BINARY["/"](seconds, unit))
        self.at = call.at
        self.laravel.visit.events.append(self)

    @property
    def seconds(self) -> Value:
        name, unit = self._window
        return BINARY["*"](self.get(name), unit)

    @property
    def _window(self) -> tuple[str, int]:
        in_seconds = self.laravel.release.newest_has(Feature.LIMIT_IN_SECONDS)
        return ("decaySeconds", 1) if in_seconds else ("decayMinutes", 60)

    def _window_argument(self, call: Call, index: int) -> Value:
        name, unit = self._window
        return BINARY["*"](call.arg(index, name, 60 // unit), unit)

    def release(self) -> None:
        statement = self.vm.at
        self.unused |= self.at is not None and statement.file == self.at.file and statement.start <= self.at.start

    def missing_method(self, call: Call) -> Value:
        self.replaced_at = call.at
        return self.call_static(self.laravel, call, self.cls)

    @classmethod
    def call_static(cls, laravel: Context, call: Call, php_class: PhpClass) -> Value:
        name, release = call.name.lower(), laravel.release
        if name == "none":
            return Unlimited(laravel)
        if name not in _FACTORIES or (name == "persecond" and not release.newest_has(Feature.LIMIT_IN_SECONDS)):
            return Unknown(f"comes from Limit::{call.name}(), which Laravel {release.text} does not have", call.at)
        window_name, unit = _FACTORIES[name]
        window_first = name == "perminutes"
        window = call.arg(int(not window_first), window_name, 1)
        if name == "perminute" and not release.newest_has(Feature.PER_MINUTE_TAKES_WINDOW):
            window = 1
        limit = LimitObject(laravel)
        limit.begin(call, call.arg(int(window_first), "maxAttempts"), BINARY["*"](window, unit))
        return limit


class GlobalLimit(LimitObject):
    NAME = "Illuminate\\Cache\\RateLimiting\\GlobalLimit"
    PARENT = LimitObject.NAME

    def php_construct(self, call: Call) -> Value:
        self.set("key", "global")  # its key is empty, but being shared is what its name asks for
        self.begin(call, call.arg(0, "maxAttempts"), self._window_argument(call, 1))
        return None


class Unlimited(LimitObject):
    NAME = "Illuminate\\Cache\\RateLimiting\\Unlimited"
    PARENT = GlobalLimit.NAME

    def php_construct(self, call: Call) -> Value:
        return None


MODELS = [LimitObject, GlobalLimit, Unlimited]
