"""monicahq/laravel-cloudflare, whose TrustProxies adds Cloudflare's ranges and can believe its header."""

from auditor.laravel.framework.http.trust_proxies import TrustProxies
from auditor.laravel.packages.package import Package
from auditor.laravel.runtime.entries import flatten
from auditor.model.cloudflare import CLOUDFLARE_RANGES
from auditor.model.effects import AddressOverwrite
from auditor.php.evaluation.call import Call
from auditor.php.values import Array, Value
from auditor.php.values.convert import truth


class CloudflareTrustProxies(TrustProxies):
    NAME = "Monicahq\\Cloudflare\\Http\\Middleware\\TrustProxies"
    PARENT = TrustProxies.NAME

    def php_handle(self, call: Call) -> Value:
        laravel = self.laravel
        mention = laravel.composer.mention("monicahq/laravel-cloudflare")
        replaces, at = laravel.config.located("laravelcloudflare.replace_ip", mention)
        if replaces is None:
            replaces = self.vm.call("env", call.at, "LARAVEL_CLOUDFLARE_REPLACE_IP")
        if truth(replaces):
            laravel.visit.events.append(AddressOverwrite("cf-connecting-ip", at, checks_peer=False))
        return super().php_handle(call)

    def php_proxies(self, call: Call) -> Value:
        own = super().php_proxies(call)
        enabled = self.vm.call("config", call.at, "laravelcloudflare.enabled", True)
        return own if truth(enabled) is False else Array.of((*flatten(own), *CLOUDFLARE_RANGES))


Model = Package


MODELS = [CloudflareTrustProxies]
