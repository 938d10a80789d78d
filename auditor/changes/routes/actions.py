"""The syntax of a route's own action. It is a reason for doubt, and never for a verdict."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from tree_sitter import Node

from auditor.changes.edits import content, is_installed
from auditor.laravel.project.sources import names_in, own_calls
from auditor.laravel.runtime.vocabulary import Vocabulary
from auditor.model.routes import Route
from auditor.php.limits import BoundReached
from auditor.php.syntax import parse
from auditor.source.paths import is_php
from auditor.source.span import Span
from auditor.source.tree import Tree
from auditor.wording import class_basename

_CLOSURES = ("anonymous_function", "arrow_function")
_FUNCTIONS = (*_CLOSURES, "method_declaration", "function_definition")
_ENFORCES = r"authori[sz]e\w*|authenticate"  # these throw, whatever becomes of their result
_USES_RESULT = ("assignment_expression", "array_element_initializer", "return_statement", *_FUNCTIONS)
_ONLY_LEADS_AWAY = rb"(?:=>|\{return|\{)\\?(?:redirect\(|to_route\(|abort\(|(?:\w+\\)*Redirect::)[^;{]*(?:;\})?"


class HandCheck:
    """How code makes a check by itself: by testing with one of some `calls`, or by answering with one of `statuses`."""

    def __init__(self, calls: str, statuses: str = "") -> None:
        self.calls, self.statuses = calls, Vocabulary(statuses) if statuses else None


def action_files(route: Route, paths: Iterable[str]) -> list[str]:
    """Those of the paths that may hold its code."""
    cls = route.action.partition("@")[0]
    if route.origin != "app":
        return []
    return [path for path in paths if path == route.at.file] if cls == "Closure" else _files_of(cls, paths)


def checks_in_action(tree: Tree, route: Route, check: HandCheck) -> list[Span]:
    """Also in the controller's constructor, in the helpers that these call, and in the action's form request."""
    found = []
    for path, function in _code(tree, route):
        source = tree.read(path)
        tests = (
            around
            for name, around in names_in(function, source)
            if re.fullmatch(check.calls, text := name.decode(errors="replace")) and _is_test(text, around)
        )
        nodes = (*tests, *(check.statuses.uses(source, function) if check.statuses else ()))
        found += [Span(path, node.start_byte, node.start_byte) for node in nodes]
    return found


def form_request_tests(tree: Tree, route: Route) -> int:
    """How many of the action's parameters have an authorize() that calls anything."""
    types = (
        name.decode(errors="replace")
        for path, function in _code(tree, route)
        for name, around in names_in(function.child_by_field_name("parameters") or function, tree.read(path))
        if around.type in ("named_type", "qualified_name")
    )
    files = {path for name in types for path in _files_of(name, tree.files_read())}
    methods = (tree.parsed(path, _Syntax).methods.get("authorize") for path in files)
    return sum(b"(" in b"".join(_tokens(each.child_by_field_name("body") or each)) for each in methods if each)


def closure_text(tree: Tree, route: Route) -> bytes | None:
    """Without spaces and comments."""
    is_own = route.action == "Closure" and route.origin == "app"
    return next((b"".join(_tokens(node)) for _, node in _code(tree, route)), None) if is_own else None


def only_leads_away(tree: Tree, route: Route) -> bool:
    """Whether it does nothing but redirect or abort."""
    if (text := closure_text(tree, route)) is None:
        return "\\RedirectController" in route.action
    return re.fullmatch(rb"[^{]*?" + _ONLY_LEADS_AWAY, text) is not None


def code_of(tree: Tree, path: str) -> list[bytes]:
    """The tokens of a file, without its comments."""
    root = tree.parsed(path, _Syntax).root if content(tree, path) is not None else None
    return list(_tokens(root)) if root else []


def function_around(tree: Tree, at: Span) -> Span:
    node = _node_at(tree, at)
    while node is not None and node.type not in _FUNCTIONS:
        node = node.parent
    return Span(at.file, node.start_byte, node.end_byte) if node else at


class _Syntax:
    def __init__(self, path: str, source: bytes) -> None:
        self.root: Node | None = None
        with suppress(BoundReached):  # a boot that needs the file says so
            self.root = parse(source)
        found = _outermost(self.root, ("method_declaration",)) if self.root else ()
        names = ((method.child_by_field_name("name"), method) for method in found)
        self.methods = {(name.text or b"").lower().decode(errors="replace"): method for name, method in names if name}


def _files_of(cls: str, paths: Iterable[str]) -> list[str]:
    ending = f"/{class_basename(cls)}.php".lower()
    return [path for path in paths if path.lower().endswith(ending) and not is_installed(path)]


def _node_at(tree: Tree, at: Span) -> Node | None:
    root = tree.parsed(at.file, _Syntax).root if is_php(at.file) and content(tree, at.file) else None
    return root and root.descendant_for_byte_range(at.start, at.end)


def _code(tree: Tree, route: Route) -> Iterator[tuple[str, Node]]:
    cls, _, method = route.action.partition("@")
    if cls == "Closure":
        call = _node_at(tree, route.at) if route.origin == "app" else None
        if arguments := call and call.child_by_field_name("arguments"):
            yield from ((route.at.file, each) for each in _outermost(arguments, _CLOSURES))
        return
    for path in action_files(route, tree.files_read()):
        methods, pending = dict(tree.parsed(path, _Syntax).methods), ["__construct", (method or "__invoke").lower()]
        while pending:
            if (function := methods.pop(pending.pop(), None)) is not None:
                pending += sorted(own_calls(function, tree.read(path)))
                yield path, function


def _is_test(name: str, call: Node) -> bool:
    """Whether it is called in a condition or as a statement, and not for a value that is passed on."""
    if not call.type.endswith("call_expression"):
        return False
    if re.fullmatch(_ENFORCES, name):
        return True
    node = call
    while (parent := node.parent) is not None and parent.type not in _USES_RESULT:
        if parent.type in ("expression_statement", "if_statement", "else_if_clause"):
            return True
        if parent.type == "arguments" and not re.match(rb"\\?(abort|throw)_", (parent.parent or parent).text or b""):
            return False
        node = parent
    return False


def _outermost(root: Node, types: tuple[str, ...]) -> Iterator[Node]:
    pending = [root]
    while pending:
        if (node := pending.pop()).type in types:
            yield node
        else:
            pending += reversed(node.named_children)


def _tokens(root: Node) -> Iterator[bytes]:
    pending = [root]
    while pending:
        if (node := pending.pop()).child_count:
            pending += reversed(node.children)
        elif node.type != "comment":
            yield node.text or b""
