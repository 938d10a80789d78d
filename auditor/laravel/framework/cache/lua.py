"""Just enough Lua to tell which commands a Redis script sends, and what their arguments are made of."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from auditor.laravel.framework.cache.lua_limits import ScriptLimits
from auditor.laravel.runtime.symbols import Symbol
from auditor.model.keys import Part
from auditor.php.limits import MAX_NESTING, BoundReached
from auditor.php.values import Unknown, Value, derived, first_unknown
from auditor.php.values.convert import concatenate, numeric
from auditor.php.values.operators import BINARY
from auditor.source.span import Span

_TOKEN = (
    r"""(?s)--\[\[.*?(?:\]\]|\Z)|--[^\n]*|('(?:\\.|[^'\\\n])*'?|"(?:\\.|[^"\\\n])*"?|\w+(?:\.\w+)*|[=~<>]=|\.\.|\S)"""
)
_OPERATORS = frozenset(("..", "+", "-", "*", "/", "%", "^", "==", "~=", "<", ">", "<=", ">=", "and", "or"))
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_KEEP_THEIR_ARGUMENT = frozenset(("tonumber", "tostring", "math.floor", "math.ceil"))
_SENDS = ("redis.call", "redis.pcall")
_KEYWORDS = frozenset(("if", "elseif", "do", "function", "end", "return"))
_MAX_BRANCHES = 32
_PURE = frozenset(("math.max", "math.min", "string.format"))


class Script:
    """Reads from top to bottom, taking every branch. `values` are the keys and arguments that PHP sends.

    `pieces` are the script's text and whatever PHP interpolates, which is read as a variable.
    """

    def __init__(self, pieces: Sequence[Value], values: Sequence[Value], declared: int, at: Span) -> None:
        self._variables: dict[str, Value] = {f"hole{place}": piece for place, piece in enumerate(pieces)}
        source = "".join(piece if isinstance(piece, str) else f" {name} " for name, piece in self._variables.items())
        self._tokens: list[str] = [token for token in re.findall(_TOKEN, source) if token]
        self._at = at
        self._position = self._depth = 0
        self._calls: list[tuple[str, list[Value]]] = []
        self.limits = ScriptLimits()  # complete once `calls` has run
        # A wrong count is a fault of its own, so the values are split as the script expects them.
        keys, arguments = self.highest("KEYS"), self.highest("ARGV")
        if keys is not None and (keys > declared or declared + (arguments or 0) > len(values)):
            declared = keys
        self._tables = {"KEYS": values[:declared], "ARGV": values[declared:]}

    def highest(self, table: str) -> int | None:
        """The highest index at which the script reads KEYS or ARGV; None if it also reads them in other ways."""
        indexes = [self._index(place + 1) for place, token in enumerate(self._tokens) if token == table]
        return None if None in indexes else max(filter(None, indexes), default=0)

    def calls(self) -> list[tuple[str, list[Value]]]:
        """Each command's name in lower case, with its arguments."""
        blocks: list[list[Value]] = []  # the conditions of each open block, and of its earlier branches
        while self._position < len(self._tokens):
            is_new = self._peek(-1) == "local"
            if names := self._assigned_names():
                values = self._list()
                for name in () if is_new else names:
                    self.limits.reassigned(self._variables.get(name))
                self._variables.update(zip(names, values, strict=False))
            elif self._peek() in _KEYWORDS:
                self._statement(self._take(), blocks)
            else:
                self._operand()
        return self._calls

    def _statement(self, keyword: str, blocks: list[list[Value]]) -> None:
        if keyword in ("if", "do", "function"):
            blocks.append([])
        if keyword in ("if", "elseif") and blocks:
            blocks[-1].append(self._expression())
        elif keyword == "end":
            del blocks[-1:]
        elif keyword == "return":
            answer = [] if self._peek() in _KEYWORDS else self._list()
            for condition in (*answer, *(blocks[-1][-_MAX_BRANCHES:] if blocks else ())):
                self.limits.decides(condition)

    def _index(self, place: int) -> int | None:
        match self._tokens[place : place + 3]:
            case ["[", number, "]"] if number.isdecimal() and len(number) < 6:
                return int(number)
        return None

    def _peek(self, ahead: int = 0) -> str:
        place = self._position + ahead
        return self._tokens[place] if place < len(self._tokens) else ""

    def _take(self) -> str:
        self._position += 1
        return self._peek(-1)

    def _assigned_names(self) -> list[str]:
        """Steps over `a, b =` if that comes next."""
        length = 1
        while self._peek(length) == "," and length < 32:
            length += 2
        if self._peek(length) != "=":
            return []
        self._position += length + 1
        return self._tokens[self._position - length - 1 : self._position - 1 : 2]

    def _list(self) -> list[Value]:
        values = [self._expression()]
        while self._peek() == ",":
            self._take()
            values.append(self._expression())
        return values

    def _expression(self) -> Value:
        operands, operators = [self._operand()], []
        while self._peek() in _OPERATORS:
            operators.append(self._take())
            operands.append(self._operand())
        if not operators or operators == ["or"]:
            return operands[0]
        if set(operators) == {".."}:
            return concatenate(operands, self._at)
        result = BINARY[operators[0]](*operands) if operators in (["*"], ["+"]) else self._function_of(operands)
        self.limits.calculated(operands, operators, result)
        return result

    def _operand(self) -> Value:
        token = self._take()
        if token in _CLOSERS:
            inner = list(self._until(_CLOSERS[token]))
            value = inner[0] if token == "(" and len(inner) == 1 else self._function_of(inner)
        elif token[:1] in ("'", '"'):
            return token[1:-1]
        elif token[:1].isdigit():
            return numeric(token)
        elif token in self._tables and (index := self._index(self._position)):
            self._position += 3
            table = self._tables[token]
            return table[index - 1] if index <= len(table) else self._unknown()
        elif self._peek() == "(" and token[:1].isalpha():
            self._take()
            value = self._call(token, list(self._until(")")))
        else:
            value = token if token in _SENDS else self._variables.get(token, self._unknown())
        while self._peek() == "[":
            self._operand()
        return value

    def _until(self, closer: str) -> Iterator[Value]:
        self._depth += 1
        if self._depth > MAX_NESTING // 3:
            raise BoundReached("sends a script that is nested too deeply to follow")
        while self._peek() not in (closer, ""):
            yield from self._list()
        self._take()
        self._depth -= 1

    def _call(self, function: str, arguments: list[Value]) -> Value:
        if self._variables.get(function, function) in _SENDS and arguments and isinstance(name := arguments[0], str):
            self._calls.append((name.lower(), arguments[1:]))
            reply = Symbol(Part.TIME, "", self._at) if name.lower() == "time" else self._unknown()
            if arguments[1:]:
                self.limits.sent(name.lower(), arguments[1], reply)
            return reply
        if function in _KEEP_THEIR_ARGUMENT and arguments:
            if not (function.startswith("math.") and self.limits.is_bounded(arguments[0])):
                return arguments[0]
            self.limits.rounded(function, arguments[0], result := self._function_of(arguments))
            return result
        result = self._function_of(arguments) if function in _PURE else self._unknown()
        self.limits.chosen(function, arguments, result)
        return result

    def _function_of(self, values: list[Value]) -> Value:
        return derived(*values) if any(first_unknown(value) is not None for value in values) else self._unknown()

    def _unknown(self) -> Unknown:
        return Unknown("is worked out inside a script", self._at)
