"""The generated limiter's window, keys and headers, on real Laravel and Redis."""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.judge import Request
from tests.scaffold.installed import PREFIX, insert, keys, redis_cli

TWO = {"limit": 2, "floor": 1}
GUEST_WINDOW = PREFIX + "backpressure:{payments}:window::api:address:198.51.100.7"
FIND_TENANT = r"""<?php
    namespace App;
    class FindTenant {
        public function handle($request, $next) {
            $id = $request->query('tenant');
            $request->attributes->set('tenant_id', $id);
            if ($id !== null) {
                app()->instance('currentTenant', new Tenant($id));
            }
            return $next($request);
        }
    }
    class Tenant {
        public function __construct(private $id) {}
        public function getKey() { return $this->id; }
        public function getTenantKey() { return $this->id; }
    }
"""


def statuses(replies):
    return [reply.status for reply in replies]


def seed_window(server, *ages):
    """Requests of the default guest, so many seconds ago on Redis's clock."""
    seconds, microseconds = map(int, redis_cli(server, "time").split())
    for number, age in enumerate(ages):
        redis_cli(server, "zadd", GUEST_WINDOW, round((seconds - age) * 1000 + microseconds / 1000), number)


def test_exactly_50_of_200_parallel_requests_pass(limited_anywhere):
    app = limited_anywhere(policy={"limit": 50, "window_seconds": 600})
    with app.serve(workers=8) as php, httpx.Client(trust_env=False, timeout=60) as http, ThreadPoolExecutor(16) as pool:
        replies = list(pool.map(lambda _: http.get(f"{php.url}/a", headers={"Accept": "application/json"}), range(200)))

    assert Counter(reply.status_code for reply in replies) == {200: 50, 429: 150}
    assert sorted(int(reply.headers["x-ratelimit-remaining"]) for reply in replies if reply.is_success) == [*range(50)]


def test_the_window_is_one_prefixed_key_that_expires_and_ignores_refusals(limited_anywhere, nodes):
    limited_anywhere(policy=TWO).send([Request("/a")] * 4)

    assert keys(nodes) == [GUEST_WINDOW]
    assert redis_cli(nodes[0], "zcard", GUEST_WINDOW) == "2"
    assert 0 < int(redis_cli(nodes[0], "pttl", GUEST_WINDOW)) <= 60_000


def test_a_decision_is_one_command(limited, client):
    listen = "Redis::enableEvents(); Redis::listen(fn ($event) => file_put_contents('sent', $event->command, 8));"
    app = limited(client, policy={"limit": 1, "floor": 1}, boot=listen)

    assert statuses(app.send([Request("/a")] * 2)) == [200, 429]
    assert (app.root / "sent").read_text() == "eval" * 2


def test_only_requests_older_than_the_window_make_room(limited, server):
    app = limited(policy={"limit": 4, "floor": 1, "window_seconds": 600})
    seed_window(server, 601, 500, 10, 5)

    assert statuses(app.send([Request("/a")] * 2)) == [200, 429]


def test_the_web_servers_clock_does_not_matter(limited):
    assert statuses(limited(policy=TWO).send([Request("/a", at=hour * 3600) for hour in range(3)])) == [200, 200, 429]


def test_a_client_that_waits_for_retry_after_gets_in(limited, server):
    app = limited(policy={"limit": 1, "floor": 1, "window_seconds": 600})
    seed_window(server, 100.5)
    (refusal,) = app.send([Request("/a")])
    redis_cli(server, "zincrby", GUEST_WINDOW, -1000 * int(refusal.headers["retry-after"]), 0)

    assert statuses([refusal, *app.send([Request("/a")])]) == [429, 200]


def test_retry_after_covers_every_request_above_a_tightened_limit(limited, server):
    app = limited(policy={"limit": 4, "floor": 2, "window_seconds": 600})
    seed_window(server, 500, 400, 300, 200)
    redis_cli(server, "set", PREFIX + "backpressure:{payments}:level", 1, "ex", 600)

    (refusal,) = app.send([Request("/a")])

    assert refusal.status == 429
    assert 280 < int(refusal.headers["retry-after"]) <= 300
    assert int(refusal.headers["x-ratelimit-reset"]) == pytest.approx(time.time() + 300, abs=20)
    names = ("x-ratelimit-limit", "x-ratelimit-remaining", "x-backpressure-level")
    assert [refusal.headers[name] for name in names] == ["2", "0", "1.00"]


def test_policies_users_and_addresses_have_their_own_allowance(limited_anywhere):
    others = [Request("/b"), Request("/a", peer="2001:db8::1"), Request("/a", user="198.51.100.7")]
    roaming = [Request("/a", user=1, peer=f"203.0.113.{number}") for number in range(3)]

    replies = limited_anywhere(policy=TWO).send([Request("/a")] * 3 + others + roaming)

    assert statuses(replies) == [200, 200, 429, 200, 200, 200, 200, 200, 429]


@pytest.mark.parametrize("packages", [(), ("stancl/tenancy",), ("spatie/laravel-multitenancy",)], ids=str)
def test_tenants_are_isolated(limited, packages):
    app = limited(
        api=r"Route::get('/t', fn () => 't')->middleware([App\FindTenant::class, 'backpressure:api']);",
        policy=TWO,
        packages=packages,
        files={"app/FindTenant.php": FIND_TENANT},
    )
    insert(
        app.root, "vendor/autoload.php", "<?php", "function tenant() { return rescue(fn () => app('currentTenant')); }"
    )
    tenants = ["?tenant=acme"] * 3 + ["?tenant=globex", "?tenant=acme:api", "?tenant={acme}", ""]

    replies = app.send([Request(f"/api/t{query}", user=1) for query in tenants])

    assert statuses(replies) == [200, 200, 429, 200, 200, 200, 200]


@pytest.mark.parametrize(
    "late_call",
    ["", r"app(\Illuminate\Contracts\Http\Kernel::class)->prependToMiddlewarePriority('first');"],
    ids=["stock", "another-provider-changes-the-list"],
)
def test_it_runs_after_authentication_wherever_it_is_listed(limited, late_call):
    routes = "Route::get('/a', fn () => 'a')->middleware(['backpressure:api', 'auth:admin']);"
    requests = [Request("/a", user={"id": number, "guard": "admin"}) for number in (1, 1, 1, 2)]

    assert statuses(limited(routes=routes, policy=TWO, api=late_call).send(requests)) == [200, 200, 429, 200]


def test_middleware_that_a_provider_adds_to_a_group_still_runs(limited):
    app = limited(api="Route::get('/x', fn () => 'x');", boot="Route::pushMiddlewareToGroup('api', 'throttle:1,1');")

    assert statuses(app.send([Request("/api/x")] * 2)) == [200, 429]


@pytest.mark.parametrize(("throttle", "shown"), [(5, ["5", "4"]), (500, ["60", "59"])])
def test_headers_show_the_nearest_of_several_limits(limited, throttle, shown):
    routes = f"Route::get('/a', fn () => 'a')->middleware(['backpressure', 'throttle:{throttle},1']);"

    (reply,) = limited(routes=routes).send([Request("/a")])

    assert [reply.headers["x-ratelimit-limit"], reply.headers["x-ratelimit-remaining"]] == shown
    assert reply.headers["x-backpressure-level"] == "0.00"


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        ({"floor": 0}, "policy [api] needs a floor from 1 up to its limit"),
        ({"limit": 3}, "policy [api] needs a floor from 1 up to its limit"),
        ({"service": "paymnets"}, "service [paymnets] is not in config/backpressure.php"),
    ],
)
def test_a_wrong_setting_is_an_error_and_never_an_open_door(limited, policy, cause):
    (reply,) = limited(policy=policy).send([Request("/a")])

    assert reply.status == 500
    assert cause in reply.error


def test_it_works_from_a_config_cache(limited):
    app = limited(policy=TWO)
    app.run("file_put_contents($app->getCachedConfigPath(), '<?php return '.var_export(config()->all(), true).';');")
    app.write("config/backpressure.php", None)

    assert statuses(app.send([Request("/a")] * 3)) == [200, 200, 429]


def test_missing_settings_are_an_error_that_spares_outbound_calls(limited):
    app = limited()
    app.write("config/backpressure.php", None)
    call = r"Illuminate\Support\Facades\Http::setHandler(fn () => Illuminate\Http\Client\Factory::response('ok'))"

    assert "is not in config/backpressure.php" in app.send([Request("/a")])[0].error
    assert app.run(f"echo {call}->get('http://127.0.0.1/')->body();") == "ok"


def test_switched_off_it_leaves_redis_alone(limited, server):
    app = limited(policy=TWO, dotenv={"BACKPRESSURE_ENABLED": "false"})
    app.run(r"app(App\Backpressure\LatencyRecorder::class)->record('payments', 900);")

    assert statuses(app.send([Request("/a")] * 3)) == [200] * 3
    assert keys([server]) == []
