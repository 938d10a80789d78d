"""Numbers, strings, arrays and constants as they are written."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tree_sitter import Node

from auditor.php.evaluation.paths import Frame
from auditor.php.limits import BoundReached
from auditor.php.syntax import field, parts
from auditor.php.syntax.compiler import Compiler, Expression, expression
from auditor.php.values import Array, Str, Unknown, Value, options, traced
from auditor.php.values.convert import concatenate, fit, text_cost, to_key
from auditor.source.span import Span

_ESCAPE = r"\\(?:([nrtvef\\$\"])|([0-7]{1,3})|x([0-9A-Fa-f]{1,2})|u\{([0-9A-Fa-f]{1,6})\})"
_SIMPLE_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "v": "\v", "e": "\x1b", "f": "\f"}
_LOOSE_BYTES = 0xDC00
_BAD_NUMBER = "has a number that PHP would reject"
_PLAIN_TEXT = ("string_content", "escape_sequence", "nowdoc_string")


def joined(frame: Frame, values: Sequence[Value], at: Span) -> Value:
    text = concatenate(values, at)
    frame.vm.spend(sum(map(text_cost, options(text))))
    return text


def constant(value: Value) -> Expression:
    return lambda _: value


@expression("null")
def _null(compiler: Compiler, node: Node) -> Expression:
    return constant(None)


@expression("boolean")
def _boolean(compiler: Compiler, node: Node) -> Expression:
    return constant(compiler.text(node).lower() == "true")


@expression("integer")
def _integer(compiler: Compiler, node: Node) -> Expression:
    digits = compiler.text(node).replace("_", "")
    if len(digits) > 300:
        return constant(float("inf"))
    try:
        return constant(fit(int(digits, 8 if digits[0] == "0" and digits.isdigit() else 0)))
    except ValueError:
        raise BoundReached(_BAD_NUMBER) from None


@expression("float")
def _float(compiler: Compiler, node: Node) -> Expression:
    try:
        return constant(float(compiler.text(node).replace("_", "")))
    except ValueError:
        raise BoundReached(_BAD_NUMBER) from None


@expression("string")
def _single_quoted(compiler: Compiler, node: Node) -> Expression:
    text = compiler.text(node).lstrip("bB")[1:-1]
    string = Str(re.sub(r"\\([\\'])", r"\1", text) if "\\" in text else text)
    string.origin = (compiler.span(node),)
    return lambda _: string


@expression("encapsed_string")
def _double_quoted(compiler: Compiler, node: Node) -> Expression:
    start = compiler.source.index(b'"', node.start_byte) + 1
    pieces = _pieces(compiler, node, start, node.end_byte - 1)
    return _template(compiler, node, [_unescape(p, '"') if isinstance(p, str) else p for p in pieces])


@expression("heredoc", "nowdoc")
def _document(compiler: Compiler, node: Node) -> Expression:
    source, closing = compiler.source, field(node, "end_tag")
    start, end = source.index(b"\n", node.start_byte), source.rindex(b"\n", node.start_byte, closing.end_byte)
    last_line = source[end + 1 : closing.end_byte]
    margin = f"\n[ \t]{{0,{len(last_line) - len(last_line.lstrip())}}}"
    body = node.child_by_field_name("value") or node
    pieces = _pieces(compiler, body, start, end - (source[end - 1] == ord("\r")))
    pieces = [re.sub(margin, "\n", piece) if isinstance(piece, str) else piece for piece in pieces]
    pieces[0] = str(pieces[0])[1:]
    if node.type == "heredoc":
        pieces = [_unescape(piece, "") if isinstance(piece, str) else piece for piece in pieces]
    return _template(compiler, node, pieces)


def _pieces(compiler: Compiler, node: Node, start: int, end: int) -> list[str | Expression]:
    """Raw text and interpolated expressions by turns, starting and ending with text."""
    pieces: list[str | Expression] = []
    braced = False
    for child in node.children:
        if child.type == "{":
            braced = True
        elif child.is_named and child.type not in _PLAIN_TEXT and not child.type.startswith("heredoc_"):
            pieces.append(compiler.source[start : child.start_byte - braced].decode(errors="replace"))
            pieces.append(_interpolated(compiler, child, braced=braced))
            start, braced = child.end_byte + braced, False
    return [*pieces, compiler.source[start:end].decode(errors="replace")]


def _interpolated(compiler: Compiler, node: Node, *, braced: bool) -> Expression:
    inner = parts(node)
    if node.type == "dynamic_variable_name" and inner[0].type == "name":
        name, at = compiler.text(inner[0]), compiler.span(node)
        return lambda frame: frame.vm.variable(frame, name, at)
    if node.type == "subscript_expression" and not braced and inner[1].type == "name":
        array, key, at = compiler.expression(inner[0]), compiler.text(inner[1]), compiler.span(node)
        return lambda frame: frame.vm.element(array(frame), key, at)
    return compiler.expression(node)


def _unescape(text: str, quote: str) -> str:
    def replace(found: re.Match[str]) -> str:
        simple, octal, hexadecimal, code_point = found.groups()
        if simple:
            return found[0] if simple == '"' and not quote else _SIMPLE_ESCAPES.get(simple, simple)
        number = int(octal, 8) & 255 if octal else int(hexadecimal or code_point, 16)
        if number > 127 and not code_point:
            return chr(_LOOSE_BYTES + number)  # with those around it, it may spell a character
        return "\ufffd" if number > 0x10FFFF or 0xD800 <= number < 0xE000 else chr(number)

    if "\\" not in text:
        return text
    spelt = re.sub(_ESCAPE, replace, text).encode(errors="surrogateescape").decode(errors="surrogateescape")
    return re.sub("[\udc80-\udcff]", lambda byte: chr(ord(byte[0]) - _LOOSE_BYTES), spelt)


def _template(compiler: Compiler, node: Node, pieces: list[str | Expression]) -> Expression:
    at = compiler.span(node)
    if len(pieces) == 1:
        return constant(traced(str(pieces[0]), (at,)))
    return lambda frame: joined(frame, [piece if isinstance(piece, str) else piece(frame) for piece in pieces], at)


@expression("array_creation_expression")
def _array(compiler: Compiler, node: Node) -> Expression:
    items: list[tuple[Expression | None, Expression, bool]] = []
    for item in parts(node):
        *key, value = parts(item)
        spread = value.type == "variadic_unpacking"
        name = compiler.text(key[0])[1:-1] if key and key[0].type in ("string", "encapsed_string") else ""
        compiled = compiler.named(name, parts(value)[0] if spread else value, whole=False)
        items.append((compiler.expression(key[0]) if key else None, compiled, spread))
    if not any(key or spread for key, _, spread in items):
        values = [value for _, value, _ in items]
        return lambda frame: Array({index: value(frame) for index, value in enumerate(values)}, None, len(values))
    at = compiler.span(node)

    def build(frame: Frame) -> Value:
        array = Array({}, None, 0)
        for key, value, spread in items:
            if spread:
                array.spread(frame.vm.iterable(value(frame), at))
                frame.vm.check_size(array)
                frame.vm.spend(len(array.entries) >> 3)
            elif key is None:
                array.append(value(frame))
            elif isinstance(index := to_key(key(frame)), Unknown):
                array.put_somewhere(index, item := value(frame))
                array.rest = Unknown(index.reason, index.at, (item, index))
                frame.vm.spend(len(array.entries) >> 3)
            else:
                array.put(index, value(frame))
        return array

    return build


def _function_name(compiler: Compiler, frame: Frame, at: Span, *, with_class: bool) -> Value:
    if (function := frame.function) is None:
        return ""
    if function.node.type == "function_definition":
        return compiler.names.declared(function.name)
    if function.node.type != "method_declaration":
        return Unknown("is the name of a closure", at, truthy=True)
    lineage = frame.cls.lineage if frame.cls and with_class else []
    owner = next((cls for cls in lineage if cls.may_declare(function.name.lower())), None)
    return f"{owner.name}::{function.name}" if owner else function.name


@expression("name", "qualified_name", "relative_name")
def _named_constant(compiler: Compiler, node: Node) -> Expression:
    written, at = compiler.text(node), compiler.span(node)
    candidates = compiler.names.candidates("const", written)
    match written.upper().lstrip("\\"):
        case "__FILE__":
            return lambda frame: frame.vm.files.absolute(compiler.path)
        case "__DIR__":
            return lambda frame: frame.vm.files.absolute(compiler.path.rpartition("/")[0])
        case "__NAMESPACE__":
            return constant(compiler.names.namespace)
        case "__LINE__":
            return constant(Unknown("is a line number", at, truthy=True))
        case "__CLASS__":
            return lambda frame: frame.cls.name if frame.cls else ""
        case "__FUNCTION__" | "__METHOD__" as word:
            return lambda frame: _function_name(compiler, frame, at, with_class=word == "__METHOD__")
        case "TRUE" | "FALSE" | "NULL" as word:
            return constant({"TRUE": True, "FALSE": False}.get(word))
        case "DIE" | "EXIT":
            return lambda frame: frame.vm.throw(None, at)
    return lambda frame: frame.vm.symbols.constant(candidates, at)
