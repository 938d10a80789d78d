"""Real Laravel shows each fault as its witness says, and no longer does once the advice is followed."""

import pytest

from tests.judge import App, Request, need, redis
from tests.support.limiter_snippets import REFUSE, limiter, middleware, php_class, route
from tests.support.replay import apply_fix, predicted, replay, runs

OPEN = route("throttle:quota")
BY_IP = "Limit::perMinute(2)->by($r->ip())"
BY_EITHER = "Limit::perMinute(2)->by($r->user()?->id ?: $r->ip())"
PASSES, REFUSED, LIMITED = ((200, 1),), ((429, 1),), ((200, 2), (429, 1))


def real_app(*arguments, files=None, **parts):
    """With an empty list of proxies, no release has anything to say about proxies."""
    return App(
        *arguments, files={"config/trustedproxy.php": "<?php return ['proxies' => []];", **(files or {})}, **parts
    )


def shown(audit, app, rule, **how):
    """The only finding, once the real app has answered its witness as predicted."""
    [finding] = audit(app.root).findings
    assert finding.rule == rule
    assert replay(app, finding.witness, **how) == predicted(finding.witness)
    return finding


@pytest.mark.parametrize(
    ("rule", "bad", "good", "last_step_after"),
    [
        ("undefined-limiter", None, BY_IP, None),
        ("unkeyed-limiter", "Limit::perMinute(2)", BY_EITHER, PASSES),
        ("unkeyed-limiter", "Limit::perMinute(2)->by($r->user()?->id)", BY_EITHER, PASSES),
        ("spoofable-limiter-key", "Limit::perMinute(2)->by($r->header('X-Real-IP') ?? $r->ip())", BY_IP, REFUSED),
        ("spoofable-limiter-key", "Limit::perMinute(2)->by($r->input('app.build').$r->ip())", BY_IP, REFUSED),
        ("limiter-null-user", "Limit::perMinute(2)->by($r->user()->id)", BY_EITHER, PASSES),
        ("ineffective-limiter", f"{BY_IP};", BY_IP, LIMITED),
        ("ineffective-limiter", "Limit::perMinute(2)->perDay(9)->by($r->ip())", BY_IP, LIMITED),
    ],
)
def test_named_limiter(audit, tmp_path, rule, bad, good, last_step_after):
    finding = shown(audit, real_app(tmp_path / "bad", web=OPEN, boot=limiter(bad) if bad else ""), rule)

    fixed = real_app(tmp_path / "good", web=OPEN, boot=limiter(good))

    assert replay(fixed, finding.witness)[-1] == (last_step_after or ((200, finding.witness[-1].count),))
    assert audit(fixed.root).summary == []


def test_colliding_limits(audit, tmp_path):
    bad = "[Limit::perMinute(4)->by($r->ip()), Limit::perMinute(4)->by($r->ip())]"
    finding = shown(audit, real_app(tmp_path / "bad", web=OPEN, boot=limiter(bad)), "colliding-limits")

    fixed = real_app(tmp_path / "good", web=OPEN, boot=limiter(bad.replace("by(", "by('first:'.", 1)))

    assert (predicted(finding.witness), replay(fixed, finding.witness)) == ([LIMITED], [((200, 3),)])
    assert audit(fixed.root).summary == []


def test_address_keyed_limit(audit, tmp_path):
    def office(request):
        return request._replace(peer="198.51.100.1")

    routes = route("auth", "throttle:quota")
    finding = shown(
        audit, real_app(tmp_path / "bad", web=routes, boot=limiter(BY_IP)), "address-keyed-limit", through=office
    )

    fixed = real_app(tmp_path / "good", web=routes, boot=limiter(BY_EITHER))

    assert replay(fixed, finding.witness, through=office) == [LIMITED, PASSES]
    assert audit(fixed.root).summary == []


@pytest.mark.parametrize("callback", ["fn () => response('Wait', 429)", "fn ($r) => response()->json(status: 429)"])
def test_missing_retry_after(audit, tmp_path, callback):
    app = real_app(tmp_path, web=OPEN, boot=limiter(f"{BY_IP}->response({callback})"))
    finding = shown(audit, app, "missing-retry-after")
    assert "retry-after" not in app.send([Request("/a", peer="198.51.100.1")])[0].headers

    apply_fix(app, [finding])

    assert app.send([Request("/a", peer="198.51.100.1")])[0].headers["retry-after"] == "60"
    assert audit(app.root).summary == []


def test_unthrottled_login(audit, tmp_path):
    action = "function open(Request $r) { return (string) password_verify((string) $r->password, 'x'); }"
    login, files = "Route::post('/enter', [App\\Door::class, 'open'])", php_class("Door", action)
    finding = shown(audit, real_app(tmp_path / "bad", web=f"{login};", files=files), "unthrottled-login")

    fixed = real_app(tmp_path / "good", web=f"{login}->middleware('throttle:5,1,login');", files=files)

    assert replay(fixed, finding.witness) == [((200, 5), (429, 95))]
    assert audit(fixed.root).summary == []


@pytest.fixture
def limited_app(tmp_path):
    """Builds an app whose one route has this middleware body, with a Redis of its own."""
    need("ext-redis")
    with redis() as server:

        def build(name, body):
            dotenv = {"REDIS_PORT": str(server.port), "REDIS_PREFIX": name}
            return real_app(tmp_path / name, route("Gate"), dotenv=dotenv, files=middleware(f"$k = $r->ip(); {body}"))

        yield build


def statuses(app, count):
    return runs(reply.status for reply in app.send([Request("/a")] * count))


def window(declared, member):
    script = f"redis.call('ZADD', KEYS[1], ARGV[1], ARGV[{member}]) redis.call('EXPIRE', KEYS[1], 60) "
    script += "return redis.call('ZCARD', KEYS[1]) <= tonumber(ARGV[3])"
    return f'if (! Redis::eval("{script}", {declared}, $k, time(), uniqid(), 4)) {{ {REFUSE} }}'


@pytest.mark.parametrize(
    ("rule", "bad", "before"),
    [("redis-eval-key-count", window(2, 2), ((429, 5),)), ("sliding-window-collision", window(1, 1), ((200, 5),))],
)
def test_script(audit, limited_app, rule, bad, before):
    broken, fixed = limited_app("bad", bad), limited_app("good", window(1, 2))

    assert ([finding.rule for finding in audit(broken.root).findings], statuses(broken, 5)) == ([rule], before)
    assert (audit(fixed.root).summary, statuses(fixed, 5)) == ([], ((200, 4), (429, 1)))


def test_key_without_expiry(audit, limited_app):
    body = f"if (Redis::incr($k) > 2) {{ {REFUSE} }}"
    broken, fixed = limited_app("bad", body), limited_app("good", f"{body} Redis::expire($k, 60);")
    lifetime = "echo Illuminate\\Support\\Facades\\Redis::ttl('198.51.100.7');"

    assert [finding.rule for finding in audit(broken.root).findings] == ["limiter-key-no-expiry"]
    assert (statuses(broken, 3), broken.run(lifetime)) == (LIMITED, "-1")
    assert (audit(fixed.root).summary, statuses(fixed, 3)) == ([], LIMITED)
    assert 0 < int(fixed.run(lifetime)) <= 60


def test_read_then_write(audit, limited_app):
    """A second request is sent from inside the first, between its check and what follows."""
    second = "if (! $r->query()) app('router')->dispatch(Request::create('/a?second=1', server: $r->server->all()));"
    broken = limited_app("bad", f"if (Redis::get($k) >= 1) {{ {REFUSE} }} {second} Redis::setex($k, 60, 1);")
    fixed = limited_app("good", f"if (! Redis::set($k, 1, 'EX', 60, 'NX')) {{ {REFUSE} }} {second}")
    for app in (broken, fixed):
        app.write(
            "routes/plain.php", (app.root / "routes/plain.php").read_text().replace("'ok'", "Redis::incr('served')")
        )

    assert [finding.rule for finding in audit(broken.root).findings] == ["non-atomic-limiter"]
    assert [app.send([Request("/a")])[0].body for app in (broken, fixed)] == ["2", "1"]
    assert audit(fixed.root).summary == []


def test_untenanted_key(audit, limited_app):
    home = middleware("config(['database.connections.tenant.database' => $r->getHost()]);", name="Home")
    count = f"if (Redis::incr($k) > 1) {{ {REFUSE} }} Redis::expire($k, 60);"
    broken, fixed = (
        limited_app("bad", f"$k = Auth::id(); {count}"),
        limited_app("good", f"$k = $r->getHost().Auth::id(); {count}"),
    )
    for app in (broken, fixed):
        app.write(*next(iter(home.items())))
        app.write("routes/plain.php", "<?php use Illuminate\\Support\\Facades\\Route; " + route("auth", "Home", "Gate"))
    namesakes = [Request("/a", host=host, user=1) for host in ("one.test", "two.test")]

    assert [finding.rule for finding in audit(broken.root).findings] == ["untenanted-limiter-key"]
    assert [[reply.status for reply in app.send(namesakes)] for app in (broken, fixed)] == [[200, 429], [200, 200]]
    assert audit(fixed.root).summary == []


def test_a_hand_written_limiter_has_a_witness_too(audit, limited_app):
    app = limited_app(
        "bad", f"$k = $r->header('X-Device'); if (Redis::incr($k) >= 3) {{ {REFUSE} }} Redis::expire($k, 60);"
    )

    assert predicted(shown(audit, app, "spoofable-limiter-key").witness) == [LIMITED, PASSES]
