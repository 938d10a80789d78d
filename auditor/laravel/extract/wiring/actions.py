"""Controllers, methods and route files that routes name, and that are not there."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from posixpath import basename, dirname

from msgspec.structs import replace
from tree_sitter import Node

from auditor.laravel.extract.wiring.absence import Absence
from auditor.laravel.extract.wiring.own_code import GAP, above
from auditor.laravel.framework.routing.controller import Controller
from auditor.laravel.framework.routing.route import DeclaredRoute
from auditor.laravel.project.sources import php_files
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.services import CONTROLLER_DISPATCHER
from auditor.laravel.runtime.vocabulary import node_at
from auditor.model.application import Layout
from auditor.model.routes import Route
from auditor.model.wiring import Dangling, Needed
from auditor.php.evaluation.classes import PhpClass
from auditor.php.evaluation.functions import Method
from auditor.php.limits import BoundReached
from auditor.php.values.objects import Thrown
from auditor.source.paths import is_php, join
from auditor.source.span import Span
from auditor.source.tree import Unreadable

# What the framework gives a controller. None of it is an action.
_WITHOUT_ACTIONS = (
    "Illuminate\\Foundation\\Auth\\Access\\Authorizes",
    "Illuminate\\Foundation\\Bus\\Dispatches",
    "Illuminate\\Foundation\\Validation\\ValidatesRequests",
)
_NOT_PUBLIC = re.compile(rb"(?:private|protected)(?: (?:static|final))* function &? (\w+)".replace(b" ", GAP))
_MADE_PUBLIC = rb"\bas\s+public\b"  # as a trait is used

Pair = tuple[DeclaredRoute, Route]


def missing_actions(laravel: Context, absence: Absence, routes: Iterable[Pair]) -> Iterator[Dangling]:
    by_class: dict[str, dict[str, list[Pair]]] = {}
    for declared, route in routes:
        if isinstance(declared.action, tuple) and "{" not in declared.action_name:
            name, method = declared.action
            if route.origin == "app" or laravel.composer.owns_class(name):
                by_class.setdefault(name, {}).setdefault(method, []).append((declared, route))
    dispatches_itself = laravel.container.bound(CONTROLLER_DISPATCHER) is not False
    for name, methods in by_class.items():
        if absence.of_class(name):
            pairs = [pair for some in methods.values() for pair in some]
            needed = Needed.INVOKE if _ends_start_up(laravel, methods.get("__invoke", ())) else Needed.CONTROLLER
            fits, namespace = partial(_may_serve, laravel, methods), name.rpartition("\\")[0]
            known = tuple(each for each in absence.neighbours(name) if fits(f"{namespace}\\{each}"))
            meant = absence.namesake(name, fits=fits)
            unfit = None if meant else absence.namesake(name)
            yield replace(_dangling(needed, name, pairs, known, meant or name), unfit=unfit)
        elif not dispatches_itself:
            yield from _Controller(laravel, name).missing(methods)


def _may_serve(laravel: Context, methods: dict[str, list[Pair]], name: str) -> bool:
    """Whether another class may have one of the methods."""
    try:
        return _Controller(laravel, name).may_have_any(methods)
    except (Unreadable, BoundReached, Thrown):
        return True


def _ends_start_up(laravel: Context, invoking: Iterable[Pair]) -> bool:
    """The router tests a class that is given alone as the route is declared, and one with a method as it runs."""
    files = {route.at.file for _, route in invoking if route.origin == "app"}
    spelled = (laravel.vm.files.tree.parsed(file, _spells_invoke) for file in files)
    return laravel.layout is not Layout.LUMEN and not all(spelled)


def _spells_invoke(path: str, source: bytes) -> bool:
    return b"__invoke" in source


def _dangling(needed: Needed, name: str, pairs: list[Pair], known: tuple[str, ...], meant: str | None) -> Dangling:
    """`meant` is the name itself for a class that is nowhere."""
    lacks_class = meant is not None

    def is_implied(pair: Pair) -> bool:
        return pair[1].origin != "app" or (pair[0].implied and not lacks_class)

    pairs = sorted(pairs, key=lambda pair: (is_implied(pair), pair[1].conditional))
    routes = tuple(route for _, route in pairs)
    return Dangling(needed, name, routes[0].at, routes, known, meant, is_implied(pairs[0]), routes[0].conditional)


class _Controller:
    def __init__(self, laravel: Context, name: str) -> None:
        self._laravel, self._name = laravel, name
        self._cls = laravel.vm.classes.get(name)
        self._parts = [part for part in self._cls.lineage if part.has_source]

    def missing(self, methods: dict[str, list[Pair]]) -> Iterator[Dangling]:
        doubtful = [method for method in methods if self._parts and not self._is_plainly_there(method.lower())]
        for method in doubtful if doubtful and self._is_known() else ():
            if (needed := self._fault(method.lower(), methods[method])) is not None:
                name = self._name if needed is Needed.INVOKE else f"{self._name}@{method}"
                yield _dangling(needed, name, methods[method], self._public_methods, None)

    def may_have_any(self, methods: Iterable[str]) -> bool:
        names = (*map(str.lower, methods), "__call", "callaction")
        if any(part.may_declare(name) for part in self._parts for name in names):
            return True
        return not self._is_known() or any(isinstance(self._cls.method(name), Method) for name in names)

    def _is_plainly_there(self, method: str) -> bool:
        """This takes no parse."""
        declared = any(part.may_declare(method) for part in self._parts)
        return declared and self._laravel.vm.files.codebase.shortcuts and method.encode() not in self._maybe_hidden

    @cached_property
    def _maybe_hidden(self) -> set[bytes]:
        tree = self._laravel.vm.files.tree
        return {name for part in self._parts if part.file for name in tree.parsed(part.file.path, _hidden_names)}

    def _is_known(self) -> bool:
        """Whether the class is the app's, the container builds it as it stands, and we have all of its methods."""
        cls = self._cls
        if cls.heading is None or cls.package or self._laravel.container.bound(self._name) is not False:
            return False
        return cls.heading.kind == "class" and all(map(_has_known_methods, cls.lineage))

    def _fault(self, name: str, pairs: list[Pair]) -> Needed | None:
        method = self._cls.method(name)
        if method is None and name == "__invoke" and _ends_start_up(self._laravel, pairs):
            return Needed.INVOKE
        if any(isinstance(self._cls.method(hook), Method) for hook in ("__call", "callaction")):
            return None
        if method is None:
            return Needed.METHOD
        if not isinstance(method, Method) or method.function.public:
            return None
        if any(part.file and re.search(_MADE_PUBLIC, part.file.lowered) for part in self._parts):
            return None
        calls_itself = self._cls.is_a(Controller.NAME)
        return None if calls_itself and method.function.visibility == "protected" else Needed.HIDDEN_METHOD

    @cached_property
    def _public_methods(self) -> tuple[str, ...]:
        functions = (each for part in self._parts if part.body for each in part.body.members.methods.values())
        return tuple(dict.fromkeys(each.name for each in functions if each.public and each.name != "__construct"))


def _hidden_names(path: str, source: bytes) -> frozenset[bytes]:
    return frozenset(_NOT_PUBLIC.findall(source.lower()))


def _has_known_methods(part: PhpClass) -> bool:
    if part.has_source:
        return part.body is not None and part.body.members.error is None
    is_base = issubclass(part.instance_type, Controller) and part.name.endswith("Routing\\Controller")
    return is_base or part.name.startswith(_WITHOUT_ACTIONS)


def missing_route_files(laravel: Context, absence: Absence) -> Iterator[tuple[Span, Dangling]]:
    """Each with the place of the blind spot that it explains."""
    vm = laravel.vm
    for (at, path), required in laravel.absent_route_files.items():
        if not (absence.is_own(at.file) and is_php(at.file) and _fails_at(node_at(vm, at), required)):
            continue
        if absence.of_file(path) and not absence.may_be_written(path):
            folders = {join(laravel.folder, "routes"), dirname(path)} - {"", laravel.folder}
            files = sorted({file for folder in folders for file in php_files(vm.files.tree, folder)})
            unused = tuple(file for file in files if not vm.files.was_included(file))
            yield at, Dangling(Needed.ROUTE_FILE, path, _written_at(laravel, at, path), known=unused)


def _fails_at(loading: Node, required: bool) -> bool:
    """Laravel makes an exception of the warning that `include` gives."""
    around = {node.type for node in above(loading)}
    warns = loading.type.startswith("include") and "error_suppression_expression" not in around
    return (required or warns) and "try_statement" not in around


def _written_at(laravel: Context, at: Span, path: str) -> Span:
    """The string that has the file's name, if the call has one."""
    name = basename(path).encode()
    if (start := laravel.vm.files.tree.read(at.file).find(name, at.start, at.end)) < 0:
        return at
    return Span(at.file, *node_at(laravel.vm, Span(at.file, start, start + len(name))).byte_range)
