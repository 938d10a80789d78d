"""What the app's own middleware does to a request. Each is run only if its text says that it may matter."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from auditor.laravel.extract.pipeline import Passed, handle
from auditor.laravel.extract.runs import ByRoute, Run, as_both, perform
from auditor.laravel.runtime import illuminate
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.texts import Relevance, class_named, files_of, mentions
from auditor.laravel.runtime.visit import Question, Visit
from auditor.model.effects import AddressOverwrite, HandLimiter
from auditor.model.keys import KeyPart, Part
from auditor.php.evaluation.functions import Closure
from auditor.php.values import Unknown, Value

if TYPE_CHECKING:
    from auditor.laravel.runtime.entries import Entry
    from auditor.model.routes import Route

_MAY_LIMIT = (b"429", b"toomany", b"too_many", b"limiter", b"throttlerequestsexception")
_LIMITER_NAMES = ("limit", "throttl", "quota", "flood", "backpressure")
_MAY_NEED_USER = (b"auth(", b"auth::", b"auth->", b"guard(", b"user(", b"userresolver")
_GUARD_NAMES = ("auth", "jwt", "role", "permission", "verified", "admin", "login", "apikey", "apitoken", "passport")
_NOT_GUARD_NAMES = ("session", "redirectif", "guest", "optional")
_MAY_OVERWRITE = (b"remote_addr", b"set('x-forwarded-for", b'set("x-forwarded-for', b"set('x_forwarded_for")
_MAY_VET = (b"abort", b"throw", b"401", b"403", b"unauthori", b"forbidden", b"redirect", b"merge(", b"set(", b"add(")
_VOUCHES_FOR = {"EncryptCookies": Part.COOKIE, "ValidateSignature": Part.INPUT}

# Whether a guest comes out of middleware as a guest, and whether it gives any request a user.
Treatment = tuple[bool, bool]


class Middleware:
    """One middleware with its parameters. `kind` is the framework's class that it is or extends, if that matters."""

    def __init__(self, laravel: Context, entry: Entry, kind: str | None) -> None:
        self._laravel = laravel
        self.entry = entry
        self._kind = kind
        self._name = entry.name.rpartition("\\")[2]
        self.is_throttle = kind in (illuminate.THROTTLE, illuminate.REDIS_THROTTLE)
        self.named_like_limiter = not self.is_throttle and self._is_named(_LIMITER_NAMES)
        self._files = [] if self.is_throttle or entry.closure else files_of(class_named(laravel, entry.name, entry.at))
        self.overwrites: list[AddressOverwrite] = []
        self.limiter: HandLimiter | None = None
        self._may_limit = (self.named_like_limiter and bool(self._files)) or self._says(_MAY_LIMIT)
        if self._may_limit or self._says(_MAY_OVERWRITE):
            self._run()

    @cached_property
    def text(self) -> bytes:
        if isinstance(closure := self.entry.closure, Closure):
            return closure.function.code
        return b"".join(file.lowered for file in self._files)

    @cached_property
    def treatment(self) -> ByRoute[Treatment]:
        return ByRoute(self._treat_guest)

    def vets(self, part: KeyPart) -> bool:
        """Whether it checks or sets an input, so that the client is not free to choose it."""
        name = part.name.lower().encode()
        if _VOUCHES_FOR.get(self._name) is part.kind or (b"tenant" in name and self._is_named(("tenant", "tenancy"))):
            return True
        words = [b"bearertoken"] if name == b"authorization" else []
        words += (b"'%s'" % name, b'"%s"' % name, b"->%s =" % name, b"'http_%s'" % name.replace(b"-", b"_"))
        return self.limiter is None and mentions(self.text, words) and mentions(self.text, _MAY_VET)

    def _says(self, words: tuple[bytes, ...]) -> bool:
        """A file remembers its answer, and one class may be met with hundreds of parameters."""
        return mentions(self.text, words) if self.entry.closure else any(file.mentions(words) for file in self._files)

    def _is_named(self, words: Sequence[str]) -> bool:
        name = self._name.lower()
        return any(word in name for word in words)

    def _handle(self) -> Value:
        laravel, entry = self._laravel, self.entry
        instance = entry.closure or laravel.container.make(entry.name, entry.at)
        response = handle(laravel, instance, entry.parameters, entry.at)
        if self._may_limit and b"function terminate(" in self.text:
            request, sent = laravel.container.make("request", entry.at), Unknown("is the response", entry.at)
            laravel.vm.send(instance, "terminate", entry.at, request, sent)
        return response

    def _run(self) -> None:
        from auditor.laravel.extract.limiters.handwritten import recognise
        from auditor.laravel.extract.limiters.refusals import refusing

        laravel, at = self._laravel, self.entry.at
        guest, user = as_both(laravel, self._handle, at)
        self.overwrites = guest.visit.all(AddressOverwrite)

        def trial(count: int) -> Run:
            return perform(laravel, Visit(True, count=count), self._handle, at)

        self.limiter = recognise(self._name, guest, user, trial, likely=self.named_like_limiter or bool(refusing(user)))

    def _treat_guest(self, route: Route) -> tuple[Treatment, list[Question]]:
        if self._kind is not None or self.limiter is not None:
            return (self._kind not in (illuminate.AUTHENTICATES, illuminate.BASIC_AUTH), False), []
        is_guard = self._is_named(_GUARD_NAMES) and not self._is_named(_NOT_GUARD_NAMES)
        if not self.text or not (is_guard or self._says(_MAY_NEED_USER)):
            return (not is_guard, False), []
        visit = Visit(False, route, skips=Relevance(_MAY_NEED_USER).skips)
        run = perform(self._laravel, visit, self._handle, self.entry.at)
        return _treatment(run, is_guard), run.visit.questions


def _treatment(run: Run, is_guard: bool) -> Treatment:
    """Where code that we do not have takes the decision, the middleware's name has the last word."""
    passes = {passed.signed_in for passed in run.visit.all(Passed)}
    if not run.followed and (passes == {False} or not (passes or run.visit.read_user)):
        return not is_guard, False
    return bool(passes - {True}), bool(passes - {False})
