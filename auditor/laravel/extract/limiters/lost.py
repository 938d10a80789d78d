"""Limits that code asks Laravel's rate limiter about, and that can never be reached."""

from __future__ import annotations

import re
from collections.abc import Iterator

from auditor.laravel.extract.limiters.key_uses import KeyUse, KeyUses, key_uses
from auditor.laravel.extract.runs import Run
from auditor.laravel.framework.cache.commands import COUNTING, Command, Stored, Verb
from auditor.laravel.framework.cache.limiters import Limiters
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.symbols import Departure, ForeignValue, Symbol, is_reshaped, whole_number
from auditor.model.effects import Backend
from auditor.model.keys import Key, Limit, Part
from auditor.model.limiters import LostLimit, Slip
from auditor.php.values import Unknown, Value, options, same
from auditor.source.span import Span


def lost_limits(laravel: Context, run: Run) -> Iterator[LostLimit]:
    commands, departures = run.visit.all(Command), run.visit.all(Departure)
    for asked in commands:
        if asked.backend is not Backend.RATE_LIMITER or asked.verb not in (Verb.CHECK, Verb.READ):
            continue
        counts = [each for each in commands if each.verb in COUNTING and not set(each.keys).isdisjoint(asked.keys)]
        seconds = next((whole_number(each.seconds) for each in counts if each.backend is asked.backend), None)
        limit = Limit(whole_number(asked.limit), seconds, asked.keys[0], asked.at)
        refuses = asked.asks_if_full or any(asked.decides(each.guard.condition) for each in departures)
        if counts and (stored := _stored_over(laravel, run, asked.key)):
            yield LostLimit(Limit(limit.attempts, seconds, limit.key, stored), Slip.OVERWRITTEN, asked.at)
        elif counts and all(_only_when_full(each, asked) for each in counts):
            if not _may_be_counted(laravel, run, asked, counts):
                yield LostLimit(limit, Slip.COUNTED_WHEN_FULL, counts[0].at)
        elif refuses and not counts and not _may_be_counted(laravel, run, asked, counts):
            others = (each.at for each in commands if each.backend is asked.backend and each.verb is Verb.ADD)
            yield LostLimit(limit, Slip.NEVER_COUNTED, next(others, None))


def _only_when_full(count: Command, asked: Command) -> bool:
    sure = (value for guard in count.guards for value, holds in guard.facts if holds)
    return asked.asks_if_full and any(
        type(each) is Unknown and each.at == asked.at and not each.inputs for each in sure
    )


def _stored_over(laravel: Context, run: Run, key: Value) -> Span | None:
    """Where the app keeps something else under the key. To store 0 is to start the count again."""
    stored = (each.at for each in run.visit.all(Stored) if _is_same_text(each.key, key) and not same(each.value, 0))
    at = next(stored, None) or (key_uses(laravel).stored_under(key) if isinstance(key, str) else None)
    if at is None:
        return None
    own = laravel.run(lambda: laravel.config.get("cache.limiter"), at)
    return at if own is None or same(own, laravel.run(lambda: laravel.config.get("cache.default"), at)) else None


def _is_same_text(one: Value, other: Value) -> bool:
    if isinstance(one, Symbol) and isinstance(other, Symbol):
        return one.part == other.part
    if isinstance(one, Unknown) and isinstance(other, Unknown) and one.inputs and type(one) is type(other):
        return len(one.inputs) == len(other.inputs) and all(map(_is_same_text, one.inputs, other.inputs))
    return same(one, other)


def _may_be_counted(laravel: Context, run: Run, asked: Command, futile: list[Command]) -> bool:
    """By code that we do not have, by a throttle, or by code of the app's that this run did not reach."""
    given = (value for foreign in run.visit.all(ForeignValue) for value in foreign.call.all_arguments())
    if any(_is_same_text(value, key) for value in given for key in options(asked.key)):
        return True
    uses, named = key_uses(laravel), laravel.shared(Limiters).defined
    others = [each for each in run.visit.all(Command) if each.verb is Verb.ADD]
    for key in asked.keys:
        word = _longest_word(key)
        if (is_reshaped(asked.key) and _start(key).startswith(tuple(named))) or not (word or _is_own(uses, key, asked)):
            return True
        for use in uses.counts:
            ran = [each for each in others if (use.at.file, use.at.end) == (each.at.file, each.at.end)]
            is_settled = any(each in futile or (use.start and _is_known(each)) for each in ran)
            if not is_settled and _may_count(uses, use, key, asked):
                return True
    return False


def _is_own(uses: KeyUses, key: Key, asked: Command) -> bool:
    """Of a key with no word in it: neither a throttle, which hashes, nor a package's login is likely to have it."""
    kinds = {part.kind for part in key} - {Part.CONSTANT, Part.ADDRESS, Part.USER}
    if kinds == {Part.INPUT}:
        return b"login" not in uses.sources.get(asked.at.file, b"").lower()
    return not kinds and not is_reshaped(asked.key)


def _may_count(uses: KeyUses, use: KeyUse, key: Key, asked: Command) -> bool:
    """A key that is built elsewhere can be this one only if its text, or the class that has it, can get there."""
    start, word = _start(key), _longest_word(key).encode()
    if use.start:
        is_open = not key or key[0].kind is Part.UNKNOWN
        return is_open or (bool(start) and (start.startswith(use.start) or use.start.startswith(start)))
    name = asked.at.file.rpartition("/")[2].partition(".")[0].encode()
    if not word or use.at.file == asked.at.file or name in uses.sources[use.at.file]:
        return True
    quoted = re.compile(rb"""['"]%s""" % re.escape(start.encode()) if start else re.escape(word))
    here = len(quoted.findall(uses.sources.get(asked.at.file, b"")))
    return here != 1 or any(quoted.search(source) for path, source in uses.sources.items() if path != asked.at.file)


def _is_known(command: Command) -> bool:
    return all(part.kind is not Part.UNKNOWN for key in command.keys for part in key)


def _start(key: Key) -> str:
    return key[0].name if key and key[0].kind is Part.CONSTANT else ""


def _longest_word(key: Key) -> str:
    words = (word for part in key if part.kind is Part.CONSTANT for word in re.findall(r"[A-Za-z][\w-]+", part.name))
    return max(words, key=len, default="")
