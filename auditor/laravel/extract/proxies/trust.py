"""The proxy setting that is in force when the router runs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import takewhile

from msgspec.structs import replace

from auditor.laravel.extract.proxies.entry_script import EntryScript
from auditor.laravel.extract.proxies.idle import idle_settings
from auditor.laravel.extract.proxies.middleware import Pipeline
from auditor.laravel.extract.proxies.urls import urls
from auditor.laravel.extract.routes.stack import Stack
from auditor.laravel.extract.runs import perform
from auditor.laravel.extract.wiring.own_code import above
from auditor.laravel.framework.http.proxy_log import ProxyLog, Setting
from auditor.laravel.framework.http.trust_proxies import PEER
from auditor.laravel.framework.routing.reader import Reader
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.entries import shown
from auditor.laravel.runtime.illuminate import TRUST_HOSTS
from auditor.laravel.runtime.symbols import Symbol
from auditor.laravel.runtime.visit import Visit
from auditor.model.keys import Part
from auditor.model.proxies import Header, IdleSetting, MissedKey, Proxies, Proxy, Trust
from auditor.php.syntax import FUNCTIONS
from auditor.php.values import Array, OneOf, Unknown, Value, each_option, either, options, origin_of
from auditor.source.span import Span

_ALL_HEADERS = Header.FOR | Header.HOST | Header.PROTO | Header.PORT
_CHOICES = ("conditional_expression", "binary_expression", "if_statement", "match_expression")


def proxies_in_force(laravel: Context, stacks: Sequence[Stack]) -> Proxies:
    vm, log = laravel.vm, laravel.shared(ProxyLog)
    everywhere = laravel.shared(Reader).registry.global_middleware
    in_script = laravel.shared(EntryScript).setting
    log.put(each_option(log.in_force, lambda setting: in_script if setting is None else setting))
    pipeline = Pipeline(laravel)
    pipeline.run(everywhere, (entry for stack in stacks for entry in stack))
    in_force = pipeline.in_force
    for setting, reason in log.local:
        in_force = either((setting, in_force), Unknown(reason, log.home))
    condition = in_force.reason if isinstance(in_force, Unknown) else None
    settings = [option if isinstance(option, Setting) else None for option in _alternatives(in_force)]
    trusts = _distinct([trust for setting in settings for trust in _trusts(laravel, setting, condition)])
    variables = tuple(sorted(filter(_names_proxies, laravel.env.asked_by_app)))
    idle = list[IdleSetting]()
    perform(laravel, Visit(), lambda: idle.extend(idle_settings(laravel, settings, trusts, pipeline.classes)), log.home)
    symfony = laravel.composer.versions("symfony/http-foundation")
    checks_hosts = any(vm.classes.get(entry.name).is_a(TRUST_HOSTS) for entry in everywhere)
    return Proxies(
        trusts,
        tuple(dict.fromkeys(idle)),
        trusts_hosts=checks_hosts and laravel.run(lambda: laravel.config.get("app.env"), log.home) != "local",
        private_keywords=symfony[1] >= (7, 2, 0) if symfony else laravel.release.highest >= (11, 0, 0),
        urls=urls(laravel),
        variables=variables,
    )


def _names_proxies(variable: str) -> bool:
    return "PROXIES" in variable or ("PROXY" in variable and "TRUST" in variable)


def _alternatives(in_force: Value) -> list[Value]:
    """However many there are."""
    if isinstance(in_force, Unknown) and in_force.inputs:
        return [setting for option in in_force.inputs for setting in _alternatives(option)]
    return [in_force]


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
            _believed(laravel, setting, matters=bool(proxies)),
            _mask(setting.headers_asked),
            setting.headers_at,
            unknown,
            condition,
            setting.by_host_suffix,
            _missed_key(laravel, proxies),
        )


def _missed_key(laravel: Context, proxies: list[Proxy]) -> MissedKey | None:
    """Only where the list is a literal in the function or the entry that has just looked for the key."""
    literal = proxies[0].origin[0] if proxies and proxies[0].origin else None
    if literal is None:
        return None
    for at, key in list(laravel.config.missed.items()):
        is_near = at.file == literal.file and at.start < literal.end
        if is_near and _names_proxies(key.rpartition(".")[2].upper()) and _run_together(laravel, at, literal):
            return MissedKey(key, at, _meant_key(laravel, key, at))
    return None


def _run_together(laravel: Context, read: Span, literal: Span) -> bool:
    """Whether the literal is the read's default, or stands in a choice within the same function."""
    root = laravel.vm.files.codebase.file(read.file).root
    nodes = (root.descendant_for_byte_range(at.start, at.end) or root for at in (read, literal))
    of_read, of_literal = (list(takewhile(lambda each: each.type not in FUNCTIONS, above(node))) for node in nodes)
    is_chosen = any(node.type in _CHOICES for node in of_literal)
    return literal.starts_in(read) or (is_chosen and of_read[-1:] == of_literal[-1:])


def _meant_key(laravel: Context, key: str, at: Span) -> str | None:
    from difflib import get_close_matches

    file, _, rest = key.partition(".")
    files = [name.removesuffix(".php") for name in laravel.vm.files.tree.names(laravel.config.folder)]
    for other in (f"{name}.{rest}" for name in get_close_matches(file, files)):
        if laravel.run(partial(_is_defined, laravel, other, at), at) is True:
            return other
    return None


def _is_defined(laravel: Context, key: str, at: Span) -> bool:
    return laravel.config.find(key, at).entry is not None


def _believed(laravel: Context, setting: Setting, *, matters: bool) -> Header:
    """Every header that some branch believes. Old releases of Symfony take no mask."""
    believed = Header(0)
    for option in options(setting.headers):
        if isinstance(option, Unknown) and matters:
            at = setting.headers_at or setting.at
            laravel.blind(at, f"The trusted headers are not known: their mask {option.reason}.")
        mask = _mask(option)
        believed |= _ALL_HEADERS if mask is None else mask
    return believed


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
    by_effect = {_effect(trust): trust for trust in reversed(trusts)}
    kept = list(by_effect.values())[::-1]
    return (replace(kept[0], condition=None),) if len(kept) == 1 else tuple(kept)


def _effect(trust: Trust) -> object:
    return tuple(proxy.text for proxy in trust.proxies), trust.unknown, trust.headers if trust.proxies else None
