"""Properties as PHP code reaches them: through magic methods where they are absent or not visible."""

from __future__ import annotations

from auditor.php.evaluation.escapes import doubt_properties
from auditor.php.evaluation.functions import Method
from auditor.php.evaluation.paths import Aliased, Frame
from auditor.php.values import MISSING, Missing, OneOf, Unknown, Value, derived, either, options
from auditor.php.values.objects import Object
from auditor.source.span import Span


def read(frame: Frame, owner: Value, name: Value, at: Span) -> Value:
    if isinstance(owner, Object) and isinstance(name, str):
        if _is_magic(frame, owner, "__get", name):
            return _magic(owner, "__get", name)
        name = owner.cls.slot(name, frame.cls)
    return frame.vm.property(owner, name, at)


def read_if_set(frame: Frame, owner: Value, name: Value, at: Span, *, testing: bool) -> Value:
    """As `??` reads it or, if `testing`, as isset() and empty() do, which never use __get() alone."""
    if isinstance(owner, Object) and isinstance(name, str):
        if _is_magic(frame, owner, "__isset", name):
            present = _magic(owner, "__isset", name)
            if (known := frame.vm.paths.decide(present)) is False:
                return None
            value = (
                read(frame, owner, name, at) if owner.cls.method("__get") else Unknown("is set only by __isset()", at)
            )
            return value if known else either((value, None), derived(present))
        if testing and not owner.cls.partly_foreign and _is_magic(frame, owner, "__get", name):
            return None
        if frame.cls is None and _is_hidden(owner, name) and owner.cls.method("__get") is None:
            return None
    return read(frame, owner, name, at)


def write(frame: Frame, holder: Value, name: Value, value: Value | Missing) -> None:
    """MISSING unsets it."""
    paths = frame.vm.paths
    if isinstance(holder, OneOf) or isinstance(name, OneOf):
        places = [(owner, one) for owner in options(holder) for one in options(name) if isinstance(owner, Object)]
        for owner, one in places:
            paths.maybe(derived(holder, name), lambda: write(frame, owner, one, value))  # noqa: B023
        return
    real = holder.real() if isinstance(holder, Object) else None
    if not isinstance(real, Object):
        return
    if isinstance(name, Unknown):
        doubt_properties(real, name)
    elif not isinstance(name, str) or isinstance(real.properties.get(name), Aliased):
        return
    elif value is not MISSING:
        if _is_magic(frame, real, "__set", name, modelled=frame.this is not real):
            _magic(real, "__set", name, value)
        else:
            real.set(real.cls.slot(name, frame.cls), real.cls.typed(name, value))
    elif _is_magic(frame, real, "__unset", name):
        _magic(real, "__unset", name)
    elif real.initial(name) is MISSING:
        paths.store(real, name, MISSING)
    else:
        left = Unknown("is left to __get() once it is unset", frame.vm.at) if real.cls.method("__get") else None
        paths.store(real, real.cls.slot(name, frame.cls), left)


def _is_magic(frame: Frame, owner: Object, method: str, name: str, *, modelled: bool = False) -> bool:
    """`modelled` lets a method that is written in Python count too."""
    found = owner.cls.method(method)
    if found is None or not (modelled or isinstance(found, Method)) or (owner, method, name) in frame.vm.in_magic:
        return False
    inside = frame.cls in owner.cls.lineage
    if owner.peek(name) is MISSING:
        return method == "__get" or not (inside and owner.cls.partly_foreign)  # a foreign parent may declare it
    return not inside and _is_hidden(owner, name)


def _is_hidden(owner: Object, name: str) -> bool:
    declared = owner.cls.declared_property(name)
    return declared is not None and not declared[1].public


def _magic(owner: Object, method: str, name: str, *value: Value) -> Value:
    vm, running = owner.vm, (owner, method, name)
    vm.in_magic.add(running)
    try:
        return vm.send(owner, method, vm.at, name, *value)
    finally:
        vm.in_magic.discard(running)
