import httpx
import pytest

from tests.judge import PROXY_ADDRESS, App, Request, need, nginx, redis, run_php

LIMITED = "Route::get('/a', fn () => 'a')->middleware('throttle:2,1');"


@pytest.mark.parametrize(("ci", "outcome"), [("", pytest.skip.Exception), ("true", pytest.fail.Exception)])
def test_a_missing_program_skips_except_in_ci(monkeypatch, ci, outcome):
    monkeypatch.setenv("CI", ci)
    with pytest.raises(outcome, match="not installed: no-such-program"):
        need("no-such-program")


def test_php_gets_arguments_and_input():
    assert run_php("<?php echo $argv[1], fgets(STDIN);", "a", stdin="b") == "ab"


def test_requests_choose_peer_user_and_clock(tmp_path):
    requests = [Request("/a")] * 3 + [Request("/a", peer="203.0.113.9"), Request("/a", user=1)]
    replies = App(tmp_path, LIMITED).send([*requests, Request("/a", at=59), Request("/a", at=60)])

    assert [reply.status for reply in replies] == [200, 200, 429, 200, 200, 429, 200]
    assert replies[2].headers["retry-after"] == "60"
    assert "ThrottleRequestsException" in replies[2].error


def test_each_request_gets_a_fresh_application(tmp_path):
    app = App(tmp_path, web=LIMITED, dotenv={"CACHE_DRIVER": "array"})

    assert [reply.body for reply in app.send([Request("/a")] * 3)] == ["a"] * 3
    assert app.run("echo config('cache.default');") == "array"


def test_nginx_stands_between_client_and_php(tmp_path):
    app = App(tmp_path, "Route::get('/me', fn (Request $r) => [$r->user()->id, $r->header('X-Forwarded-For')]);")
    headers = {"X-Judge-User": "7", "X-Forwarded-For": "192.0.2.1"}
    with app.serve(workers=2) as php, nginx(php) as front, httpx.Client(trust_env=False) as client:
        assert client.get(f"{front.url}/ip").text == PROXY_ADDRESS
        assert client.get(f"{front.url}/me", headers=headers).json() == [7, "192.0.2.1, 127.0.0.1"]


@pytest.mark.parametrize(("client", "library"), [("phpredis", "ext-redis"), ("predis", "Predis/autoload.php")])
def test_counters_can_live_in_redis(tmp_path, client, library):
    need(library)
    with redis() as server:
        app = App(
            tmp_path, LIMITED, dotenv={"CACHE_DRIVER": "redis", "REDIS_PORT": server.port, "REDIS_CLIENT": client}
        )

        assert [reply.status for reply in app.send([Request("/a")] * 3)] == [200, 200, 429]
