"""What a subclass of ThrottleRequests does otherwise than its parent."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from auditor.laravel.extract.limiters.inputs import vettings_of
from auditor.laravel.extract.limiters.refusals import refusals_of
from auditor.laravel.extract.pipeline import Passed, handle
from auditor.laravel.extract.runs import ByRoute, Run, as_both, null_user, perform
from auditor.laravel.framework.cache.commands import Command, Verb
from auditor.laravel.framework.cache.limiters import Limiters
from auditor.laravel.framework.routing.throttle_methods import NamedLimiterUsed
from auditor.laravel.runtime import illuminate
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.symbols import whole_numbers
from auditor.laravel.runtime.visit import Visit
from auditor.model.keys import CHOSEN_BY_CLIENT, Key, KeyPart, Part, VettedPart, plain_key
from auditor.model.limiters import MissedName
from auditor.model.parameters import read_parameters, split_parameters
from auditor.model.release import Feature
from auditor.model.routes import Override, Route, Throttle
from auditor.php.evaluation.functions import Method
from auditor.php.syntax import field
from auditor.php.values import Value
from auditor.source.span import Span

if TYPE_CHECKING:
    from auditor.laravel.runtime.visit import Question
    from auditor.model.limiters import Refusal
    from auditor.php.evaluation.classes import PhpClass


class _CannotTell(Exception):
    """The message completes "We cannot tell ..." for the user."""


class Subclass:
    """One subclass with one set of parameters. `methods` are those of its own that can change the key or the limit."""

    def __init__(self, laravel: Context, cls: PhpClass, methods: list[Method], throttle: Throttle) -> None:
        self._laravel = laravel
        self._cls = cls
        self._at = _heading_of(methods[0])
        self._throttle = throttle
        self._in_doubt = False
        self.refusals: tuple[Refusal, ...] = ()
        self.vetted: tuple[VettedPart, ...] = ()
        self.missed: MissedName | None = None
        self._anywhere, questions = self._work_out(None)
        self._by_route = ByRoute(self._work_out) if questions and self._in_doubt else None

    def on(self, route: Route | None) -> Override | None:
        override = self._by_route.on(route) if self._by_route and route else self._anywhere
        if isinstance(override, str):
            self._laravel.blind(self._at, f"We cannot tell {override}.")
            return Override(unreadable=True)
        return override

    @property
    def depends_on_route(self) -> bool:
        return self._by_route is not None

    def _work_out(self, route: Route | None) -> tuple[Override | str | None, list[Question]]:
        parameters = None if self._throttle.bare else self._throttle.parameters
        guest, user = as_both(self._laravel, partial(self._handle, parameters), self._at, route)
        questions = user.visit.questions + guest.visit.questions
        self.refusals = self.refusals or refusals_of(user)
        self.vetted = self.vetted or tuple(each for check in _checks(guest) for each in vettings_of(check.key, guest))
        self.missed = self.missed or next(iter(guest.visit.all(MissedName)), None)
        self._in_doubt |= any(len(run.visit.all(Passed)) > 1 for run in (guest, user))
        try:
            return self._override(guest, user), questions
        except _CannotTell as doubt:
            self._in_doubt = True
            return str(doubt), questions

    def _handle(self, parameters: str | None) -> Value:
        laravel = self._laravel
        instance = laravel.vm.host.instance(self._cls)
        instance.set("limiter", laravel.container.make(illuminate.RATE_LIMITER, self._at))
        laravel.container.build(self._cls, self._at, instance=instance)
        return handle(laravel, instance, parameters, self._at)

    def _override(self, guest: Run, user: Run) -> Override | None:
        runs, name = (guest, user), self._cls.short_name
        if any(run.visit.all(NamedLimiterUsed) for run in runs):
            return None
        if guest.visit.all(MissedName):
            return Override(unreadable=True)
        counting = [(signed_in, run) for signed_in, run in zip((False, True), runs, strict=True) if _checks(run)]
        if not counting:
            if all(run.followed and run.visit.all(Passed) for run in runs):
                return Override(idle=True)
            raise _CannotTell(f"how {name} counts requests")
        if self._throttle.parameters in self._laravel.shared(Limiters).defined:
            raise _CannotTell(f"what {name} makes of the limiter '{self._throttle.parameters}': it does not look it up")
        (guest_key, attempts, seconds), (user_key, user_attempts, _) = (
            self._differences(signed_in, dict(counting).get(signed_in, counting[0][1])) for signed_in in (False, True)
        )
        if attempts is not None and user_attempts is None:
            user_attempts = self._declared(True)[0]
        override = Override(
            guest_key,
            user_key,
            attempts,
            seconds=seconds,
            user_attempts=user_attempts,
            at=self._at,
            null_user=null_user(guest),
            drops_prefix=self._drops_prefix(counting[0][1]),
        )
        return None if override == Override(at=self._at) else override

    def _drops_prefix(self, run: Run) -> bool:
        """Whether two prefixes give one key. An unknown part may hold the prefix."""
        if self._laravel.release.has(Feature.THROTTLE_PREFIX) is False:
            return False
        limit, window, _ = split_parameters(self._throttle.parameters, self._throttle.bare)
        action = partial(self._handle, f"{limit},{window},another-prefix")
        other = perform(self._laravel, Visit(run.visit.signed_in, run.visit.route), action, self._at)
        keys, other_keys = ({key for check in _checks(each) for key in check.keys} for each in (run, other))
        return keys == other_keys and all(part.kind is not Part.UNKNOWN for key in keys for part in key)

    def _declared(self, signed_in: bool) -> tuple[int | None, int, str]:
        throttle, laravel = self._throttle, self._laravel
        reading = read_parameters(
            throttle.parameters, throttle.bare, laravel.release, signed_in, laravel.shared(Limiters).defined
        )
        return reading.attempts, reading.seconds, reading.prefix

    def _differences(self, signed_in: bool, run: Run) -> tuple[Key | None, int | None, int | None]:
        """The key, the limit and the window, each None where it is what the parent would make of the parameters."""
        attempts, seconds, prefix = self._declared(signed_in)
        checks, inherited = _checks(run), plain_key(self._laravel.release, signed_in)
        keys = list(dict.fromkeys(_without(prefix, key) for check in checks for key in check.keys))
        known = [key for key in keys if _tells_who_shares(key)]
        self._in_doubt |= len(keys) > 1
        if not known:
            raise _CannotTell(f"whom {self._cls.short_name} counts")
        key = min(known, key=lambda key: (all(part.kind not in CHOSEN_BY_CLIENT for part in key), key != inherited))
        windows = [command.seconds for command in run.visit.all(Command) if command.verb is Verb.ADD]
        limit = self._number([check.limit for check in checks], attempts, "limit")
        return None if key == inherited else key, limit, self._number(windows, seconds, "window")

    def _number(self, values: list[Value], declared: int | None, noun: str) -> int | None:
        """The smallest that it can be. Text that comes through unchanged is judged as the parameter that it is."""
        changed = [value for value in values if not (isinstance(value, str) and value in self._throttle.parameters)]
        numbers = {number for value in changed for number in whole_numbers(value)}
        self._in_doubt |= len(numbers) > 1
        if numbers == {None} or not values:
            raise _CannotTell(f"what {noun} {self._cls.short_name} sets")
        smallest = min((number for number in numbers if number is not None), default=declared)
        return None if smallest == declared else smallest


def _checks(run: Run) -> list[Command]:
    return [command for command in run.visit.all(Command) if command.verb is Verb.CHECK]


def _tells_who_shares(key: Key) -> bool:
    """A key with the route in it is shared with no other route, whatever else it holds."""
    kinds = {part.kind for part in key}
    return Part.ROUTE in kinds or Part.UNKNOWN not in kinds


def _without(prefix: str, key: Key) -> Key:
    if not prefix or not key or key[0].kind is not Part.CONSTANT:
        return key
    rest = key[0].name.removeprefix(prefix)
    return (KeyPart(Part.CONSTANT, rest), *key[1:]) if rest else key[1:]


def _heading_of(method: Method) -> Span:
    function = method.function
    return function.compiler.span(field(function.node, "name"))
