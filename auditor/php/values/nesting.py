"""Changing an array at some depth."""

from collections.abc import Iterable, Sequence

from auditor.php.values import Array, Key, OneOf, Unknown, Value, common_part
from auditor.php.values.convert import to_key_of_name


def with_entry(whole: Value, changes: Iterable[tuple[Sequence[Key], Value]]) -> Array:
    """A copy with a value set at each path. What stands in the way and is no array gives way to one."""
    root = _copy(whole)
    copies = {id(root)}
    for path, value in changes:
        *above, last = (to_key_of_name(step) if isinstance(step, str) else step for step in path)
        array = root
        for step in above:
            if not isinstance(inner := array.get(step), Array) or id(inner) not in copies:
                array.put(step, inner := _copy(inner))
                copies.add(id(inner))
            array = inner
        array.put(last, value)
    return root


def _copy(value: Value) -> Array:
    value = common_part(value) if isinstance(value, OneOf) else value
    return value.copy() if isinstance(value, Array) else Array({}, value if isinstance(value, Unknown) else None)
