"""Whether the syntax of a function lets a value of some name reach a comparison or a lookup."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from auditor.laravel.runtime.vocabulary import Vocabulary, text_of, tokens_with
from auditor.php.evaluation.functions import Function
from auditor.php.syntax import descendants, parts

_EQUALITY = ("==", "===", "!=", "!==", "<>")
_COMPARING = Vocabulary("hash_equals strcmp strcasecmp strncmp in_array contains check password_verify")
_LOOKS_UP = Vocabulary("where* orwhere* firstwhere")
_CONSTANTS = ("null", "boolean", "integer", "float", "array_creation_expression")
_CHOICES = ("match_expression", "switch_statement")
_SHORTEST = 6  # a literal that could be a password, with its quotes


def is_matched(function: Function, names: Vocabulary, *, with_text: bool) -> bool:
    """Directly, or by way of variables. A parameter may hold anything. `with_text` counts a match with a literal."""
    source, root = function.compiler.source, function.node
    seen = {each.name for each in function.parameters if not each.class_name}
    if any(_is_operand(source, use) for name in seen for use in _uses(source, root, name)):
        return True
    pending, seen = list(names.uses(source, root)), set()
    while pending:
        for node in _around(pending.pop(), root):
            if _is_match(source, node, with_text=with_text):
                return True
            if node.type == "assignment_expression":
                target = parts(node)[0]
                given = [target] if target.type == "variable_name" else []
                given += descendants(target, "variable_name") if target.type == "list_literal" else ()
                for name in {text_of(source, each)[1:] for each in given} - seen:
                    seen.add(name)
                    pending += _uses(source, root, name)
    return False


def _uses(source: bytes, root: Node, name: str) -> Iterator[Node]:
    """Of a variable as a whole, and not of one of its members."""
    for token in tokens_with((f"${name}".lower().encode(),), source, root):
        is_owner = token.parent is not None and token.parent.child_by_field_name("object") == token
        if token.type == "variable_name" and text_of(source, token) == f"${name}" and not is_owner:
            yield token


def _around(node: Node, root: Node) -> Iterator[Node]:
    """The expressions that hold it, and their statement."""
    while node.parent is not None and node != root and not node.type.endswith("_statement"):
        yield (node := node.parent)


def _is_operand(source: bytes, variable: Node) -> bool:
    """Of a comparison, with no more than a cast in between."""
    node = variable.parent
    while node is not None and node.type in ("cast_expression", "argument", "arguments"):
        node = node.parent
    return node is not None and not _calls(source, node, _LOOKS_UP) and _is_match(source, node, with_text=False)


def _is_match(source: bytes, node: Node, *, with_text: bool) -> bool:
    if node.type in _CHOICES:
        return with_text
    if node.type == "binary_expression":
        operator = node.child_by_field_name("operator")
        operands = parts(node) if operator and operator.type in _EQUALITY else []
    elif _calls(source, node, _LOOKS_UP):
        return any(descendants(parts(node)[-1], "variable_name")) or b"request(" in source[slice(*node.byte_range)]
    else:
        operands = [each for one in parts(parts(node)[-1]) for each in parts(one)] if _calls(source, node) else []
    return bool(operands) and not any(_is_literal(each, with_text=with_text) for each in operands[:2])


def _calls(source: bytes, node: Node, names: Vocabulary = _COMPARING) -> bool:
    if not node.type.endswith("call_expression"):
        return False
    callee = node.child_by_field_name("name") or parts(node)[0]
    return text_of(source, callee).lstrip("\\") in names


def _is_literal(node: Node, *, with_text: bool) -> bool:
    if node.type in ("string", "encapsed_string"):
        return not with_text or node.end_byte - node.start_byte < _SHORTEST
    return node.type in _CONSTANTS
