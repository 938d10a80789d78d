"""One run of PHP on paper: its state, and the operations that compiled code and modelled classes share."""

from __future__ import annotations

from collections.abc import Callable
from typing import NoReturn

from msgspec import Struct

from auditor.errors import trace_crash
from auditor.php.evaluation.budget import Budget, TooCostly
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.class_table import ClassTable
from auditor.php.evaluation.classes import PhpClass
from auditor.php.evaluation.destructors import Destructors
from auditor.php.evaluation.escapes import hand_over
from auditor.php.evaluation.files import Codebase, Files
from auditor.php.evaluation.functions import Function, Invokable, Method
from auditor.php.evaluation.host import Host
from auditor.php.evaluation.packages import Packages
from auditor.php.evaluation.paths import Frame, Paths, Reference
from auditor.php.evaluation.symbols import Symbols
from auditor.php.limits import MAX_ALTERNATIVES, MAX_ARRAY_LENGTH, MAX_STEPS, BoundReached, OutOfSteps
from auditor.php.syntax import assignments, calls, exceptions, loops
from auditor.php.values import MISSING, Array, OneOf, Unknown, Value, derived, each_option, either
from auditor.php.values.convert import to_int, to_key
from auditor.php.values.objects import Object, Thrown
from auditor.source.span import Span
from auditor.source.stand_ins import conflict_mark
from auditor.source.tree import Unreadable

_COMPILERS = (
    assignments,
    calls,
    exceptions,
    loops,
)  # importing them, and what they import, fills the compiler's tables
_SUPERGLOBALS = frozenset(("_SERVER", "_ENV", "_GET", "_POST", "_COOKIE", "_REQUEST", "_SESSION", "_FILES"))


class Problem(Struct, frozen=True):
    """Code that was not evaluated. `fatal` means that start-up code is broken."""

    reason: str
    fatal: bool


class _Globals(Object):
    NAME = "ArrayAccess"

    def element(self, key: Value, at: Span) -> Value:
        if not isinstance(key, str):
            return Unknown("is a global with a computed name", at)
        return None if (value := self.vm.globals.lookup(key)) is MISSING else value

    def set_element(self, key: Value, value: Value, at: Span) -> None:
        if isinstance(key, str):
            self.vm.globals.reference(key).write(self.vm, value)
        elif isinstance(key, Unknown):
            self.vm.globals.forget_variables(key)


class Machine:
    def __init__(self, codebase: Codebase, host: Host, at: Span) -> None:
        self.host = host
        self.at = at  # the statement that is running
        self.budget = Budget(codebase.ceiling, lambda: self.at)
        self.spend = self.budget.spend
        self.unfollowed_calls = 0
        self.problems: dict[Span, Problem] = {}
        self.stack: list[Call] = []
        self.active: dict[Function, int] = {}  # each running function, and the number of guards when it began
        self.static_variables: dict[object, Reference] = {}
        self.returned_references: list[Reference] = []  # by functions that are declared with &
        self.in_magic: set[tuple[Object, str, str]] = set()  # each object, magic method and property that is running
        self.paths = Paths(self.spend, host.left_early)
        self.files: Files = Files(self, codebase)
        self.packages = Packages(self)
        self.classes: ClassTable = ClassTable(self)
        self.symbols = Symbols(self)
        self.destructors = Destructors(self)
        self.globals = Frame(self, {})

    # Bounds and problems

    def spend_on(self, array: Array) -> None:
        """Pay for having built or copied an array. The price also bounds memory, since every copy may be kept."""
        self.check_size(array)
        self.spend(len(array.entries) >> 4)

    def check_size(self, array: Array) -> None:
        if len(array.entries) > MAX_ARRAY_LENGTH:
            raise BoundReached(f"builds an array of more than {MAX_ARRAY_LENGTH:,} entries")

    def stop_at(self, bound: BoundReached, at: Span) -> None:
        """Give up one statement; with no steps left, give up the loop, the file or the unit."""
        if isinstance(bound, OutOfSteps):
            raise bound
        self.report(at, f"This code {bound}.")
        self.spend(MAX_STEPS // 200)

    def report(self, at: Span, reason: str, *, fatal: bool = False) -> None:
        if self.host.declaring:
            self.packages.losses.add(at)
        if fatal and (package := self.packages.of(at.file)) is not None:
            self.packages.broken.setdefault(package, (at, reason))
        elif fatal or at not in self.problems:
            self.problems[at] = Problem(reason, fatal)

    def lose(self, at: Span, reason: str) -> None:
        """A whole file, or the rest of a unit of code, is not read. At start-up that leaves the audit incomplete."""
        self.report(at, reason, fatal=self.host.starting_up)

    def lose_rest(self, bound: BoundReached) -> None:
        self.lose(self.at, f"This code {bound}, so what follows it was not read.")

    def syntax_error(self, at: Span, *, needed: bool) -> None:
        file = self.files.open(at.file, at)
        cause = ": the file has the marks of a merge conflict" * bool(file and conflict_mark(file.source))
        self.report(at, f"This is not PHP that we can parse{cause}.", fatal=needed and self.host.starting_up)

    def attempt(self, action: Callable[[], Value], at: Span) -> Value | Thrown:
        """Run one unit of work, such as a provider. Whatever goes wrong in it costs that unit alone."""
        self.symbols.load_helper_files()
        guards, watched, self.at = self.paths.guards, len(self.destructors.watched), at
        try:
            with self.budget.apart():
                return action()
        except Thrown as thrown:
            return thrown
        except BoundReached as bound:
            self.lose_rest(bound)
        except RecursionError:
            self.lose(self.at, "This code is nested too deeply to follow.")
        except Unreadable as error:
            self.lose(self.at, f"{error.path} cannot be read: {error.cause}.")
        except TooCostly:
            raise
        except Exception as error:  # a fault of ours must not end the audit, nor pass unseen
            trace_crash(error)
            self.report(self.at, f"laraudit failed on this code ({type(error).__name__}).", fatal=True)
        finally:
            self.paths.guards = guards
            self.destructors.report_since(watched)
        return Unknown("comes from code that could not be evaluated", at)

    def throw(self, value: Value, at: Span) -> NoReturn:
        raise Thrown(value, at)

    def fail(self, error: str, at: Span) -> NoReturn:
        """Throw one of PHP's own errors."""
        message = Unknown("is a message of PHP's", at, truthy=True)
        self.throw(self.instantiate(self.classes.get(error), Call(self, "__construct", at, [message])), at)

    # Reading

    def variable(self, frame: Frame, name: str, at: Span) -> Value:
        value = frame.lookup(name)
        if value is not MISSING:
            return value
        if name == "GLOBALS":
            return _Globals(self)
        if name in _SUPERGLOBALS:
            return self.host.superglobal(name, at)
        return Unknown(f"is the variable ${name}, which is not set here", at)

    def element(self, container: Value, key: Value, at: Span) -> Value:
        if isinstance(container, Array):
            index = to_key(key)
            if container.shifted and isinstance(index, int):
                return derived(container)
            if not isinstance(index, Unknown):
                return container.get(index)
            if isinstance(index, OneOf):
                return each_option(index, lambda option: self.element(container, option, at))
            few = 0 < len(container.entries) < MAX_ALTERNATIVES
            return either([*container.values(), None], index) if few else Unknown(index.reason, index.at)
        if isinstance(container, Object):
            return container.element(key, at)
        if isinstance(container, OneOf):
            return each_option(container, lambda option: self.element(option, key, at))
        if isinstance(container, Unknown):
            return container.member(key if isinstance(key, str) else "", at)
        if isinstance(container, str) and not isinstance(to_key(key), str):
            position = to_int(key)
            if isinstance(position, Unknown):
                return derived(container, position)
            if not container.isascii():
                byte = container.encode(errors="replace")[position:][:1]
                return byte.decode() or None if byte.isascii() else Unknown("is a part of a character", at, truthy=True)
            return container[position] if -len(container) <= position < len(container) else None
        return None

    def property(self, owner: Value, name: Value, at: Span) -> Value:
        if not isinstance(name, str):
            return Unknown("is a computed property", at)
        if isinstance(owner, Object):
            value = owner.peek(name)
            return owner.missing_property(name, at) if value is MISSING else value
        if isinstance(owner, OneOf):
            return each_option(owner, lambda option: None if option is None else self.property(option, name, at))
        if isinstance(owner, Unknown):
            return owner.member(name, at)
        if owner is None:
            self.host.null_used(at)
        return None

    def iterable(self, value: Value, at: Span) -> Value:
        """An object as the array of its elements; anything else as it is."""
        return each_option(value, lambda option: option.elements(at) if isinstance(option, Object) else option)

    def class_of(self, value: Value, at: Span) -> PhpClass | Unknown:
        """The class of an object, or the one that a string names."""
        value = value.real() if isinstance(value, Object) else value
        if isinstance(value, Object):
            return value.cls
        if isinstance(value, str):
            return self.classes.get(value)
        return value if isinstance(value, Unknown) else Unknown("is not a class", at)

    def instance_of(self, value: Value, name: str, at: Span) -> Value:
        value = value.real() if isinstance(value, Object) else value
        if isinstance(value, OneOf):
            return each_option(value, lambda option: self.instance_of(option, name, at))
        if not isinstance(value, Object):
            return derived(value) if isinstance(value, Unknown) else False
        if isinstance(value, Invokable) and name.lower() == "closure":
            return True
        if value.cls.is_a(name) or (name == "Stringable" and value.cls.method("__tostring")):
            return True
        if value.cls.instance_type is self.classes.enum_type:
            return name == "UnitEnum" or (name == "BackedEnum" and value.get("value") is not None)
        wanted, top = self.classes.get(name), value.cls.ancestry[-1]
        if top.has_source or wanted.has_source or (top.model and wanted.model) or wanted.name == "Closure":
            return False
        if isinstance(value, Invokable) or not self.host.may_inherit(top.name, wanted.name):
            return False
        return Unknown(f"depends on what {top.short_name} inherits", at)

    # Calling

    def call(self, callee: Value, at: Span, *args: Value) -> Value:
        return self.invoke(callee, Call(self, "a callback", at, list(args)))

    def send(self, receiver: Value, name: str, at: Span, *args: Value) -> Value:
        return self.method(receiver, Call(self, name, at, list(args)))

    def invoke(self, callee: Value, call: Call) -> Value:
        """Call anything that PHP takes for a callable."""
        if isinstance(callee, Invokable):
            return callee.invoke(call)
        if isinstance(callee, OneOf):
            return self.paths.among(callee, callee.inputs, lambda option: self.invoke(option, call))
        if isinstance(callee, Unknown):
            self.host.unknown_callee(call, callee)
        owner: Value = callee
        name: Value = "__invoke"
        if isinstance(callee, str):
            owner, _, name = callee.rpartition("::")
        elif isinstance(callee, Array):
            owner, name = callee.get(0), callee.get(1)
        if not isinstance(name, str) or owner is None:
            return call.unfollowed(foreign=True)
        call.name = name
        if owner == "":
            return self.symbols.function((name.lstrip("\\").lower(),))(call)
        if isinstance(owner, str):
            relative = call.frame and owner in ("self", "static") and call.frame.static
            return self.static_method(relative or self.classes.get(owner), call)
        return self.method(owner, call)

    def method(self, receiver: Value, call: Call) -> Value:
        if isinstance(receiver, Object):
            self.budget.left -= 1
            if self.host.skips(receiver.cls, call.name):
                return call.unfollowed(receiver.cls.short_name)
            method = receiver.cls.method(call.name.lower())
            return receiver.missing_method(call) if method is None else method.invoke(call, receiver, receiver.cls)
        if isinstance(receiver, OneOf):
            present = [option for option in receiver.inputs if isinstance(option, Object | Unknown)] or [call.unknown()]
            return self.paths.among(receiver, present, lambda option: self.method(option, call))
        if isinstance(receiver, Unknown):
            return self.unfollowed(call, Unknown(receiver.reason, receiver.at), foreign=True)
        if receiver is None:
            self.host.null_used(call.at)
        return call.unfollowed()

    def static_method(self, cls: PhpClass, call: Call, static: PhpClass | None = None) -> Value:
        """`static` is given when the call forwards it, as self:: and parent:: do."""
        if self.host.skips(cls, call.name):
            return call.unfollowed(cls.short_name)
        method = cls.method(call.name.lower())
        this = call.frame.this if call.frame else None
        if this is not None and static is None and cls not in this.cls.ancestry:
            this = None
        if isinstance(method, Method) and call.site and call.frame and not method.visible_from(call.frame.cls):
            method = None if isinstance(cls.method("__callstatic"), Method) else method
        if method is not None:
            return method.invoke(call, None if method.static else this, static or cls)
        if this is not None and (static is not None or isinstance(cls.method("__call"), Method)):
            if call.name.lower() != "__construct":
                return this.missing_method(call)
            self._construct_foreign(cls, call)
            return None
        return self.host.missing_static_method(call, cls)

    def _construct_foreign(self, cls: PhpClass, call: Call) -> None:
        if not ((top := cls.ancestry[-1]).has_source or top.model):
            call.cls = top
            self.host.foreign_constructor(call)

    def instantiate(self, cls: PhpClass, call: Call) -> Object:
        instance = self.host.instance(cls)
        if (constructor := cls.method("__construct")) is not None:
            constructor.invoke(call, instance, cls)
        elif cls.partly_foreign:
            self.paths.abandoned += 1  # it may throw
            hand_over(call, call.unknown(cls.short_name), foreign=False)
            self._construct_foreign(cls, call)
        self.destructors.watch(instance, call.at)
        return instance

    def run_hook(self, hook: Method, owner: Object, *value: Value) -> Value:
        return hook.invoke(Call(self, hook.function.name, self.at, list(value)), owner, owner.cls)

    def unfollowed(self, call: Call, result: Unknown, *, foreign: bool) -> Value:
        self.unfollowed_calls += 1
        hand_over(call, result, foreign=foreign)
        return self.host.unfollowed(call, result)
