"""What a route's action does: it may try a secret, send mail, count requests itself, or add a throttle too late."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from auditor.laravel.extract.relevance import Action, Relevance, is_login, method_name
from auditor.laravel.extract.runs import Reach, Run, class_named, perform
from auditor.laravel.extract.signs import MAKES_KEYS, WORTH_FOLLOWING, Sign, Topic
from auditor.laravel.framework.http.current_route import parameter as route_parameter
from auditor.laravel.framework.routing.controller import Controller
from auditor.laravel.packages.catalogue import Packages
from auditor.laravel.packages.package import Package
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.visit import Visit
from auditor.laravel.runtime.vocabulary import Vocabulary
from auditor.model.effects import HandLimiter
from auditor.model.guesses import Exposure, Target, Via
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.functions import Closure, Function, Method
from auditor.php.values import Value
from auditor.php.values.objects import Object, Thrown

if TYPE_CHECKING:
    from auditor.laravel.extract.limiters.stacks import Limits
    from auditor.laravel.runtime.entries import Entry
    from auditor.model.routes import Route
    from auditor.php.evaluation.classes import PhpClass
    from auditor.source.span import Span

_FORM_REQUEST = "Illuminate\\Foundation\\Http\\FormRequest"
_RESET_TRAIT = "Illuminate\\Foundation\\Auth\\SendsPasswordResetEmails"
_ABORTS = Vocabulary("abort abort_if abort_unless")
_MAX_EXTRA = 4  # methods that a closer look follows; each may lead into much of the app
_SWITCHES = Topic((Sign(_ABORTS, beside=(Vocabulary("config env"),)),), _ABORTS)


class Effects(Struct, frozen=True):
    limiter: HandLimiter | None = None
    exposures: tuple[Exposure, ...] = ()
    late_middleware: tuple[Entry, ...] = ()


NONE = Effects()


class _Examined(Struct, frozen=True):
    limiter: HandLimiter | None
    exposures: Callable[[], tuple[Exposure, ...]]  # telling them takes further runs


class Actions:
    def __init__(self, laravel: Context) -> None:
        self._laravel = laravel
        self._packages = laravel.shared(Packages)
        self.relevance = Relevance(laravel)
        self._reach = Reach(laravel, WORTH_FOLLOWING, self._is_wanted)
        self._examined: dict[Action, tuple[_Examined, tuple[Entry, ...]]] = {}
        self._limiting: dict[tuple[str, Span], Callable[[], Value]] = {}  # the code that each limiter was found in

    def effects(self, action: Action | None, route: Route, limits: Limits) -> Effects:
        """Exposures are looked for only on a route whose middleware sets no limit."""
        if action is None:
            return NONE
        if isinstance(action, tuple) and (package := self._packages.owner_of(action[0])) is not None:
            effects = self._of_package(package, action, route.at)
        elif isinstance(action, tuple) and (form := self._form_of(action, route)) is not None:
            effects = self._of_form(action[0], form, route, limits)
        elif isinstance(action, tuple) and self._mails_reset_link(action, route):
            effects = Effects(exposures=(Exposure(Target.MAIL, route.at, field=None),))
        elif action in self._examined or self._is_relevant(action, route, limits):
            effects = self._of_action(action, route, limits)
        else:
            return NONE
        return effects if limits.unlimited else replace(effects, exposures=())

    def run(
        self,
        name: str,
        action: Callable[[], Value],
        at: Span,
        *,
        route: Route | None = None,
        switched_on: bool = False,
    ) -> Effects:
        """With no `route`, that is symbolic."""
        examined = self._examine(name, action, at, route=route, switched_on=switched_on)
        return Effects(examined.limiter, examined.exposures())

    def _examine(
        self,
        name: str,
        action: Callable[[], Value],
        at: Span,
        *,
        path: str = "",
        route: Route | None = None,
        switched_on: bool = False,
    ) -> _Examined:
        """The `path` says what the action is for."""
        from auditor.laravel.extract.limiters.handwritten import recognise, second_look
        from auditor.laravel.extract.secret_checks.exposures import exposure_of, tries_secret

        laravel = self._laravel

        def attempt(
            count: int | None = None,
            signed_in: bool | None = None,
            wrong_at: Span | None = None,
            also: Vocabulary | None = None,
        ) -> Run:
            visit = Visit(
                signed_in,
                route,
                guessing=True,
                wrong_at=wrong_at,
                switched_on=switched_on,
                count=count,
                skips=self._skips(also),
            )
            return perform(laravel, visit, action, at, user_run=run if signed_in is False else None)

        run: Run = attempt()
        limiter = recognise(laravel, name, run, run, attempt)
        if (also := second_look(limiter, run)) or (limiter and run.visit.read_user):
            run = attempt(also=also) if also else run
            as_user = partial(attempt, signed_in=True, also=also)
            limiter = recognise(laravel, name, run, as_user() if run.visit.read_user else run, as_user)
        if limiter and any(tally.read_at for tally in limiter.tallies):
            limiter = replace(limiter, guards_secret=tries_secret(laravel, run, f"{name} {path}"))
        if limiter:
            self._limiting[limiter.name, limiter.at] = action

        @cache
        def exposures() -> tuple[Exposure, ...]:
            rerun = partial(attempt, also=also)
            exposure = exposure_of(laravel, run, rerun, f"{name} {path}", has_limiter=limiter is not None)
            return (exposure,) if exposure else ()

        return _Examined(limiter, exposures)

    def run_once(self, action: Action | None, route: Route, names: Vocabulary) -> Run:
        """For a guest whose password is wrong. Helpers that use one of the `names` are followed too.

        On a page whose component has a limiter, it is that method which runs.
        """
        visit = Visit(False, guessing=True, skips=self._skips(names))
        own = (self._limiting.get((each.name, each.at)) for each in route.hand_limiters if each.in_component)
        code = next(filter(None, own), lambda: action and self._call(action, route.at, []))
        return perform(self._laravel, visit, code, route.at)

    def is_switched_off(self, action: Action | None, route: Route) -> bool:
        """Whether it reads a setting, and then answers every request with an HTTP error."""
        if action is None or not self.relevance.shows(self.relevance.code_of(action, route.at), _SWITCHES):
            return False
        visit = Visit(None, skips=self._reach.skips)
        result = perform(self._laravel, visit, partial(self._call, action, route.at, []), route.at).result
        return isinstance(result, Thrown) and visit.may_have_aborted

    def _skips(self, also: Vocabulary | None) -> Callable[[PhpClass, str], bool]:
        if also is None:
            return self._reach.skips
        wider = Reach(self._laravel, also)
        extra: set[tuple[PhpClass, str]] = set()

        def skips(cls: PhpClass, method: str) -> bool:
            if not self._reach.skips(cls, method):
                return False
            if len(extra) < _MAX_EXTRA and not wider.skips(cls, method):
                extra.add((cls, method))
            return (cls, method) not in extra

        return skips

    def _is_relevant(self, action: Action, route: Route, limits: Limits) -> bool:
        return (limits.unlimited and is_login(route, action)) or self.relevance.is_worth_running(
            self.relevance.code_of(action, route.at),
            f"{route.uri} {route.action}",
            public=route.guests and limits.public,
            takes_form=route.methods != ("GET", "HEAD"),
            unlimited=limits.unlimited,
        )

    def _mails_reset_link(self, action: tuple[str, str], route: Route) -> bool:
        """Whether the action is that of the trait in laravel/ui, or in the framework before 7."""
        cls = class_named(self._laravel, action[0], route.at) if action[1] == "sendResetLinkEmail" else None
        if cls is None or not any(part.name == _RESET_TRAIT for part in cls.lineage):
            return False
        return not any(part.may_declare(action[1].lower()) for part in cls.lineage if not part.package)

    def _is_wanted(self, cls: PhpClass, method: str) -> bool:
        is_helper = cls in self.relevance.on_the_way or method in MAKES_KEYS or cls.short_name in MAKES_KEYS
        return is_helper and not cls.package

    def _form_of(self, action: tuple[str, str], route: Route) -> str | None:
        """The route of a Livewire page stands for the method that takes its form, if a package says which that is."""
        cls = class_named(self._laravel, action[0], route.at) if action[1] == "__invoke" else None
        for parent in cls.ancestry[1:] if cls else ():
            if (package := self._packages.owner_of(parent.name)) and (form := package.form_of(parent.name)):
                return form if cls and cls.method(form.lower()) else None
        return None

    def _of_form(self, page: str, form: str, route: Route, limits: Limits) -> Effects:
        effects = self._of_action((page, form), replace(route, action=f"{page}@{form}"), limits)
        return Effects(
            effects.limiter and replace(effects.limiter, in_component=True),
            tuple(replace(each, via=Via.PANEL, handler=form) for each in effects.exposures),
        )

    def _of_package(self, package: Package, action: tuple[str, str], at: Span) -> Effects:
        found: list[tuple[HandLimiter | None, Exposure | None]] = []
        self._laravel.run(lambda: found.append(package.effects(action, at)), at)
        limiter, exposure = found[0] if found else (None, None)
        return Effects(limiter, (exposure,) if exposure else ())

    def _of_action(self, action: Action, route: Route, limits: Limits) -> Effects:
        if action not in self._examined:
            late = list["Entry"]()
            examined = self._examine(
                route.action.rpartition("\\")[2], partial(self._call, action, route.at, late), route.at, path=route.uri
            )
            self._examined[action] = examined, tuple(late)
        examined, too_late = self._examined[action]
        return Effects(examined.limiter, examined.exposures() if limits.unlimited else (), too_late)

    def _call(self, action: Action, at: Span, late: list[Entry]) -> Value:
        vm, container = self._laravel.vm, self._laravel.container
        if not isinstance(action, tuple):
            return vm.call(action, at, *(self._arguments(action.function, at) if isinstance(action, Closure) else ()))
        controller = container.make(action[0], at)
        if not isinstance(controller, Object):
            return None
        if (method := controller.cls.method(method_name(controller.cls, action[1]))) is None:
            return None
        asked = controller.asked if isinstance(controller, Controller) else []
        in_time = len(asked)
        try:
            given = (
                self._arguments(method.function, at) if isinstance(method, Method) else [container.make("request", at)]
            )
            return method.invoke(Call(vm, action[1], at, given), controller, controller.cls)
        finally:
            late += (entry for one in asked[in_time:] for entry in one.entries)

    def _arguments(self, function: Function, at: Span) -> list[Value]:
        """A form request is validated before the action gets it."""
        from auditor.laravel.framework.http.validation import validate_form

        laravel = self._laravel
        arguments = laravel.container.arguments(function, at)
        for position, parameter in enumerate(function.parameters[: len(arguments)]):
            name = parameter.class_name
            if name is None:
                arguments[position] = route_parameter(parameter.name, at)
            elif laravel.vm.classes.get(name).is_a(_FORM_REQUEST):
                arguments[position] = form = laravel.container.make(name, at)
                if isinstance(form, Object):
                    validate_form(laravel, form, at)
        return arguments
