"""Recognising a limiter in the commands and refusals that a run left behind."""

from __future__ import annotations

import re
from collections.abc import Callable

from auditor.laravel.extract.limiters.inputs import as_typed, vettings_of
from auditor.laravel.extract.limiters.letter_case import tries_password
from auditor.laravel.extract.limiters.refusals import refusals_of, refusing
from auditor.laravel.extract.pipeline import Passed
from auditor.laravel.extract.runs import Run, null_user
from auditor.laravel.framework.cache.commands import COUNTING, Command, Locked, Stored, Verb
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.symbols import (
    Departure,
    ForeignValue,
    computed_key,
    ingredients,
    is_reshaped,
    paired_off,
    parts_in,
    whole_number,
)
from auditor.laravel.runtime.vocabulary import Vocabulary
from auditor.model.effects import Backend, HandLimiter, ScriptCall, Tally
from auditor.model.keys import Key, Limit, Part, is_chosen, is_shared
from auditor.model.limiters import Answer, LostLimit, Slip
from auditor.php.evaluation.paths import Guard
from auditor.php.values import Array, OneOf, Unknown, Value, same
from auditor.php.values.objects import Object, Thrown
from auditor.source.span import Span

# Runs the same code again, with this many requests already counted.
Trial = Callable[[int], Run]


PAST_ANY_LIMIT = 10**12
_ASKS = (Verb.READ, Verb.EXISTS, Verb.ADD)
_CLIENTS = Vocabulary("http *client *api *sdk openai* artisan")
_MAX_EVENTS = 300  # a run that did more is not repeated with more of its helpers
_STORES = Vocabulary("*cache *redis")
# A helper may show a key to be sound: it calls another service, or looks the value up.
_CLEARS_KEY = Vocabulary("http *client openai* exists *orfail has missing decrypt*")


def recognise(
    laravel: Context, name: str, guest: Run, user: Run, trial: Trial, *, likely: bool = False
) -> HandLimiter | None:
    """None unless the code counts in a store and refuses. Middleware that is `likely` to may refuse in any way."""
    runs = (user,) if guest is user else (guest, user)
    sides = [_Counting(run) for run in runs]
    if likely and not any(side.limits_requests for side in sides) and (place := _stops_at(user, trial)):
        sides = [_Counting(run, place) for run in runs]
    if not any(side.limits_requests for side in sides) and (place := _turns_away_at(user, trial)):
        sides = [_Counting(run, place) for run in runs]
    limiting = [side for side in sides if side.limits_requests]
    lost = _lost(laravel, user)
    if not limiting or any(each.slip is Slip.COUNTED_WHEN_FULL for each in lost):
        unlimited = Answer(((),))
        is_the_fault = lost and not tries_password(user)  # a login with no limit is reported as that
        return HandLimiter(name, lost[0].limit.at, unlimited, unlimited, lost=lost) if is_the_fault else None
    commands = limiting[-1].run.visit.all(Command)
    for command in limiting[-1].counted:
        if command.verb is Verb.OPAQUE and not any(each.scripted and _same_key(each, command) for each in commands):
            laravel.blind(command.at, f"We cannot tell how {name} limits requests: we do not have this script's text.")
    answers = [side.answer(trial if side.run is user else None) for side in sides]
    tallies = {(tally.at, tally.is_log, tally.expires): tally for side in limiting for tally in side.tallies()}
    scripts = {script.at: script for side in limiting for script in side.run.visit.all(ScriptCall)}
    return HandLimiter(
        name,
        limiting[-1].counted[0].at,
        answers[0],
        answers[-1],
        lost=lost,
        calls_out=any(
            each.first.cls and each.first.cls.short_name in _CLIENTS for each in user.visit.all(ForeignValue)
        ),
        silent=not any(side.tells_client for side in limiting),
        tallies=tuple(tallies.values()),
        scripts=tuple(scripts.values()),
    )


def second_look(limiter: HandLimiter | None, run: Run) -> Vocabulary | None:
    """Names in helpers that the run left out, and that may change the verdict."""
    if len(run.visit.events) > _MAX_EVENTS:
        return None
    if limiter is None:
        return _STORES if tries_password(run) and not run.followed else None
    keys = [limit.key for outcome in limiter.guest.outcomes for limit in outcome]
    is_suspect = any(map(is_shared, keys)) or any(is_chosen(part) for key in keys for part in key)
    return _CLEARS_KEY if is_suspect else None


def _lost(laravel: Context, run: Run) -> tuple[LostLimit, ...]:
    if all(command.backend is not Backend.RATE_LIMITER for command in run.visit.all(Command)):
        return ()
    from auditor.laravel.extract.limiters.lost import lost_limits

    return tuple({each.limit.at: each for each in reversed(list(lost_limits(laravel, run)))}.values())


def _turns_away_at(run: Run, trial: Trial) -> Span | None:
    """The command on whose count code gives up: with a 429 as a value, on the password, or on raising that count."""
    commands = run.visit.all(Command)
    written = [command for command in commands if command.verb in COUNTING]
    asked = [each for each in commands if each.verb in _ASKS and any(_same_key(each, w) for w in written)]
    for departure in run.visit.all(Departure) if asked else ():
        command = next((each for each in asked if each.decides(departure.guard.condition)), None)
        if command and (_holds_429(departure.value) or _spares_password(run, trial)):
            return command.at
    raised = [each for each in written if _adds_one(run, each, [read for read in asked if _same_key(read, each)])]
    return next(
        (each.at for each in asked for write in raised if _same_key(each, write) and write.hangs_on(each)), None
    )


def _adds_one(run: Run, write: Command, reads: list[Command]) -> bool:
    sums = (part for each in run.visit.all(Stored) if each.at == write.at for part in ingredients(each.value))
    return any(read.decides(each) for each in sums if any(same(term, 1) for term in each.inputs) for read in reads)


def _spares_password(run: Run, trial: Trial) -> bool:
    return tries_password(run) and not tries_password(trial(PAST_ANY_LIMIT))


def _holds_429(value: Value, depth: int = 3) -> bool:
    """In a list, in a result or an exception of the app's, or among what one of a package's is made with."""
    if isinstance(value, ForeignValue):
        inner = [given for call in value.calls() for given in call.all_arguments()]
    elif isinstance(value, Object):
        inner = list(value.properties.values())
    else:
        inner = value.values() if isinstance(value, Array) else list(value.inputs) if isinstance(value, OneOf) else []
    return same(value, 429) or (depth > 0 and any(_holds_429(each, depth - 1) for each in inner))


def _stops_at(run: Run, trial: Trial) -> Span | None:
    """The command after which middleware stops a request, once the count is high."""
    if not run.visit.all(Passed) or not run.visit.all(Command):
        return None
    visit = trial(PAST_ANY_LIMIT).visit
    asked = (command.at for command in reversed(visit.all(Command)) if command.verb in (Verb.READ, Verb.ADD))
    return None if visit.all(Passed) else next(asked, None)


class _Counting:
    def __init__(self, run: Run, stops_at: Span | None = None) -> None:
        self.run = run
        self._commands = run.visit.all(Command)
        self._conditions = [self._reasons(reply.guards) for reply in refusing(run)]
        self._deciding = [command for conditions in self._conditions for command in self._last_to_decide(conditions)]
        self._deciding += (command for command in self._commands if command.at == stops_at)
        self._deciding = [each for command in self._deciding for each in self._behind_ban(command) or [command]]
        self.counted = self._counted()

    @property
    def limits_requests(self) -> bool:
        """Code that asks Laravel's limiter is one however it refuses: a login form answers with a validation error."""
        checks = any(command.verb is Verb.CHECK for command in self._commands)
        return bool(self.counted) and bool(self._conditions or self._deciding or checks)

    @property
    def tells_client(self) -> bool:
        """Whether what the count says reaches the response, or is the reason for leaving with something."""
        departures = (each for each in self.run.visit.all(Departure) if each.value is not None)
        outcomes = [each.guard.condition for each in departures if not isinstance(each.value, bool)]
        asking = [*self._deciding, *(command for command in self._commands if command.verb is Verb.CHECK)]
        result = None if isinstance(self.run.result, Thrown) else self.run.result
        return bool(self._conditions) or any(each.decides(value) for each in asking for value in (*outcomes, result))

    def answer(self, trial: Trial | None) -> Answer:
        slots = [[self._limit(command, key, trial) for key in command.keys] for command in self.counted]
        crash = null_user(self.run)
        return Answer(() if crash and not slots else tuple(paired_off(slots)), crash, refusals_of(self.run))

    def tallies(self) -> list[Tally]:
        return [
            Tally(
                command.at,
                command.keys[0],
                command.backend,
                is_log=command.verb is Verb.APPEND,
                expires=self._expires(command),
                read_at=read.at if (read := self._stale_read(command)) else None,
                is_flag=read is not None and self._is_flag(read),
                timestamp_member=_member_is_time(command),
            )
            for command in self.counted
        ]

    def _reasons(self, guards: tuple[Guard, ...]) -> list[Unknown]:
        """The conditions of a refusal, without those that only say that the cache had nothing."""
        reads = {command.at for command in self._commands if command.verb in (Verb.READ, Verb.EXISTS)}
        missed = [
            each
            for each in guards[:-1]
            if each.holds is False and not each.condition.inputs and each.condition.at in reads
        ]
        return [each.condition for each in guards if not any(each is miss for miss in missed)]

    def _behind_ban(self, asked: Command) -> list[Command]:
        """Where the key that is asked for is a ban: the reads of the count on which it is set."""
        bans = [each for each in self._on_key(asked) if each.verb is Verb.SET]
        reads = (each for each in self._commands if each.verb is Verb.READ and not _same_key(each, asked))
        counts = (read for read in reads if any(each.verb is Verb.SET for each in self._on_key(read)))
        return [read for read in counts if bans and all(ban.hangs_on(read) for ban in bans) and self._is_flag(asked)]

    def _is_flag(self, read: Command) -> bool:
        return read.verb is Verb.EXISTS or self._is_only_tested(read)

    def _is_only_tested(self, read: Command) -> bool:
        """Whether code gives up on its reply as such, with no comparison."""
        conditions = (each.guard.condition for each in self.run.visit.all(Departure))
        return any(condition.at == read.at and not condition.inputs for condition in conditions)

    def _last_to_decide(self, conditions: list[Unknown]) -> list[Command]:
        """The commands whose replies settle the innermost condition that any of them settles."""
        for condition in reversed(conditions):
            if deciding := [command for command in self._commands if command.decides(condition)]:
                return deciding
        return []

    def _counted(self) -> list[Command]:
        """For each key that counts requests, the command that does so. A key that only stores something is left out."""
        consulted = self._deciding + [command for command in self._commands if command.verb is Verb.CHECK]
        writes = [command for command in self._commands if command.verb in COUNTING]
        counting = [write for write in writes if any(_same_key(write, command) for command in consulted)]
        counting = counting or [write for write in writes if write.scripted]
        # Beside a count for each client, a flag is a ban and a shared key is a statistic.
        counting = [write for write in counting if write.verb not in (Verb.SET, Verb.CLAIM)] or counting
        counting = [write for write in counting if not (write.scripted and is_shared(write.keys[0]))] or counting
        return list({write.keys[0]: write for write in reversed(counting)}.values())[::-1]

    def _on_key(self, counted: Command) -> list[Command]:
        return [command for command in self._commands if _same_key(command, counted)]

    def _limit(self, counted: Command, key: Key, trial: Trial | None) -> Limit:
        commands = self._on_key(counted)
        lifetimes = [command.seconds for command in commands if command.seconds is not None]
        limits = [command.limit for command in commands if command.verb is Verb.CHECK]
        fewest, attempts = counted.admits or (None, whole_number(limits[0]) if limits else self._tried_out(trial))
        return Limit(
            attempts,
            whole_number(lifetimes[0]) if lifetimes else None,
            key,
            counted.at,
            counted.at,
            fewest=None if fewest == attempts else fewest,
            vetted=vettings_of(counted.key, self.run),
            as_typed=as_typed(counted.key, self.run),
            hashed=is_reshaped(counted.key),
        )

    def _tried_out(self, trial: Trial | None) -> int | None:
        """Whether `> 5` admits five or six depends on the order of commands, so the counts around it are tried."""
        plain = all(_same_key(each, self.counted[0]) and not each.scripted for each in self._deciding)
        if trial is None or not (plain and self._deciding and self._conditions):
            return None
        compared = (
            value for each in self._conditions[0][-1:] for unknown in ingredients(each) for value in unknown.inputs
        )
        bound = next((number for value in compared if (number := whole_number(value))), 1)
        refused = {count: bool(refusing(trial(count))) for count in range(max(0, bound - 2), bound + 2)}
        return next((count for count in refused if refused[count] and refused.get(count - 1) is False), None)

    def _expires(self, counted: Command) -> bool | None:
        commands = self._on_key(counted)
        if any(command.seconds is not None for command in commands):
            return True
        stray = [each for each in self._commands if each.verb is Verb.EXPIRE and not self._is_counted(each)]
        taken_back = any(command.verb in (Verb.SUBTRACT, Verb.OTHER) for command in commands)
        doubtful = (
            taken_back or counted.verb is Verb.OPAQUE or (stray and any(map(_has_doubtful_key, (counted, *stray))))
        )
        return None if doubtful else False

    def _is_counted(self, command: Command) -> bool:
        return any(_same_key(command, counted) for counted in self.counted)

    def _stale_read(self, counted: Command) -> Command | None:
        """The read that admits a request before the request is counted."""
        locked = self.run.visit.all(Locked) or any(map(_is_lock, self._commands))
        if locked or counted.backend in (Backend.RATE_LIMITER, Backend.REDIS_LIMITER):
            return None
        deciding = [
            command for command in self._deciding if _same_key(command, counted) and command.verb is not Verb.EXPIRE
        ]
        earlier = self._commands[: self._commands.index(counted)]
        apart = [each for each in earlier if not each.scripted and (each.batch is None or each.batch != counted.batch)]
        stale = all(each in apart and each.verb in (Verb.READ, Verb.EXISTS) for each in deciding)
        counts = (command.verb is Verb.ADD and not is_shared(command.keys[0]) for command in earlier)
        is_ban = counted.verb is Verb.SET and any(counts)
        return deciding[0] if deciding and stale and not is_ban else None


def _same_key(one: Command, other: Command) -> bool:
    return one.backend is other.backend and not set(one.keys).isdisjoint(other.keys)


def _is_lock(command: Command) -> bool:
    return command.verb is Verb.CLAIM and any(re.search("(?<!b)lock|mutex", part.name) for part in command.keys[0])


def _has_doubtful_key(command: Command) -> bool:
    return any(part.kind is Part.UNKNOWN for key in command.keys for part in key)


def _member_is_time(command: Command) -> bool:
    member = command.member
    if isinstance(member, Array):  # [member => score]
        member = computed_key(member)
    parts = parts_in(member) - {part for key in command.keys for part in key if part.kind is not Part.TIME}
    return {part.kind for part in parts} == {Part.TIME}
