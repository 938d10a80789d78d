"""What the generated limiter tells the outside: metrics, and failures of Redis."""

import contextlib
import socket

import pytest

from tests.judge import Request, redis, redis_cluster
from tests.judge.programs import program
from tests.scaffold.installed import PREFIX, install, log, redis_cli

CLOSED = {"BACKPRESSURE_FAIL_CLOSED": "true"}
RECORD = r"echo app(App\Backpressure\LatencyRecorder::class)->measure('payments', fn () => 'done');"


def test_each_refusal_reaches_statsd_once(limited_anywhere):
    with socket.socket(type=socket.SOCK_DGRAM) as statsd:
        statsd.bind(("127.0.0.1", 0))
        dotenv = {"BACKPRESSURE_STATSD_HOST": "127.0.0.1", "BACKPRESSURE_STATSD_PORT": statsd.getsockname()[1]}
        app = limited_anywhere(
            policy={"limit": 1, "floor": 1},
            service={"recovery_seconds": 36_000},
            boot=r"app(\App\Backpressure\LatencyRecorder::class)->record('payments', 1001);",
            dotenv=dotenv,
        )
        app.send([Request("/a")] * 2)
        statsd.settimeout(5)
        refused, limit, level, latency = statsd.recv(1024).decode().split("\n")
        statsd.setblocking(False)
        with pytest.raises(BlockingIOError):
            statsd.recv(1024)

    assert (refused, limit) == ("backpressure.api.refused:1|c", "backpressure.api.limit:1|g")
    assert level in ("backpressure.api.level:0.399|g", "backpressure.api.level:0.4|g")
    assert latency == "backpressure.api.latency_ms:1001|g"


def test_a_broken_statsd_address_does_not_spoil_the_refusal(limited):
    app = limited(policy={"limit": 1, "floor": 1}, dotenv={"BACKPRESSURE_STATSD_HOST": "["})

    assert [reply.status for reply in app.send([Request("/a")] * 2)] == [200, 429]
    assert "stream_socket_client" in log(app)


@pytest.mark.parametrize("cluster", [False, True], ids=["one_server", "three_nodes"])
def test_a_stopped_redis_lets_requests_pass_or_fails_closed(tmp_path, client, cluster):
    with contextlib.ExitStack() as running:
        nodes = running.enter_context(redis_cluster()) if cluster else [running.enter_context(redis())]
        app = install(tmp_path, nodes, client)
        assert app.send([Request("/a")], env=CLOSED)[0].status == 200
    assert log(app) == ""

    (passed,), (closed,) = app.send([Request("/a")]), app.send([Request("/a")], env=CLOSED)

    assert (passed.status, passed.body, passed.headers.get("x-ratelimit-limit")) == (200, "a", None)
    assert (closed.status, closed.headers["retry-after"]) == (503, "5")
    assert app.run(RECORD) == "done"
    assert log(app).count("production.ERROR") == 3


def test_a_hanging_redis_is_given_up_on_after_the_connections_timeout(tmp_path, client):
    setting = {"phpredis": "read_timeout", "predis": "read_write_timeout"}[client]
    with redis() as server:
        app = install(tmp_path, [server], client, boot=f"config(['database.redis.default.{setting}' => 0.1]);")
        redis_cli(server, "client", "pause", 600_000)

        assert app.send([Request("/a")])[0].body == "a"
    assert "production.ERROR" in log(app)


def test_a_long_lived_process_counts_again_after_losing_its_connection(limited_anywhere, nodes):
    """As under Octane, or in a queue worker."""
    cut = "; ".join(f"{program('redis-cli')} -p {node.port} client kill type normal" for node in nodes)
    output = limited_anywhere().run(rf"""
        foreach (range(1, 4) as $number) {{
            $reply = app(Illuminate\Contracts\Http\Kernel::class)->handle(Illuminate\Http\Request::create('/a'));
            echo $reply->getStatusCode(), ':', $reply->headers->get('X-RateLimit-Limit'), ' ';
            $number === 1 && exec('{cut}');
        }}
    """)

    first, cut_off, *later = output.split()
    assert (first, cut_off[:3], later) == ("200:60", "200", ["200:60"] * 2)


def test_a_script_error_is_reported_with_its_cause(limited_anywhere, nodes):
    app = limited_anywhere()
    redis_cli(nodes[0], "set", PREFIX + "backpressure:{payments}:window::api:address:198.51.100.7", "not a set")

    assert [app.send([Request("/a")], env=env)[0].status for env in ({}, CLOSED)] == [200, 503]
    assert "WRONGTYPE" in log(app)


def test_an_error_of_the_route_is_not_taken_for_one_of_redis(limited):
    routes = "Route::get('/a', function () { file_put_contents('ran', 'x', FILE_APPEND); throw new Exception; })"
    app = limited(routes=routes + "->middleware('backpressure');", dotenv=CLOSED)

    assert app.send([Request("/a")])[0].status == 500
    assert (app.root / "ran").read_text() == "x"
