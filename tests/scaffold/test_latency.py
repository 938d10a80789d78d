"""The generated recorder, and how the limit follows what it records."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.judge import Request, free_port, need
from tests.scaffold.installed import PREFIX, keys, log, redis_cli

LATENCY = PREFIX + "backpressure:{payments}:latency"
LOCAL = {"hosts": ["127.0.0.1"]}
# `limit()` is what a request would be told now.
PRELUDE = r"""
    class_alias(Illuminate\Support\Facades\Http::class, 'Http');
    $recorder = app(App\Backpressure\LatencyRecorder::class);
    function limit() {
        $reply = app(Illuminate\Contracts\Http\Kernel::class)->handle(Illuminate\Http\Request::create('/a'));
        return (int) $reply->headers->get('X-RateLimit-Limit');
    }
"""


class Downstream(BaseHTTPRequestHandler):
    """`/STATUS/MILLISECONDS` sends its headers at once and its body after that long."""

    def do_GET(self):
        status, delay = map(int, self.path.split("/")[1:])
        self.wfile.write(b"HTTP/1.0 %d Reply\r\nContent-Length: 2\r\n\r\n" % status)
        time.sleep(delay / 1000)
        self.wfile.write(b"ok")


@pytest.fixture(scope="module")
def downstream():
    need("ext-curl")
    with ThreadingHTTPServer(("127.0.0.1", 0), Downstream) as server:
        server.handle_error = lambda *_: None  # a client that timed out has hung up
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def run(app, code):
    return app.run(PRELUDE + code)


def average(node):
    return float(redis_cli(node, "hget", LATENCY, "average"))


def test_a_slow_downstream_lowers_the_limit_steadily(limited_anywhere, downstream):
    service = LOCAL | {"threshold_ms": 10, "recovery_seconds": 36_000}
    app = limited_anywhere(policy={"limit": 100, "floor": 30}, service=service)

    output = run(app, f"foreach (range(1, 6) as $call) {{ echo limit(), ' '; Http::get('{downstream}/200/60'); }}")

    assert [int(limit) for limit in output.split()] == pytest.approx([100, 80, 60, 40, 30, 30], abs=1)
    assert log(app) == ""


def test_the_limit_recovers_by_itself(limited_anywhere, downstream):
    app = limited_anywhere(policy={"limit": 1000}, service=LOCAL | {"threshold_ms": 10, "recovery_seconds": 2})

    output = run(
        app,
        f"""
        do {{ Http::get('{downstream}/200/60'); }} while (($limit = limit()) > 600);
        for (; $limit < 1000; $limit = limit()) {{ echo $limit, ' '; usleep(100000); }}
        """,
    )

    rising = [int(limit) for limit in output.split()]
    assert rising[0] <= 600
    assert rising == sorted(rising)


def test_recovery_is_gradual_and_outlasts_the_average(limited, server):
    app = limited(policy={"limit": 100, "floor": 1}, service={"recovery_seconds": 40_000})
    limits = []
    for seconds_to_go in (30_000, 20_000, 10_000):
        redis_cli(server, "set", PREFIX + "backpressure:{payments}:level", 1, "ex", seconds_to_go)
        limits.append(int(run(app, "echo limit();")))

    assert limits == pytest.approx([25, 50, 75], abs=1)


@pytest.mark.parametrize(
    ("latency", "limit"), [(100, 1000), (500, 1000), (520, 962), (625, 800), (1000, 500), (2000, 250), (60_000, 100)]
)
def test_the_limit_settles_at_threshold_over_latency(limited, latency, limit):
    app = limited(policy={"limit": 1000, "floor": 100}, service={"recovery_seconds": 3600})

    settled = run(app, f"foreach (range(1, 9) as $call) $recorder->record('payments', {latency}); echo limit();")

    assert int(settled) == pytest.approx(limit, abs=1)


@pytest.mark.parametrize(("before", "after", "limit"), [(200, 0, 60), (0, 30, 48)])
def test_one_time_out_among_fast_calls_costs_one_step_at_most(limited, before, after, limit):
    calls = [20] * before + [10_000] + [20] * after
    app = limited(service={"recovery_seconds": 3600})

    left = run(app, f"foreach ({calls} as $ms) $recorder->record('payments', $ms); echo limit();")

    assert int(left) == pytest.approx(limit, abs=1)


def test_the_average_lives_five_seconds_and_tightens_only_its_own_service(limited, server):
    app = limited(boot="config(['backpressure.services.mail' => []]);")

    limit = run(app, "$recorder->record('mail', 9000); $recorder->record('payments', 100); echo limit();")

    assert 0 < int(redis_cli(server, "pttl", LATENCY)) <= 5000
    assert (average(server), limit) == (100, "60")


@pytest.mark.parametrize(
    ("call", "failed"),
    [
        ("Http::get('URL/200/50')", False),
        ("Http::get('URL/404/50')", False),
        ("Http::pool(fn ($pool) => [$pool->get('URL/200/50'), $pool->get('URL/200/50')])", False),
        ("Http::get('URL/503/0')", True),
        ("Http::get('URL/429/0')", True),
        ("Http::get('CLOSED')", True),
        ("Http::pool(fn ($pool) => [$pool->get('CLOSED')])", True),
        ("Http::withOptions(['timeout' => 0.1])->get('URL/200/1000')", True),
        ("$recorder->measure('payments', fn () => usleep(50000))", False),
        ("$recorder->measure('payments', fn () => throw new Exception)", True),
    ],
)
def test_calls_are_timed_and_failures_count_as_slow(limited, server, downstream, call, failed):
    call = call.replace("URL", downstream).replace("CLOSED", f"http://127.0.0.1:{free_port()}")

    run(limited(service=LOCAL | {"failure_ms": 90_000}), f"try {{ {call}; }} catch (Exception) {{}}")

    assert average(server) == pytest.approx(90_000) if failed else 45 <= average(server) < 20_000


def test_recording_changes_nothing_for_the_caller(limited, downstream):
    output = run(
        limited(service=LOCAL),
        f"""
        echo $recorder->measure('payments', fn () => 'result '), Http::get('{downstream}/200/0')->effectiveUri();
        try {{ $recorder->measure('payments', fn () => throw new Exception(' thrown')); }}
        catch (Exception $error) {{ echo $error->getMessage(); }}
        """,
    )

    assert output == f"result {downstream}/200/0 thrown"


@pytest.mark.parametrize(("host", "recorded"), [("127.0.0.*", True), ("127.0.0.1:PORT", True), ("127.0.0.1:1", False)])
def test_only_listed_hosts_are_recorded(limited, server, downstream, host, recorded):
    app = limited(service={"hosts": [host.replace("PORT", downstream.rpartition(":")[2])]})

    run(app, f"Http::get('{downstream}/200/0');")

    assert (LATENCY in keys([server])) == recorded


def test_faked_replies_are_not_recorded(limited, server, downstream):
    app = limited(service=LOCAL)

    assert run(app, f"Http::fake(fn () => Http::response('', 500)); echo Http::get('{downstream}')->status();") == "500"
    assert app.send([Request("/a")])[0].headers["x-backpressure-level"] == "0.00"
    assert LATENCY not in keys([server])
