"""The values that are typed into a PHP file, and what the code around each says of it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from tree_sitter import Node, TreeCursor

from auditor.php.syntax import FUNCTIONS, parts
from auditor.source.paths import php_stem
from auditor.source.secrecy import is_secret

STARS = "***"

_STRINGS = frozenset({"string", "encapsed_string", "shell_command_expression"})
_DOCUMENTS = frozenset({"heredoc", "nowdoc"})
_LITERALS = _STRINGS | _DOCUMENTS | {"integer", "float", "text", "comment", "ERROR"}
_CALLS = frozenset(
    {"function_call_expression", "member_call_expression", "nullsafe_member_call_expression", "scoped_call_expression"}
)
# Each of these gives its last part the name that its first part has.
_BINDINGS = frozenset(
    {"assignment_expression", "augmented_assignment_expression", "const_element", "property_element", "enum_case"}
    | {
        "static_variable_declaration",
        "simple_parameter",
        "property_promotion_parameter",
        "match_conditional_expression",
    }
)
# The first argument of these names a setting, and a further one is its value or its default.
_SETTING_CALL = r"(?i)(?:\w*\\)*(?:env|getenv|config|define|(?:Env|Config)::\w+|config\(\)->\w+)"
_SIGNING_IN = r"(?i)(?:pdo|mysqli\w*|basicauth|digestauth)$"  # calls that take a password among their arguments
_COMPARING_CALL = r"(?i)\\?(?:hash_equals|password_verify|str(?:case)?cmp|in_array|Hash::check)"
_PAIR = r"""(?<![\w.-])([\w.-]++)['"]?\s*+(?:=>|[=:])\s*+['"]?(?=([^\s'",;&]{1,200}))"""
_ACTION = r"[\w\\]*Controller@\w+"  # a long one can look as random as a key
_MAX_NAME_BYTES = 200
_MAX_DEPTH = 40  # of the expressions that are asked for a name


class Literal:
    """A string, a number, a comment or text outside PHP's tags. `start` and `end` leave the quotes out."""

    def __init__(self, node: Node, above: list[Node], path: str, source: bytes) -> None:
        self.node = node
        self.above = above  # the nodes that hold it, innermost first
        self.start, self.end = _inside(node, source)
        self._path = path
        self._source = source

    @property
    def text(self) -> str:
        return self._source[self.start : self.end].decode(errors="replace")

    @property
    def is_comment(self) -> bool:
        return self.node.type == "comment"

    @property
    def is_small_number(self) -> bool:
        """As limits and windows are. A PIN is longer."""
        return self.node.type == "integer" and self.end - self.start < 4

    @property
    def is_name(self) -> bool:
        """Whether it is an array's key, or the name of a variable or a config entry."""
        holder = self.above[0]
        if holder.type == "array_element_initializer":
            return self.node == _key(holder)
        if holder.type == "subscript_expression":
            return self.node != holder.named_children[0]
        if holder.type != "argument" or self.above[2].type not in _CALLS or parts(self.above[1])[0] != holder:
            return False
        return re.fullmatch(_SETTING_CALL, self._callee(self.above[2])) is not None

    @property
    def is_middleware(self) -> bool:
        for node in self.above[:6]:
            if node.type in _CALLS:
                return self._callee(node).lower().endswith("middleware")
            if node.type == "array_element_initializer" and (key := _key(node)):
                return self._name(key) == "middleware"
        return False

    @property
    def is_secret(self) -> bool:
        """By its shape, alone or with the strings that are joined to it, or by any name that the code gives it."""
        text = self.text
        if self.node.type == "ERROR":
            return True
        if holds_secret(text) and not re.fullmatch(_ACTION, text):
            return True
        if self.is_comment or self.is_name:
            return False
        if is_secret("", self._joined()):
            return True
        return any(is_secret(name, text, in_code=in_code) for name, in_code in self._names())

    def _joined(self) -> str:
        whole = self.node
        for node in self.above[:_MAX_DEPTH]:
            if node.type != "binary_expression":
                break
            whole = node
        if whole == self.node:
            return ""
        around = max(whole.start_byte, self.start - _MAX_NAME_BYTES), min(whole.end_byte, self.end + _MAX_NAME_BYTES)
        return re.sub(r"""['"]\s*+\.\s*+['"]""", "", self._source[slice(*around)].decode(errors="replace"))

    def _names(self) -> Iterator[tuple[str, bool]]:
        """Each name, and whether it is the code's own word rather than the name of a setting."""
        keys: list[str] = []
        for inner, outer in pairwise([self.node, *self.above[:_MAX_DEPTH]]):
            if outer.type in FUNCTIONS or outer.type.endswith("_statement"):
                break
            if outer.type == "array_element_initializer" and (key := _key(outer)) and key != inner:
                keys.insert(0, self._name(key))
            elif outer.type in _BINDINGS or outer.type in ("binary_expression", "conditional_expression"):
                if outer.type != "binary_expression" or outer.children[1].type != ".":
                    yield from self._names_among([part for part in parts(outer) if part != inner])
            elif outer.type == "argument" and (label := outer.child_by_field_name("name")):
                yield self._name(label), True
            elif outer.type in _CALLS and inner.type == "arguments":
                yield from self._names_in_call(outer, inner)
        if keys:
            yield ".".join((php_stem(self._path), *keys)), False

    def _names_in_call(self, call: Node, arguments: Node) -> Iterator[tuple[str, bool]]:
        callee = self._callee(call)
        others = [each for each in parts(arguments)[:3] if not each.start_byte <= self.start <= each.end_byte]
        if re.fullmatch(_SETTING_CALL, callee):
            yield from self._names_among([each for each in others[:1] if each.start_byte < self.start])
        elif re.fullmatch(_COMPARING_CALL, callee):
            yield from self._names_among(others)
        else:
            yield "password" if re.search(_SIGNING_IN, callee) else re.split(r"\W", callee)[-1], True
            labels = (each for each in others[:1] if each.start_byte < self.start and parts(each)[0].type in _STRINGS)
            yield from ((self._name(label), True) for label in labels)

    def _names_among(self, nodes: list[Node]) -> Iterator[tuple[str, bool]]:
        """What is fetched by a quoted name goes by that, as `env('KEY')` does. Anything else goes by its own words."""
        for node in nodes:
            code = self._code(node)
            if quoted := re.findall(r"""['"]([\w.-]+)['"]""", code):
                yield from ((name, False) for name in quoted)
            elif words := re.findall(r"\w+", code):
                yield words[-1], not words[-1].isupper()

    def _callee(self, call: Node) -> str:
        arguments = call.child_by_field_name("arguments") or call
        start = max(call.start_byte, arguments.start_byte - _MAX_NAME_BYTES)
        return "".join(self._source[start : arguments.start_byte].decode(errors="replace").split())

    def _name(self, node: Node) -> str:
        return self._code(node).strip("'\"")

    def _code(self, node: Node) -> str:
        """Its end, which is where an expression has its name."""
        start = max(node.start_byte, node.end_byte - _MAX_NAME_BYTES)
        return self._source[start : node.end_byte].decode(errors="replace")


def literals(root: Node, path: str, source: bytes, start: int, end: int) -> Iterator[Literal]:
    """Those that touch these bytes, in order. What a string interpolates counts as part of the string."""
    cursor = root.walk()
    above: list[Node] = []
    while (node := cursor.node) is not None and node.start_byte < end:
        if node.is_named and node.type in _LITERALS:
            yield Literal(node, above[: -_MAX_DEPTH - 1 : -1] or [node], path, source)
        elif node.child_count and _enter(cursor, node, start):
            above.append(node)
            continue
        while not cursor.goto_next_sibling():
            if not cursor.goto_parent():
                return
            above.pop()


def holds_secret(text: str) -> bool:
    """Whether a text has a secret's shape, or gives a secret by name, as `password=...` does."""
    return is_secret("", text) or any(is_secret(name, value) for name, value in re.findall(_PAIR, text))


def _enter(cursor: TreeCursor, node: Node, offset: int) -> bool:
    """Moves to the first child that ends after the offset."""
    if node.end_byte <= offset:
        return False
    return cursor.goto_first_child_for_byte(offset) is not None or cursor.goto_first_child()


def _inside(node: Node, source: bytes) -> tuple[int, int]:
    if node.type in _STRINGS:
        prefix = source[node.start_byte] in b"bB"
        return node.start_byte + 1 + prefix, node.end_byte - 1
    if node.type in _DOCUMENTS:
        body = node.child_by_field_name("value")
        return (body.start_byte, body.end_byte) if body else (node.end_byte, node.end_byte)
    return node.start_byte, node.end_byte


def _key(element: Node) -> Node | None:
    return parts(element)[0] if any(child.type == "=>" for child in element.children) else None
