"""Redis, as a place to count in: through Laravel's connection, its client or a script."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec.structs import replace

from auditor.laravel.framework.cache.commands import Command, Locked, Verb, count_up_to, issue
from auditor.laravel.framework.support.conditionable import choose
from auditor.laravel.runtime.aliases import also_named
from auditor.laravel.runtime.context import Component, Context
from auditor.laravel.runtime.symbols import ForeignValue, Symbol, parts_in, whole_number
from auditor.laravel.runtime.unmodelled import has_callback
from auditor.laravel.runtime.vocabulary import Vocabulary
from auditor.model.effects import Backend, ScriptCall
from auditor.model.keys import Part
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.functions import Invokable
from auditor.php.values import Array, Text, Unknown, Value, options
from auditor.php.values.operators import BINARY
from auditor.source.span import Span

_VERBS = {
    name: verb
    for verb, names in {
        Verb.READ: "get hget hmget hgetall llen lrange scard zcard zcount zrange zrangebyscore",
        Verb.EXISTS: "exists",
        Verb.ADD: "incr incrby incrbyfloat hincrby hincrbyfloat",
        Verb.APPEND: "zadd lpush rpush sadd",
        Verb.SET: "set setex psetex hset hmset",
        Verb.CLAIM: "setnx",
        Verb.EXPIRE: "expire pexpire expireat pexpireat",
        Verb.SUBTRACT: "decr decrby zrem srem",
    }.items()
    for name in names.split()
}


_HARMLESS = Vocabulary("""
    ttl pttl del unlink hdel ltrim lpop rpop zremrange* zrevrange* zscore smembers sismember type keys scan publish
    ping connect pconnect auth select close getoption getlasterror
""")


def _command(name: str, arguments: Sequence[Value], at: Span, *, batch: Span | None = None) -> Command | None:
    if name in _HARMLESS or not arguments:
        return None
    verb, (key, *rest) = _VERBS.get(name, Verb.OTHER), arguments
    seconds = member = None
    if (verb is Verb.EXPIRE or name.endswith("setex")) and rest:
        seconds = _seconds(rest[0], at, in_milliseconds=name[0] == "p", moment=name.endswith("at"))
    elif name == "set":
        verb, seconds = _set_options(rest[1:], at)
    elif name == "zadd" and rest:
        member = rest[-1]
    return Command(verb, Backend.REDIS, key, at, seconds, member=member, batch=batch)


def _seconds(lifetime: Value, at: Span, *, in_milliseconds: bool, moment: bool) -> Value:
    if moment or lifetime is None:
        return Unknown("is a lifetime that is not given as a duration", at)
    return BINARY["/"](lifetime, 1000) if in_milliseconds else lifetime


def _set_options(given: list[Value], at: Span) -> tuple[Verb, Value]:
    """They come as words (`'EX', 60, 'NX'`), as an array or as a bare number of seconds."""
    if given and isinstance(given[0], Array):
        given = [each for name, value in given[0].entries.items() for each in (name, value)]
    words = [each.lower() if isinstance(each, str) else "" for each in given]
    verb = Verb.CLAIM if "nx" in words else Verb.SET
    for word, lifetime in zip(words, given[1:], strict=False):
        if word in ("ex", "px", "exat", "pxat"):
            return verb, _seconds(lifetime, at, in_milliseconds=word == "px", moment=word.endswith("at"))
    return verb, given[0] if len(given) == 1 and not words[0] else None


class Redis(Component):
    NAME = "Illuminate\\Redis\\RedisManager"
    _replies: tuple[Value, ...] = ()

    def php_connection(self, call: Call) -> Value:
        return self

    def php_command(self, call: Call) -> Value:
        name, arguments = call.arg(0, "method"), call.arg(1, "parameters", Array({}))
        if not isinstance(name, str) or not isinstance(arguments, Array):
            return call.unfollowed("Redis")
        return self.vm.send(self, name, call.at, *arguments.values())

    def php_execute_raw(self, call: Call) -> Value:
        words = listed.values() if isinstance(listed := call.arg(0, "parameters"), Array) else call.args
        return self.php_command(call.with_arguments(*words[:1], Array.of(words[1:])))

    def php_multi(self, call: Call) -> Value:
        self.laravel.visit.batch, self._replies = call.at, ()
        if not isinstance(callback := call.arg(0, "callback"), Invokable):
            return self
        self.vm.call(callback, call.at, self)
        return self.php_exec(call)

    def php_exec(self, call: Call) -> Value:
        self.laravel.visit.batch = None
        return Array.of(self._replies)

    def php_mget(self, call: Call) -> Value:
        keys = listed.values() if isinstance(listed := call.arg(0, "keys"), Array) else call.args
        return self._reply(
            Array.of(issue(self.laravel, call, Command(Verb.READ, Backend.REDIS, key, call.at)) for key in keys)
        )

    def php_watch(self, call: Call) -> Value:
        self.laravel.visit.events.append(Locked())
        return True

    def php_time(self, call: Call) -> Value:
        return Symbol(Part.TIME, "", call.at)

    def php_script(self, call: Call) -> Value:
        """The script stands in for its own digest."""
        return call.arg(1, "script", call.unknown("Redis"))

    def php_eval(self, call: Call) -> Value:
        script, declared, values = _script_of(call), call.arg(1, "numberOfKeys", 0), call.args[2:]
        if isinstance(declared, Array):  # as the phpredis client takes them
            values = declared.values()
            declared = call.arg(2, "num_keys", 0)
        if self.laravel.visit.serving:
            self.laravel.visit.events += _script_events(script, whole_number(declared), values, call.at)
        return self._reply(call.unknown("Redis"))

    def php_throttle(self, call: Call) -> Value:
        return _DurationBuilder(self.laravel, call.arg(0, "name"))

    def php_funnel(self, call: Call) -> Value:
        return call.unfollowed("Redis")

    php_client = php_connection
    php_raw_command = php_execute_raw
    php_transaction = php_pipeline = php_multi
    php_execute = php_exec
    php_evalsha = php_eval

    def missing_method(self, call: Call) -> Value:
        if has_callback(call):
            return call.unfollowed("Redis")
        command = _command(call.name.lower(), call.args, call.at, batch=self.laravel.visit.batch)
        return self._reply(call.unknown("Redis") if command is None else issue(self.laravel, call, command))

    def _reply(self, reply: Value) -> Value:
        """A batch keeps its replies until it ends."""
        if self.laravel.visit.batch is None:
            return reply
        self._replies += (reply,)
        return self


def _script_of(call: Call) -> Value:
    """A digest stands for a script that the caller has in a variable, a constant or a property."""
    script, frame = call.arg(0, "script"), call.frame
    if call.name.lower() != "evalsha" or not isinstance(script, str) or frame is None:
        return script
    at_hand = [frame.lookup(name) for name in frame.variables]
    for cls in frame.cls.lineage if frame.cls else ():
        if cls.body is not None:
            at_hand += map(cls.constant, cls.body.members.constants)
            at_hand += map(cls.default, cls.body.members.properties)
    return next((text for text in at_hand if isinstance(text, str) and _digest(text) == script.lower()), script)


def _digest(script: str) -> str:
    from hashlib import sha1

    return sha1(script.encode(errors="surrogateescape"), usedforsecurity=False).hexdigest()


def _script_events(script: Value, declared: int | None, values: list[Value], at: Span) -> list[object]:
    from auditor.laravel.framework.cache.lua import Script

    spread = bool(values) and _is_bare(values[-1])
    given = None if spread else len(values)
    numbers = (place for place, value in enumerate(values[: declared or 0], 1) if _is_number(value))
    number_as_key = next(numbers, None)
    pieces = script.inputs if isinstance(script, Text) else (script,)
    if not any(isinstance(piece, str) and "redis." in piece for piece in pieces):
        key = values[0] if values else Unknown("is a key inside a script", at)
        return [
            ScriptCall(at, declared, given, None, None, number_as_key),
            Command(Verb.OPAQUE, Backend.REDIS, key, at),
        ]
    lua = Script(pieces, values, declared or 0, at)
    commands = filter(None, (_command(name, arguments, at) for name, arguments in lua.calls()))
    call = ScriptCall(at, declared, given, lua.highest("KEYS"), lua.highest("ARGV"), number_as_key)
    return [call, *(replace(command, scripted=True, admits=lua.limits.of(command.key)) for command in commands)]


def _is_bare(value: Value) -> bool:
    """Whether nothing is known of a value, so that it could as well be an array that was spread."""
    is_plain = isinstance(value, Unknown) and not value.inputs
    return is_plain and not isinstance(value, Symbol) and all(part.kind is Part.UNKNOWN for part in parts_in(value))


def _is_number(value: Value) -> bool:
    if isinstance(value, int | float):
        return True
    is_time = {part.kind for part in parts_in(value)} == {Part.TIME}
    return is_time and all(type(option) in (Unknown, Symbol, ForeignValue) for option in options(value))


class _DurationBuilder(Component):
    """Redis::throttle($name)->allow(10)->every(60)->then(...)"""

    NAME = "Illuminate\\Redis\\Limiters\\DurationLimiterBuilder"

    def __init__(self, laravel: Context, key: Value) -> None:
        super().__init__(laravel)
        self._key = key

    def php_then(self, call: Call) -> Value:
        allowed = count_up_to(
            self.laravel, call, Backend.REDIS_LIMITER, self._key, self.get("allow"), self.get("every")
        )
        passing, failing = call.arg(0, "callback"), call.arg(1, "failure")
        return choose(call, allowed, lambda: self.vm.call(passing, call.at), lambda: self.vm.call(failing, call.at))

    def missing_method(self, call: Call) -> Value:
        self.set(call.name.lower(), call.first_argument())
        return self


class DurationLimiter(Component):
    NAME = "Illuminate\\Redis\\Limiters\\DurationLimiter"

    def php_construct(self, call: Call) -> Value:
        for position, name in enumerate(("name", "maxLocks", "decay"), 1):
            self.set(name, call.arg(position, name))
        return None

    def php_acquire(self, call: Call) -> Value:
        return count_up_to(
            self.laravel, call, Backend.REDIS_LIMITER, self.get("name"), self.get("maxLocks"), self.get("decay")
        )


MODELS = [
    *also_named(
        Redis,
        "Illuminate\\Contracts\\Redis\\Connection",
        "Illuminate\\Contracts\\Redis\\Factory",
        "Illuminate\\Redis\\Connections\\Connection",
    ),
    DurationLimiter,
]
