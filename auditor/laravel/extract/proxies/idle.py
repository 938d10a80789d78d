"""Proxy settings that are written and do not take effect."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice

from auditor.laravel.extract.wiring.own_code import above
from auditor.laravel.framework.http.proxy_log import ProxyLog, Setting
from auditor.laravel.framework.http.trust_proxies import TrustProxies
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.entries import flatten, shown
from auditor.laravel.runtime.vocabulary import Vocabulary, text_of
from auditor.model.proxies import Idle, IdleSetting, Trust
from auditor.model.release import Feature
from auditor.php.evaluation.classes import PhpClass
from auditor.php.syntax import parts
from auditor.php.values import Value
from auditor.php.values.convert import truth
from auditor.source.paths import join
from auditor.source.span import Span

_USUAL_VARIABLES = ("TRUSTED_PROXIES", "TRUST_PROXIES", "APP_TRUSTED_PROXIES")
_REMOVED = Vocabulary("header_x_forwarded_all header_client_*")
_BRANCHES = frozenset(("if_statement", "conditional_expression", "match_expression", "switch_statement"))


def _text(value: Value) -> str:
    return "true" if value is True else ", ".join(map(shown, flatten(value)))


def idle_settings(
    laravel: Context, settings: list[Setting | None], trusts: tuple[Trust, ...], running: set[PhpClass]
) -> Iterator[IdleSetting]:
    log, trusted = laravel.shared(ProxyLog), {proxy.text for trust in trusts for proxy in trust.proxies}
    for written, winner in log.losers:
        yield IdleSetting(Idle.OVERRIDDEN, written.at, _text(written.value), winner)
    for written in log.unusable:
        yield IdleSetting(Idle.NOT_A_LIST, written.at, _text(written.value))
    for direct in log.direct:
        if log.middleware_ran and direct not in settings and truth(direct.proxies) and not trusted:
            yield IdleSetting(Idle.WIPED, direct.at, _text(direct.proxies), trusts[0].at)
    if not log.middleware_ran and not any(trust.unknown for trust in trusts):
        yield from (IdleSetting(Idle.NO_MIDDLEWARE, w.at, _text(w.value)) for w in log.always[-1:] if truth(w.value))
        if not log.direct:
            yield from _configured(laravel, Idle.NO_MIDDLEWARE)
    yield from _unregistered_classes(laravel, running, trusts)
    yield from _too_early(laravel)
    if laravel.release.has(Feature.FORWARDED_ALL_CONSTANT) is False:
        yield from _left_from_upgrade(laravel, running)
    if not any(trust.proxies or trust.unknown for trust in trusts):
        yield from _unread_variables(laravel)
        if log.middleware_ran and not log.config_was_read:
            yield from _configured(laravel, Idle.UNREAD_CONFIG)


def _configured(laravel: Context, why: Idle) -> Iterator[IdleSetting]:
    value, at = laravel.config.located("trustedproxy.proxies", laravel.shared(ProxyLog).home)
    if truth(value):
        yield IdleSetting(why, at, _text(value))


def _unregistered_classes(laravel: Context, running: set[PhpClass], trusts: tuple[Trust, ...]) -> Iterator[IdleSetting]:
    vm = laravel.vm
    namespace = shown(vm.send(laravel.app, "getNamespace", vm.at)) + "Http\\Middleware\\"
    for file in vm.files.tree.names(join(laravel.folder, "app/Http/Middleware")):
        cls = vm.classes.get(namespace + file.removesuffix(".php"))
        readable = cls.file is not None and cls.mentions(b"$proxies") and cls.file.error is None
        if readable and issubclass(cls.instance_type, TrustProxies) and (declared := cls.declared_property("proxies")):
            value = vm.host.instance(cls).get("proxies")
            if truth(value) and cls not in running:
                yield IdleSetting(Idle.LEFTOVER_CLASS, declared[1].at, _text(value))
            elif truth(value) and not any(trust.proxies or trust.unknown for trust in trusts):
                yield IdleSetting(Idle.WIPED, declared[1].at, _text(value), trusts[0].at)


def _left_from_upgrade(laravel: Context, running: set[PhpClass]) -> Iterator[IdleSetting]:
    """Symfony 6, which Laravel 9 needs, dropped a constant, and the upgrade removes the package for proxies."""
    own = [cls for cls in running if issubclass(cls.instance_type, TrustProxies) and cls.file and not cls.package]
    for cls in own:
        model, parent = cls.instance_type, cls.parent
        package = model.PACKAGE if issubclass(model, TrustProxies) and parent and not parent.has_source else None
        if (
            package
            and cls.heading
            and not laravel.composer.has(package)
            and not laravel.composer.provides_class(model.NAME)
        ):
            yield IdleSetting(Idle.REMOVED_PARENT, cls.heading.at, package)
    calls = (*laravel.shared(ProxyLog).calls, laravel.shared(ProxyLog).headers_at)
    paths = {*(cls.file.path for cls in own if cls.file), *(at.file for at in calls if at)}
    for path in sorted({*paths, join(laravel.config.folder, "trustedproxy.php")}):
        yield from islice(_sure_uses(laravel, path), 1)


def _sure_uses(laravel: Context, path: str) -> Iterator[IdleSetting]:
    """Of a constant that is gone, outside any branch."""
    codebase = laravel.vm.files.codebase
    if codebase.tree.is_file(path) and b"HEADER_" in (source := codebase.tree.read(path)):
        for token in _REMOVED.uses(source, codebase.file(path).root):
            use = token.parent or token
            is_requests = use.type == "class_constant_access_expression" and parts(use)[0].type != "relative_scope"
            if is_requests and _BRANCHES.isdisjoint(node.type for node in above(use)):
                yield IdleSetting(
                    Idle.REMOVED_CONSTANT, Span(path, use.start_byte, use.end_byte), text_of(source, token)
                )


def _too_early(laravel: Context) -> Iterator[IdleSetting]:
    """env() and config() in bootstrap/app.php, where they feed or guard the proxy setting."""
    calls = laravel.shared(ProxyLog).calls
    for name, at in laravel.env.early_reads:
        if "PROX" in name.upper() or any(map(at.starts_in, calls)):
            variable = laravel.env.variable(name)
            yield IdleSetting(Idle.ENV_TOO_EARLY, at, name, variable.at if variable and variable.value else None)
    for at in laravel.config.read_too_early if calls else ():
        yield IdleSetting(Idle.FATAL_TOO_EARLY, at, "")


def _unread_variables(laravel: Context) -> Iterator[IdleSetting]:
    for name in _USUAL_VARIABLES:
        variable = None if name in laravel.env.asked_by_app else laravel.env.variable(name)
        if variable and variable.at and variable.value and variable.value.lower() not in ("null", "false"):
            _evaluate_config(laravel)
            if name not in laravel.env.asked_by_app:
                yield IdleSetting(Idle.UNREAD_VARIABLE, laravel.shared(ProxyLog).home, name, variable.at)


def _evaluate_config(laravel: Context) -> None:
    """Entries are evaluated when they are needed, so some may not have read their variables yet."""
    vm, folder = laravel.vm, laravel.config.folder
    for file in vm.files.tree.names(folder):
        vm.attempt(partial(laravel.config.get, file.removesuffix(".php")), laravel.shared(ProxyLog).home)
