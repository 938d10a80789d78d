"""What the app's own middleware does to a request. Each is run only if its text says that it may matter."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from auditor.laravel import framework
from auditor.laravel.requests.passage import Passed, handle
from auditor.laravel.requests.runs import ByRoute, Run, as_both, perform
from auditor.laravel.requests.texts import Relevance, class_named, mentions, texts_of
from auditor.laravel.requests.visit import Question, Visit
from auditor.model.effects import AddressOverwrite, HandLimiter
from auditor.model.keys import KeyPart, Part
from auditor.php.functions import Closure
from auditor.php.values import Value

if TYPE_CHECKING:
    from auditor.laravel.routing.entries import Entry
    from auditor.laravel.state import Laravel
    from auditor.model.routes import Route

_MAY_LIMIT = (b"429", b"toomany", b"too_many", b"limiter", b"throttlerequestsexception")
_LIMITER_NAMES = ("limit", "throttl", "quota", "flood", "backpressure")
_MAY_NEED_USER = (b"auth(", b"auth::", b"auth->", b"guard(", b"user(", b"userresolver")
_GUARD_NAMES = ("auth", "jwt", "role", "permission", "verified", "admin", "login", "apikey", "apitoken", "passport")
_NOT_GUARD_NAMES = ("session", "redirectif", "guest", "optional")
_MAY_VET = (b"abort", b"throw", b"401", b"403", b"unauthori", b"forbidden", b"redirect", b"merge(", b"set(", b"add(")

# Whether a guest comes out of middleware as a guest, and whether it gives any request a user.
Treatment = tuple[bool, bool]


class Middleware:
    """One middleware with its parameters. `kind` is the framework's class that it is or extends, if that matters."""

    def __init__(self, laravel: Laravel, entry: Entry, kind: str | None) -> None:
        self._laravel = laravel
        self.entry = entry
        self._kind = kind
        self._name = entry.name.rpartition("\\")[2]
        self.is_throttle = kind in (framework.THROTTLE, framework.REDIS_THROTTLE)
        self.named_like_limiter = not self.is_throttle and self._is_named(_LIMITER_NAMES)
        self.text = b"" if self.is_throttle else self._read()
        self.overwrites: list[AddressOverwrite] = []
        self.limiter: HandLimiter | None = None
        may_limit = bool(self.text) and (self.named_like_limiter or mentions(self.text, _MAY_LIMIT))
        if may_limit or b"remote_addr" in self.text:
            self._run()

    @cached_property
    def treatment(self) -> ByRoute[Treatment]:
        return ByRoute(self._treat_guest)

    def vets(self, part: KeyPart) -> bool:
        """Whether it checks or sets an input, so that the client is not free to choose it."""
        if part.kind is Part.COOKIE and self._name == "EncryptCookies":
            return True
        name = part.name.lower().encode()
        words = [b"bearertoken"] if name == b"authorization" else []
        words += (b"'%s'" % name, b'"%s"' % name, b"->%s =" % name, b"'http_%s'" % name.replace(b"-", b"_"))
        return self.limiter is None and mentions(self.text, words) and mentions(self.text, _MAY_VET)

    def _read(self) -> bytes:
        if isinstance(closure := self.entry.closure, Closure):
            return closure.function.code
        return b"".join(texts_of(class_named(self._laravel, self.entry.name, self.entry.at)))

    def _is_named(self, words: Sequence[str]) -> bool:
        name = self._name.lower()
        return any(word in name for word in words)

    def _handle(self) -> Value:
        laravel, entry = self._laravel, self.entry
        return handle(
            laravel, entry.closure or laravel.container.make(entry.name, entry.at), entry.parameters, entry.at
        )

    def _run(self) -> None:
        from auditor.laravel.requests.handwritten import recognise

        laravel, at = self._laravel, self.entry.at
        guest, user = as_both(laravel, self._handle, at)
        self.overwrites = guest.visit.all(AddressOverwrite)
        self.limiter = recognise(
            self._name, guest, user, lambda n: perform(laravel, Visit(True, count=n), self._handle, at)
        )

    def _treat_guest(self, route: Route) -> tuple[Treatment, list[Question]]:
        if self._kind is not None or self.limiter is not None:
            return (self._kind not in (framework.AUTHENTICATES, framework.BASIC_AUTH), False), []
        is_guard = self._is_named(_GUARD_NAMES) and not self._is_named(_NOT_GUARD_NAMES)
        if not self.text or not (is_guard or mentions(self.text, _MAY_NEED_USER)):
            return (not is_guard, False), []
        run = perform(self._laravel, Visit(False, route), self._handle, self.entry.at, Relevance(_MAY_NEED_USER))
        return _treatment(run, is_guard), run.visit.questions


def _treatment(run: Run, is_guard: bool) -> Treatment:
    """Where code that we do not have takes the decision, the middleware's name has the last word."""
    passes = {passed.signed_in for passed in run.visit.all(Passed)}
    if not run.followed and (passes == {False} or not (passes or run.visit.read_user)):
        return not is_guard, False
    return bool(passes - {True}), bool(passes - {False})
