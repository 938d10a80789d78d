"""What the app's own middleware does to a request. It is run for a question if it uses a name that bears on it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from auditor.laravel.extract.pipeline import Passed, handle
from auditor.laravel.extract.runs import ByRoute, Reach, Run, as_both, class_named, perform
from auditor.laravel.extract.settings.freezing import setting
from auditor.laravel.runtime import illuminate
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.visit import Question, Visit
from auditor.laravel.runtime.vocabulary import Vocabulary
from auditor.model.effects import AddressOverwrite, HandLimiter
from auditor.model.guesses import Guess, Hint
from auditor.model.keys import KeyPart, Part, VettedPart
from auditor.model.limiters import MissedName
from auditor.php.evaluation.classes import PhpClass
from auditor.php.evaluation.functions import Closure, Method
from auditor.php.values import Unknown, Value
from auditor.source.span import Span

if TYPE_CHECKING:
    from auditor.laravel.runtime.entries import Entry
    from auditor.model.routes import Route

# Names in its code.
_MAY_LIMIT = Vocabulary("429 *toomany* *too_many* *limiter* throttlerequests*")
_MAY_NEED_USER = Vocabulary("auth guard user *userresolver")
_MAY_OVERWRITE = Vocabulary("remote_addr x-forwarded-for x_forwarded_for")
_MAY_CHANGE_REQUEST = Vocabulary("request *tenant* *tenancy* database.* setdefaultconnection")

# Its own name.
_LIMITER = Vocabulary("*limit* *throttl* *quota* *flood* *backpressure*")
_GUARD = Vocabulary("*auth* *jwt* *role* *permission* *verified* *admin* *login* *apikey* *apitoken*")
_NO_GUARD = Vocabulary("*session* *redirectif* *guest* *optional* create*")
_FIREWALL = r"(?i)firewall|lock_?out|brute[_-]?force|fail2ban"
CAPTCHA = Vocabulary("*captcha* *turnstile*")
TENANCY = Vocabulary("*tenant* *tenancy*")

_SWITCH = rb"""\bconfig\(\s*['"]([\w.-]{1,80}(?:enabled?|active))['"]"""
_VOUCHES_FOR = {"EncryptCookies": Part.COOKIE, "ValidateSignature": Part.INPUT}

# Whether a guest comes out of middleware as a guest, and whether it gives any request a user.
Treatment = tuple[bool, bool]


class Middleware:
    """One middleware with its parameters. `kind` is the framework's class that it is or extends, if that matters."""

    def __init__(self, laravel: Context, entry: Entry, kind: str | None) -> None:
        self._laravel = laravel
        self.entry = entry
        self._kind = kind
        self._name = name = entry.name.rpartition("\\")[2]
        self.is_throttle = kind in (illuminate.THROTTLE, illuminate.REDIS_THROTTLE)
        self.named_like_guard = name in _GUARD and name not in _NO_GUARD
        self._named_like_limiter = not self.is_throttle and name in _LIMITER
        self._cls = None if self.is_throttle or entry.closure else class_named(laravel, entry.name, entry.at)
        self.overwrites: list[AddressOverwrite] = []
        self.limiter: HandLimiter | None = None
        self.missed: MissedName | None = None
        self.may_limit = (self._named_like_limiter and self._cls is not None) or bool(self.uses(_MAY_LIMIT))
        if self.may_limit or self.uses(_MAY_OVERWRITE):
            self._run()

    @cached_property
    def treatment(self) -> ByRoute[Treatment]:
        return ByRoute(self._treat_guest)

    @cached_property
    def hints(self) -> tuple[Hint, ...]:
        """What its name suggests that it does against guessing."""
        named = {Guess.LIMITER_NAME: self._named_like_limiter, Guess.CAPTCHA: self._name in CAPTCHA}
        return (*self._firewall(), *(Hint(guess, self.entry.at) for guess, holds in named.items() if holds))

    def _firewall(self) -> Iterator[Hint]:
        """A package's bans by listening for failed logins. The app's own has been run, but only with one setting."""
        if (word := re.search(_FIREWALL, self.entry.name)) is None:
            return
        source = self._cls.file.source if self._cls and self._cls.file else b""
        keys = (*(key.decode() for key in re.findall(_SWITCH, source)), f"{word[0].lower()}.enabled")
        switch = next((each for key in keys if (each := setting(self._laravel, key)).is_set), None)
        if switch is not None:
            yield Hint(Guess.FIREWALL, switch.entry or self.entry.at, next(iter(switch.variables), switch.key))
        elif self._cls is None or self._cls.package:
            yield Hint(Guess.FIREWALL, self.entry.at)

    @property
    def ancestry(self) -> Sequence[PhpClass]:
        return () if self.entry.closure else self._laravel.vm.classes.get(self.entry.name).ancestry

    def uses(self, names: Vocabulary) -> Span | None:
        """A place at which its code has one of these names."""
        if isinstance(closure := self.entry.closure, Closure):
            return names.place_in(closure.function)
        return None if self._cls is None else names.place_in_class(self._cls)

    def vetting(self, part: KeyPart) -> VettedPart | None:
        """Whether it checks or sets an input, so that the client is not free to choose it."""
        if _VOUCHES_FOR.get(self._name) is part.kind:
            return VettedPart(part.kind, part.name, at=self.entry.at, proven=True)
        if part.name in TENANCY and self._name in TENANCY:
            return VettedPart(part.kind, part.name, at=self.entry.at)
        from auditor.laravel.extract.limiters.inputs import vetting_in

        return vetting_in(self._plain_run, part) if self.limiter is None and self._has_code else None

    def run(self, afterwards: Callable[[], object] = lambda: None) -> Run:
        """For a client who may be signed in. `afterwards` sees what the middleware has changed."""

        def action() -> Value:
            response = self._handle()
            afterwards()
            return response

        reach = Reach(self._laravel, _MAY_CHANGE_REQUEST)
        return perform(self._laravel, Visit(skips=reach.skips), action, self.entry.at)

    @cached_property
    def _plain_run(self) -> Run:
        return self.run()

    @property
    def _has_code(self) -> bool:
        return self._cls is not None or isinstance(self.entry.closure, Closure)

    def _handle(self) -> Value:
        laravel, entry = self._laravel, self.entry
        instance = entry.closure or laravel.container.make(entry.name, entry.at)
        response = handle(laravel, instance, entry.parameters, entry.at)
        if self.may_limit and self._cls and isinstance(self._cls.method("terminate"), Method):
            request, sent = laravel.container.make("request", entry.at), Unknown("is the response", entry.at)
            laravel.vm.send(instance, "terminate", entry.at, request, sent)
        return response

    def _run(self) -> None:
        from auditor.laravel.extract.limiters.handwritten import recognise
        from auditor.laravel.extract.limiters.refusals import refusing

        laravel, at = self._laravel, self.entry.at
        guest, user = as_both(laravel, self._handle, at)
        self.overwrites = guest.visit.all(AddressOverwrite)
        self.missed = next(iter(guest.visit.all(MissedName)), None)

        def trial(count: int) -> Run:
            return perform(laravel, Visit(True, count=count), self._handle, at)

        likely = self._named_like_limiter or bool(refusing(user))
        self.limiter = recognise(laravel, self._name, guest, user, trial, likely=likely)

    def _treat_guest(self, route: Route) -> tuple[Treatment, list[Question]]:
        if self._kind is not None or self.limiter is not None:
            return (self._kind not in (illuminate.AUTHENTICATES, illuminate.BASIC_AUTH), False), []
        is_guard = self.named_like_guard
        if not self._has_code or not (is_guard or self.uses(_MAY_NEED_USER)):
            return (not is_guard, False), []
        reach = Reach(self._laravel, _MAY_NEED_USER)
        run = perform(self._laravel, Visit(False, route, skips=reach.skips), self._handle, self.entry.at)
        return _treatment(run, is_guard), run.visit.questions


def _treatment(run: Run, is_guard: bool) -> Treatment:
    """Where code that we do not have takes the decision, the middleware's name has the last word."""
    passes = {passed.signed_in for passed in run.visit.all(Passed)}
    if not run.followed and (passes == {False} or not (passes or run.visit.read_user)):
        return not is_guard, False
    return bool(passes - {True}), bool(passes - {False})
