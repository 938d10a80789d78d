"""Runs the middleware that sets proxy trust, and says what is in force and what was written in vain."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from msgspec.structs import replace

from auditor.laravel.extract.routes.stack import Stack
from auditor.laravel.framework.http.proxy_log import ProxyLog, Setting
from auditor.laravel.framework.http.trust_proxies import PEER, TrustProxies
from auditor.laravel.framework.routing.reader import Reader
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.entries import Entry, flatten, shown
from auditor.laravel.runtime.illuminate import TRUST_HOSTS
from auditor.laravel.runtime.symbols import Symbol
from auditor.model.keys import Part
from auditor.model.proxies import Header, Idle, IdleSetting, Proxies, Proxy, Trust
from auditor.php.evaluation.classes import PhpClass
from auditor.php.evaluation.functions import NativeClosure
from auditor.php.values import Array, OneOf, Unknown, Value, options, origin_of
from auditor.php.values.convert import truth
from auditor.php.values.objects import Thrown
from auditor.source.span import Span
from auditor.source.tree import Unreadable, join

_USUAL_VARIABLES = ("TRUSTED_PROXIES", "TRUST_PROXIES", "APP_TRUSTED_PROXIES")
_ALL_HEADERS = Header.FOR | Header.HOST | Header.PROTO | Header.PORT


def proxies_in_force(laravel: Context, stacks: Sequence[Stack]) -> Proxies:
    vm, log = laravel.vm, laravel.shared(ProxyLog)
    everywhere = {entry.name: entry for entry in laravel.shared(Reader).registry.global_middleware}
    on_routes = {entry.name: entry for stack in stacks for entry in stack if entry.name not in everywhere}
    for entry in (*everywhere.values(), *on_routes.values()):
        result = vm.attempt(lambda: _run(laravel, entry, always=entry.name in everywhere), entry.at)  # noqa: B023
        if isinstance(result, Thrown):
            laravel.blind(result.at, "Middleware that sets the trusted proxies throws here, so they may differ.")
    if log.in_force is None:
        _check_entry_script(laravel)
    in_force = log.in_force
    condition = in_force.reason if isinstance(in_force, OneOf) else None
    settings = [option if isinstance(option, Setting) else None for option in options(in_force)]
    trusts = _distinct([trust for setting in settings for trust in _trusts(laravel, setting, condition)])
    idle = list[IdleSetting]()
    vm.attempt(lambda: idle.extend(_idle(laravel, settings, trusts, {*everywhere, *on_routes})), log.home)
    symfony = laravel.composer.versions("symfony/http-foundation")
    checks_hosts = any(vm.classes.get(name).is_a(TRUST_HOSTS) for name in everywhere)
    return Proxies(
        trusts,
        tuple(dict.fromkeys(idle)),
        trusts_hosts=checks_hosts and laravel.run(lambda: laravel.config.get("app.env"), log.home) != "local",
        private_keywords=symfony[1] >= (7, 2, 0) if symfony else laravel.release.highest >= (11, 0, 0),
    )


def _run(laravel: Context, entry: Entry, *, always: bool) -> Value:
    vm, at = laravel.vm, entry.at
    if always and isinstance(entry.value, Unknown):
        laravel.blind(entry.value.at, f"Some global middleware is not known: it {entry.value.reason}.")
    if "\\" not in entry.name:
        return None
    classes = [vm.classes.get(name) for name in laravel.container.classes_of(entry.name)]
    cls = next(filter(_may_set_trust, classes), classes[0])
    if not _may_set_trust(cls):
        return None
    if cls.method("handle") is None:
        return _unread(laravel, cls, at) if any(map(_is_named_for_trust, cls.ancestry)) else None

    def handle() -> Value:
        request, onward = laravel.container.make("request", at), NativeClosure(vm, lambda call: call.unknown())
        return vm.send(laravel.container.make(entry.name, at), "handle", at, request, onward)

    if always and not entry.conditional:
        return handle()
    return vm.paths.maybe(Unknown(f"holds only where {cls.short_name} runs", at), handle)


def _check_entry_script(laravel: Context) -> None:
    """The boot stands in for public/index.php, where an old app may set its proxies."""
    tree, path = laravel.vm.files.tree, join(laravel.folder, "public/index.php")
    with suppress(Unreadable):
        if call := re.search(rb"(?m)^(?![ \t]*[/#*]).*(setTrustedProxies)\(", tree.read(path)):
            at = Span(path, *call.span(1))
            laravel.shared(ProxyLog).put(
                Setting(laravel.vm, Unknown("is set in a script that we do not run", at), None, at)
            )


def _is_named_for_trust(cls: PhpClass) -> bool:
    return cls.short_name == "TrustProxies"


def _may_set_trust(cls: PhpClass) -> bool:
    return any(_is_named_for_trust(part) or part.mentions(b"proxies") for part in cls.lineage)


def _unread(laravel: Context, cls: PhpClass, at: Span) -> Value:
    unknown = Unknown(f"is set by {cls.ancestry[-1].name}, which we do not read", at)
    laravel.shared(ProxyLog).put(Setting(laravel.vm, unknown, None, at))
    return None


def _trusts(laravel: Context, setting: Setting | None, condition: str | None) -> Iterator[Trust]:
    if setting is None:
        yield Trust((), laravel.shared(ProxyLog).home, Header(0), condition=condition)
        return
    if isinstance(setting.proxies, OneOf):
        condition = condition or setting.proxies.reason
    for listed in options(setting.proxies):
        if listed is None and isinstance(setting.proxies, OneOf):
            continue  # PHP would refuse it, so the branch that leads here is not a real one
        proxies, unknown = [], False
        for member in listed.values() if isinstance(listed, Array) else [listed]:
            if isinstance(member, Symbol) and member.part.kind in (Part.PEER, Part.ADDRESS):
                proxies.append(Proxy(PEER, setting.written or PEER, (setting.at,)))
            elif isinstance(member, Unknown):
                unknown = True
                if member.at not in laravel.config.read_too_early:
                    laravel.blind(setting.at, f"The trusted proxies are not known: a value {member.reason}.")
            else:
                text = None if member is None else str(shown(member))
                origin = setting.origin or origin_of(member)
                called = (setting.at,) * (setting.at in laravel.shared(ProxyLog).calls and setting.at not in origin)
                proxies.append(Proxy(text, setting.written or text or "null", (*origin, *called)))
        yield Trust(
            tuple(proxies),
            _place(setting, proxies),
            _mask(setting.headers) or Header(0) if isinstance(setting.headers, int) else _ALL_HEADERS,
            _mask(setting.headers_asked),
            setting.headers_at,
            unknown,
            condition,
            setting.by_host_suffix,
        )


def _mask(value: Value) -> Header | None:
    return Header(value & 63) if isinstance(value, int) else None


def _place(setting: Setting, proxies: list[Proxy]) -> Span:
    """Where the value enters PHP: the widest construct around its first literal or env() call."""
    places = [at for at in proxies[0].origin if at.file.endswith(".php")] if proxies else []
    place = places[0] if places else setting.at
    for at in (*places, setting.at):
        if at.file == place.file and at.start <= place.start and place.end <= at.end:
            place = at
    return place


def _distinct(trusts: list[Trust]) -> tuple[Trust, ...]:
    """Branches that trust the same are one, and then there is no condition left."""
    by_effect = {(tuple(proxy.text for proxy in trust.proxies), trust.unknown): trust for trust in reversed(trusts)}
    kept = list(by_effect.values())[::-1]
    return (replace(kept[0], condition=None),) if len(kept) == 1 else tuple(kept)


def _text(value: Value) -> str:
    return "true" if value is True else ", ".join(map(shown, flatten(value)))


def _idle(
    laravel: Context, settings: list[Setting | None], trusts: tuple[Trust, ...], registered: set[str]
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
    yield from _unregistered_classes(laravel, registered, trusts)
    yield from _too_early(laravel)
    if not any(trust.proxies or trust.unknown for trust in trusts):
        yield from _unread_variables(laravel)
        if log.middleware_ran and not log.config_was_read:
            yield from _configured(laravel, Idle.UNREAD_CONFIG)


def _configured(laravel: Context, why: Idle) -> Iterator[IdleSetting]:
    value, at = laravel.config.located("trustedproxy.proxies", laravel.shared(ProxyLog).home)
    if truth(value):
        yield IdleSetting(why, at, _text(value))


def _unregistered_classes(laravel: Context, registered: set[str], trusts: tuple[Trust, ...]) -> Iterator[IdleSetting]:
    vm = laravel.vm
    namespace = shown(vm.send(laravel.app, "getNamespace", vm.at)) + "Http\\Middleware\\"
    running = {cls for name in registered if "Prox" in name for cls in vm.classes.get(name).ancestry}
    for file in vm.files.tree.names(join(laravel.folder, "app/Http/Middleware")):
        cls = vm.classes.get(namespace + file.removesuffix(".php")) if "Prox" in file else None
        if cls and issubclass(cls.instance_type, TrustProxies) and (declared := cls.declared_property("proxies")):
            value = vm.host.instance(cls).get("proxies")
            if truth(value) and cls not in running:
                yield IdleSetting(Idle.LEFTOVER_CLASS, declared[1].at, _text(value))
            elif truth(value) and not any(trust.proxies or trust.unknown for trust in trusts):
                yield IdleSetting(Idle.WIPED, declared[1].at, _text(value), trusts[0].at)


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
    tree, folder = laravel.vm.files.tree, laravel.config.folder
    for name in _USUAL_VARIABLES:
        variable = None if name in laravel.env.asked_by_app else laravel.env.variable(name)
        if variable and variable.at and variable.value and variable.value.lower() not in ("null", "false"):
            files = (f"{folder}/{file}" for file in tree.names(folder) if file.endswith(".php"))
            if not any(name.encode() in tree.read(path) for path in files):
                yield IdleSetting(Idle.UNREAD_VARIABLE, laravel.shared(ProxyLog).home, name, variable.at)
