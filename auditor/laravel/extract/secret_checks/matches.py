"""Where a run matches something that the client sent against something that the server keeps."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from msgspec import Struct

from auditor.laravel.extract.secret_checks.naming import texts, words, words_of
from auditor.laravel.framework.cache.commands import Command
from auditor.laravel.framework.http.validation import RuleApplied
from auditor.laravel.runtime.symbols import ForeignValue, ingredients, parts_in
from auditor.laravel.runtime.visit import Compared, Visit
from auditor.model.guesses import Exposure
from auditor.model.keys import KeyPart, Part
from auditor.php.evaluation.machine import Machine
from auditor.php.values import Array, Value
from auditor.source.span import Span

_LOOKUP = re.compile("(?i)(?:first|or)?where(?!not|in|like|has|raw|date|null)(.*)")
_MAX_STEPS = 8  # from an input to what is matched, such as trimming and hashing
_FROM_CLIENT = (Part.INPUT, Part.HEADER)


class Try(Struct, frozen=True):
    """An event of a run, and what it exposes if nothing limits it."""

    event: object
    exposure: Exposure
    match: Match | None = None

    def earlier(self, visit: Visit) -> list[object]:
        return list(takewhile(lambda event: event is not self.event, visit.events))


class Match(Struct, frozen=True):
    event: object
    at: Span
    sent: KeyPart
    kept: Value  # for a lookup, the query
    names: str  # the words for what is kept
    column: str = ""  # of a lookup
    command: Command | None = None  # that fetched it from a store

    @property
    def field(self) -> str:
        return words(self.sent.name.rpartition(".")[2])

    def is_kept_by(self, kind: Part) -> bool:
        return any(part.kind is kind for part in parts_in(self.kept))


def matches(vm: Machine, visit: Visit) -> Iterator[Match]:
    commands = visit.all(Command)
    for event in visit.events:
        if isinstance(event, Compared):
            yield from _compared(vm, event, commands)
        elif isinstance(event, ForeignValue):
            for column, value in _conditions(event):
                if (sent := sent_in(value)) is not None:
                    yield Match(event, event.call.at, sent, event, words_of(vm, event), words(column))
        elif isinstance(event, RuleApplied):
            for rule in event.rule.split("|"):
                if rule.startswith("exists:"):
                    table, column, *_ = (*rule.removeprefix("exists:").split(","), event.field)
                    yield Match(event, event.at, KeyPart(Part.INPUT, event.field), None, words(table), words(column))


def sent_in(value: Value) -> KeyPart | None:
    """The one input or header that a value is made from."""
    made_from = list(islice(ingredients(value), _MAX_STEPS + 1))
    if isinstance(value, Array) or len(made_from) > _MAX_STEPS:
        return None
    sent = [part for part in parts_in(value) if part.kind in _FROM_CLIENT]
    if len(sent) == 1:
        return sent[0]
    is_basic = any(each.reason.endswith("Request::getPassword()") for each in made_from)
    return KeyPart(Part.HEADER, "basic password") if is_basic else None


def rules_for(visit: Visit, field: str) -> list[str]:
    name = field.rpartition(".")[2]
    applied = (each for each in visit.all(RuleApplied) if each.field.rpartition(".")[2] == name)
    return [rule for each in applied for rule in each.rule.split("|")]


def _compared(vm: Machine, event: Compared, commands: list[Command]) -> Iterator[Match]:
    for given, kept in ((event.left, event.right), (event.right, event.left)):
        sent = sent_in(given)
        if sent is None or sent_in(kept) is not None:
            continue
        command = next((command for command in commands if command.decides(kept)), None)
        key = words(*(part.name for part in command.keys[0] if part.kind is Part.CONSTANT)) if command else ""
        yield Match(event, event.at, sent, kept, f"{words_of(vm, kept)} {key}", command=command)


def _conditions(query: ForeignValue) -> Iterator[tuple[str, Value]]:
    """Each column that one call of a query wants equal to a value."""
    if (found := _LOOKUP.fullmatch(query.call.name)) is None or not (given := query.call.args):
        return
    listed: list[list[Value]] = [[found[1], *given] if found[1] else given]
    if isinstance(given[0], Array):
        entries = given[0].entries.items()
        listed = [value.values() if isinstance(value, Array) else [key, value] for key, value in entries]
    for each in listed:
        if len(each) > 1 and isinstance(each[0], str) and texts(each[1:-1]) in ([], ["="]):
            yield each[0], each[-1]
