"""What code asks of the store that holds its counts, in terms that Redis, the cache and the rate limiter share."""

from __future__ import annotations

from enum import Enum, auto
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.symbols import ForeignValue, ingredients, keys_of
from auditor.model.effects import Backend
from auditor.model.keys import Key
from auditor.model.release import Feature
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.paths import Guard
from auditor.php.values import Unknown, Value
from auditor.php.values.operators import BINARY
from auditor.source.span import Span
from auditor.wording import BACKENDS


class Verb(Enum):
    READ = auto()  # the count
    EXISTS = auto()
    CHECK = auto()  # compare the count with `limit`, as Laravel's own limiters do
    ADD = auto()  # one more, in a single step
    APPEND = auto()  # one more entry in a list or a set
    SET = auto()
    CLAIM = auto()  # set, unless the key is there
    EXPIRE = auto()
    SUBTRACT = auto()
    OTHER = auto()  # a command that we do not model, which may do anything to its key
    OPAQUE = auto()  # a script that we cannot read


COUNTING = frozenset((Verb.ADD, Verb.APPEND, Verb.SET, Verb.CLAIM, Verb.OPAQUE))
_SECONDS_IN = {"addsecond": 1, "addminute": 60, "addhour": 3600, "addday": 86400, "addweek": 604800}


class Command(Struct, frozen=True, eq=False, dict=True):
    verb: Verb
    backend: Backend
    key: Value
    at: Span
    seconds: Value = None  # the lifetime that it gives the key
    limit: Value = None
    member: Value = None  # of a sorted set
    scripted: bool = False
    admits: tuple[int, int] | None = None  # the fewest and the most requests that its script lets the key count
    batch: Span | None = None  # the start of the pipeline or the transaction that it is in
    asks_if_full: bool = False  # its reply is true once the limit is reached
    guards: tuple[Guard, ...] = ()  # the conditions on which code gets to it

    @cached_property
    def keys(self) -> list[Key]:
        return keys_of(self.key)

    def decides(self, condition: Value) -> bool:
        return any(unknown.at == self.at for unknown in ingredients(condition))

    def hangs_on(self, other: Command) -> bool:
        return any(other.decides(guard.condition) for guard in self.guards)


class Stored(Struct, frozen=True, eq=False):
    """Code keeps a value of its own in the default cache store."""

    key: Value
    value: Value
    at: Span


class Locked(Struct, frozen=True):
    """Code takes a lock or watches a key, so the commands that follow cannot interleave."""


def issue(laravel: Context, call: Call, command: Command) -> Value:
    """Note a command and give its reply, which is unknown unless a count is being tried out."""
    visit = laravel.visit
    if visit.serving:
        visit.events.append(replace(command, guards=laravel.vm.paths.guards))
    if visit.count is not None:
        count = visit.count + sum(earlier.verb in (Verb.ADD, Verb.APPEND) for earlier in visit.all(Command))
        if command.verb in (Verb.READ, Verb.ADD):
            return count
        if command.verb in (Verb.EXISTS, Verb.CLAIM):
            return (count > 0) is (command.verb is Verb.EXISTS)
    return Unknown(f"comes from {BACKENDS[command.backend]}", call.at)


def cache_seconds(laravel: Context, lifetime: Value) -> Value:
    """A lifetime that is given to the cache or to the rate limiter."""
    if isinstance(lifetime, ForeignValue):
        return _seconds_from_now(lifetime)
    if lifetime is None or laravel.release.newest_has(Feature.CACHE_IN_SECONDS):
        return lifetime
    return BINARY["*"](lifetime, 60)


def _seconds_from_now(moment: ForeignValue) -> Value:
    """Of `now()->addMinutes(15)` and its like. Anything else stays as it is."""
    *steps, first = moment.calls()
    total: Value = 0
    for step in steps:
        unit = _SECONDS_IN.get(step.name.lower().removesuffix("s"))
        if unit is None:
            return moment
        total = BINARY["+"](total, BINARY["*"](step.arg(0, "value", 1), unit))
    return total if steps and first.name.lower() == "now" else moment


def count_up_to(laravel: Context, call: Call, backend: Backend, key: Value, limit: Value, seconds: Value) -> Value:
    """One of Laravel's own limiters checks and counts a request. Gives its verdict."""
    verdict = issue(laravel, call, Command(Verb.CHECK, backend, key, call.at, limit=limit))
    issue(laravel, call, Command(Verb.ADD, backend, key, call.at, seconds))
    return verdict
