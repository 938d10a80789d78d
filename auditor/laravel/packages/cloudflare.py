"""monicahq/laravel-cloudflare, whose TrustProxies adds Cloudflare's ranges to the app's own list."""

from auditor.laravel.packages.catalogue import Package
from auditor.laravel.routing.entries import flatten
from auditor.laravel.trust_middleware import TrustProxies
from auditor.model.cloudflare import CLOUDFLARE_RANGES
from auditor.php.call import Call
from auditor.php.convert import truth
from auditor.php.values import Array, Value


class CloudflareTrustProxies(TrustProxies):
    NAME = "Monicahq\\Cloudflare\\Http\\Middleware\\TrustProxies"
    PARENT = TrustProxies.NAME

    def php_proxies(self, call: Call) -> Value:
        own = super().php_proxies(call)
        enabled = self.vm.call("config", call.at, "laravelcloudflare.enabled", True)
        return own if truth(enabled) is False else Array.of((*flatten(own), *CLOUDFLARE_RANGES))


class Model(Package):
    CLASSES = (CloudflareTrustProxies,)
