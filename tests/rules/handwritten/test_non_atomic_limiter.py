import pytest

from tests.judge import Request
from tests.support.limiter_rules import by_hand, refuse_if
from tests.support.limiter_snippets import REFUSE, verdicts


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (refuse_if("($n = Cache::get($k, 0)) >= 5") + "Cache::put($k, $n + 1, 60);", "from the cache"),
        (refuse_if("Redis::get($k) >= 5") + "Redis::incr($k); Redis::expire($k, 60);", "Count first"),
        (refuse_if("Redis::zcard($k) >= 5") + "Redis::zadd($k, time(), uniqid()); Redis::expire($k, 60);", "Lua"),
    ],
)
def test_the_fault(audit, body, words):
    report = by_hand(audit, body)

    assert verdicts(report) == ["warning non-atomic-limiter"]
    assert words in report.findings[0].message + report.findings[0].advice


@pytest.mark.parametrize(
    "body",
    [
        refuse_if("Redis::incr($k) > 5") + "Redis::expire($k, 60);",
        refuse_if("! Redis::set($k, 1, 'EX', 60, 'NX')"),
        refuse_if("RateLimiter::tooManyAttempts($k, 5)") + "RateLimiter::hit($k);",
    ],
)
def test_a_near_miss_is_quiet(audit, body):
    assert verdicts(by_hand(audit, body)) == []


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
