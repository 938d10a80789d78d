"""A class at run time: its relatives, and the lookup of its members."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from auditor.php.evaluation.functions import Function, Method
from auditor.php.evaluation.paths import Frame
from auditor.php.syntax.declarations import ClassBody, Heading, Initialiser, Members
from auditor.php.values import MISSING, Missing, Unknown, Value
from auditor.php.values.objects import Cells, NativeMethod, Object

if TYPE_CHECKING:
    from auditor.php.evaluation.machine import Machine
    from auditor.php.syntax.outline import ClassOutline
    from auditor.php.syntax.source_file import SourceFile


class PhpClass:
    """A class with source (`file` or `body`), one modelled in Python (`model`), or a foreign one known by name."""

    def __init__(
        self,
        vm: Machine,
        name: str,
        *,
        file: SourceFile | None = None,
        body: ClassBody | None = None,
        model: type[Object] | None = None,
    ) -> None:
        self.vm = vm
        self.name = name
        self.short_name = name.rpartition("\\")[2]
        self.file = file
        self.model = model
        self.has_source = file is not None or body is not None
        self._body = body
        self._shortcuts = vm.files.codebase.shortcuts
        self._methods: dict[str, Method | NativeMethod | None] = {}
        self._own_methods: dict[str, Method | NativeMethod | None] = {}
        self._properties: dict[str, tuple[PhpClass, Initialiser] | None] = {}
        self._mentioned: dict[tuple[bytes, ...], bool] = {}
        self._cases: dict[str, Object] = {}
        self._values: dict[Initialiser, Value] = {}
        self._statics = _Statics(self)

    @cached_property
    def package(self) -> str | None:
        """The installed package whose source declares it."""
        path = self.file.path if self.file else self._body.compiler.path if self._body else ""
        return self.vm.packages.of(path)

    @property
    def body(self) -> ClassBody | None:
        """The declaration, for which the whole file is parsed."""
        if self._body is None and self.file is not None:
            self._body = self.vm.files.class_body(self.file, self.name)
            if self._body is None:
                self.file = None
            else:
                self.vm.files.load(self.file)
        return self._body

    def declare_again(self, body: ClassBody) -> None:
        """A file can have several declarations of a class, of which a condition picks one."""
        known = self._body
        if known is None or known.node == body.node or known.compiler.source is not body.compiler.source:
            return
        if self.vm.paths.guards and self.vm.host.starting_up:
            self.vm.report(body.heading.at, f"We cannot tell which declaration of {self.short_name} is used.")
        self._body = body

    @cached_property
    def _outline(self) -> ClassOutline | None:
        outline = self.file.outline.only_class if self.file and self._shortcuts else None
        return outline if outline and outline.heading.name.lower() == self.name.lower() else None

    @cached_property
    def heading(self) -> Heading | None:
        if self._outline is not None:
            return self._outline.heading
        return self.body.heading if self.body else None

    @property
    def imports(self) -> list[str]:
        """The classes that its file imports."""
        if self._outline is not None:
            return self._outline.names.imported_classes
        return self.body.compiler.names.imported_classes if self.body else []

    @cached_property
    def parent(self) -> PhpClass | None:
        name = self.heading.parent if self.heading else (self.model or Object).PARENT
        if name is None and not self.has_source:
            name = self.vm.host.foreign_relatives(self.name)[0]
        return self.vm.classes.get(name) if name else None

    @cached_property
    def ancestry(self) -> list[PhpClass]:
        """This class and its parents. A circle ends where it closes."""
        chain: dict[PhpClass, None] = {}
        cls: PhpClass | None = self
        while cls is not None and cls not in chain:
            chain[cls], cls = None, cls.parent
        if cls is not None and cls.heading is not None:
            self.vm.report(cls.heading.at, f"The class {cls.short_name} inherits from itself.")
        return list(chain)

    @cached_property
    def _with_traits(self) -> list[PhpClass]:
        found: dict[PhpClass, None] = {}
        pending = [self]
        while pending:
            if (cls := pending.pop()) not in found:
                found[cls] = None
                pending += map(self.vm.classes.get, reversed(cls.heading.traits) if cls.heading else ())
        return list(found)

    @cached_property
    def lineage(self) -> list[PhpClass]:
        """Every class and trait that can give this one a member, in the order of lookup."""
        return [part for cls in self.ancestry for part in cls._with_traits]

    @cached_property
    def interfaces(self) -> list[PhpClass]:
        found: dict[PhpClass, None] = {}
        pending = self.ancestry.copy()
        while pending:
            cls = pending.pop()
            modelled = (cls.model or Object).INTERFACES + self.vm.host.foreign_relatives(cls.name)[1]
            direct = map(self.vm.classes.get, cls.heading.interfaces if cls.heading else modelled)
            pending += (new := [interface for interface in direct if interface not in found])
            found.update(dict.fromkeys(new))
        return list(found)

    @cached_property
    def partly_foreign(self) -> bool:
        """Whether it may have members that we do not know."""
        return not all(cls.is_whole for cls in self.lineage)

    @property
    def is_whole(self) -> bool:
        """Whether we have all that this one class or trait declares."""
        return self.heading is not None or self.name == "stdClass" or (self.model or Object).WHOLE

    @cached_property
    def instance_type(self) -> type[Object]:
        if self.heading and self.heading.kind == "enum":
            return self.vm.classes.enum_type
        return next((cls.model for cls in self.ancestry if cls.model), Object)

    def is_a(self, name: str) -> bool:
        """As far as we know its relatives."""
        wanted = self.vm.classes.get(name)
        return wanted in self.ancestry or wanted in self.interfaces

    def mentions(self, *words: bytes) -> bool:
        """Whether the file of this one class has any of these lower-case words."""
        if self.file is None:
            return self._body is not None
        return not self._shortcuts or self.file.mentions(words)

    def lineage_mentions(self, words: tuple[bytes, ...]) -> bool:
        """The same, of the files of its parents and its traits too."""
        if (known := self._mentioned.get(words)) is None:
            known = self._mentioned[words] = any(part.mentions(*words) for part in self.lineage if part.has_source)
        return known

    @cached_property
    def written_methods(self) -> set[str]:
        """Every name under which it can have a method with source."""
        return set[str]().union(*(part._own_names for part in self.lineage if part.has_source))

    @property
    def _own_names(self) -> Iterable[str]:
        return self._outline.methods.places if self._outline else (*self._members.methods, *self._members.borrowed)

    def may_declare(self, method: str) -> bool:
        if self._outline is not None:
            return method in self._outline.methods.places
        return method in self._members.methods

    def _may_have(self, member: str) -> bool:
        """Whether this one class may declare a constant or a property."""
        return self.has_source and (self._outline is None or member.encode() in self._outline.declarations)

    def method(self, name: str) -> Method | NativeMethod | None:
        """`name` is in lower case."""
        if name not in self._methods:
            self._methods[name] = self._find_method(name)
        return self._methods[name]

    def _find_method(self, name: str) -> Method | NativeMethod | None:
        for cls in self.ancestry:
            if (method := cls._own_method(name)) is not None:
                return method
        return self.instance_type.METHODS.get(name)

    def _own_method(self, name: str) -> Method | NativeMethod | None:
        """A base class is asked the same for each heir."""
        if name not in self._own_methods:
            found = (self.vm.host.replacement(self.name, name) if self.package else None) or self._with_borrowed(
                name, set()
            )
            self._own_methods[name] = Method(found, self) if isinstance(found, Function) else found
        return self._own_methods[name]

    def _with_borrowed(self, name: str, seen: set[tuple[PhpClass, str]]) -> Function | NativeMethod | None:
        """A method that this class or trait declares, or has from a trait."""
        if not self.has_source:
            return self.model.METHODS.get(name) if self.model else None
        seen.add((self, name))
        trait, original = ({} if self._outline else self._members.borrowed).get(name, (None, name))
        if (own := self._declared_function(name)) is not None:
            return own
        for cls in map(self.vm.classes.get, (trait,) if trait else self.heading.traits if self.heading else ()):
            found = None if (cls, original) in seen else cls._with_borrowed(original, seen)
            if found is not None and not (isinstance(found, Function) and found.abstract):
                return found
        return None

    def _declared_function(self, name: str) -> Function | None:
        if not self.may_declare(name):
            return None
        excerpt = self._outline.methods.get(name, self._outline.names) if self._outline else None
        return excerpt or self._members.methods.get(name)

    @cached_property
    def _members(self) -> Members:
        members = self.body.members if self.body else Members()
        if members.error is not None:
            self.vm.syntax_error(members.error, needed=True)
        return members

    def constant(self, name: str) -> Value | Missing:
        for cls in (*self.lineage, *self.interfaces):
            if cls.model is not None and (value := cls.model.constant(self.vm, name)) is not MISSING:
                return value
            if cls._may_have(name):
                if name in cls._members.cases:
                    return cls._case(name)
                if name in cls._members.constants:
                    return self.user(cls)._evaluate(cls._members.constants[name])
        return MISSING

    @cached_property
    def cases(self) -> dict[str, Object]:
        return {name: self._case(name) for name in self._members.cases}

    def _case(self, name: str) -> Object:
        if name not in self._cases:
            case = self._cases[name] = self.instance_type(self.vm, self)  # its value may lead back to it
            case.properties.update(name=name, value=self._evaluate(self._members.cases[name]))
        return self._cases[name]

    def declared_property(self, name: str) -> tuple[PhpClass, Initialiser] | None:
        """The app's class or trait that declares a property."""
        if name not in self._properties:
            self._properties[name] = self._find_property(name)
        return self._properties[name]

    def _find_property(self, name: str) -> tuple[PhpClass, Initialiser] | None:
        for cls in self.lineage:
            if cls._may_have(f"${name}") and name in cls._members.properties:
                return cls, cls._members.properties[name]
        return None

    @cached_property
    def hooks(self) -> dict[tuple[str, str], Method]:
        """By the property's name and `get` or `set`. A class that has an outline has none."""
        declaring = (cls for cls in reversed(self.lineage) if cls.has_source and cls._outline is None)
        return {key: Method(hook, cls) for cls in declaring for key, hook in cls._members.hooks.items()}

    def hook(self, name: str, kind: str) -> Method | None:
        """Inside its own hooks, a property is the value that is stored."""
        own = (self.hooks.get((name, each)) for each in ("get", "set"))
        if any(hook and hook.function in self.vm.active for hook in own):
            return None
        return self.hooks.get((name, kind))

    def default(self, name: str) -> Value | Missing:
        shadowed, _, name = name.rpartition("::")
        if (declared := (self.vm.classes.get(shadowed) if shadowed else self).declared_property(name)) is not None:
            return declared[1].take(self.user(declared[0])._evaluate(declared[1]))
        return self.instance_type.DEFAULTS.get(name, MISSING)

    def statics(self, name: str) -> Cells:
        """Where a static property lives: with the class that declares it."""
        declared = self.declared_property(name)
        if declared is None:
            return next((cls for cls in self.ancestry if cls.model), self)._statics
        return self.user(declared[0])._statics

    def user(self, part: PhpClass) -> PhpClass:
        """The ancestor that uses a trait. Anything else is its own."""
        return next((cls for cls in self.ancestry if part in cls._with_traits), part)

    def slot(self, name: str, scope: PhpClass | None) -> str:
        """Where code in `scope` finds a property. A private one that an heir declares again is kept apart."""
        if scope is None or scope is self or scope not in self.ancestry:
            return name
        own = scope.declared_property(name)
        if own is None or not own[1].private or own[0] not in scope._with_traits:
            return name
        return name if self.declared_property(name) == own else f"{scope.name}::{name}"

    def typed(self, name: str, value: Value) -> Value:
        """A value as a property takes it."""
        declared = self.declared_property(name) if self.has_source else None
        return declared[1].take(value) if declared else value

    def _evaluate(self, initialiser: Initialiser) -> Value:
        if initialiser not in self._values:
            self._values[initialiser] = Unknown("is defined by itself", initialiser.at)
            self._values[initialiser] = initialiser.evaluate(Frame(self.vm, {}, None, self, self))
        return self._values[initialiser]


class _Statics(Cells):
    def __init__(self, cls: PhpClass) -> None:
        super().__init__()
        self._cls = cls
        self.plain = cls.has_source

    def initial(self, name: str) -> Value | Missing:
        return self._cls.default(name)
