"""Array functions that take no callback."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import islice

from auditor.php.evaluation.call import Call
from auditor.php.library.lifting import Items, Known, Option, Undecided, check_count, closed, items_of, known_text
from auditor.php.library.strings import php_strtolower, php_strtoupper, single_bytes, window
from auditor.php.values import MISSING, Array, Key, Text, Unknown, Value, derived, either, options
from auditor.php.values.convert import numeric, to_key, to_number, to_text, truth
from auditor.php.values.objects import Object
from auditor.php.values.operators import BINARY

Entries = Iterable[tuple[Key, Value]]

_REGULARLY, _AS_TEXT = 0, 2


def known_key(value: Value) -> Key:
    if isinstance(key := to_key(value), Unknown):
        raise Undecided(key)
    return key


def keyed(pairs: Iterable[tuple[Value, Value]], rest: Unknown | None = None) -> Array:
    """An array from keys and values. What has an unknown key joins its rest."""
    array = Array({}, rest)
    for written, value in pairs:
        if isinstance(key := to_key(written), Unknown):
            array.put_somewhere(key, value)
            array.rest = Unknown(key.reason, key.at, (value,) if array.rest is None else (value, array.rest))
        else:
            array.put(key, value)
    return array


def renumbered(entries: Entries, rest: Unknown | None = None) -> Array:
    array = Array({}, None, 0)
    array.extend(Array(dict(entries), rest))
    return array


def any_of(answers: Iterable[Value]) -> Value:
    """True if one is; unknown if none is and one may be."""
    doubtful = []
    for answer in answers:
        if (holds := truth(answer)) is None:
            doubtful.append(answer)
        elif holds:
            return True
    return derived(*doubtful) if doubtful else False


def php_count(call: Call, value: Option) -> Value:
    if isinstance(value, Object):
        return call.vm.send(value, "count", call.at)
    if not isinstance(value, Array | Unknown):
        call.vm.paths.abandoned += 1  # PHP 8 throws
    items = items_of(call, value)
    if items.rest is not None:
        return Unknown(items.rest.reason, items.rest.at, (value,), truthy=truth(items), nullable=False)
    return len(items.entries)


def php_in_array(call: Call, needle: Option, haystack: Items, strict: bool = False) -> Value:
    if isinstance(needle, Unknown) and haystack.rest is not None:
        call.vm.host.compared(needle, haystack.rest, call.at)
    return any_of(BINARY["===" if strict else "=="](needle, value) for value in haystack.values())


def php_array_search(needle: Known, haystack: Array, strict: bool = False) -> Key | bool:
    for key, value in haystack.entries.items():
        found = BINARY["===" if strict else "=="](needle, value)
        if isinstance(found, Unknown):
            raise Undecided(found)
        if found:
            return key
    return False


def php_array_key_exists(call: Call, key: Known, array: Option) -> bool:
    items = items_of(call, array)
    return known_key(key) in items.entries or known_key(key) in closed(items).entries


def php_array_keys(array: Items) -> Array:
    return Array.of(array.entries, None if array.rest is None else Unknown(array.rest.reason, array.rest.at))


def php_array_values(array: Items) -> Array:
    values = Array.of(array.entries.values(), array.rest)
    gaps = array.rest is not None and any(key != index for index, key in enumerate(array.entries))
    values.shifted = array.shifted or gaps  # an unknown entry may lie in a gap
    return values


def php_iterator_to_array(iterator: Items, preserve_keys: bool = True) -> Array:
    return iterator if preserve_keys else php_array_values(iterator)


def php_array_is_list(array: Array) -> bool:
    return all(key == index for index, key in enumerate(array.entries))


def php_array_key_first(array: Array) -> Key | None:
    return next(iter(array.entries), None)


def php_array_key_last(array: Array) -> Key | None:
    return next(reversed(array.entries), None)


def _overlaid(merged: Array, arrays: Sequence[Array]) -> Array:
    """The unknown entries of an array may replace what the arrays before it gave."""
    last = max((index for index, array in enumerate(arrays) if array.rest is not None), default=0)
    if last and (rest := arrays[last].rest) is not None:
        settled = {key for array in arrays[last:] for key in array.entries}
        for key, value in merged.entries.items():
            if key not in settled:
                merged.entries[key] = either((value, Unknown(rest.reason, rest.at)), rest)
    return merged


def php_array_merge(*arrays: Items) -> Array:
    merged = Array({}, None, 0)
    for array in arrays:
        merged.spread(array)
    return merged


def php_array_merge_recursive(call: Call, *arrays: Items) -> Array:
    merged = Array({}, None, 0)
    for array in arrays:
        call.vm.spend(1 + len(array.entries))
        joined: dict[Key, Value] = {
            key: php_array_merge_recursive(call, _as_list(merged.entries[key]), _as_list(value))
            for key, value in array.entries.items()
            if isinstance(key, str) and key in merged.entries
        }
        merged = php_array_merge(merged, Array({**array.entries, **joined}, array.rest))
    return merged


def _as_list(value: Value) -> Array:
    return value if isinstance(value, Array) else Array({}, value) if isinstance(value, Unknown) else Array.of([value])


def php_array_replace(*arrays: Items) -> Array:
    rest = next((array.rest for array in arrays if array.rest is not None), None)
    merged = Array({key: value for array in arrays for key, value in array.entries.items()}, rest)
    return _overlaid(merged, arrays)


def _may_be_array(value: Value) -> bool:
    return any(isinstance(option, Array | Unknown) and not isinstance(option, Text) for option in options(value))


def php_array_replace_recursive(call: Call, array: Items, *replacements: Items) -> Array:
    for replacement in replacements:
        call.vm.spend(1 + len(array.entries) + len(replacement.entries))
        deeper: dict[Key, Value] = {
            key: php_array_replace_recursive(call, old, new)
            for key, new in replacement.entries.items()
            if isinstance(new, Array) and isinstance(old := array.entries.get(key), Array)
        }
        for key, new in replacement.entries.items():
            held = array.entries.get(key)
            if isinstance(new, Array | Unknown) and isinstance(held, Array | Unknown) and key not in deeper:
                deeper[key] = derived(held, new) if _may_be_array(held) and _may_be_array(new) else new
        array = php_array_replace(array, replacement, Array(deeper))
    return array


def php_array_change_key_case(array: Items, case: bool = False) -> Array:
    convert = php_strtoupper if case else php_strtolower
    return Array({convert(k) if isinstance(k, str) else k: value for k, value in array.entries.items()}, array.rest)


def php_array_combine(keys: Array, values: Array) -> Array:
    return keyed(zip(map(to_text, keys.values()), values.values(), strict=True))


def php_array_flip(array: Items) -> Array:
    pairs = (
        (value, key) for key, value in array.entries.items() if type(value) is int or isinstance(value, str | Unknown)
    )
    return keyed(pairs, array.rest)


def php_array_fill_keys(keys: Items, value: Value) -> Array:
    return keyed((to_text(key), value) for key in keys.values())


def php_array_fill(start_index: int, count: int, value: Value) -> Array:
    check_count(count)
    return Array(dict.fromkeys(range(start_index, start_index + count), value))


def php_array_pad(array: Array, length: int, value: Value) -> Array:
    padding = php_array_fill(0, abs(length) - len(array.entries), value)
    if not padding.entries:
        return array
    return php_array_merge(array, padding) if length > 0 else php_array_merge(padding, array)


def php_range(start: Known, end: Known, step: float = 1) -> list[Value]:
    if isinstance(start, str) and isinstance(end, str) and start and end and numeric(start) is numeric(end) is None:
        single_bytes(start + end)
        return [chr(code) for code in php_range(ord(start[0]), ord(end[0]), int(step)) if isinstance(code, int)]
    first, last = (known_key(bound) if isinstance(bound, str) else bound for bound in (start, end))
    if not isinstance(first, int | float) or not isinstance(last, int | float):
        raise ValueError
    check_count(count := int(abs(last - first) / abs(step) + 1e-9) + 1)
    stride = abs(int(step) if step == int(step) else step) * (1 if last >= first else -1)
    return [(float(first) if isinstance(last, float) else +first) + index * stride for index in range(count)]


def php_array_slice(array: Array, offset: int, length: int | None = None, preserve_keys: bool = False) -> Array:
    entries = list(array.entries.items())[window(len(array.entries), offset, length)]
    return Array(dict(entries)) if preserve_keys else renumbered(entries)


def php_array_reverse(array: Items, preserve_keys: bool = False) -> Array:
    entries = reversed(array.entries.items())
    backwards = Array(dict(entries), array.rest) if preserve_keys else renumbered(entries, array.rest)
    backwards.shifted = array.shifted if preserve_keys else array.rest is not None
    return backwards


def php_array_chunk(array: Array, length: int, preserve_keys: bool = False) -> list[Array]:
    entries = iter(array.entries.items())
    chunks = [dict(islice(entries, length)) for _ in range(0, len(array.entries), length)]
    return [Array(chunk) if preserve_keys else Array.of(chunk.values()) for chunk in chunks]


def _cells(row: Object, names: Iterable[Value]) -> dict[Key, Value]:
    """A property that is not found may come from magic."""
    cells = {known_key(name): row.peek(known_text(name)) for name in names if name is not None}
    if row.cls.name != "stdClass" and any(cell is MISSING for cell in cells.values()):
        raise ValueError
    return {key: cell for key, cell in cells.items() if cell is not MISSING}


def php_array_column(call: Call, array: Array, column_key: Known, index_key: Known = None) -> Array:
    column = Array({})
    for row in array.values():
        if column_key is not None and not isinstance(row, Array | Object | Unknown):
            continue
        cells = _cells(row, (column_key, index_key)) if isinstance(row, Object) else closed(items_of(call, row)).entries
        if column_key is None or known_key(column_key) in cells:
            value = row if column_key is None else cells[known_key(column_key)]
            if index_key is not None and known_key(index_key) in cells:
                column.put(known_key(cells[known_key(index_key)]), value)
            else:
                column.append(value)
    return column


def php_array_unique(call: Call, array: Items, flags: int = _AS_TEXT) -> Array:
    """What may be a repeat is kept."""
    first: dict[object, Key] = {}
    for key, value in array.entries.items():
        first.setdefault(_likeness(call, value, flags), key)
    return Array({key: array.entries[key] for key in first.values()}, array.rest)


def _likeness(call: Call, value: Value, flags: int) -> object:
    """What equal values have in common. Booleans and null have nothing, since they equal values that differ."""
    call.vm.spend(1)
    if isinstance(value, Unknown) or (isinstance(value, Object) and flags == _REGULARLY):
        return value
    if flags == _AS_TEXT:
        return known_text(value)
    if flags != _REGULARLY or value is None or isinstance(value, bool):
        raise ValueError
    if isinstance(value, Array):
        return value.rest, frozenset((key, _likeness(call, item, flags)) for key, item in value.entries.items())
    number = numeric(value) if isinstance(value, str) else value
    return value if number is None else number


def _sifted(array: Array, others: Iterable[Array], *, by_key: bool, keep_shared: bool) -> Array:
    entries = array.entries
    for other in others:
        listed = set(closed(other).entries) if by_key else set(map(known_text, closed(other).values()))
        entries = {k: v for k, v in entries.items() if ((k if by_key else known_text(v)) in listed) is keep_shared}
    return Array(entries, array.rest)


def php_array_diff(array: Items, *arrays: Array) -> Array:
    return _sifted(array, arrays, by_key=False, keep_shared=False)


def php_array_diff_key(array: Items, *arrays: Array) -> Array:
    return _sifted(array, arrays, by_key=True, keep_shared=False)


def php_array_intersect(array: Items, *arrays: Array) -> Array:
    return _sifted(array, arrays, by_key=False, keep_shared=True)


def php_array_intersect_key(array: Items, *arrays: Array) -> Array:
    return _sifted(array, arrays, by_key=True, keep_shared=True)


def php_array_push(call: Call, array: Items, *values: Value) -> Value:
    longer = array.copy()
    longer.extend(Array.of(values))
    call.write_back(0, longer)
    return php_count(call, longer)


def php_array_unshift(call: Call, array: Items, *values: Value) -> Value:
    call.write_back(0, longer := php_array_merge(Array.of(values), array))
    return php_count(call, longer)


def forget_shape(call: Call, array: Array) -> None:
    """Before a change in place: if the array has unknown entries, nothing is known of it afterwards."""
    if array.rest is not None:
        call.write_back(0, derived(array))
        raise Undecided(array.rest)


def php_array_pop(call: Call, array: Items) -> Value:
    forget_shape(call, array)
    entries = array.entries.copy()
    last = entries.popitem()[1] if entries else None
    call.write_back(0, Array(entries))
    return last


def php_array_shift(call: Call, array: Items) -> Value:
    forget_shape(call, array)
    call.write_back(0, php_array_slice(array, 1))
    return next(iter(array.entries.values()), None)


def php_array_splice(
    call: Call, array: Items, offset: Option, length: Option = None, replacement: Value = None
) -> Array:
    start, count = to_number(offset), None if length is None else to_number(length)
    if isinstance(start, Unknown) or isinstance(count, Unknown):
        array, start, count = Array({}, derived(array, start, count, replacement)), 0, 0
    forget_shape(call, array)
    entries = list(array.entries.items())
    cut = window(len(entries), int(start), None if count is None else int(count))
    before, after = Array(dict(entries[: cut.start])), Array(dict(entries[cut.stop :]))
    call.write_back(0, php_array_merge(before, php_array_values(items_of(call, replacement)), after))
    return renumbered(entries[cut])


php_key_exists = php_array_key_exists
php_sizeof = php_count
