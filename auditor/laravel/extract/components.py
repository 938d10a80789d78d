"""Components whose methods a client calls through one shared route, and the pages that show them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from auditor.laravel.extract.actions import Actions, Effects
from auditor.laravel.extract.limiters.middleware import CAPTCHA
from auditor.laravel.extract.relevance import Code
from auditor.laravel.extract.signs import CURRENT_PASSWORD
from auditor.laravel.extract.usage import own_code, usage_of
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.vocabulary import Vocabulary, node_at
from auditor.model.guesses import Guess, Hint, Target, Via
from auditor.model.routes import Route

if TYPE_CHECKING:
    from auditor.laravel.extract.limiters.stacks import Limits
    from auditor.laravel.extract.routes.table import Served
    from auditor.laravel.packages.frontend.components import AppComponent, Components

_VALIDATES = Vocabulary("validate")


class ComponentActions:
    """What a method does counts for the route of its page, or where that is not found, for the shared route."""

    def __init__(
        self,
        laravel: Context,
        actions: Actions,
        components: Components,
        routes: Sequence[tuple[Served, Route, Limits]],
    ) -> None:
        self._laravel, self._actions, self._components, self._routes = laravel, actions, components, routes
        self._pages = {each.route: index for index, (each, *_) in enumerate(routes) if "GET" in each.route.methods}
        self._shared = [index for index, (each, *_) in enumerate(routes) if components.takes_updates(each.route)]
        self._all = components.find(list(self._pages))

    def effects(self) -> Iterator[tuple[int, Effects]]:
        """Each with the index of its route."""
        for component in self._all if self._shared else ():
            self._laravel.vm.attempt(
                partial(self._examine, component, found := list[tuple[int, Effects]]()), component.at
            )
            yield from found

    def _examine(self, component: AppComponent, found: list[tuple[int, Effects]]) -> None:
        relevance = self._actions.relevance
        pages = [self._pages[route] for route in component.pages]
        public = any(map(self._is_public, pages))
        if not (public or relevance.may_matter(component.cls)):
            return
        has_rule = CURRENT_PASSWORD.place_in_class(component.cls) is not None  # it may be outside any method
        for name, code in _actions_of(component):
            title = f"{component.cls.short_name}@{component.actions[name].name}"
            validates = has_rule and any(usage.calls(_VALIDATES) for usage in code.usages)
            if validates or relevance.is_worth_running(
                code, title, public=public or not component.pages, placed=bool(component.pages)
            ):
                effects = self._actions.run(title, partial(component.call, name), component.actions[name].at)
                if effects.limiter or effects.exposures:
                    pages = pages or self._showing(component)
                    found.append(self._placed(effects, title, component, name, pages))

    def _placed(
        self, effects: Effects, title: str, component: AppComponent, name: str, pages: list[int]
    ) -> tuple[int, Effects]:
        index = min(pages, key=lambda page: (not self._is_public(page), page), default=self._shared[0])
        is_limited = not all(self._routes[each][2].unlimited for each in self._shared) or (
            not self._routes[index][2].unlimited and self._components.repeats_throttles
        )
        function, exposures = component.actions[name], []
        at = function.compiler.error_span(function.node.child_by_field_name("name") or function.node)
        for each in () if is_limited else effects.exposures:
            is_login = each.target is Target.PASSWORD and each.admits and self._components.views_with(component)
            doubts: tuple[Hint, ...] = (
                () if pages or is_login or each.of_user else (Hint(Guess.UNKNOWN_PAGE, component.at),)
            )
            doubts += tuple(Hint(Guess.CAPTCHA, at) for at in (CAPTCHA.place_in_class(component.cls),) if at)
            exposures.append(replace(each, via=Via.COMPONENT, handler=title, handler_at=at, hints=each.hints + doubts))
        return index, Effects(effects.limiter and replace(effects.limiter, in_component=True), tuple(exposures))

    def _is_public(self, index: int) -> bool:
        _, route, limits = self._routes[index]
        return route.guests and limits.public

    def _showing(self, component: AppComponent) -> list[int]:
        """The routes that name a component, or a view that shows it, or whose own component has that view."""
        views = self._components.views_with(component)
        own = Vocabulary(f"{component.name} pages::{component.name}".lower())
        named = Vocabulary(" ".join((*views, *(view.replace(".", "/") for view in views))))
        parents = (each for each in self._all if {f"livewire.{each.name}", f"pages.{each.name}"}.intersection(views))
        return [
            *(index for index in self._pages.values() if self._names(index, own, in_action=False)),
            *(index for index in self._pages.values() if views and self._names(index, named, in_action=True)),
            *(self._pages[route] for parent in parents for route in parent.pages),
        ]

    def _names(self, index: int, names: Vocabulary, *, in_action: bool) -> bool:
        (served, route, _), vm = self._routes[index], self._laravel.vm
        if in_action and isinstance(served.action, tuple):
            code = self._actions.relevance.code_of(served.action, route.at)
            if code.cls is not None and not code.cls.package:
                return names.may_be_in(code.cls) and any(usage.uses(names) for usage in code.usages)
        file = vm.files.open(route.at.file, route.at) if route.origin == "app" else None
        return bool(file and file.mentions(names.letters) and any(names.uses(file.source, node_at(vm, route.at))))


def _actions_of(component: AppComponent) -> Iterator[tuple[str, Code]]:
    """A method that another of them calls is run as a part of that one."""
    cls, helpers = component.cls, component.helpers
    calls = {name: usage_of(cls.vm, function).own_calls for name, function in component.actions.items()}
    inner = {called for name, made in calls.items() for _, called in made if called != name}
    for name in component.actions:
        if name not in inner:
            usages = own_code(cls, name)
            usages += own_code(cls, "rules") if any(usage.calls(_VALIDATES) for usage in usages) else ()
            code = Code(cls, usages.copy, component.at)
            code.helpers = helpers
            yield name, code
