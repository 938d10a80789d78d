"""spatie/laravel-route-attributes: routes declared by attributes on controllers."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from auditor.laravel.framework.routing.constraints import PATTERNS
from auditor.laravel.framework.routing.router import Router
from auditor.laravel.framework.support.files import name_fits
from auditor.laravel.packages.package import Package
from auditor.laravel.packages.terms import since
from auditor.laravel.project.sources import php_files
from auditor.laravel.runtime.entries import flatten
from auditor.model.wiring import ANY_PARAMETER
from auditor.php.evaluation.attributes import attributes_of
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.classes import PhpClass
from auditor.php.evaluation.functions import NativeClosure
from auditor.php.values import Array, Key, Value
from auditor.php.values.convert import truth

_NAMESPACE = "Spatie\\RouteAttributes\\Attributes\\"
_VERBS = ("Get", "Post", "Put", "Patch", "Delete", "Options", "Any")
_RESOURCE_OPTIONS = ("except", "only", "names", "parameters", "shallow")
_PATTERNS = PATTERNS | {"whereulid": "[0-7][0-9A-HJKMNP-TV-Z]{25}"}
_DOMAINS_FIRST = since("1.26.0")


def _by_kind(calls: list[Call]) -> dict[str, list[Call]]:
    found: dict[str, list[Call]] = {}
    for call in calls:
        if call.name.startswith(_NAMESPACE):
            found.setdefault(call.name.removeprefix(_NAMESPACE), []).append(call)
    return found


def _first_argument(attributes: dict[str, list[Call]], kind: str) -> Value:
    return next((argument for call in attributes.get(kind, ()) for argument in call.all_arguments()), None)


def _constraints(calls: list[Call]) -> dict[Key, Value]:
    found: dict[Key, Value] = {}
    for call in calls:
        kind, name = call.name.removeprefix(_NAMESPACE), call.arg(0, "param")
        if kind == call.name:
            lineage = call.vm.classes.get(kind).lineage
            if any(each.name.startswith(f"{_NAMESPACE}Where") for each in lineage):
                found[ANY_PARAMETER] = call.unknown(kind)
        elif kind.startswith("Where"):
            given = call.arg(1, "constraint")
            pattern = call.vm.call("implode", call.at, "|", given) if kind == "WhereIn" else given
            is_named = isinstance(name, str)
            found[str(name) if is_named else ANY_PARAMETER] = _PATTERNS.get(kind.lower(), pattern) if is_named else None
    return found


class Model(Package):
    def boot(self) -> None:
        laravel, config = self.laravel, self.laravel.config
        if truth(config.get("route-attributes.enabled", self.at, True)) is False:
            return
        usual = Array.of([laravel.vm.call("app_path", self.at, "Http/Controllers")])
        self._everywhere = config.get("route-attributes.middleware", self.at)
        folders = config.get("route-attributes.directories", self.at, usual)
        for key, value in folders.entries.items() if isinstance(folders, Array) else [(0, folders)]:
            folder, options = (key, dict(value.entries)) if isinstance(value, Array) else (value, {})
            options.pop("namespace", None)
            wanted, unwanted = (flatten(options.pop(name, None)) for name in ("patterns", "not_patterns"))
            path = laravel.vm.files.tree_path(folder) if isinstance(folder, str) else None
            if path is None or not all(isinstance(each, str) for each in (*wanted, *unwanted)):
                laravel.blind(self.at, "A folder of controllers with route attributes is not known.")
                continue
            controllers = list(self._controllers(path, wanted or ["*.php"], unwanted))
            for has_domain in (True, False) if self.value(_DOMAINS_FIRST) is True else (None,):
                for cls in controllers:
                    declare = partial(self._declare, cls, has_domain)
                    laravel.run(partial(self._in_group, options, declare), self.at, vital=True)

    def _controllers(self, folder: str, wanted: list[Value], unwanted: list[Value]) -> Iterator[PhpClass]:
        vm = self.laravel.vm

        def fits(path: str, patterns: list[Value]) -> bool:
            call = Call(vm, "name", self.at, [])
            return any(name_fits(call, str(pattern), path.rpartition("/")[2]) for pattern in patterns)

        for path in php_files(vm.files.tree, folder):
            if fits(path, wanted) and not fits(path, unwanted) and (file := vm.files.open(path, self.at)) is not None:
                classes = (vm.classes.get(body.name) for body in file.classes.values())
                yield from (cls for cls in classes if any(part.mentions(b"#[") for part in cls.lineage))

    def _in_group(self, attributes: dict[Key, Value], declare: Callable[[], Value]) -> None:
        given = Array({key: value for key, value in attributes.items() if truth(value) is not False})
        self.laravel.vm.send(
            self.laravel.shared(Router), "group", self.at, given, NativeClosure(self.laravel.vm, lambda _: declare())
        )

    def _declare(self, cls: PhpClass, has_domain: bool | None) -> Value:
        """Its groups with a domain, those without, or all of them."""
        own = _by_kind(attributes_of(cls))
        domain = _first_argument(own, "Domain")
        if isinstance(key := _first_argument(own, "DomainFromConfig"), str):
            domain = self.laravel.config.get(key)
        plain: dict[Key, Value] = {"domain": domain, "prefix": _first_argument(own, "Prefix")}
        shared = Array.of((self._everywhere, _first_argument(own, "Middleware")))
        groups: list[dict[Key, Value]] = [
            {name: call.arg(index, name) for index, name in enumerate(("prefix", "domain", "as", "where"))}
            for call in own.get("Group", ())
        ]
        groups = [each for each in groups or [plain] if has_domain in (None, truth(each["domain"]) is not False)]
        for group in groups:
            self._in_group(group, lambda: self._declare_actions(cls, shared))
        for call in (*own.get("Resource", ()), *own.get("ApiResource", ())) if groups else ():
            self._in_group(plain, lambda: self._declare_resource(cls, call, shared))  # noqa: B023
        return None

    def _declare_actions(self, cls: PhpClass, shared: Value) -> Value:
        vm, router = self.laravel.vm, self.laravel.shared(Router)
        bodies = (part.body for part in reversed(cls.lineage) if part.has_source)
        methods = {name: function for body in bodies if body for name, function in body.members.methods.items()}
        of_class = _constraints(attributes_of(cls))
        for name, function in methods.items():
            written = attributes_of(cls, name)
            own = _by_kind(written)
            for kind, calls in own.items():
                for call in calls if kind in _VERBS or kind == "Route" else ():
                    skip, action = int(kind == "Route"), Array.of((cls.name, function.name))
                    verbs = [call.arg(0, "methods")] * skip
                    route = vm.send(router, "match" if skip else kind, call.at, *verbs, call.arg(skip, "uri"), action)
                    if (route_name := call.arg(skip + 1, "name")) is not None:
                        vm.send(route, "name", call.at, route_name)
                    vm.send(route, "middleware", call.at, Array.of((shared, call.arg(skip + 2, "middleware"))))
                    vm.send(route, "withoutMiddleware", call.at, call.arg(skip + 3, "withoutMiddleware"))
                    vm.send(route, "setWheres", call.at, Array(of_class | _constraints(written)))
                    if "Fallback" in own:
                        vm.send(route, "fallback", call.at)
        return None

    def _declare_resource(self, cls: PhpClass, call: Call, shared: Value) -> Value:
        api_only = call.name.endswith("ApiResource")
        first = 1 if api_only else 2
        options = Array({name: call.arg(first + index, name) for index, name in enumerate(_RESOURCE_OPTIONS)})
        options.entries = {name: value for name, value in options.entries.items() if value is not None}
        options.put("middleware", Array.of(flatten(shared)))
        method = "apiResource" if api_only or truth(call.arg(1, "apiResource")) else "resource"
        return self.laravel.vm.send(
            self.laravel.shared(Router), method, call.at, call.arg(0, "resource"), cls.name, options
        )
