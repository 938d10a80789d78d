"""Where the app's PHP counts or stores under a key, whether or not any run gets there."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct
from tree_sitter import Node

from auditor.laravel.extract.wiring.own_code import GAP, above, arguments_of, literal_text, own_files
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.vocabulary import CALLS, Vocabulary, nodes_of, text_of
from auditor.php.evaluation.files import Codebase
from auditor.php.limits import BoundReached
from auditor.php.syntax import field, parts
from auditor.php.syntax.source_file import SourceFile
from auditor.source.span import Span

_COUNTS = Vocabulary("hit increment attempt")
_STORES = Vocabulary("put set forever remember rememberforever flexible")
_CALLED_BY_LARAVEL = Vocabulary("__* handle* terminate on* *ed *ing")  # listeners, observers and hooks
_INHERITS = ("base_clause", "class_interface_clause", "use_declaration")
_SCOPES = ("method_declaration", "function_definition", "anonymous_function")


class KeyUse(Struct, frozen=True):
    at: Span
    start: str  # the text that the key surely begins with


class KeyUses:
    def __init__(self, folder: str, codebase: Codebase) -> None:
        self._codebase = codebase
        self._files = own_files(folder, codebase)

    @cached_property
    def sources(self) -> dict[str, bytes]:
        return dict(self._files.sources())

    @cached_property
    def counts(self) -> list[KeyUse]:
        """Each call that may add to a count of Laravel's rate limiter."""
        found = []
        for path in (path for path, source in self.sources.items() if re.search(rb"(?i)limiter|hit\s*\(", source)):
            if (file := self._parsed(path)) is None:
                found.append(KeyUse(Span(path, 0, 0), ""))
                continue
            for call, key in _calls(file, _COUNTS):
                receiver = text_of(file.source, parts(call)[0]).lower()
                counts = "limit" in receiver or text_of(file.source, field(call, "name")).lower() == "hit"
                if counts and not self._is_dead(file, call):
                    found.append(KeyUse(Span(path, call.start_byte, call.end_byte), _start(file.source, key)))
        return found

    def stored_under(self, text: str) -> Span | None:
        """A call that puts something in the default cache store, under a key that is written as this very string."""
        files = (self._parsed(path) for path, source in self.sources.items() if text.encode() in source)
        for file in filter(None, files):
            for call, key in _calls(file, _STORES):
                receiver = text_of(file.source, parts(call)[0]).lower().rpartition("\\")[2]
                is_reset = [literal_text(file.source, each) for each in arguments_of(call)[1:2]] == ["0"]
                if receiver in ("cache", "cache()") and literal_text(file.source, key) == text and not is_reset:
                    return Span(file.path, call.start_byte, call.end_byte)
        return None

    def _is_dead(self, file: SourceFile, call: Node) -> bool:
        """Whether it is in a method of a plain class, and nothing else has that method's name."""
        method = next((up for up in above(call) if up.type == "method_declaration"), None)
        cls = method and method.parent and method.parent.parent
        if method is None or cls is None or cls.type != "class_declaration" or "Controller" in file.path:
            return False
        name = text_of(file.source, field(method, "name")).lower()
        if name in _CALLED_BY_LARAVEL or any(each.type in _INHERITS for each in (*parts(cls), *parts(parts(cls)[-1]))):
            return False
        word = re.compile(rb"(?i)(?:['\"@>:]|function)%s%s\b" % (GAP, re.escape(name.encode())))
        return sum(len(word.findall(source)) for source in self.sources.values()) == 1

    def _parsed(self, path: str) -> SourceFile | None:
        try:
            file = self._codebase.file(path)
        except BoundReached:
            return None
        return None if file.root.has_error else file


def key_uses(laravel: Context) -> KeyUses:
    codebase = laravel.vm.files.codebase
    return codebase.once(KeyUses, laravel.folder, codebase)


def _calls(file: SourceFile, names: Vocabulary) -> Iterator[tuple[Node, Node]]:
    """Each call of such a method, and its key."""
    for token in names.uses(file.source, file.root):
        if (call := token.parent) is not None and call.type in CALLS and field(call, "name") == token:
            arguments = parts(field(call, "arguments"))
            named = (each for each in arguments if parts(each) and text_of(file.source, parts(each)[0]) == "key")
            if (key := next(named, None) or next(iter(arguments), None)) is not None:
                yield call, (parts(key) or [key])[-1]


def _start(source: bytes, node: Node) -> str:
    """A variable is followed once, if its function has a single assignment to it and does not take it."""
    if node.type == "variable_name" and (scope := next((up for up in above(node) if up.type in _SCOPES), None)):
        uses = [each for each in nodes_of(scope) if each.type == node.type and each.text == node.text]
        writes = [each.parent for each in uses if each.parent and not _is_read(each, each.parent)]
        if len(writes) == 1 and writes[0].type == "assignment_expression":
            node = field(writes[0], "right")
    while node.type == "binary_expression" and field(node, "operator").type == ".":
        node = field(node, "left")
    pieces = parts(node) if node.type in ("string", "encapsed_string") else []
    return text_of(source, pieces[0]) if pieces and pieces[0].type == "string_content" else ""


def _is_read(variable: Node, parent: Node) -> bool:
    return parent.type in ("argument", "binary_expression", "encapsed_string")
