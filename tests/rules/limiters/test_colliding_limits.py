import pytest

from tests.support.limiter_rules import BY_IP, OPEN
from tests.support.limiter_snippets import limiter
from tests.support.replay import predicted, replay
from tests.support.witnesses import LIMITED, real_app, shown

SESSION_KERNEL = r"""<?php namespace App\Http;
class Kernel extends \Illuminate\Foundation\Http\Kernel {
    protected $middlewareGroups = ['web' => [\Illuminate\Session\Middleware\StartSession::class], 'api' => []];
    protected $routeMiddleware = ['throttle' => \Illuminate\Routing\Middleware\ThrottleRequests::class];
}"""


@pytest.mark.parametrize(
    ("laravel", "second", "expected", "words"),
    [
        ("11.28.1", "perDay(99)->by($r->ip())", "warning", "counted twice"),
        ("10.48.0", "perDay(99)->by($r->user()?->id ?: $r->ip())", "warning", "the same key for a guest"),
        ("11.29.0", "perDay(99)->by($r->ip())", "error", "all clients share"),
        ("^11.0", "perDay(99)->by($r->ip())", "note", "works from Laravel 11.35"),
        ("11.35.0", "perMinute(5)->by($r->ip())", "warning", "refused after 2"),
        ("11.35.0", "perDay(99)->by($r->ip())", None, None),
        ("10.48.0", "perDay(99)->by('day'.$r->ip())", None, None),
    ],
)
def test_colliding_limits_follow_the_release(audit, laravel, second, expected, words):
    files = {"app/Http/Kernel.php": SESSION_KERNEL} if laravel.startswith("10") else {}
    found = audit(OPEN, boot=limiter(f"[{BY_IP}, Limit::{second}]"), laravel=laravel, files=files).findings

    assert [(f.rule, str(f.severity), words in f.message) for f in found] == [
        ("colliding-limits", expected, True)
    ] * bool(expected)


def test_colliding_limits(audit, tmp_path):
    bad = "[Limit::perMinute(4)->by($r->ip()), Limit::perMinute(4)->by($r->ip())]"
    finding = shown(audit, real_app(tmp_path / "bad", web=OPEN, boot=limiter(bad)), "colliding-limits")

    fixed = real_app(tmp_path / "good", web=OPEN, boot=limiter(bad.replace("by(", "by('first:'.", 1)))

    assert (predicted(finding.witness), replay(fixed, finding.witness)) == ([LIMITED], [((200, 3),)])
    assert audit(fixed.root).summary == []
