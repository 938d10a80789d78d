"""The TrustProxies middleware."""

from __future__ import annotations

from auditor.laravel.framework.http.proxy_log import ProxyLog, Setting, Written
from auditor.laravel.runtime.config_sources import NOTHING
from auditor.laravel.runtime.context import Component, Context
from auditor.laravel.runtime.entries import first_set
from auditor.laravel.runtime.illuminate import TRUST_PROXIES
from auditor.model.proxies import Header
from auditor.model.release import Feature
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.functions import Method
from auditor.php.values import MISSING, Array, Unknown, Value, each_option, options, origin_of, same, traced
from auditor.php.values.convert import truth
from auditor.source.span import Span

PEER = "REMOTE_ADDR"
_EVERY_ADDRESS = ("0.0.0.0/0", "::/0")
_AWS_ELB = Header.FOR | Header.PROTO | Header.PORT
_ALL_BUT_PREFIX = _AWS_ELB | Header.HOST
_MASKS = {"HEADER_FORWARDED": Header.FORWARDED, "HEADER_X_FORWARDED_AWS_ELB": _AWS_ELB} | {
    f"HEADER_X_FORWARDED_{header.name}": header for header in Header if header is not Header.FORWARDED
}


class TrustProxies(Component):
    NAME = TRUST_PROXIES
    PACKAGE = ""  # that has the class, if the framework does not
    DEFAULTS = {"proxies": None, "headers": None, "alwaysTrustProxies": None, "alwaysTrustHeaders": None}  # noqa: RUF012

    @staticmethod
    def php_at(laravel: Context, call: Call) -> Value:
        log, value = laravel.shared(ProxyLog), call.arg(0, "proxies")
        log.calls.append(call.at)
        log.always.append(Written(value, call.at))
        call.vm.paths.store(
            call.vm.classes.get(TRUST_PROXIES).statics("alwaysTrustProxies"), "alwaysTrustProxies", value
        )
        return None

    @staticmethod
    def php_with_headers(laravel: Context, call: Call) -> Value:
        laravel.shared(ProxyLog).headers_at = call.at
        statics = call.vm.classes.get(TRUST_PROXIES).statics("alwaysTrustHeaders")
        call.vm.paths.store(statics, "alwaysTrustHeaders", call.arg(0, "headers"))
        return None

    @staticmethod
    def php_flush_state(laravel: Context, call: Call) -> Value:
        if not call.vm.paths.guards:
            laravel.shared(ProxyLog).always.clear()
        for name in ("alwaysTrustProxies", "alwaysTrustHeaders"):
            call.vm.paths.store(call.vm.classes.get(TRUST_PROXIES).statics(name), name, None)
        return None

    def _always(self, name: str) -> Value:
        return self.cls.statics(name).properties.get(name)

    def php_proxies(self, call: Call) -> Value:
        return first_set(self._always("alwaysTrustProxies"), self.get("proxies"))

    def php_headers(self, call: Call) -> Value:
        return first_set(self._always("alwaysTrustHeaders"), self.get("headers"))

    def php_handle(self, call: Call) -> Value:
        request = call.arg(0, "request")
        log = self.laravel.shared(ProxyLog)
        log.middleware_ran, log.config_was_read = True, log.config_was_read or self._reads_config()
        self._trust(Array({}), call.at)
        self.vm.send(self, "setTrustedProxyIpAddresses", call.at, request)
        return self.vm.call(call.arg(1, "next"), call.at, request)

    def php_set_trusted_proxy_ip_addresses(self, call: Call) -> Value:
        laravel = self.laravel
        own = self.vm.send(self, "proxies", call.at)
        found = laravel.config.find("trustedproxy.proxies", call.at) if self._reads_config() else NOTHING
        configured = None if found.value is MISSING else found.value
        sources = self._sources(own, Written(configured, found.entry or self._declared("proxies")))
        value = first_set(own, configured)
        winner = next((source for source in sources if truth(source.value) is not False), None)
        if winner is not None and truth(winner.value):
            beaten = (source for source in sources if truth(source.value) and not _may_win(source.value, value))
            laravel.shared(ProxyLog).losers += ((source, winner.at) for source in beaten)
        at = winner.at if winner else self._declared("proxies")
        why = value if isinstance(value, Unknown) else call.unknown()
        return self.vm.paths.among(why, options(value), lambda option: self._apply(option, call.arg(0, "request"), at))

    def _sources(self, own: Value, configured: Written) -> list[Written]:
        """In the order in which they win."""
        always = self.laravel.shared(ProxyLog).always[::-1]
        property_ = Written(self.get("proxies") if always else own, self._declared("proxies"))
        return [*always, property_, configured]

    def _declared(self, name: str) -> Span:
        if (declared := self.cls.declared_property(name)) is not None:
            return declared[1].at
        return self.cls.heading.at if self.cls.heading else self.laravel.shared(ProxyLog).home

    def _apply(self, value: Value, request: Value, at: Span) -> Value:
        laravel = self.laravel
        if value is None and self._reads_config() and (default := laravel.shared(ProxyLog).package_default) is not None:
            self._trust(default[1], at).written = default[0]
        elif value is None and (platform := self._platform()) is not None:
            self._trust_wildcard("*", at).written = platform
        elif isinstance(value, str) and value in ("*", "**"):
            if not self._ran_override("setTrustedProxyIpAddressesToTheCallingIp", at, request):
                self._trust_wildcard(value, at)
        elif isinstance(value, str) and self._splits_strings():
            parts = (traced(part.strip(), origin_of(value)) for part in value.split(",") if value)
            self._apply(Array.of(parts), request, at)
        elif isinstance(value, Array | Unknown):
            if not self._ran_override("setTrustedProxyIpAddressesToSpecificIps", at, request, value):
                self._trust(value, at)
        else:
            self._leave(value, at)
        return None

    def _ran_override(self, method: str, at: Span, *arguments: Value) -> bool:
        if overridden := isinstance(self.cls.method(method.lower()), Method):
            self.vm.send(self, method, at, *arguments)
        return overridden

    def _leave(self, value: Value, at: Span) -> None:
        """With no list to use, Laravel leaves what is in force. If that is nobody, this is the place to change it."""
        log = self.laravel.shared(ProxyLog)
        if all(not isinstance(one, Setting) or truth(one.proxies) is False for one in options(log.in_force)):
            self._trust(Array({}), at).by_host_suffix = value is None and type(self) is TrustProxies
        if truth(value):
            log.unusable.append(Written(value, at))

    def _platform(self) -> str | None:
        """The hosting platform that switches the wildcard on when nothing is set."""
        laravel = self.laravel
        if laravel.release.newest_has(Feature.CLOUD_VARIABLE_TRUST) and type(self) is TrustProxies:
            variable = laravel.env.variable("LARAVEL_CLOUD")
            return "LARAVEL_CLOUD" if variable and variable.value == "1" else None
        return None

    def _trust_wildcard(self, written: str, at: Span) -> Setting:
        setting = self._trust(Array.of(_EVERY_ADDRESS if self._trusts_every_hop(written) else (PEER,)), at)
        setting.written, setting.origin = str(written), origin_of(written)
        return setting

    def _trust(self, proxies: Value, at: Span) -> Setting:
        log = self.laravel.shared(ProxyLog)
        setting = Setting(self.vm, proxies, self.vm.send(self, "getTrustedHeaderNames", at), at)
        setting.headers_asked = self._asked_headers(at)
        setting.headers_at = log.headers_at or (self._declared("headers") if self.get("headers") is not None else None)
        if isinstance(own := self.cls.method("gettrustedheadernames"), Method):
            setting.headers_asked, setting.headers_at = setting.headers, own.function.at
        log.put(setting)
        return setting

    def php_set_trusted_proxy_ip_addresses_to_specific_ips(self, call: Call) -> Value:
        self._trust(call.arg(1, "trustedIps"), call.at)
        return None

    def php_set_trusted_proxy_ip_addresses_to_the_calling_ip(self, call: Call) -> Value:
        self._trust_wildcard("*", call.at)
        return None

    def _asked_headers(self, at: Span) -> Value:
        if self.laravel.release.newest_has(Feature.HEADERS_METHOD):
            return self.vm.send(self, "headers", at)
        return self.php_headers(Call(self.vm, "headers", at, []))

    def php_get_trusted_header_names(self, call: Call) -> Value:
        return each_option(self._asked_headers(call.at), self._believed)

    def _believed(self, asked: Value) -> Value:
        has = self.laravel.release.newest_has
        if isinstance(asked, Unknown):
            return asked
        if isinstance(asked, str) and asked in _MASKS:
            return int(_MASKS[asked])
        if isinstance(asked, int) and (asked in _MASKS.values() or self._honours_masks()):
            return asked
        inherited = self.cls.declared_property("headers") is None and self._always("alwaysTrustHeaders") is None
        with_prefix = has(Feature.DEFAULT_TRUSTS_PREFIX if inherited else Feature.FALLBACK_TRUSTS_PREFIX)
        return int(_ALL_BUT_PREFIX | Header.PREFIX if with_prefix and type(self) is TrustProxies else _ALL_BUT_PREFIX)

    def _reads_config(self) -> bool:
        return self.laravel.release.newest_has(Feature.TRUSTED_PROXY_CONFIG)

    def _splits_strings(self) -> bool:
        return True

    def _trusts_every_hop(self, wildcard: str) -> bool:
        return self.laravel.release.newest_has(Feature.WILDCARD_TRUSTS_EVERY_HOP)

    def _honours_masks(self) -> bool:
        return self.laravel.release.newest_has(Feature.COMBINED_HEADER_MASK)


def _may_win(source: Value, winner: Value) -> bool:
    """It does so in some branch, if a condition is not known."""
    return any(_alike(source, each) for each in (winner, *options(winner)))


def _alike(source: Value, winner: Value) -> bool:
    """Whether the winning value is this source's, copied or split."""
    if same(source, winner):
        return True
    first = next(iter(winner.values()), None) if isinstance(winner, Array) else winner
    return bool(set(origin_of(source)[:1]) & set(origin_of(first)))


MODELS = [TrustProxies]
