"""One symbolic request: who sends it, and what the code that serves it has done so far."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import Struct

from auditor.php.values import Array, Unknown, Value
from auditor.php.values.objects import Cells, Object
from auditor.php.values.secrets import Named, Secret

if TYPE_CHECKING:
    from auditor.model.routes import Route
    from auditor.php.evaluation.classes import PhpClass
    from auditor.source.span import Span

Event = TypeVar("Event")
Question = Callable[["Route"], Hashable]
MAY_RUN = "depends on code that may or may not run"  # said of whatever a trial writes
_GUESSABLE = r"(?i)(?:pass(?:word|wd|phrase|code)?|(?<![a-z])pin|secret|access_code)$"
_GIVEN_LATER = r"(?i)(?:hash|code|passwords)$"


class Compared(Struct, frozen=True, eq=False):
    """Two values are tested for equality, or one against the hash of the other."""

    left: Value
    right: Value
    at: Span


class Forgotten(Struct, frozen=True, eq=False):
    """A key is taken out of the cache or the session."""

    key: Value
    at: Span


class SessionRead(Struct, frozen=True, eq=False):
    name: str
    at: Span


class Visit(Cells):
    """Its cells hold what code has put on the request, such as a user or an attribute.

    `signed_in` is None when that is open, as it is while the app boots. With no `route`, the route is symbolic too.
    """

    def __init__(
        self,
        signed_in: bool | None = None,
        route: Route | None = None,
        *,
        guessing: bool = False,
        wrong_at: Span | None = None,
        switched_on: bool = False,
        count: int | None = None,
        serving: bool = True,
        examining: bool = False,
        trial: bool = False,
        current: Object | None = None,
        skips: Callable[[PhpClass, str], bool] | None = None,
        expects_json: bool | None = None,
        has_signature: bool | None = None,
    ) -> None:
        super().__init__(born=-1)
        self.signed_in = signed_in
        self.route = route
        self.serving = serving  # False while the app starts and its controllers say what middleware they want
        self.examining = examining  # it and the visits within it look for limits and password checks
        self.trial = trial  # no request: start-up code is tried out, to see what it would change
        self.current = current  # the route as PHP sees it, if not a symbolic one
        self.skips = skips  # which of the app's methods count as code that we do not have
        self.foreign: dict[Span, Unknown] = {}  # the latest in each chain of calls, by where it began
        self.null_uses: list[Callable[[Span], None]] = []  # each is told when code uses null as an object
        self.read_route = False
        self.events: list[object] = []
        self._by_kind: dict[type, tuple[list[Any], int]] = {}  # those among the first so many events
        self.questions: list[Question] = []  # what the code wanted to know of the route
        self.read_user = False
        self.named_guard = False  # it asked a particular guard, which needs no middleware to know the user
        self.opens_user = False  # the app's model of a user is worth reading
        self.read_peer = False
        self.read_credentials = False  # the session, or something else that we keep no other record of
        self.read_signature = False
        self.expects_json = expects_json  # this and the next are None when they are open
        self.has_signature = has_signature
        self.may_have_aborted = False
        self.uncached: str | None = None  # a key that the cache is taken not to have
        self.batch: Span | None = None  # where the Redis pipeline or transaction that is open began
        self.guessing = guessing  # every password that it sends is wrong
        self.confirmed = False  # it has tried the password of the user who is signed in
        self.wrong_at = wrong_at  # a comparison that fails too, or a read of the session that finds nothing
        self.switched_on = switched_on  # a setting that is off may be on
        self.count = count  # how many requests every counter has seen, when that is being tried out

    def compare(self, left: Value, right: Value, at: Span) -> bool:
        """True if the two are taken to differ."""
        if self.guessing:
            self.events.append(Compared(left, right, at))
        return self.guessing and at == self.wrong_at

    def misses(self, name: Value, at: Span) -> bool:
        """True if the session is taken to lack this key."""
        if self.guessing and isinstance(name, str):
            self.events.append(SessionRead(name, at))
        return self.guessing and at == self.wrong_at

    def forget(self, key: Value, at: Span) -> None:
        if self.wrong_at is not None:
            self.events.append(Forgotten(key, at))

    def setting(self, name: Value, value: Value, at: Span) -> Value:
        """As a guesser meets it: a secret keeps its name, and one that is blank here is given at deployment."""
        if not (self.guessing and isinstance(name, str)):
            return value
        if re.search(_GUESSABLE, name) and (value is None or type(value) is int or isinstance(value, str)):
            return Secret(name, str(value), at) if value else Named(name, f"is the secret {name}", at)
        given = value.values() if isinstance(value, Array) and value.rest is None else (value,)
        if re.search(_GIVEN_LATER, name) and all(each is None or each == "" for each in given):
            return Named(name, f"is the secret {name}", at)
        is_off = self.switched_on and (value is None or value is False)
        return Unknown(f"depends on the setting {name}", at) if is_off else value

    def all(self, kind: type[Event]) -> list[Event]:
        """Events are only ever added, so each is looked at once for a kind."""
        found, seen = self._by_kind.get(kind, ([], 0))
        found += [event for event in self.events[seen:] if isinstance(event, kind)]
        self._by_kind[kind] = found, len(self.events)
        return found.copy()
