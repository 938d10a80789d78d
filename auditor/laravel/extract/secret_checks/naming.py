"""What code calls a value. Only its names tell a one-time code from a postal code."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from auditor.laravel.runtime.symbols import ForeignValue, Symbol, ingredients
from auditor.laravel.runtime.vocabulary import Vocabulary, is_name, node_at, text_of
from auditor.php.evaluation.machine import Machine
from auditor.php.syntax import descendants
from auditor.php.values import Value
from auditor.php.values.secrets import Named
from auditor.source.span import Span

_RELATIONS = Vocabulary("*code *codes *otp *otps")
_WORD = re.compile(r"2fa|2FA|2Fa|[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def words(*names: str) -> str:
    """`verifyOTP` and `otp-code` give `_verify_otp_` and `_otp_code_`."""
    return " ".join("_".join(("", *_WORD.findall(name), "")).lower() for name in names)


def any_word(patterns: str) -> re.Pattern[str]:
    """For the result of `words`. The patterns are separated by spaces."""
    return re.compile(f"_(?:{'|'.join(patterns.split())})_")


def words_in(node: Node, source: bytes) -> str:
    tokens = (token for kind in ("name", "string_content") for token in descendants(node, kind))
    return words(*(text_of(source, token) for token in tokens if is_name(source, token)))


def words_at(vm: Machine, at: Span) -> str:
    return words_in(node_at(vm, at), vm.files.codebase.file(at.file).source) if at.file.endswith(".php") else ""


def words_of(vm: Machine, value: Value) -> str:
    """Those of the setting, the key, the class or the table that a value comes from."""
    found = []
    for unknown in ingredients(value):
        if isinstance(unknown, Named):
            found.append(words(unknown.name))
        elif isinstance(unknown, Symbol):
            found.append(words(unknown.part.name))
        elif not unknown.inputs:
            queried = _queried(unknown) if isinstance(unknown, ForeignValue) else ()
            found.append(words(unknown.reason.rpartition(" ")[2], *texts(queried)))
    return " ".join(found)


def _queried(value: ForeignValue) -> Iterator[Value]:
    """The table or the relation, the column, and the row of a table of settings."""
    yield value.field
    for call in value.calls():
        if call.name in ("table", "from", "value") or (call.name in _RELATIONS and not call.args):
            yield call.first_argument() if call.args else call.name
        elif call.name == "where" and call.first_argument() in ("key", "name"):
            yield from call.args[1:]


def texts(values: Iterable[Value]) -> list[str]:
    return [value for value in values if isinstance(value, str)]
