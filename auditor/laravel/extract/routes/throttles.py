"""The throttles in a resolved stack, and which clients each of them sees."""

from __future__ import annotations

from functools import cached_property

from msgspec import Struct

from auditor.laravel.extract.routes.stack import Stack
from auditor.laravel.framework.routing.reader import Reader
from auditor.laravel.runtime import illuminate
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.entries import HOLE, Entry, cause
from auditor.model.routes import Throttle
from auditor.php.values import Value
from auditor.source.span import Span

_KINDS = (
    illuminate.REDIS_THROTTLE,
    illuminate.THROTTLE,
    illuminate.AUTHENTICATES,
    illuminate.BASIC_AUTH,
    illuminate.START_SESSION,
    illuminate.STATEFUL_API,
)


class _Kind(Struct, frozen=True):
    base: str | None
    cls: str  # what the container builds
    certain: bool  # it builds nothing else on any branch
    unread_limiter: bool  # named like one, and a package's class or alias


def aliased_throttle(laravel: Context) -> str | None:
    """Empty if the alias `throttle` stands for something other than one class."""
    target = laravel.shared(Reader).registry.aliases.properties.get("throttle")
    if not isinstance(target, str):
        return None if target is None else ""
    return next(iter(laravel.container.classes_of(target)), "")


class Throttles:
    def __init__(self, laravel: Context) -> None:
        self._laravel = laravel
        self._kinds: dict[str, _Kind] = {}
        self.removed: set[str] = set()  # the texts that some withoutMiddleware removes

    def kind(self, name: str) -> str | None:
        """The framework's middleware that a class is or extends, among those that matter here."""
        if name not in self._kinds:
            names = self._laravel.container.classes_of(name)
            classes = [self._laravel.vm.classes.get(one) for one in names if "\\" in one]
            found = ((kind, cls.name) for kind in _KINDS for cls in classes if cls.is_a(kind))
            # Laravel resolves no alias in the global middleware, so one that gets here is a throttle that crashes.
            misplaced = names == ["throttle"] and self._is_global(name)
            base, built = next(found, (illuminate.THROTTLE if misplaced else None, name))
            word = name.rpartition("\\")[2].lower().replace("-", "").replace("_", "").replace(".", "")
            unread = ("throttle" in word or "ratelimit" in word) and not any(cls.has_source for cls in classes)
            self._kinds[name] = _Kind(base, built, certain=len(names) == 1, unread_limiter=unread)
        return self._kinds[name].base

    def _is_global(self, name: str) -> bool:
        return any(entry.name == name for entry in self._laravel.shared(Reader).registry.global_middleware)

    def is_throttle(self, entry: Entry) -> bool:
        return self.kind(entry.name) in (illuminate.THROTTLE, illuminate.REDIS_THROTTLE)

    @cached_property
    def _known_from_the_start(self) -> bool:
        """Whether the default guard can tell the user before any route middleware has run."""
        laravel = self._laravel

        def driver() -> Value:
            guard = laravel.config.get("auth.defaults.guard")
            return laravel.config.get(f"auth.guards.{guard}.driver") if isinstance(guard, str) else guard

        starts_session = any(
            self.kind(entry.name) == illuminate.START_SESSION
            for entry in laravel.shared(Reader).registry.global_middleware
        )
        return starts_session or laravel.run(driver, laravel.vm.at) not in ("session", None)

    def of(self, stack: Stack) -> tuple[tuple[Throttle, ...], bool]:
        """A stack's throttles, and whether guests get through all of it."""
        throttles, guests, users = [], True, False
        for entry in stack:
            kind = self.kind(entry.name)
            if kind in (illuminate.AUTHENTICATES, illuminate.BASIC_AUTH):
                guests, users = guests and entry.conditional, True
            elif kind in (illuminate.START_SESSION, illuminate.STATEFUL_API):
                users = True
            elif kind is not None:
                throttles.append(self._throttle(entry, guests=guests, users=users or self._known_from_the_start))
            elif self._kinds[entry.name].unread_limiter:
                short = entry.name.rpartition("\\")[2]
                self._laravel.blind(
                    self.place(entry)[0], f"{short} looks like a throttle, and its code is not in the app."
                )
        return tuple(throttles), guests

    def _throttle(self, entry: Entry, *, guests: bool, users: bool) -> Throttle:
        at, literal = self.place(entry)
        kind, parameters = self._kinds[entry.name], entry.parameters or ""
        owner = self._laravel.vm.packages.of
        why, numbers = cause(entry.value), parameters.split(",")[:2]  # a secret prefix leaves the limit known
        readable = isinstance(entry.value, str) or "{" not in ("".join(numbers) if why is None else parameters)
        if not readable:
            self._laravel.blind(
                at, f"This throttle's limit is not known: it {'is secret' if why is None else why.reason}."
            )
        return Throttle(
            kind.cls,
            str(parameters),
            at,
            literal=None if entry.text in self.removed else literal,
            origin=tuple(place for place in entry.origin if place.file != at.file and not owner(place.file)),
            package=entry.package or owner(entry.at.file),
            bare=entry.parameters is None,
            readable=readable and HOLE not in parameters,
            redis=kind.base == illuminate.REDIS_THROTTLE,
            guests=guests,
            users=users,
            conditional=entry.conditional or not kind.certain,
        )

    def place(self, entry: Entry) -> tuple[Span, str | None]:
        """The declaration to edit, and its text if it is one plain string."""
        tree, owner = self._laravel.vm.files.tree, self._laravel.vm.packages.of
        places = [at for at in entry.origin if at.file.endswith(".php") and owner(at.file) is None]
        if isinstance(text := entry.value, str):
            for at in places:
                if (
                    at.end - at.start == len(text) + 2
                    and tree.read(at.file)[at.start + 1 : at.end - 1] == text.encode()
                ):
                    return at, str(text)
        given = (at for at in reversed(places) if at.starts_in(entry.at))
        inside_call = next(given, None)
        by_call = entry.at in self._laravel.shared(Reader).registry.middleware_calls
        same_file = places and (places[-1].file == entry.at.file or owner(entry.at.file))
        return inside_call or (places[-1] if places and (same_file or not by_call) else entry.at), None
