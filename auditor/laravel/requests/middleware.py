"""What the app's own middleware does to a request. Each is run at most once, and only if its text says so."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from auditor.laravel import framework
from auditor.laravel.requests.passage import Passed, handle
from auditor.laravel.requests.runs import ByRoute, Run, as_both, perform
from auditor.laravel.requests.texts import Relevance, mentions
from auditor.laravel.requests.visit import Question, Visit
from auditor.laravel.routing.throttles import Throttles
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
_MAY_SET_ADDRESS = (b"remote_addr",)
_MAY_NEED_USER = (b"auth(", b"auth::", b"auth->", b"guard(", b"user(", b"userresolver")
_GUARD_NAMES = ("auth", "jwt", "role", "permission", "verified", "admin", "login", "apikey", "apitoken", "passport")
_NOT_GUARD_NAMES = ("session", "redirectif", "guest", "optional")
_MAY_VET = (
    b"abort",
    b"throw",
    b"401",
    b"403",
    b"unauthori",
    b"forbidden",
    b"redirect",
    b"merge(",
    b"->set(",
    b"->add(",
)


class Middleware:
    def __init__(self, laravel: Laravel) -> None:
        self._laravel = laravel
        self.kinds = Throttles(laravel)
        self.overwrites: list[AddressOverwrite] = []
        self._about_users = Relevance(_MAY_NEED_USER)
        self._texts: dict[object, bytes] = {}
        self._limiters: dict[object, HandLimiter | None] = {}
        self._gatekeeping: dict[object, ByRoute[tuple[bool, bool]]] = {}
        self.asked_route = False  # set when an answer holds only for the route that was asked about

    def limiters(self, stack: Sequence[Entry], route: Route | None) -> tuple[HandLimiter, ...]:
        """The hand-written limiters in a stack. Looking for them also finds each overwritten address."""
        found = []
        for position, entry in enumerate(stack):
            if (key := entry.closure or entry.text) not in self._limiters:
                self._limiters[key] = self._effects(entry)
            if (limiter := self._limiters[key]) is not None:
                found.append(limiter if self.audience(stack[:position], route)[0] else replace(limiter, guests=False))
        return tuple(found)

    def audience(self, stack: Sequence[Entry], route: Route | None) -> tuple[bool, bool]:
        """Whether a request can come out of this middleware with no user, and whether it gives any request a user."""
        guests, users = True, False
        if route is None:
            return guests, users
        for entry in stack:
            if (key := entry.closure or entry.text) not in self._gatekeeping:
                self._gatekeeping[key] = ByRoute(partial(self._treatment_of_guests, entry))
            passes, signs_in = self._gatekeeping[key].on(route)
            self.asked_route |= self._gatekeeping[key].varies
            guests, users = guests and (passes or entry.conditional), users or signs_in or not passes
            if not guests:
                break
        return guests, users

    def vets(self, stack: Sequence[Entry], part: KeyPart) -> bool:
        """Whether some middleware checks or sets an input, so that the client is not free to choose it."""
        if part.kind is Part.COOKIE and any(entry.name.endswith("EncryptCookies") for entry in stack):
            return True
        name = part.name.lower().encode()
        words = [b"bearertoken"] if name == b"authorization" else []
        words += (b"'%s'" % name, b'"%s"' % name, b"->%s =" % name, b"'http_%s'" % name.replace(b"-", b"_"))
        others = (entry for entry in stack if not self.kinds.is_throttle(entry))
        texts = (self._text(entry) for entry in others if self._limiters.get(entry.closure or entry.text) is None)
        return any(mentions(text, words) and mentions(text, _MAY_VET) for text in texts)

    def may_limit_unseen(self, stack: Sequence[Entry]) -> bool:
        """Whether any of it is named like a limiter, though we did not find it to be one."""
        others = (entry for entry in stack if not self.kinds.is_throttle(entry))
        return any(word in entry.name.rpartition("\\")[2].lower() for entry in others for word in _LIMITER_NAMES)

    def mentioning(self, stack: Sequence[Entry], test: Callable[[bytes], bool]) -> Entry | None:
        return next((entry for entry in stack if test(self._text(entry))), None)

    def _text(self, entry: Entry) -> bytes:
        """Its source in lower case, with that of its parents and traits in the app."""
        if isinstance(closure := entry.closure, Closure):
            return closure.function.code
        if entry.name not in self._texts:
            self._texts[entry.name] = b""
            self._laravel.vm.attempt(lambda: self._read(entry.name), entry.at)
        return self._texts[entry.name]

    def _read(self, name: str) -> None:
        bound = self._laravel.container.concrete(name)
        cls = self._laravel.vm.classes.get(bound if isinstance(bound, str) else name)
        self._texts[name] = b"".join(part.file.lowered for part in cls.lineage if part.file)

    def _action(self, entry: Entry) -> Callable[[], Value]:
        laravel = self._laravel
        return lambda: handle(
            laravel, entry.closure or laravel.container.make(entry.name, entry.at), entry.parameters, entry.at
        )

    def _effects(self, entry: Entry) -> HandLimiter | None:
        text, name = self._text(entry), entry.name.rpartition("\\")[2]
        may_limit = mentions(text, _MAY_LIMIT) or (bool(text) and any(word in name.lower() for word in _LIMITER_NAMES))
        if not (may_limit or mentions(text, _MAY_SET_ADDRESS)) or self.kinds.is_throttle(entry):
            return None
        laravel, action = self._laravel, self._action(entry)
        guest, user = as_both(laravel, action, entry.at)
        self.overwrites += guest.visit.all(AddressOverwrite)
        if not may_limit:
            return None
        from auditor.laravel.requests.handwritten import recognise

        return recognise(name, guest, user, lambda count: perform(laravel, Visit(True, count=count), action, entry.at))

    def _treatment_of_guests(self, entry: Entry, route: Route) -> tuple[tuple[bool, bool], list[Question]]:
        """Whether a guest passes as a guest, and whether any request gets a user."""
        if (kind := self.kinds.kind(entry.name)) is not None:
            return (kind not in (framework.AUTHENTICATES, framework.BASIC_AUTH), False), []
        text, name = self._text(entry), entry.name.rpartition("\\")[2].lower()
        is_guard = any(word in name for word in _GUARD_NAMES) and not any(word in name for word in _NOT_GUARD_NAMES)
        if not text or not (is_guard or mentions(text, _MAY_NEED_USER)):
            return (not is_guard, False), []
        if self._limiters.get(entry.closure or entry.text):
            return (True, False), []
        run = perform(self._laravel, Visit(False, route), self._action(entry), entry.at, self._about_users)
        return _treatment(run, is_guard), run.visit.questions


def _treatment(run: Run, is_guard: bool) -> tuple[bool, bool]:
    """Where code that we do not have takes the decision, the middleware's name has the last word."""
    passes = {passed.signed_in for passed in run.visit.all(Passed)}
    if not run.followed and (passes == {False} or not (passes or run.visit.read_user)):
        return not is_guard, False
    return bool(passes - {True}), bool(passes - {False})
