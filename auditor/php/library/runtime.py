"""Types, variables, constants and calls."""

from __future__ import annotations

from collections.abc import Callable

from auditor.php.evaluation.call import Call
from auditor.php.evaluation.functions import Invokable
from auditor.php.library import CATALOGUE
from auditor.php.library.lifting import Items, Known, Option, Undecided, items_of, known_text
from auditor.php.library.references import BY_REFERENCE
from auditor.php.syntax.calls import unpack
from auditor.php.values import MISSING, Array, Key, Text, Unknown, Value, derived, either
from auditor.php.values.conditions import null_test
from auditor.php.values.convert import numeric, to_float
from auditor.php.values.objects import Object
from auditor.php.values.secrets import concealed

_TYPES = ((bool, "boolean"), (int, "integer"), (float, "double"), (str, "string"), (Array, "array"), (Object, "object"))
_OVERWRITE, _SKIP = 0, 1
_COMMAND_LINE_CONSTANTS = ("STDIN", "STDOUT", "STDERR")


def php_gettype(value: Option) -> str:
    if isinstance(value, Text):
        return "string"
    if isinstance(value, Unknown):
        raise Undecided(value)
    return next((name for kind, name in _TYPES if isinstance(value, kind)), "NULL")


def _type_test(*names: str) -> Callable[[Value], bool]:
    def test(value: Option) -> bool:
        return php_gettype(value) in names

    return test


php_is_array = _type_test("array")
php_is_bool = _type_test("boolean")
php_is_float = _type_test("double")
php_is_int = php_is_integer = _type_test("integer")
php_is_object = _type_test("object")
php_is_scalar = _type_test("boolean", "integer", "double", "string")
php_is_string = _type_test("string")


def php_is_null(value: Value) -> bool | Unknown:
    return null_test(value)


def php_is_numeric(value: Known) -> bool:
    return numeric(value) is not None if isinstance(value, str) else type(value) in (int, float)


def php_is_iterable(call: Call, value: Option) -> Value:
    return php_is_array(value) or call.vm.instance_of(value, "Traversable", call.at)


def php_is_countable(call: Call, value: Option) -> Value:
    return php_is_array(value) or call.vm.instance_of(value, "Countable", call.at)


def php_is_callable(call: Call, value: Known) -> Value:
    from auditor.php.library.introspection import php_method_exists

    if isinstance(value, Object):
        return isinstance(value, Invokable) or value.cls.method("__invoke") is not None
    if isinstance(value, Array):
        return (
            len(value.entries) == 2
            and isinstance(name := value.get(1), str)
            and php_method_exists(call, value.get(0), name)
        )
    if not isinstance(value, str):
        return False
    owner, _, name = value.rpartition("::")
    if owner:
        return php_method_exists(call, owner, name)
    return name.replace("\\", "").isidentifier() and php_function_exists(call, name)


def php_intval(value: int) -> int:
    return value


def php_floatval(value: float) -> float | Unknown:
    return to_float(value)


def php_boolval(value: bool) -> bool:
    return value


def php_strval(value: str) -> str:
    return value


def php_php_sapi_name() -> Value:
    return "fpm-fcgi"


def php_exit(call: Call) -> Value:
    return call.vm.throw(None, call.at)


php_die = php_exit


def php_register_shutdown_function(callback: Value, *args: Value) -> None:
    """Its callback runs when the response has been sent, too late to change anything."""


def php_function_exists(call: Call, function: str) -> Value:
    """One that we do not model may come with an extension or a package, or be switched off."""
    name = function.lstrip("\\").lower()
    if name in BY_REFERENCE and name not in CATALOGUE.functions:
        return call.unknown()
    symbols = call.vm.symbols
    return symbols.surely_declared(name) if symbols.find_function((name,)) else call.unknown()


def php_call_user_func(call: Call) -> Value:
    return call.vm.invoke(
        call.arg(0, "callback"), Call(call.vm, call.name, call.at, call.args[1:], call.named, call.frame)
    )


def php_call_user_func_array(call: Call, callback: Value, args: Items) -> Value:
    return call.vm.invoke(callback, unpack(args, call.with_arguments()))


def php_forward_static_call(call: Call, callback: Option, *args: Value) -> Value:
    return php_forward_static_call_array(call, callback, Array.of(args))


def php_forward_static_call_array(call: Call, callback: Option, args: Items) -> Value:
    """A method of an ancestor keeps what `static` means in the caller."""
    inner, static = unpack(args, call.with_arguments()), call.frame.static if call.frame else None
    pair = callback.values() if isinstance(callback, Array) else []
    match callback.split("::") if isinstance(callback, str) else pair:
        case [str() as owner, str() as name] if static and static.is_a(owner):
            inner.name = name
            return call.vm.static_method(call.vm.classes.get(owner), inner, static)
    return call.vm.invoke(callback, inner)


def php_func_get_args(call: Call) -> Array:
    if call.frame is None or call.frame.function is None:
        raise ValueError
    frame, parameters = call.frame, call.frame.function.parameters
    arguments = list(frame.arguments)
    for index, parameter in enumerate(parameters[: len(arguments)]):
        if not parameter.variadic and (current := frame.lookup(parameter.name)) is not MISSING:
            arguments[index] = current
    return Array.of(arguments)


def php_func_get_arg(call: Call, position: int) -> Value:
    arguments = php_func_get_args(call).entries
    if position not in arguments:
        raise ValueError
    return arguments[position]


def php_func_num_args(call: Call) -> int:
    return len(php_func_get_args(call).entries)


def php_compact(call: Call, *names: Items) -> Array:
    found: dict[Key, Value] = {}
    for name in (known_text(item) for listed in names for item in listed.values()):
        if call.frame is not None and (value := call.frame.lookup(name)) is not MISSING:
            found[name] = value
    return Array(found)


def php_extract(call: Call) -> Value:
    """Alternatives are joined here, because variables set on a path of their own would be lost."""
    array, flags, frame = items_of(call, call.arg(0, "array")), call.arg(1, "flags", 0), call.frame
    if frame is None:
        return call.unknown()
    if flags not in (_OVERWRITE, _SKIP):
        array = Array({}, call.unknown())
    if array.rest is not None and flags != _SKIP:
        for name in list(frame.variables):
            if (held := frame.lookup(name)) is not MISSING:
                frame.assign(name, either((held, array.rest), array.rest))
    names = [name for name in array.entries if isinstance(name, str) and name.isidentifier()]
    assigned = [name for name in names if flags != _SKIP or name not in frame.variables]
    for name in assigned:
        frame.assign(name, array.entries[name])
    return len(assigned) if array.rest is None else derived(array)


def php_define(call: Call, constant_name: str, value: Value) -> Value:
    constants, guards = call.vm.symbols.constants, call.vm.paths.guards
    value = concealed(constant_name, value, call.at, in_code=True)
    if (constant_name := constant_name.lstrip("\\")) not in constants:
        constants[constant_name] = value
        call.vm.symbols.note_guards(constant_name)
        return True
    if guards:
        constants[constant_name] = either((constants[constant_name], value), guards[-1].condition)
    return bool(guards) and call.unknown()


def php_constant(call: Call, name: str) -> Value:
    owner, _, short = name.lstrip("\\").rpartition("::")
    if not owner:
        return call.vm.symbols.constant((short,), call.at)
    cls = call.frame.static if call.frame and owner in ("self", "static") else call.vm.classes.get(owner)
    value = cls.constant(short) if cls else MISSING
    return call.unknown() if value is MISSING else value


def php_defined(call: Call, constant_name: str) -> Value:
    """One that we do not find may come with an extension, a package or the entry script."""
    if not isinstance(php_constant(call, constant_name), Unknown) or constant_name in call.vm.symbols.constants:
        return call.vm.symbols.surely_declared(constant_name)
    return constant_name not in _COMMAND_LINE_CONSTANTS and call.unknown()
