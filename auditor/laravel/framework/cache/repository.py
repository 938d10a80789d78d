"""The cache, as a place to count in."""

from __future__ import annotations

from auditor.laravel.framework.cache.commands import Command, Locked, Stored, Verb, cache_seconds, issue
from auditor.laravel.framework.support.conditionable import value_of
from auditor.laravel.runtime.aliases import also_named
from auditor.laravel.runtime.context import Component, Context
from auditor.laravel.runtime.symbols import computed_key
from auditor.laravel.runtime.unmodelled import unmodelled
from auditor.laravel.runtime.vocabulary import Vocabulary
from auditor.model.effects import Backend
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.functions import Invokable
from auditor.php.values import Array, Value
from auditor.php.values.convert import negate
from auditor.php.values.objects import Object

_HARMLESS = Vocabulary("forget delete flush clear many get* supportstags")


class Cache(Component):
    NAME = "Illuminate\\Cache\\Repository"
    _is_default = True  # the store, with no tags

    def php_store(self, call: Call) -> Value:
        chosen = Cache(self.laravel)
        chosen._is_default = self._is_default and call.first_argument() is None
        return chosen

    def php_get(self, call: Call) -> Value:
        return value_of(call, call.arg(1, "default")) if self._lacks(call) else self._issue(call, Verb.READ)

    def php_has(self, call: Call) -> Value:
        return False if self._lacks(call) else self._issue(call, Verb.EXISTS)

    def _lacks(self, call: Call) -> bool:
        key = call.arg(0, "key")
        return isinstance(key, str) and key == self.laravel.visit.uncached

    def php_missing(self, call: Call) -> Value:
        return negate(self.php_has(call))

    def php_put(self, call: Call) -> Value:
        self._store(call, call.arg(1, "value"))
        return self._issue(call, Verb.SET, call.arg(2, "ttl"))

    def php_add(self, call: Call) -> Value:
        return self._issue(call, Verb.CLAIM, call.arg(2, "ttl"))

    def php_touch(self, call: Call) -> Value:
        return self._issue(call, Verb.EXPIRE, call.arg(1, "ttl"))

    def php_increment(self, call: Call) -> Value:
        return self._issue(call, Verb.ADD)

    def php_decrement(self, call: Call) -> Value:
        return self._issue(call, Verb.SUBTRACT)

    def php_remember(self, call: Call) -> Value:
        """A number that is remembered starts a count. Anything else is what its callback works out."""
        value = self.vm.call(call.arg(2, "callback"), call.at)
        if type(value) is not int or value > 1:
            return self._store(call, value)
        self._issue(call, Verb.EXPIRE, call.arg(1, "ttl"))
        return self._issue(call, Verb.READ)

    def php_remember_forever(self, call: Call) -> Value:
        return self._store(call, self.vm.call(call.arg(1, "callback"), call.at))

    def php_lock(self, call: Call) -> Value:
        self.laravel.visit.events.append(Locked())
        return _CacheLock(self.vm)

    def php_without_overlapping(self, call: Call) -> Value:
        return self.vm.send(self.php_lock(call), "block", call.at, call.arg(1, "callback"))

    php_driver = php_tags = php_memo = php_store
    php_integer = php_pull = php_get
    php_set = php_forever = php_put
    php_sear = php_remember_forever
    php_flexible = php_remember

    def _issue(self, call: Call, verb: Verb, lifetime: Value = None) -> Value:
        seconds = cache_seconds(self.laravel, lifetime)
        return issue(self.laravel, call, Command(verb, Backend.CACHE, call.arg(0, "key"), call.at, seconds))

    def _store(self, call: Call, value: Value) -> Value:
        if self._is_default and self.laravel.visit.serving:
            self.laravel.visit.events.append(Stored(call.arg(0, "key"), value, call.at))
        return value

    def missing_method(self, call: Call) -> Value:
        if call.name not in _HARMLESS:
            self._issue(call, Verb.OTHER)
        elif call.name in ("forget", "delete"):
            self.laravel.visit.forget(call.first_argument(), call.at)
        return unmodelled(call, "Cache", _HARMLESS)


class _CacheLock(Object):
    NAME = "Illuminate\\Cache\\Lock"

    def missing_method(self, call: Call) -> Value:
        callback = next((value for value in call.all_arguments() if isinstance(value, Invokable)), None)
        return call.unknown("Lock") if callback is None else self.vm.call(callback, call.at)


def php_cache(laravel: Context, call: Call) -> Value:
    cache, first = Cache(laravel), call.arg(0, "key")
    if isinstance(first, Array):
        key, value = next(iter(first.entries.items()), None) or (computed_key(first), first.rest)
        return cache.php_put(call.with_arguments(key, value, call.arg(1, "default")))
    return cache if first is None else cache.php_get(call)


MODELS = also_named(
    Cache,
    "Illuminate\\Cache\\CacheManager",
    "Illuminate\\Contracts\\Cache\\Factory",
    "Illuminate\\Contracts\\Cache\\Repository",
)
