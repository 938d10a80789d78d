"""Laravel's answers to the evaluator: which classes and functions it has, and which unread code matters."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from auditor.laravel.boot import unread
from auditor.laravel.framework import support
from auditor.laravel.framework.catalogue import CATALOGUE, ROUTE_FUNCTIONS
from auditor.laravel.framework.foundation import facades
from auditor.laravel.framework.foundation.environment import Variables
from auditor.laravel.framework.foundation.providers import Providers
from auditor.laravel.framework.http.proxy_log import ProxyLog
from auditor.laravel.framework.http.url_log import URL_SETTERS, UrlLog
from auditor.laravel.packages.catalogue import Packages
from auditor.laravel.packages.index import FIXED_ANSWERS, relatives
from auditor.laravel.project.project import Project
from auditor.laravel.runtime import illuminate
from auditor.laravel.runtime.context import Component, Context
from auditor.laravel.runtime.entries import flatten, with_parameters
from auditor.laravel.runtime.env import Place
from auditor.laravel.runtime.symbols import CASE_FOLDERS, CaseFolded, Departure
from auditor.model.environment import Environment
from auditor.model.release import Feature
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.classes import PhpClass
from auditor.php.evaluation.host import Host
from auditor.php.evaluation.paths import Guard
from auditor.php.values import Array, Text, Unknown, Value
from auditor.php.values.objects import NativeMethod, Object
from auditor.source.paths import join
from auditor.source.span import Span

# Where the alias `Redis` exists, it hides the extension's class from us, though not from PHP.
_REDIS_CLIENTS = ("Redis", "RedisCluster", facades.NAMESPACE + "Redis")
_IF_UNEQUAL = {"hash_equals": False, "strcmp": 1, "strcasecmp": 1, "strncmp": 1}
_BENEATH_FRAMEWORK = (
    "Carbon\\",
    "Doctrine\\",
    "Illuminate\\",
    "League\\",
    "Monolog\\",
    "PHPUnit\\",
    "Psr\\",
    "Symfony\\",
)


class LaravelHost(Host):
    """It hands the context to each model that the evaluator creates or calls."""

    def __init__(self, project: Project, environment: Environment) -> None:
        self._relatives = illuminate.relatives(project.release)
        self.laravel = self.context = Context(project, environment, self)

    @property
    def starting_up(self) -> bool:
        return not self.laravel.visit.serving

    @property
    def declaring(self) -> bool:
        return self.laravel.loading_routes

    def skips(self, cls: PhpClass, method: str) -> bool:
        skips = self.laravel.visit.skips
        return skips is not None and skips(cls, method)

    @property
    def skips_functions(self) -> bool:
        """What an action goes on to do after a user's own password has no bearing, unless a count was consulted."""
        visit = self.laravel.visit
        if not visit.confirmed:
            return False
        from auditor.laravel.framework.cache.commands import Command

        return not visit.all(Command)

    def function(self, name: str) -> Callable[[Call], Value] | None:
        laravel = self.laravel
        if name in ROUTE_FUNCTIONS and not laravel.release.newest_has(Feature.ROUTE_FUNCTIONS):
            return None
        if (native := CATALOGUE.native(name)) is not None:
            return partial(native, laravel)
        return support.CATALOGUE.function(name) or laravel.shared(Packages).function(name)

    def model(self, name: str) -> type[Object] | None:
        if name.startswith((facades.NAMESPACE, facades.REAL_TIME)):
            return facades.Facade
        lowered = name.lower()
        for catalogue in (CATALOGUE, support.CATALOGUE):
            if (model := catalogue.model(lowered)) is not None:
                return model
        return self.laravel.shared(Packages).model(lowered)

    def instance(self, cls: PhpClass) -> Object:
        """The app's plain objects get the context too, since a modelled trait may need it."""
        if cls.name in _REDIS_CLIENTS and self.laravel.examining_requests:
            from auditor.laravel.framework.cache.redis import Redis

            return Redis(self.laravel)
        model = Component if cls.instance_type is Object else cls.instance_type
        return model(self.laravel, cls) if issubclass(model, Component) else super().instance(cls)

    def missing_static_method(self, call: Call, cls: PhpClass) -> Value:
        model = cls.instance_type
        if issubclass(model, Component):
            return model.call_static(self.laravel, call, cls)
        return super().missing_static_method(call, cls)

    def replacement(self, cls: str, method: str) -> NativeMethod | None:
        answer = FIXED_ANSWERS.get((cls, method))
        return None if answer is None else NativeMethod(lambda _: answer, static=True)

    def class_alias(self, name: str) -> str | None:
        return None if "\\" in name else self.laravel.shared(facades.Aliases).target(name)

    def foreign_relatives(self, name: str) -> tuple[str | None, tuple[str, ...]]:
        return self._relatives.get(name) or relatives(name)

    def foreign_methods(self, name: str) -> list[str]:
        return illuminate.CONTROLLER_METHODS.get(name, "").split()

    def may_inherit(self, name: str, relative: str) -> bool:
        """The framework builds on no package that builds on it."""
        of_framework = name.startswith("Illuminate\\")
        return not of_framework or "\\" not in relative or relative.startswith(_BENEATH_FRAMEWORK)

    def foreign_class_exists(self, name: str, at: Span) -> Value:
        exists = self.laravel.composer.provides_class(name)
        return Unknown(f"depends on whether the package of {name} is installed", at) if exists is None else exists

    def superglobal(self, name: str, at: Span) -> Value:
        from auditor.laravel.framework.http.bags import superglobal

        if name == "_ENV":
            return Variables(self.laravel, Place.ENV)
        value = superglobal(self.laravel, name, at)
        return (
            Variables(self.laravel, Place.SERVER, value) if name == "_SERVER" and isinstance(value, Object) else value
        )

    def left_early(self, guard: Guard, value: Value) -> None:
        if self.laravel.examining_requests:
            self.laravel.visit.events.append(Departure(guard, value))

    def derived(self, call: Call, result: Unknown) -> Value:
        name = call.name.lower().lstrip("\\")
        if name in CASE_FOLDERS and self.laravel.examining_requests:
            self.laravel.visit.events.append(CaseFolded(result, call.at))
        elif name in _IF_UNEQUAL and result.inputs[1:] and self.compared(result.inputs[0], result.inputs[1], call.at):
            return _IF_UNEQUAL[name]
        return result

    def compared(self, left: Value, right: Value, at: Span) -> bool:
        return self.laravel.visit.compare(left, right, at)

    def null_used(self, at: Span) -> None:
        for listener in self.laravel.visit.null_uses:
            listener(at)

    def missing_include(self, path: Unknown, at: Span) -> Value:
        """A file that is included for its value leaves an unknown value, which is reported if it comes to matter."""
        laravel = self.laravel
        for_effect = laravel.loading_routes or laravel.vm.at.start == at.start
        if (
            for_effect
            and not laravel.shared(Providers).finished
            and not laravel.config.evaluating
            and not _only_repeats(laravel, path)
        ):
            laravel.vm.packages.losses.add(at)
            laravel.blind(at, f"We cannot read the file to load here: its path {path.reason}.")
        return path

    def foreign_constructor(self, call: Call) -> None:
        if not self.laravel.shared(Providers).finished:
            unread.report_arguments(self.laravel, call)

    def replace_superglobal(self, name: str, at: Span) -> None:
        if self.laravel.booting:
            self.laravel.env.write_computed("", at, [Place(f"${name}")])

    def unknown_callee(self, call: Call, callee: Unknown) -> None:
        """A call whose result nothing uses is there for its effect."""
        laravel = self.laravel
        is_statement = laravel.vm.at.start == call.at.start or (call.site is not None and call.site.result_unused)
        if laravel.booting and self.starting_up and is_statement:
            laravel.blind(call.at, f"This call may add routes or limits, and what it calls {callee.reason}.")

    def unfollowed(self, call: Call, result: Unknown) -> Value:
        if call.name.lower() == "using" and call.cls is not None and "Middleware" in call.cls.name:
            return with_parameters(call.cls.name, call.all_arguments(), call.at)
        if call.name.lower() in ("absolute", "relative") and call.cls and call.cls.is_a(illuminate.ALIASES["signed"]):
            parameters = [*["relative"] * (call.name.lower() == "relative"), *flatten(call.arg(0, "ignore", Array({})))]
            return with_parameters(call.cls.name, parameters, call.at) if parameters else call.cls.name
        if call.name.lower() in URL_SETTERS:
            self.laravel.shared(UrlLog).force(call)
        if call.name.lower() == "settrustedproxies":  # on something that can only be the request
            self.laravel.shared(ProxyLog).set_directly(call)
            return None
        if self.laravel.visit.current is not None and self.starting_up:
            unread.report_controller(self.laravel, call)
        if not self.laravel.shared(Providers).finished:
            unread.report_call(self.laravel, call, result)
            if call.name == "__construct" and call.cls is None and result.at == call.at:  # new, of a computed class
                return self.laravel.container.make(Unknown("is computed", call.at), call.at)
        if self.laravel.examining_requests and not self.laravel.config.evaluating:
            from auditor.laravel.extract.foreign_calls import foreign_call

            return foreign_call(self.laravel, call, result)
        return result


def _only_repeats(laravel: Context, path: Unknown) -> bool:
    """Whether the folder of a path is known, and every file in it that the name could be has been run already."""
    pieces, files = path.inputs if isinstance(path, Text) else (), laravel.vm.files
    if len(pieces) < 2 or not isinstance(pieces[0], str) or not isinstance(pieces[-1], str):
        return False
    absolute, _, start = pieces[0].rpartition("/")
    if not start or (folder := files.tree_path(absolute)) is None:
        return False
    pattern = "".join(re.escape(piece) if isinstance(piece, str) else ".*" for piece in (start, *pieces[1:]))
    names = [name for name in files.tree.names(folder) if re.fullmatch(pattern, name)]
    return bool(names) and all(files.was_included(join(folder, name)) for name in names)
