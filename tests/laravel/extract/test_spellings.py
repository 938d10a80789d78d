"""Less usual ways to write a limiter, each beside what it must not be mistaken for."""

import json

import pytest

from tests.support.access import LOGIN
from tests.support.limiter_snippets import REFUSE, limiter, middleware, php_class, route, verdicts

RACY = ["warning non-atomic-limiter"]
NO_EXPIRY = ["warning limiter-key-no-expiry"]
COLLIDES = ["warning sliding-window-collision"]
NO_WAIT = ["warning missing-retry-after"]
TOO_MANY = "new \\Symfony\\Component\\HttpKernel\\Exception\\TooManyRequestsHttpException(60)"
WINDOW = f"Redis::zadd($k, $t, $t); Redis::expire($k, 60); if (Redis::zcard($k) > 5) {REFUSE}"
PLAN = r"""<?php namespace App; use Illuminate\Cache\RateLimiting\Limit;
    enum Plan: string {
        case Free = 'free'; case Pro = 'pro';
        function limit() { return match ($this) { self::Free => Limit::perMinute(5), self::Pro => Limit::perDay(9) }; }
    }"""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("$l = $r->has('a') ? Limit::perMinute(5) : Limit::perMinute(9); return $l->by($r->ip());", []),
        ("$l = $r->has('a') ? Limit::perMinute(5) : Limit::none(); return $l->by($r->user()?->id);", ["unkeyed"]),
        ("$k = $r->has('a') ? $r->ip() : null; if (!$k) $k = 'b'.$r->ip(); return Limit::perDay(5)->by($k);", []),
        ("Limit::perMinute(5)->by(sha1($r->user()?->id))", ["unkeyed"]),
        ("$l = Limit::perDay(5)->by($r->ip())->response(function () { return back(); });", ["ineffective"]),
    ],
)
def test_named_limiters(audit, body, expected):
    report = audit(route("throttle:quota"), boot=limiter(body))

    assert [finding.rule for finding in report.findings if str(finding.severity) != "note"] == [
        f"{word}-limiter" for word in expected
    ]


def test_attributes_of_one_relation_are_different_keys(audit):
    boot = limiter("[Limit::perMinute(5)->by($r->user()->team->id), Limit::perDay(9)->by($r->user()->team->owner_id)]")

    assert verdicts(audit(route("auth", "throttle:quota") + LOGIN, boot=boot, laravel="10.48.0")) == []


@pytest.mark.parametrize(
    ("members", "call"),
    [
        ("protected $casts = ['plan' => \\App\\Plan::class];", "plan->limit()"),
        ("function casts() { return ['plan' => \\App\\Plan::class]; }", "plan->limit()"),
        ("function quota() { return \\Illuminate\\Cache\\RateLimiting\\Limit::perMinute(5); }", "quota()"),
    ],
)
def test_the_users_model_may_make_the_limit(audit, members, call):
    files = {"app/Plan.php": PLAN, "app/Models/User.php": f"<?php namespace App\\Models; class User {{ {members} }}"}
    report = audit(
        route("auth", "throttle:quota"), boot=limiter(f"$r->user()->{call}->by($r->user()->id)"), files=files
    )

    assert verdicts(report) == []
    assert report.site.app.limiters["quota"].user.outcomes[0][0].attempts == 5


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"if (Cache::remember($k, 60, fn () => 0) >= 5) {REFUSE} Cache::increment($k);", RACY),
        (f"$n = Cache::get($k, 0); throw_if($n >= 5, {TOO_MANY}); Cache::put($k, $n + 1, 60);", RACY),
        ("$n = Cache::get($k, 0); if ($n >= 5) throw new SlowDown; Cache::put($k, $n + 1, 60);", RACY),
        ("if (Redis::incr($k) > 5) return back();", NO_EXPIRY),
        ("if ($r->header('Content-Length') > Cache::get('largest')) abort(413); Cache::increment($k);", []),
        (f"if (Redis::mget([$k, 'b'])[0] > 5) {REFUSE} Redis::incr($k); Redis::expire($k, 60);", RACY),
        (f"if (Redis::pipeline(fn ($p) => $p->get($k))[0] > 5) {REFUSE} Redis::setex($k, 60, 1);", RACY),
        (f"if (Redis::transaction(fn ($p) => $p->get($k)->incr($k)->expire($k, 60))[0] > 5) {REFUSE}", []),
        (f"if (Redis::get('ban')) {REFUSE} Redis::pipeline(fn ($p) => $p->incr($k));", []),
        (f"Redis::set($k.':lock', 1, 'NX'); if (Redis::get($k) > 5) {REFUSE} Redis::setex($k, 60, 1);", []),
        (f"if (Cache::has('b'.$k)) {REFUSE} if (Cache::increment($k) > 5) Cache::put('b'.$k, 1, 600);", []),
        (f"Redis::expire('other', 60); if (Redis::incr($k) > 5) {REFUSE}", NO_EXPIRY),
        (f"$t = (new \\DateTime)->getTimestamp(); {WINDOW}", COLLIDES),
        (f"$t = $_SERVER['REQUEST_TIME']; {WINDOW}", COLLIDES),
        (
            "$t = time(); $lua = \"redis.call('zadd', KEYS[1], $t, $t) local c = redis.call c('expire', KEYS[1], 9)\";"
            f"if (!Redis::eval($lua, 1, $k)) {REFUSE}",
            COLLIDES,
        ),
        (
            f"$k = 'a'.auth()->id(); Cache::add($k, 0, 60); if (Cache::increment($k) > 5) {REFUSE}",
            ["warning unkeyed-limiter"],
        ),
        (f"Cache::add('all', 0, 60); if (Cache::increment('all') > 5) {REFUSE}", ["note unkeyed-limiter"]),
    ],
)
def test_middleware(audit, body, expected):
    files = middleware(f"$k = 'calls:'.$r->ip(); {body}", name="LimitCalls")

    assert verdicts(audit(route("LimitCalls"), files=files)) == expected


def test_a_count_may_be_given_back_on_terminate(audit):
    files = middleware(f"if (Redis::incr($r->ip()) > 3) {REFUSE}", "function terminate($r) { Redis::decr($r->ip()); }")

    assert verdicts(audit(route("Gate"), files=files)) == []


def test_any_action_may_be_a_limiter(audit):
    body = f"$n = Cache::get($r->ip(), 0); if ($n >= 5) {REFUSE} Cache::put($r->ip(), $n + 1, 60);"
    files = php_class("Codes", f"function send(Request $r) {{ {body} }}")

    assert verdicts(audit("Route::post('/code', [App\\Codes::class, 'send']);", files=files)) == RACY


@pytest.mark.parametrize(
    "body",
    [
        "if (RateLimiter::tooManyAttempts($k, 5)) return back(); RateLimiter::hit($k);",
        "return RateLimiter::attempt($k, 5, fn () => 'sent');",
        "$this->count($k);",
    ],
)
def test_an_ordinary_action_may_ask_the_rate_limiter(audit, body):
    members = f"""function send(Request $r) {{ $k = $r->header('X-Device'); {body} }}
        private function count($k) {{ RateLimiter :: attempt($k, 5, fn () => 1); }}"""
    report = audit("Route::get('/code', [App\\Codes::class, 'send']);", files=php_class("Codes", members))

    assert verdicts(report) == ["warning spoofable-limiter-key"]


def test_a_setting_that_a_tenant_switches_may_name_it(audit):
    required = {"laravel/framework": "^12.0", "stancl/tenancy": "^3.9"}
    manifest = json.dumps({"require": required, "autoload": {"psr-4": {"App\\": "app/"}}})
    count = f"Redis::set($k, 0, 'EX', 60, 'NX'); if (Redis::incr($k) > 5) {REFUSE}"

    def judged(key):
        files = middleware(f"$k = {key}; {count}") | {"composer.json": manifest, "composer.lock": None}
        return verdicts(audit(route("auth", "Gate"), files=files))

    assert judged("auth()->id()") == ["warning untenanted-limiter-key"]
    assert judged("config('database.connections.tenant.database').auth()->id()") == ["note untenanted-limiter-key"]


@pytest.mark.parametrize(("headers", "expected"), [("[]", NO_WAIT), ("$response->headers->all()", [])])
def test_the_last_word_on_an_exception_may_drop_the_wait(audit, make_app, headers, expected):
    app = make_app(route("throttle:5,1"))
    start = app / "bootstrap/app.php"
    finish = f"fn ($response) => $response->getStatusCode() === 429 ? response('', 429, {headers}) : $response"
    start.write_text(
        start.read_text().replace("->create()", f"->withExceptions(fn ($e) => $e->respond({finish}))->create()")
    )

    assert verdicts(audit(app)) == expected
