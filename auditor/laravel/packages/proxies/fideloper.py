"""fideloper/proxy, which had the TrustProxies middleware before the framework did."""

from auditor.laravel.framework.http.trust_proxies import TrustProxies
from auditor.laravel.runtime.entries import first_set
from auditor.php.evaluation.call import Call
from auditor.php.values import Array, Value
from auditor.source.span import Span


class FideloperTrustProxies(TrustProxies):
    NAME = "Fideloper\\Proxy\\TrustProxies"
    PACKAGE = "fideloper/proxy"

    @property
    def _before_4_1(self) -> bool:
        versions = self.laravel.composer.versions("fideloper/proxy")
        return versions is not None and versions[1] < (4, 1, 0)

    def missing_property(self, name: str, at: Span) -> Value:
        return self.laravel.container.make("config", at) if name == "config" else super().missing_property(name, at)

    def php_headers(self, call: Call) -> Value:
        return first_set(self.get("headers"), self.laravel.config.get("trustedproxy.headers", call.at))

    def php_get_trusted_header_names(self, call: Call) -> Value:
        if isinstance(names := self.php_headers(call), Array):  # version 3 maps each bit to a header's name
            return sum(bit for bit, name in names.entries.items() if isinstance(bit, int) and name is not None)
        return super().php_get_trusted_header_names(call)

    def _reads_config(self) -> bool:
        return True

    def _splits_strings(self) -> bool:
        return not self._before_4_1

    def _trusts_every_hop(self, wildcard: str) -> bool:
        return wildcard == "**" and self.laravel.composer.major("fideloper/proxy") < 4

    def _honours_masks(self) -> bool:
        return self._before_4_1


MODELS = [FideloperTrustProxies]
