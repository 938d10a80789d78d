"""Where the app reads a variable outside its config files."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from functools import cached_property

from tree_sitter import Node

from auditor.laravel.extract.wiring.own_code import GAP, OwnCode, above, arguments_of, call_around, literal_text
from auditor.laravel.project.sources import php_files
from auditor.laravel.runtime.vocabulary import text_of
from auditor.model.wiring import EnvRead
from auditor.php.syntax import FUNCTIONS, field, parts
from auditor.php.syntax.names import without_comments
from auditor.php.syntax.source_file import SourceFile
from auditor.source.paths import join
from auditor.source.span import Span
from auditor.source.tree import Unreadable

# In lower case, with a space for whatever may stand between two tokens.
_NAMED = re.compile(rb"""(?:env(?: :: get)?|_server) [(\[] (?:key : )?["'](\w++)["']""".replace(b" ", GAP))
_READER = r"(?i)\\?(?:env|getenv|(?:Illuminate\\Support\\)?Env::get)"
_IN_BLADE = rb"""(?<![\w@>:$.-])\\?(?:env|getenv)\(\s*+["'](\w++)["']\s*+(?:(\))|,\s*+(["']?)([^"'(),$]*+)\3\s*+\))?"""
# The stretches of a template that are PHP, after those that only look so.
_BLADE_CODE = rb"""(?sx)
    \{\{--.*?(?:--\}\}|\Z) | @verbatim.*?(?:@endverbatim|\Z) | @\{\{
  | ( \{\{.*?(?:\}\}|\Z) | \{!!.*?(?:!!\}|\Z) | @php\b(?!\s*\().*?(?:@endphp|\Z)
    | \s:[\w-]++="[^"]*+"
    | <\?(?:php|=).*?(?:\?>|\Z) | @\w++\ ?\( (?: [^()] | \( (?: [^()] | \([^()]*+\) )*+ \)? )*+ )
"""
_COMMENT = rb"""(?s)/\*.*?(?:\*/|\Z)|(?<![:'"])//[^\n]*"""
_CONFIG = r"(?i)\\?(?:config|Config::get)"
_PRINTER = r"(?i)\$this->(?:info|line|comment|warn|error|table)"
_ARRAYS = ("$_ENV", "$_SERVER")
_EQUALITY = ("==", "===", "!=", "!==")
_HOLDERS = ("function_definition", "class_declaration")
# An installer runs before any cache is made.
_NOT_SERVED = r"(?i)(?:^|/)configs?/|install(?!ment)|setup(?:controller|command|wizard)?[/.]"
_LOADS_ENV_FILE = rb"Dotenv::create|new\s+[\w\\]*Dotenv\("


class EnvReadFinder:
    """Only a file that spells a wanted name is parsed."""

    def __init__(self, code: OwnCode) -> None:
        self._code = code
        self._reads: dict[str, list[EnvRead]] = {}

    @cached_property
    def _spelled(self) -> dict[str, set[str]]:
        """The names that each file may read. An app that loads its env file itself keeps them all."""
        spelled = {}
        for path, source in self._code.sources():
            own_path = path.removeprefix(self._code.folder)
            if b"Dotenv" in source and re.search(_LOADS_ENV_FILE, source):
                if re.search(r"(?:^|/)(?:bootstrap|Providers)/", own_path):
                    return {}
            elif (found := list(_NAMED.finditer(source.lower()))) and not re.search(_NOT_SERVED, own_path):
                spelled[path] = {source[slice(*each.span(1))].decode() for each in found}
        return spelled

    def of(self, names: Container[str]) -> Iterator[EnvRead]:
        for path, spelled in self._spelled.items():
            if any(name in names for name in spelled):
                if path not in self._reads:
                    reads = self._in_blade if path.endswith(".blade.php") else self._in_php
                    self._reads[path] = list(reads(path))
                yield from (read for read in self._reads[path] if read.name in names)

    def _in_blade(self, path: str) -> Iterator[EnvRead]:
        source = self._code.tree.read(path)
        for stretch in (found for found in re.finditer(_BLADE_CODE, source) if found[1]):
            code = re.sub(_COMMENT, lambda found: b" " * len(found[0]), stretch[1])
            for found in re.finditer(_IN_BLADE, code):
                given = b"null" if found[2] else found[4]
                default = None if given is None else given.decode(errors="replace").strip()
                start, end = (stretch.start() + offset for offset in found.span(1))
                yield EnvRead(found[1].decode(), Span(path, start, end), default)

    def _in_php(self, path: str) -> Iterator[EnvRead]:
        if (file := self._code.parsed(path)) is None:
            return
        for found in _NAMED.finditer(file.lowered):
            start, end = found.span(1)
            string = file.root.descendant_for_byte_range(start - 1, end + 1)
            read = _read_with(file, string) if string else None
            if read is not None and not _is_spare(file, read) and not self._serves_config(file, read):
                at = Span(path, start - 1, end + 1)
                name = file.source[start:end].decode()
                uses = _loads_routes(file, read), _is_printed(file, read), _compared_with(file, read)
                yield EnvRead(name, at, _default(file, read), *uses)

    @cached_property
    def _config_sources(self) -> list[bytes]:
        tree = self._code.tree
        try:
            return [tree.read(path) for path in php_files(tree, join(self._code.folder, "config"))]
        except Unreadable:
            return []

    def _serves_config(self, file: SourceFile, read: Node) -> bool:
        """Whether it stands in a function, or in a class, that config files name and no other file does."""
        holder = next((node for node in above(read) if node.type in _HOLDERS), None)
        if holder is None or (name := holder.child_by_field_name("name")) is None:
            return False
        word = file.source[name.start_byte : name.end_byte]
        call = re.compile(rb"\b%s\s*(?:\(|::\w+\()" % re.escape(word))
        if not any(word in source and call.search(source) for source in self._config_sources):
            return False
        naming = (path for path, source in self._code.sources() if word in source)
        return all(path == file.path or "/config/" in path.lower() for path in naming)


def _callee(file: SourceFile, call: Node) -> str:
    arguments = call.child_by_field_name("arguments") if call.type.endswith("call_expression") else None
    written = file.source[call.start_byte : arguments.start_byte] if arguments else b""
    return "".join(without_comments(written.decode(errors="replace")).split())


def _read_with(file: SourceFile, string: Node) -> Node | None:
    """The call, or the element of $_ENV or $_SERVER, to which a string gives the name."""
    holder = string.parent
    if string.type not in ("string", "encapsed_string") or holder is None:
        return None
    if holder.type == "subscript_expression":
        is_written = holder.parent is not None and holder.parent.type == "assignment_expression"
        is_written = is_written and holder.next_named_sibling is not None
        return holder if text_of(file.source, parts(holder)[0]) in _ARRAYS and not is_written else None
    call = call_around(string)
    return call if call and re.fullmatch(_READER, _callee(file, call)) else None


def _default(file: SourceFile, read: Node) -> str | None:
    given = arguments_of(read)[1:2] if "getenv" not in _callee(file, read).lower() else []
    if not given and (fallback := _fallback(read)) is not None:
        given = [fallback]
    if not given:
        return "null"
    if given[0].type in ("boolean", "null"):
        return text_of(file.source, given[0]).lower()
    return literal_text(file.source, given[0])


def _fallback(value: Node) -> Node | None:
    """What follows `??` or `?:` after a value."""
    outer = value.parent
    if outer is None or outer.children[0] != value or len(sides := parts(outer)) != 2:
        return None
    return sides[1] if outer.type == "conditional_expression" or outer.children[1].type == "??" else None


def _is_spare(file: SourceFile, read: Node) -> bool:
    """Whether the config stands in for it, it stands in for the config, or its code asks whether there is a cache."""
    before = read.prev_named_sibling
    beside = (_fallback(read), before if before and _fallback(before) == read else None, *arguments_of(read)[1:2])
    call = call_around(read) if read.parent and read.parent.prev_named_sibling else None
    if any(node and re.fullmatch(_CONFIG, _callee(file, node)) for node in (*beside, call)):
        return True
    function = next((node for node in above(read) if node.type in FUNCTIONS), file.root)
    return file.lowered.find(b"configurationiscached", function.start_byte, function.end_byte) >= 0


def _is_printed(file: SourceFile, read: Node) -> bool:
    call = next((node for node in above(read) if node.type.endswith("call_expression") or node.type in FUNCTIONS), None)
    return call is not None and "console" in file.path.lower() and bool(re.fullmatch(_PRINTER, _callee(file, call)))


def _compared_with(file: SourceFile, read: Node) -> str | None:
    test = read.parent
    if test is None or test.type != "binary_expression" or field(test, "operator").type not in _EQUALITY:
        return None
    other = next(side for side in parts(test) if side != read)
    return literal_text(file.source, other) if other.type.endswith("string") else None


def _loads_routes(file: SourceFile, read: Node) -> bool:
    if not re.search(r"(?i)(?:^|/)routes[/.]", file.path):
        return False
    calls = (call_around(node) for node in above(read) if node.type in FUNCTIONS)
    return all(call and _callee(file, call).lower().endswith("group") for call in calls)
