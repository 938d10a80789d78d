"""The remedy for throttles that meet on one counter: a prefix of its own for each."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from auditor.analysis.applied_throttles import limit_and_window
from auditor.analysis.counters import Counters, Declaration, declaration
from auditor.findings.finding import Edit
from auditor.model.access import writing
from auditor.model.application import Layout
from auditor.model.parameters import split_parameters
from auditor.model.release import Feature
from auditor.model.routes import DroppedThrottle, Loss, Route, Throttle
from auditor.source.paths import php_stem
from auditor.source.span import Span
from auditor.wording import class_basename

from ._declarations import written

_CLASS = r"\Illuminate\Routing\Middleware\ThrottleRequests::class"
_LONGEST = 32
_OF_ONE_ROUTE = (Loss.ROUTE, Loss.PACKAGE_ROUTE, Loss.TOO_LATE)
_PACKAGE_SETTINGS = {
    "livewire/livewire": "set livewire.temporary_file_upload.middleware to '{throttle}'",
    "laravel/fortify": "set its entry in fortify.limiters to '{parameters}'",
}


class Prefixes:
    def __init__(self, counters: Counters) -> None:
        self._counters = counters
        self._release = counters.app.release

    def advice(self, throttle: Throttle) -> str:
        if self._release.has(Feature.THROTTLE_PREFIX) is False:
            return (
                "Before Laravel 6 a throttle takes no prefix. Use a subclass of ThrottleRequests "
                "whose resolveRequestSignature() adds a name to the key, one for each limit."
            )
        if not _drops_prefix(throttle):
            return self._to_add(throttle)
        has_one = self._in_use[declaration(throttle)]
        return _to_pass_on(throttle.middleware) + ("" if has_one else f" {self._to_add(throttle)}")

    @property
    def alias_to_add(self) -> str:
        """A sentence with a space after it, or nothing."""
        app = self._counters.app
        if app.throttle_class is None and app.layout is Layout.KERNEL:
            return f"The app has no throttle alias, so add 'throttle' => {_CLASS} to those in app/Http/Kernel.php. "
        return ""

    @cached_property
    def groundwork(self) -> str:
        """What has to be done before a new `throttle:5,1,name` works in this app, with a space after it."""
        used = (each for each, _ in self._covered.values() if each.middleware == self._counters.app.throttle_class)
        return next((f"{_to_pass_on(each.middleware)} " for each in used if _drops_prefix(each)), self.alias_to_add)

    def _to_add(self, throttle: Throttle) -> str:
        parameters = self._parameters(throttle)
        if throttle.package and throttle.literal is None:
            if setting := _PACKAGE_SETTINGS.get(throttle.package):
                step = setting.format(throttle=f"throttle:{parameters}", parameters=parameters)
                return f"Give it a counter of its own with a prefix: {step}."
            return f"This throttle belongs to {throttle.package}, so give each of the others a prefix of its own."
        name = self._spelling(throttle)
        present = name + written(throttle).removeprefix("throttle")
        advice = f"Give it a counter of its own with a prefix: change {present} to {name}:{parameters}."
        if self._release.has(Feature.THROTTLE_PREFIX) is None:
            advice += f" That works from Laravel 6; Laravel 5, which {self._release.text} also allows, ignores it."
        return advice

    def changed(self, throttle: Throttle) -> str | None:
        """The throttle with its prefix, on a release that may take one."""
        is_futile = self._release.has(Feature.THROTTLE_PREFIX) is False or _drops_prefix(throttle)
        return None if is_futile else f"{self._spelling(throttle)}:{self._parameters(throttle)}"

    def _spelling(self, throttle: Throttle) -> str:
        """The alias `throttle` may be missing, or stand for another class."""
        if throttle.middleware == self._counters.app.throttle_class:
            return "throttle"
        return throttle.literal.partition(":")[0] if throttle.literal else throttle.middleware

    def _parameters(self, throttle: Throttle) -> str:
        return ",".join((*limit_and_window(throttle), self._chosen[declaration(throttle)]))

    def fix(self, throttle: Throttle) -> tuple[Edit, ...]:
        """Adds to the end of the quoted string, so that every byte already there stays."""
        given = [] if throttle.bare else throttle.parameters.split(",")
        literal = throttle.literal
        if literal is None or not literal.endswith(throttle.parameters) or len(given) > 3:
            return ()
        if self._release.has(Feature.THROTTLE_PREFIX) is not True or _drops_prefix(throttle):
            return ()
        prefix = self._chosen[declaration(throttle)]
        added = ",".join((*limit_and_window(throttle)[len(given) :], prefix))
        addition = prefix.removeprefix(given[2]) if len(given) == 3 else f"{',' if given else ':'}{added}"
        closing_quote = throttle.at.end - 1
        return (Edit(Span(throttle.at.file, closing_quote, closing_quote), addition),)

    def for_route(self, route: Route) -> str:
        """For a throttle that is yet to be added. No other route is given it, whichever rule asks."""
        return self._for_routes[route.methods, route.domain, route.uri]

    def for_dropped(self, dropped: DroppedThrottle) -> str:
        """For a throttle that is to run again."""
        return self._for_dropped[dropped.at]

    @cached_property
    def _for_dropped(self) -> dict[Span, str]:
        names = _Names((*self._in_use.values(), *self._chosen.values()))
        return {
            each.at: names.take(_name(each.at, [each.route] if each.route and each.loss in _OF_ONE_ROUTE else []))
            for each in self._counters.app.dropped
        }

    @cached_property
    def _for_routes(self) -> dict[tuple[tuple[str, ...], str | None, str], str]:
        """Routes that write choose first, so that a form's target is named after its path."""
        names = _Names((*self._in_use.values(), *self._chosen.values(), *self._for_dropped.values()))
        routes = sorted(self._counters.app.routes, key=lambda route: not writing(route.methods))
        return {(each.methods, each.domain, each.uri): names.take(_name(each.at, [each])) for each in routes}

    @cached_property
    def _covered(self) -> dict[Declaration, tuple[Throttle, list[Route]]]:
        covered: dict[Declaration, tuple[Throttle, list[Route]]] = {}
        for route in self._counters.throttled:
            for throttle in reversed((*self._counters.app.global_throttles, *route.throttles)):
                covered.setdefault(declaration(throttle), (throttle, []))[1].append(route)
        return covered

    @cached_property
    def _in_use(self) -> dict[Declaration, str]:
        return {key: split_parameters(each.parameters, each.bare)[2] for key, (each, _) in self._covered.items()}

    @cached_property
    def _chosen(self) -> dict[Declaration, str]:
        """A prefix for every plain declaration, unlike each other and unlike those in use. Inner ones choose first."""
        names = _Names(self._in_use.values())
        chosen = {}
        for key, (throttle, routes) in self._covered.items():
            if throttle.parameters not in self._counters.app.limiters:
                present, name = self._in_use[key], _name(throttle.at, routes)
                chosen[key] = names.take(f"{present}-{name}" if present else name)
        return chosen


class _Names:
    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(taken)
        self._tries: dict[str, int] = {}

    def take(self, stem: str) -> str:
        name = stem
        while name in self._taken:
            self._tries[stem] = self._tries.get(stem, 1) + 1
            name = f"{stem}-{self._tries[stem]}"
        self._taken.add(name)
        return name


def _to_pass_on(middleware: str) -> str:
    return f"{class_basename(middleware)} leaves the prefix out of its key. Pass it on in handle()."


def _drops_prefix(throttle: Throttle) -> bool:
    return throttle.override is not None and throttle.override.drops_prefix


def _name(at: Span, routes: Sequence[Route]) -> str:
    """The path that the routes have in common, else their one method, else the file that declares the throttle."""
    common = posixpath.commonpath([route.uri.strip("/") for route in routes] or [""])
    method, *others = {route.action.partition("@")[2].removeprefix("__invoke") for route in routes} or {""}
    file = php_stem(at.file).removesuffix("Controller")
    names = (re.sub(r"(?<=[a-z])(?=[A-Z])", "-", name) for name in ("" if others else method, file))
    words = next(filter(None, map(_words, (re.sub(r"\{[^}]*\}", "", common), *names))), ["limit"])
    while len(words) > 1 and len("-".join(words)) > _LONGEST:
        del words[0]
    return "-".join(words)[:_LONGEST]


def _words(text: str) -> list[str]:
    return re.findall("[a-z0-9]+", text.lower())
