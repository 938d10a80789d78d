"""The address model, and the boot that feeds it, against runs recorded on real Laravel 8 to 13."""

import ast
import json
import re
from pathlib import Path

import pytest

from auditor.analysis.addresses import Ranges, client_address
from auditor.analysis.counters import Counters
from auditor.analysis.forwarding import CLIENT, FORGED, Sees, Sender, follow
from auditor.analysis.simulator import SimulatedClient
from auditor.analysis.trusted import CALLER, Trusted, trusted_lists
from auditor.analysis.witnesses import Simulation
from auditor.laravel.boot.boots import Boots
from auditor.laravel.project.project import Project
from auditor.model.environment import Environment, Variable
from auditor.model.keys import Part
from auditor.model.proxies import Header, Idle, Proxy, Trust
from auditor.model.release import Feature, Release
from auditor.model.way_in import Handling, Hop, WayIn
from auditor.networks import network
from auditor.source.span import Span
from auditor.source.tree import Tree
from tests.support.replay import runs

ALL = json.loads((Path(__file__).parents[2] / "fixtures/measurements.json").read_text())
# A cached config is a state of the server, which no repository shows.
RECORDS = [
    record
    for record in ALL
    if {str(request.get("uri")) for request in record["requests"]} == {"/ip"} and "artisan_first" not in record["setup"]
]
THROTTLED = [record for record in ALL if "proxies" in record["setup"] and record not in RECORDS]
LISTS = [record for record in RECORDS if record["id"].startswith("proxies-")]


def proxy(address, handling=Handling.APPEND):
    return Hop(address, None, handling, addresses=(address,))


def private(address):
    return Sender(address, Sees.PROXY, (address,))


TOPOLOGIES = {
    "direct": ((), CLIENT),
    "docker-gateway": ((), private("172.18.0.1")),
    "one-proxy": ((proxy("172.18.0.5"),), CLIENT),
    "two-proxies": ((proxy("172.18.0.9"), proxy("172.18.0.5")), CLIENT),
    "public-cdn-then-proxy": ((proxy("100.200.0.9"), proxy("172.18.0.5")), CLIENT),
    "private-client": ((proxy("172.18.0.5"),), private("172.20.0.33")),
    "overwriting-proxy": ((proxy("172.18.0.5", Handling.REPLACE),), CLIENT),
    "direct-ipv6": ((), private("2a00:1:2::7")),
}


def name(record):
    return f"{record['id']}-{record['laravel']}"


def release_of(record):
    version = tuple(map(int, record["laravel"].split(".")))
    return Release(version, version, record["laravel"])


def wildcard(release):
    return ["0.0.0.0/0", "::/0"] if release.has(Feature.WILDCARD_TRUSTS_EVERY_HOP) else [CALLER]


def trusting(texts, release, headers=Header.FOR):
    trust = Trust(tuple(Proxy(text, str(text)) for text in texts), Span("", 0, 0), headers)
    return Trusted.of(trust, private_keywords=release.lowest >= (11, 0, 0))


@pytest.mark.parametrize("record", LISTS, ids=name)
def test_traces_end_at_the_recorded_address(record):
    release = release_of(record)
    value = ast.literal_eval(record["setup"]["proxies"].replace("null", "None").replace("true", "[]")) or []
    if isinstance(value, str):
        value = wildcard(release) if value in ("*", "**") else [part.strip() for part in value.split(",")]
    trusted = trusting(value, release)

    for request, observed in zip(record["requests"], record["observed"], strict=True):
        hops, client = TOPOLOGIES[request["topology"]]
        if observed["statuses"] == "500x1":
            assert trusted.crashing
            continue
        assert not trusted.crashing or ":" in request["peer"]  # an IPv4 mask is not looked at for an IPv6 caller
        counted = follow(WayIn(hops), trusted, client).counted
        assert {CLIENT: "198.51.100.7", FORGED: "203.0.113.66"}.get(counted, counted.name) == observed["ip"]


OWN_CLASS = r"""<?php
namespace App\Http\Middleware;
use Illuminate\Http\Request;
class TrustProxies extends \Illuminate\Http\Middleware\TrustProxies
{
    protected $proxies = %s;
    %s
}
"""
TRUST_HOSTS = r"""<?php
namespace App\Http\Middleware;
class TrustHosts extends \Illuminate\Http\Middleware\TrustHosts
{
    public function hosts() { return ['^app\.test$']; }
}
"""
STOCK_MASK = " | ".join(f"Request::HEADER_X_FORWARDED_{part}" for part in ("FOR", "HOST", "PORT", "PROTO", "AWS_ELB"))
FRAMEWORK_CLASS = r"\Illuminate\Http\Middleware\TrustProxies"


class Recipe:
    """The app that a record describes, in PHP or in words."""

    def __init__(self, record):
        setup = record["setup"]
        self.is_builder = release_of(record).lowest >= (11, 0, 0)
        self.boot, self.middleware = setup.get("provider_boot", ""), setup.get("with_middleware", "")
        self.process = dict(setup.get("process_environment", {}))
        self.dotenv = dict(line.split("=") for line in setup.get("dotenv", "").splitlines())
        self.routes = "".join(
            f"Route::get('{route['uri']}', fn () => '')->middleware({route['middleware']});"
            for route in setup["routes"]
        )
        self.config = setup.get("config_trustedproxy")
        if "config" in setup:
            entries = (f"'{key.partition('.')[2]}' => {json.dumps(value)}" for key, value in setup["config"].items())
            self.config = f"[{', '.join(entries)}]"
        self.property, self.mask = "null", None if self.is_builder else STOCK_MASK
        self.stack = ["Middleware\\TrustProxies::class"]
        for clause in filter(None, setup.get("proxies", "").split("; ")):
            self._take(clause)
        if self.is_builder and "proxies" in setup:
            replacement = rf"$middleware->replace({FRAMEWORK_CLASS}::class, App\Http\Middleware\TrustProxies::class);"
            self.middleware += replacement if self.stack else f"$middleware->remove({FRAMEWORK_CLASS}::class);"
        self.has_class = not self.is_builder or "proxies" in setup
        if any("exists with $proxies = '*'" in note for note in setup.get("notes", ())):
            self.property, self.has_class = "'*'", True

    def _take(self, clause):
        word, _, rest = clause.partition(" ")
        if word == "headers":
            self.mask = rest.replace("FORWARDED | X_", "Request::HEADER_FORWARDED | Request::HEADER_X_")
        elif word == "property":
            self.property = rest if rest == "[]" else f"['{rest}']"
        elif word in ("at", "at([])"):
            self.boot += f"{FRAMEWORK_CLASS}::at({[rest] if rest else []});"
        elif word.startswith("setTrustedProxies"):
            self.boot += "Request::setTrustedProxies(['0.0.0.0/0'], Request::HEADER_X_FORWARDED_FOR);"
        elif clause == "TrustProxies not registered":
            self.stack = []
        elif word == "TrustHosts":
            self.stack.insert(0, "Middleware\\TrustHosts::class")
            self.middleware += r"$middleware->trustHosts(at: ['^app\.test$']);"
        elif word == "env":
            self.dotenv["APP_ENV"] = rest
        elif word == "LARAVEL_CLOUD=1":
            self.process["LARAVEL_CLOUD"] = "1"
        elif word not in ("config", "skeleton's"):
            self.property = clause

    def boot_app(self, make_app, version):
        mask = f"protected $headers = {self.mask};" if self.mask else ""
        files = {
            "app/Http/Middleware/TrustProxies.php": OWN_CLASS % (self.property, mask) if self.has_class else None,
            "app/Http/Middleware/TrustHosts.php": TRUST_HOSTS,
            "config/trustedproxy.php": self.config and f"<?php return {self.config};",
        }
        root = make_app(self.routes, laravel=version, boot=self.boot, middleware=self.middleware, files=files)
        if not self.is_builder:
            kernel = root / "app/Http/Kernel.php"
            kernel.write_text(kernel.read_text().replace("Middleware\\TrustProxies::class", ", ".join(self.stack)))
        dotenv, process = ({key: Variable(text) for key, text in part.items()} for part in (self.dotenv, self.process))
        return Boots(Project(Tree(str(root)), "")).of(Environment("recorded", dotenv, process))


def answer(app, request):
    """What the route would print, or None when the request fails."""
    peer, host, headers = request["peer"], request.get("host", "app.test"), dict(request.get("headers") or {})
    if any(idle.cause is Idle.FATAL_TOO_EARLY for idle in app.proxies.idle):
        return None
    [trusted] = trusted_lists(app.proxies)
    if any(entry.text is None or ":" not in peer for entry in trusted.crashing):
        return None
    mask = trusted.trust.headers
    has_fallback = trusted.trust.by_host_suffix and app.release.has(Feature.HOST_SUFFIX_TRUST)
    if has_fallback and host.endswith((".on-forge.com", ".on-vapor.com")):
        trusted = trusting(wildcard(app.release), app.release, mask)

    def trusts(address):
        return (trusted.caller and address == peer) or Ranges(trusted.ranges).cover(network(address))

    def forwarded(header, suffix, default=""):
        return headers.get(suffix, default) if mask & header and trusts(peer) else default

    chains = {
        tuple(re.findall(r"[\d.]+", text))
        for text in (forwarded(Header.FOR, "X-Forwarded-For"), forwarded(Header.FORWARDED, "Forwarded"))
        if text
    }
    seen_host = forwarded(Header.HOST, "X-Forwarded-Host", host)
    if len(chains) > 1 or (app.proxies.trusts_hosts and {host, seen_host} != {"app.test"}):
        return None
    scheme, prefix = (
        forwarded(Header.PROTO, "X-Forwarded-Proto", "http"),
        forwarded(Header.PREFIX, "X-Forwarded-Prefix"),
    )
    return {"ip": client_address(peer, next(iter(chains), ()), trusts), "url": f"{scheme}://{seen_host}{prefix}/reset"}


@pytest.mark.parametrize("record", RECORDS, ids=name)
def test_a_generated_app_answers_as_recorded(make_app, record):
    app = Recipe(record).boot_app(make_app, record["laravel"])

    for request, observed in zip(record["requests"], record["observed"], strict=True):
        ours = answer(app, request)
        assert (ours is not None) == (observed["statuses"] == "200x1")
        # Which releases drop X-Forwarded-Host under the fallback is not modelled, as no rule depends on it.
        compared = [
            key for key in ("ip", "url") if key in observed and (key == "ip" or ".on-" not in request.get("host", ""))
        ]
        assert [ours[key] for key in compared] == [observed[key] for key in compared]


@pytest.mark.parametrize("record", THROTTLED, ids=name)
def test_a_throttle_counts_the_addresses_that_the_model_gives(make_app, record):
    app = Recipe(record).boot_app(make_app, record["laravel"])
    [route] = [route for route in app.routes if route.throttles]
    simulation = Simulation(Counters(app))

    def status(request, number):
        headers = {header: value.format(i=number) for header, value in request.get("headers", {}).items()}
        address = answer(app, request | {"headers": headers})["ip"]
        return 200 if simulation.send(route, 1, SimulatedClient(fixed=((Part.ADDRESS, address),))) else 429

    for request, observed in zip(record["requests"], record["observed"], strict=True):
        statuses = runs(status(request, number) for number in range(1, request["count"] + 1))
        assert " ".join(f"{code}x{count}" for code, count in statuses) == observed["statuses"]
