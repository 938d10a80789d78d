"""The evaluator's host once the app has started, when a call into code that we do not have is a fact of the request."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.visit import Visit
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.classes import PhpClass
from auditor.php.evaluation.host import Host
from auditor.php.values import Unknown, Value
from auditor.php.values.objects import Object

# Where the alias `Redis` exists, it hides the extension's class from us, though not from PHP.
_REDIS_CLIENTS = ("Redis", "RedisCluster", "Illuminate\\Support\\Facades\\Redis")


@contextmanager
def serving(laravel: Context) -> Iterator[None]:
    host = laravel.vm.host
    laravel.vm.host = _ServingHost(laravel, host)
    try:
        with laravel.visiting(Visit()):
            yield
    finally:
        laravel.vm.host = host


class _ServingHost(Host):
    """Whatever it does not answer itself is answered as it was during start-up."""

    def __init__(self, laravel: Context, host: Host) -> None:
        self._laravel, self._host = laravel, host
        inherited = vars(Host).keys() - vars(_ServingHost).keys()
        vars(self).update((name, getattr(host, name)) for name in inherited if not name.startswith("_"))

    @property
    def starting_up(self) -> bool:
        return self._host.starting_up

    def instance(self, cls: PhpClass) -> Object:
        if cls.name not in _REDIS_CLIENTS:
            return self._host.instance(cls)
        from auditor.laravel.framework.cache.redis import Redis

        return Redis(self._laravel)

    def unfollowed(self, call: Call, result: Unknown) -> Value:
        answer = self._host.unfollowed(call, result)
        if answer is not result or self._laravel.config.evaluating:
            return answer
        from auditor.laravel.extract.foreign_calls import foreign_call

        return foreign_call(self._laravel, call, result)
