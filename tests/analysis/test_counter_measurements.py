"""Each recorded run that is about counting, rebuilt as an app, audited, and replayed in the simulator."""

import json
import re
from pathlib import Path

import pytest

from auditor.analysis.simulator import SimulatedClient, Simulator
from auditor.model.keys import Part
from tests.support.replay import runs

RECORDS = json.loads((Path(__file__).parents[2] / "fixtures" / "measurements.json").read_text(encoding="utf-8"))
OTHER_MATTERS = {
    "which address a request has": r"proxies-|bypass-|untrusted-|host-|laravel-cloud|precedence-|settrusted"
    r"|trustproxies|headers-|other-ip|config-trusted|stock-skeleton|provider-|bootstrap-|.*-app-trustproxies",
    "a script that the app sends to Redis": r"redis-eval",
    "which guard or session supplies the user": r"user-known-(custom|session)|named-by-user-custom",
    "other middleware that answers or crashes": r"auth-failures|stock-api-then-auth|not-counted|array-",
    "a limit in the user's record, which we treat as unknown": r".*-attribute",
    "the route cache": r"limiter-in-routes-file-route-cached",
}
OURS = [record for record in RECORDS if not re.match("|".join(OTHER_MATTERS.values()), record["id"])]

THROTTLE = r"\Illuminate\Routing\Middleware\ThrottleRequests"
KERNEL = r"app(\Illuminate\Contracts\Http\Kernel::class)"
CLASSES = {
    "SubThrottle": "",
    "PerRouteThrottle": "protected function resolveRequestSignature($r) { return sha1($r->route()->uri().$r->ip()); }",
}
# Like the measured apps, this one knows a user on any route, with or without a session.
AUTH = {
    "defaults": {"guard": "default"},
    "guards": {name: {"driver": "token"} for name in ("default", "token", "admin")},
}
# What a record's notes describe in words.
NOTED_ROUTES = {
    "route-redirect-counts": "Route::redirect('/old', '/a', 301)->middleware('throttle:10,1');",
    "registrar-middleware-twice": """
        Route::middleware('throttle:3,1')->middleware('web')->group(fn () => Route::get('/a', fn () => 1));
        Route::get('/b', fn () => 1)->middleware('throttle:3,1')->middleware('web');
        Route::middleware('web', 'throttle:3,1')->group(fn () => Route::get('/c', fn () => 1));
    """,
}
NOTED_BOOT = {
    "without-group-name": "Route::middlewareGroup('grp', ['throttle:g']);",
    "stack-named-two-classes": "Route::aliasMiddleware('throttle', \\App\\SubThrottle::class);",
    "global-plain-throttle": f"{KERNEL}->pushMiddleware('{THROTTLE[1:]}:3,1');",
    "global-named-throttle": f"{KERNEL}->pushMiddleware('{THROTTLE[1:]}:g');",
}


def php(value):
    if isinstance(value, dict):
        return "[" + ", ".join(f"{php(key)} => {php(entry)}" for key, entry in value.items()) + "]"
    if isinstance(value, list):
        return "[" + ", ".join(map(php, value)) + "]"
    if value is None:
        return "null"
    if value.startswith("ThrottleRequests::"):
        return THROTTLE + value.removeprefix("ThrottleRequests")
    return "'" + ("App\\" if value.startswith(tuple(CLASSES)) else "") + value + "'"


def app_parts(record):
    setup = record["setup"]
    routes = setup.get("in_routes_file", "") + NOTED_ROUTES.get(record["id"], "")
    for route in setup["routes"]:
        group = {"middleware": route.get("group", [])} | ({"domain": route["domain"]} if "domain" in route else {})
        calls = f"middleware({php(route['middleware'])})->withoutMiddleware({php(route.get('without', []))})"
        routes += f"\nRoute::group({php(group)}, fn () => Route::get('{route['uri']}', fn () => 1)->{calls});"

    has_stock_limiter = int(record["laravel"].split(".")[0]) < 11
    limiters = [{"name": "api", "returns": "Limit::perMinute(60)->by($request->user()?->id ?: $request->ip())"}]
    limiters = (limiters if has_stock_limiter else []) + setup.get("limiters", [])
    boot = "".join(f"RateLimiter::for('{each['name']}', fn ($request) => {each['returns']});\n" for each in limiters)

    stores = {name: {"driver": name} for name in ("array", "file", "database", "redis")}
    cache = {name.removeprefix("cache."): value for name, value in setup.get("config", {}).items()}
    files = {
        f"app/{name}.php": f"<?php namespace App; class {name} extends {THROTTLE} {{ {body} }}"
        for name, body in CLASSES.items()
    }
    files["config/auth.php"] = f"<?php return {php(AUTH)};"
    if cache:
        files["config/cache.php"] = f"<?php return {php({'default': 'file', 'stores': stores} | cache)};"
    return {
        "routes": routes,
        "boot": boot + setup.get("provider_boot", "") + NOTED_BOOT.get(record["id"], ""),
        "middleware": setup.get("with_middleware", ""),
        "api_group": "'throttle:api'" if has_stock_limiter else None,
        "env": setup.get("dotenv"),
        "laravel": record["laravel"],
        "files": files,
    }


def single_requests(site, request):
    """(path, throttles, client) for each request of a burst."""
    paths = request["uri"] if isinstance(request["uri"], list) else [request["uri"]]
    routes = [route for route in site.app.routes if route.origin == "app"]
    for number in range(1, request["count"] + 1):
        path = paths[(number - 1) % len(paths)]
        uri = path.partition("?")[0].strip("/")
        # Only global throttles meet a path that matches no route, and every route has those.
        route = next((each for each in routes if re.fullmatch(re.sub(r"\{\w+\}", r"\\w+", each.uri), uri)), routes[0])
        user = request.get("default_guard_user")
        if re.search("Authenticate.*Throttle", " ".join(route.middleware)):
            user = request.get("token_guard_user", request.get("admin_guard_user"))
        values = {Part.ADDRESS: request["peer"], Part.USER: user, Part.HEADER: request.get("headers")}
        fixed = tuple((part, str(value).replace("{i}", str(number))) for part, value in values.items())
        yield (
            path,
            site.counters.throttles(route, user is not None),
            SimulatedClient(signed_in=user is not None, fixed=fixed),
        )


def recorded_runs(text):
    """Any answer from the action stands as 200."""
    pairs = (map(int, run.split("x")) for run in text.split())
    return runs(status if status in (429, 500) else 200 for status, count in pairs for _ in range(count))


@pytest.mark.parametrize("record", OURS, ids=lambda record: f"{record['id']}@{record['laravel']}")
def test_simulator_reproduces(audit, record):
    site = audit(**app_parts(record)).site
    simulator = Simulator(site.app.release, site.app.store.driver)
    for request, observed in zip(record["requests"], record["observed"], strict=True):
        simulator.now = request.get("at_second", simulator.now)
        statuses = {}
        for place, (path, throttles, client) in enumerate(single_requests(site, request)):
            assert all(applied.known for applied in throttles)
            simulator.now += request.get("seconds_apart", 0) if place else 0
            last = simulator.send(throttles, client, 1, selected="status=404" in path).last
            statuses.setdefault(path, []).append(last.status)

        recorded = observed["statuses"]
        recorded = recorded if isinstance(recorded, dict) else {request["uri"]: recorded}
        assert {path: runs(seen) for path, seen in statuses.items()} == {
            path: recorded_runs(text) for path, text in recorded.items()
        }
        if "served over HTTP" in str(record["setup"].get("notes")):
            continue  # these records have no headers
        assert last.limit == observed.get("limit")
        # Before its first hit, the Redis throttle with after() reports a timestamp as the number remaining.
        if observed.get("remaining", 0) < 10**9:
            assert last.remaining == observed.get("remaining")
        slack = 5 if record["setup"].get("clock") == "real" else 0
        assert (last.retry_after or 0) == pytest.approx(observed.get("retry_after", 0), abs=slack)


def test_how_many_records_are_reproduced():
    assert (len(OURS), len(RECORDS)) == (747, 1362)
