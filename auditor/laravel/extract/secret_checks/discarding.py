"""Whether a wrong guess does something to the code that it was matched against, such as deleting it."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from auditor.laravel.extract.secret_checks.matches import Match
from auditor.laravel.extract.secret_checks.naming import any_word, words_in
from auditor.laravel.framework.cache.commands import Command, Verb
from auditor.laravel.runtime.symbols import ForeignValue, ingredients, keys_of, parts_in
from auditor.laravel.runtime.visit import Compared, Forgotten, Visit
from auditor.laravel.runtime.vocabulary import Vocabulary, node_at
from auditor.model.keys import Part
from auditor.php.evaluation.machine import Machine
from auditor.php.values import Array, Value
from auditor.source.span import Span

_DELETES = Vocabulary("delete forcedelete destroy")
_EXPIRY = any_word(r"expir\w* past now time valid_until created_at")


def discards(vm: Machine, match: Match, wrong: Visit) -> Iterator[Span]:
    """`wrong` is a run in which the match fails. What happens only to a code that has run out does not count."""
    records, has_failed = {each.at for each in ingredients(match.kept) if isinstance(each, ForeignValue)}, False
    for event in wrong.events:
        at = None
        if isinstance(event, Compared):
            has_failed |= event.at == match.at
        elif isinstance(event, Forgotten) or (isinstance(event, Command) and event.verb is Verb.OTHER):
            is_atomic = isinstance(event, Command) and event.batch is not None and not has_failed
            at = event.at if is_atomic or _holds_code(event.key, match) else None
        elif isinstance(event, ForeignValue) and records and (has_failed or event.call.name in _DELETES):
            is_for_effect = event.call.site is not None and event.call.site.result_unused
            at = event.call.at if is_for_effect and (event.at in records or event.call.name in _DELETES) else None
        if at is not None and not _is_for_expiry(vm, at, match.at):
            yield at


def _holds_code(key: Value, match: Match) -> bool:
    """No key stands for all of the session."""
    if match.command:
        return keys_of(key) == match.command.keys
    names = {part.name.partition(".")[0] for part in parts_in(match.kept) if part.kind is Part.SESSION}
    keys = key.values() if isinstance(key, Array) else (key,)
    return any(not isinstance(each, str) or each.partition(".")[0] in names for each in keys) and bool(names)


def _is_for_expiry(vm: Machine, at: Span, compared: Span) -> bool:
    node: Node | None = node_at(vm, at)
    while node is not None and node.type not in ("if_statement", "else_if_clause"):
        node = node.parent
    if node is None or (condition := node.child_by_field_name("condition")) is None:
        return False
    is_of_match = compared.starts_in(Span(at.file, condition.start_byte, condition.end_byte))
    return not is_of_match and bool(_EXPIRY.search(words_in(condition, vm.files.codebase.file(at.file).source)))
