"""What the evaluator asks of the framework that the code runs in."""

from __future__ import annotations

from collections.abc import Callable

from auditor.php.evaluation.call import Call
from auditor.php.evaluation.classes import PhpClass
from auditor.php.evaluation.paths import Guard
from auditor.php.values import Unknown, Value
from auditor.php.values.objects import NativeMethod, Object
from auditor.source.span import Span


class Host:
    """As it stands, this is plain PHP with no framework."""

    context: object = None  # what a static model with two parameters is given before its call

    @property
    def starting_up(self) -> bool:
        """Whether code that cannot be read leaves the whole audit incomplete."""
        return True

    @property
    def declaring(self) -> bool:
        """Whether the running code is there to declare what the audit is about, so that any gap in it is a loss."""
        return False

    def skips(self, cls: PhpClass, method: str) -> bool:
        """Whether one of the app's methods is to be treated as code that we do not have."""
        return False

    @property
    def skips_functions(self) -> bool:
        """The same, for all of the app's functions."""
        return False

    def instance(self, cls: PhpClass) -> Object:
        """A new object, whose constructor has yet to run."""
        return cls.instance_type(cls.vm, cls)

    def missing_static_method(self, call: Call, cls: PhpClass) -> Value:
        return cls.instance_type.missing_static_method(call, cls)

    def function(self, name: str) -> Callable[[Call], Value] | None:
        """A function by its lower-case name."""
        return None

    def model(self, name: str) -> type[Object] | None:
        """The Python model of a class."""
        return None

    def replacement(self, cls: str, method: str) -> NativeMethod | None:
        """What to run in place of a method in a package's source. `method` is in lower case."""
        return None

    def class_alias(self, name: str) -> str | None:
        """Another name for a class that was not found."""
        return None

    def foreign_relatives(self, name: str) -> tuple[str | None, tuple[str, ...]]:
        """The parent and the interfaces of a class whose code we do not read."""
        return None, ()

    def foreign_methods(self, name: str) -> list[str]:
        """The public methods that such a class or trait declares, if we know them all."""
        return []

    def may_inherit(self, name: str, relative: str) -> bool:
        """Whether a class whose code we do not read may have a parent or an interface."""
        return True

    def foreign_class_exists(self, name: str, at: Span) -> Value:
        return False

    def superglobal(self, name: str, at: Span) -> Value:
        return Unknown(f"comes from ${name}", at)

    def unfollowed(self, call: Call, result: Unknown) -> Value:
        """A call into code that we do not have."""
        return result

    def unknown_callee(self, call: Call, callee: Unknown) -> None:
        """The function, the class or the method to call is itself unknown, so it may be any of the app's."""

    def foreign_constructor(self, call: Call) -> None:
        """A constructor that we do not have is called. `call.cls` is its class."""

    def replace_superglobal(self, name: str, at: Span) -> None:
        """Code assigns to the whole of one."""

    def missing_include(self, path: Unknown, at: Span) -> Value:
        return path

    def left_early(self, guard: Guard, value: Value) -> None:
        """One arm of an undecided branch ends by returning or throwing a value, or by leaving a loop."""

    def derived(self, call: Call, result: Unknown) -> Value:
        """A built-in function has made something unknown of its arguments. Gives what the call is to give."""
        return result

    def compared(self, left: Value, right: Value, at: Span) -> bool:
        """Two values, at least one of them unknown, are tested for equality. True if they are taken to differ."""
        return False

    def null_used(self, at: Span) -> None:
        """A property, a method or an element of null is used."""
