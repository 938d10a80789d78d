"""An array's cursor. Arrays have none here, so it is known only in a run that has never moved one."""

from __future__ import annotations

from auditor.php.evaluation.call import Call
from auditor.php.library.lifting import memory
from auditor.php.values import Array, Value

_MOVED = "a cursor has moved"


def php_reset(array: Array) -> Value:
    return next(iter(array.entries.values()), False)


def php_next(call: Call) -> Value:
    memory(call).properties[_MOVED] = True
    return call.unknown()


def php_end(call: Call, array: Value) -> Value:
    php_next(call)
    return call.vm.call("reset", call.at, call.vm.call("array_reverse", call.at, array))


def php_current(call: Call, array: Array) -> Value:
    return call.unknown() if _MOVED in memory(call).properties else php_reset(array)


def php_key(call: Call, array: Array) -> Value:
    return call.unknown() if _MOVED in memory(call).properties else next(iter(array.entries), None)


php_pos = php_current
php_prev = php_next
