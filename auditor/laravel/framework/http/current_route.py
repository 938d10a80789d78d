"""The route that is being served, as `$request->route()` shows it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from auditor.laravel.framework.support import strings
from auditor.laravel.runtime.context import Component, Context
from auditor.laravel.runtime.symbols import Symbol, named_value
from auditor.laravel.runtime.unmodelled import unmodelled
from auditor.laravel.runtime.vocabulary import Vocabulary
from auditor.model.keys import Part
from auditor.php.evaluation.call import Call
from auditor.php.values import Array, Unknown, Value
from auditor.source.span import Span

if TYPE_CHECKING:
    from auditor.model.routes import Route


_READERS = Vocabulary("get* has* parameter* middleware gathermiddleware")


def ask(laravel: Context, call: Call, question: Callable[[Route], str | bool | None], *, text: bool = True) -> Value:
    """A fact about the route. `question` gives None where the route does not settle it."""
    visit = laravel.visit
    visit.questions.append(question)
    if visit.route is not None and (answer := question(visit.route)) is not None:
        return answer
    route = Symbol(Part.ROUTE, "", call.at, truthy=text or None)
    return route if text else Unknown("depends on the route", call.at, (route,), nullable=False)


def method_of(route: Route) -> str | None:
    methods = [method for method in route.methods if method != "HEAD"]
    return methods[0] if len(methods) == 1 else None


def path_of(route: Route) -> str | None:
    return None if "{" in route.uri else route.uri


def segment_of(route: Route, index: int) -> str | None:
    """Empty past the end of the path. The first segment is number 1."""
    segment = dict(enumerate(route.uri.split("/"), 1)).get(index, "")
    return None if "{" in segment else segment


def matches(laravel: Context, call: Call, subject: Callable[[Route], str]) -> Value:
    """Str::is of the call's patterns, on a name or on a URI whose parameters could be anything."""
    given = [each for value in call.args for each in (value.values() if isinstance(value, Array) else (value,))]
    patterns = [pattern for pattern in given if isinstance(pattern, str)]

    def question(route: Route) -> bool | None:
        answers = {_matches(pattern, subject(route)) for pattern in patterns}
        return True if True in answers else None if None in answers or len(patterns) < len(given) else False

    return ask(laravel, call, question, text=False)


def _matches(pattern: str, text: str) -> bool | None:
    if strings.matches(pattern, text):
        return True
    (fixed, has_parameter, _), start = text.partition("{"), pattern.partition("*")[0]
    return None if has_parameter and (fixed.startswith(start) or start.startswith(fixed.rstrip("/"))) else False


def parameter(name: Value, at: Span) -> Value:
    return named_value(name, Part.ROUTE_PARAMETER, at)


class CurrentRoute(Component):
    NAME = "Illuminate\\Routing\\Route"

    def php_get_name(self, call: Call) -> Value:
        name = ask(self.laravel, call, lambda route: route.name or "")
        return None if name == "" else name

    def php_named(self, call: Call) -> Value:
        return matches(self.laravel, call, lambda route: route.name or "")

    def php_uri(self, call: Call) -> Value:
        return ask(self.laravel, call, lambda route: route.uri)

    def php_get_action_name(self, call: Call) -> Value:
        return ask(self.laravel, call, lambda route: route.action)

    def php_methods(self, call: Call) -> Value:
        return Array.of((ask(self.laravel, call, method_of),))

    def php_get_domain(self, call: Call) -> Value:
        return Symbol(Part.DOMAIN, "", call.at)

    def php_parameter(self, call: Call) -> Value:
        return parameter(call.arg(0, "name"), call.at)

    php_get_uri = php_uri
    php_domain = php_get_domain
    php_original_parameter = php_parameters = php_parameter

    def missing_property(self, name: str, at: Span) -> Value:
        return self.vm.send(self, "uri", at) if name == "uri" else parameter(name, at)

    def missing_method(self, call: Call) -> Value:
        return unmodelled(call, "Route", _READERS)
