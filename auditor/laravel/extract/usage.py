"""What a function calls and names, as its syntax has it. It is worked out once, however many environments boot."""

from __future__ import annotations

from functools import cached_property

from auditor.laravel.runtime.vocabulary import CALLS, Vocabulary, text_of, tokens_with
from auditor.php.evaluation.classes import PhpClass
from auditor.php.evaluation.functions import Function, Method
from auditor.php.evaluation.machine import Machine
from auditor.php.syntax import parts

_ITSELF = ("$this", "self", "static", "parent")


class Usage:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._source = function.compiler.source
        self._uses: dict[Vocabulary, bool] = {}
        self._matches: dict[Vocabulary, bool] = {}

    def uses(self, names: Vocabulary) -> bool:
        if names not in self._uses:
            self._uses[names] = names.place_in(self._function) is not None
        return self._uses[names]

    def calls(self, names: Vocabulary, on: Vocabulary | None = None) -> bool:
        """Whether it calls a function or a method of such a name, on something that has a name from `on` in it."""
        for token in names.uses(self._source, self._function.node) if self.uses(names) else ():
            callee = token.parent if token.parent and token.parent.type == "qualified_name" else token
            call = callee.parent
            if call is None or not call.type.endswith("call_expression"):
                continue
            is_callee = callee in (call.child_by_field_name("name"), call.child_by_field_name("function"))
            if is_callee and (on is None or any(on.uses(self._source, parts(call)[0]))):
                return True
        return False

    def matches(self, names: Vocabulary, *, with_text: bool) -> bool:
        """Whether it may compare a value that has one of these names, or look a record up by one."""
        from auditor.laravel.extract.operands import is_matched

        if names not in self._matches:
            self._matches[names] = is_matched(self._function, names, with_text=with_text)
        return self._matches[names]

    @cached_property
    def own_calls(self) -> list[tuple[str, str]]:
        """The receiver and the method of each call on `$this`, `self`, `static` or `parent`."""
        found = []
        for token in tokens_with((b"this", b"self", b"static", b"parent"), self._source, self._function.node):
            receiver = token.parent
            call = receiver.parent if receiver else None
            if receiver is not None and call is not None and call.type in CALLS:
                written, name = text_of(self._source, receiver).lower(), call.child_by_field_name("name")
                if written in _ITSELF and name is not None:
                    found.append((written, text_of(self._source, name).lower()))
        return found

    @cached_property
    def methods(self) -> set[str]:
        """Those that it calls, whatever their objects."""
        calls = (token.parent for token in tokens_with((b"->", b"::"), self._source, self._function.node))
        names = (call.child_by_field_name("name") for call in calls if call and call.type in CALLS)
        return {text_of(self._source, name).lower() for name in names if name}

    @cached_property
    def classes(self) -> set[str]:
        """Those that it takes as parameters, makes, or names before `::`."""
        compiler = self._function.compiler
        tokens = tokens_with((b"::", b"new"), self._source, self._function.node)
        subjects = (parts(token.parent)[0] for token in tokens if token.type in ("::", "new") and token.parent)
        written = (compiler.text(subject) for subject in subjects if subject.type in ("name", "qualified_name"))
        return self.parameter_classes | set(map(compiler.names.class_name, written))

    @cached_property
    def parameter_classes(self) -> set[str]:
        return {parameter.class_name for parameter in self._function.parameters if parameter.class_name}

    @cached_property
    def passes_request(self) -> bool:
        """Whether it hands the request, or all of its input, to something else."""
        tokens = tokens_with((b"request", b"all", b"validated"), self._source, self._function.node)
        named = (token for token in tokens if text_of(self._source, token).lower() in ("request", "all", "validated"))
        holders = (token.parent.parent for token in named if token.type == "name" and token.parent)
        return any(holder is not None and holder.type == "argument" for holder in holders) or self._passes_parameter()

    def _passes_parameter(self) -> bool:
        """One whose class is named like a request."""
        names = [each.name.lower() for each in self._function.parameters if (each.class_name or "").endswith("Request")]
        variables = (token.parent for token in Vocabulary(" ".join(names)).uses(self._source, self._function.node))
        return any(variable and variable.parent and variable.parent.type == "argument" for variable in variables)


class _Usages(dict[Function, Usage]):
    """Those of one file."""

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__()


def usage_of(vm: Machine, function: Function) -> Usage:
    known = vm.files.tree.parsed(function.compiler.path, _Usages)
    if function not in known:
        known[function] = Usage(function)
    return known[function]


def own_code(cls: PhpClass, *names: str) -> list[Usage]:
    """Some methods, and each method of the same object that they lead to."""
    found: dict[Function, Usage] = {}
    pending = list(map(cls.method, names))
    while pending:
        if isinstance(method := pending.pop(), Method) and method.function not in found:
            usage = found[method.function] = usage_of(cls.vm, method.function)
            for receiver, called in usage.own_calls:
                owner = method.owner.parent if receiver == "parent" else cls
                pending.append(owner.method(called) if owner else None)
    return list(found.values())
