"""Reading variables and elements, and the places that can be assigned to."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from tree_sitter import Node

from auditor.php.evaluation import properties
from auditor.php.evaluation.functions import Method
from auditor.php.evaluation.paths import Aliased, Frame, Reference
from auditor.php.limits import BoundReached
from auditor.php.syntax import field, parts
from auditor.php.syntax.compiler import Compiler, Expression, expression
from auditor.php.syntax.members import class_reference, member_name, static_name
from auditor.php.values import MISSING, Array, Missing, OneOf, Unknown, Value, derived, each_option, either
from auditor.php.values.conditions import narrowed
from auditor.php.values.convert import to_key, to_text
from auditor.php.values.objects import Object
from auditor.source.span import Span

if TYPE_CHECKING:
    from auditor.php.evaluation.classes import PhpClass
    from auditor.php.evaluation.machine import Machine

Assign = Callable[[Frame, Value], None]


@expression("variable_name")
def _variable(compiler: Compiler, node: Node) -> Expression:
    name, at = compiler.variable(node), compiler.span(node)
    if name == "this":
        return lambda frame: frame.this or Unknown("is $this outside an object", at)

    def read(frame: Frame) -> Value:
        value = frame.vm.variable(frame, name, at)
        return narrowed(value, frame.vm.paths.facts()) if isinstance(value, OneOf) else value

    return read


@expression("dynamic_variable_name")
def _variable_variable(compiler: Compiler, node: Node) -> Expression:
    name, at = compiler.expression(parts(node)[0]), compiler.span(node)

    def read(frame: Frame) -> Value:
        text = name(frame)
        return frame.vm.variable(frame, text, at) if isinstance(text, str) else Unknown("is a computed variable", at)

    return read


@expression("subscript_expression")
def _subscript(compiler: Compiler, node: Node) -> Expression:
    container, at = compiler.expression(parts(node)[0]), compiler.span(node)

    def checked(frame: Frame) -> Value:
        if (value := container(frame)) is None:
            frame.vm.host.null_used(at)
        return value

    return _element(compiler, node, checked)


def _element(compiler: Compiler, node: Node, container: Expression, *, asking: bool = False) -> Expression:
    inner, at = parts(node), compiler.span(node)
    if len(inner) == 1:
        return lambda _: None
    key = compiler.expression(inner[1])
    if asking:
        return lambda frame: _element_if_set(frame.vm, container(frame), key(frame), at)
    return lambda frame: frame.vm.element(container(frame), key(frame), at)


def _element_if_set(vm: Machine, container: Value, key: Value, at: Span) -> Value:
    if not isinstance(container, Object) or not isinstance(container.cls.method("offsetexists"), Method):
        return vm.element(container, key, at)
    present = vm.send(container, "offsetExists", at, key)
    if (known := vm.paths.decide(present)) is False:
        return None
    value = vm.element(container, key, at)
    return value if known else either((value, None), derived(present))


def optional(compiler: Compiler, node: Node, *, testing: bool = False) -> Expression:
    """An expression as isset() and ?? read it: whatever is missing along the way gives null."""
    at = compiler.span(node)
    if node.type == "variable_name" and (name := compiler.variable(node)) not in ("this", "GLOBALS") and name[0] != "_":
        return lambda frame: None if (value := frame.lookup(name)) is MISSING else value
    if node.type == "subscript_expression":
        return _element(compiler, node, optional(compiler, parts(node)[0]), asking=True)
    if node.type in ("member_access_expression", "nullsafe_member_access_expression"):
        owner, member = optional(compiler, field(node, "object")), member_name(compiler, field(node, "name"))

        def read(frame: Frame) -> Value:
            value = owner(frame)
            return None if value is None else properties.read_if_set(frame, value, member(frame), at, testing=testing)

        return read
    return compiler.expression(node)


def target(compiler: Compiler, node: Node) -> Assign:
    """How to assign to what a node names."""
    match node.type:
        case "variable_name":
            return _variable_target(compiler.variable(node))
        case "subscript_expression":
            return element_target(compiler, node)
        case "member_access_expression":
            return property_target(compiler, node)
        case "scoped_property_access_expression":
            return _static_target(compiler, node)
        case "list_literal" | "array_creation_expression":
            return _destructuring(compiler, node)
        case "by_ref":
            place = target(compiler, parts(node)[0])
            aliased = Aliased("is shared through a reference that we do not follow", compiler.span(node))
            return lambda frame, value: place(frame, value if isinstance(value, Object) else aliased)
        case "array_element_initializer" | "parenthesized_expression":
            return target(compiler, parts(node)[0])
        case "dynamic_variable_name":
            return _computed_target(compiler, node)
    return lambda frame, value: None


def _variable_target(name: str) -> Assign:
    def assign(frame: Frame, value: Value) -> None:
        if name in ("_ENV", "_SERVER") and not isinstance(value, Object):
            frame.vm.host.replace_superglobal(name, frame.vm.at)
        if isinstance(held := frame.variables.get(name), Reference) and held.parts:
            held.release_parts(frame.vm)
        frame.assign(name, value)

    return assign


def element_target(compiler: Compiler, node: Node) -> Callable[[Frame, Value | Missing], None]:
    """Assigning MISSING unsets the element."""
    base, *index = parts(node)
    read, write, at = optional(compiler, base), target(compiler, base), compiler.span(node)
    key = compiler.expression(index[0]) if index else None
    variable = compiler.variable(base) if base.type == "variable_name" else ""

    def changed_option(
        vm: Machine, choice: Value, one: Value, position: Value | Missing, new: Value | Missing
    ) -> Value:
        if not isinstance(one, Object):
            return changed_copy(vm, one, position, new, at)
        vm.paths.maybe(derived(choice), lambda: _set_offset(one, position, new, at))
        return one

    def assign(frame: Frame, value: Value | Missing) -> None:
        position = key(frame) if key else MISSING
        held = frame.variables.get(variable)
        if isinstance(held, Array) and held.private and not isinstance(position, Unknown):
            _change(held, position, value)
            frame.vm.check_size(held)
            return
        container = read(frame)
        if container is None and value is MISSING:
            return
        if isinstance(container, Object):
            _set_offset(container, position, value, at)
            return
        changed = each_option(container, lambda option: changed_option(frame.vm, container, option, position, value))
        if variable:
            frame.assign(variable, changed)
        else:
            write(frame, changed)
        if isinstance(changed, Array) and frame.variables.get(variable) is changed:
            changed.private = True

    return assign


def _set_offset(container: Object, position: Value | Missing, value: Value | Missing, at: Span) -> Value:
    key = None if position is MISSING else position
    if value is MISSING and container.cls.method("offsetunset"):
        container.vm.send(container, "offsetUnset", at, key)
    else:
        container.set_element(key, None if value is MISSING else value, at)
    return None


def changed_copy(vm: Machine, container: Value, key: Value | Missing, value: Value | Missing, at: Span) -> Value:
    if isinstance(container, str) and container:
        return Unknown("is a string that is changed in place", at)
    if isinstance(container, Array):
        array = container.copy()
        vm.spend_on(array)
    else:
        array = Array({}, container if isinstance(container, Unknown) else None)
    _change(array, key, value)
    return array


def _change(array: Array, key: Value | Missing, value: Value | Missing) -> None:
    index = key if key is MISSING else to_key(key)
    if isinstance(index, Unknown):
        array.put_somewhere(index, None if value is MISSING else value)
        array.rest = Unknown(index.reason, index.at, () if value is MISSING else (value,))
    elif value is MISSING:
        if index is not MISSING:
            if array.next_index is None and isinstance(index, int):
                array.append(None)  # settles the next index, which removing an entry does not lower
                array.next_index = int(array.entries.popitem()[0])
            array.entries.pop(index, None)
    elif index is MISSING:
        array.append(value)
    elif not isinstance(array.entries.get(index), Aliased):
        array.put(index, value)


def property_target(compiler: Compiler, node: Node) -> Callable[[Frame, Value | Missing], None]:
    """Assigning MISSING unsets the property."""
    owner, member = compiler.expression(field(node, "object")), member_name(compiler, field(node, "name"))
    return lambda frame, value: properties.write(frame, owner(frame), member(frame), value)


def _static_target(compiler: Compiler, node: Node) -> Assign:
    reference, member = class_reference(compiler, field(node, "scope")), static_name(compiler, field(node, "name"))

    def assign(frame: Frame, value: Value) -> None:
        store(frame, reference(frame), value)

    def store(frame: Frame, cls: PhpClass | Unknown, value: Value) -> None:
        if isinstance(cls, OneOf):
            frame.vm.paths.among(cls, cls.inputs, lambda option: store(frame, frame.vm.class_of(option, cls.at), value))
        if isinstance(cls, Unknown):
            return
        if not isinstance(name := member(frame), str):
            raise BoundReached("sets a static property with a computed name, which we do not follow")
        if not isinstance((statics := cls.statics(name)).properties.get(name), Aliased):
            frame.vm.paths.store(statics, name, cls.typed(name, value))

    return assign


def _computed_target(compiler: Compiler, node: Node) -> Assign:
    computed = compiler.expression(parts(node)[0])

    def assign(frame: Frame, value: Value) -> None:
        if isinstance(name := to_text(computed(frame)), str):
            frame.assign(name, value)
        else:
            frame.forget_variables(Unknown(name.reason, name.at))

    return assign


def _destructuring(compiler: Compiler, node: Node) -> Assign:
    slots: list[list[Node]] = [[]]
    for child in node.children:
        if child.type == ",":
            slots.append([])
        elif child.is_named and not child.is_extra:
            slots[-1] += parts(child) if child.type == "array_element_initializer" else [child]
    at = compiler.span(node)
    places = [
        (position, compiler.expression(slot[0]) if len(slot) > 1 else None, target(compiler, slot[-1]))
        for position, slot in enumerate(slots)
        if slot
    ]

    def assign(frame: Frame, value: Value) -> None:
        source = None if isinstance(value, str) else value
        for position, key, place in places:
            place(frame, frame.vm.element(source, key(frame) if key else position, at))

    return assign
