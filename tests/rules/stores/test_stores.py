import pytest

from tests.support.route_snippets import get

LIMITED = get("a", "throttle:3,1")


def compose(store, replicas=3, volume=None):
    volumes = f"    volumes: ['data:{volume}']\n" if volume else ""
    service = f"services:\n  app:\n    build: .\n    environment: {{{store}}}\n{volumes}"
    return {"compose.yaml": f"{service}    deploy: {{replicas: {replicas}}}\n"}


@pytest.mark.parametrize(
    ("env", "laravel", "expected"),
    [
        ("APP_ENV=production\nCACHE_STORE=array", "12.67.0", [("error", "CACHE_STORE=array")]),
        ("APP_ENV=local\nCACHE_STORE=null", "12.67.0", [("warning", "CACHE_STORE=null")]),
        ("APP_ENV=local\nCACHE_DRIVER=array", "10.48.0", [("warning", "CACHE_DRIVER=array")]),
        ("APP_ENV=local\nCACHE_DRIVER=array", "12.67.0", []),
        ("APP_ENV=testing\nCACHE_STORE=array", "12.67.0", []),
        ("APP_ENV=production\nCACHE_STORE=file", "12.67.0", []),
    ],
)
def test_volatile_store(audit, env, laravel, expected):
    assert audit(LIMITED, env=env, laravel=laravel).summary == [("volatile-limiter-store", *each) for each in expected]


@pytest.mark.parametrize(
    "parts", [{"routes": get("a")}, {"routes": LIMITED, "middleware": "$middleware->throttleWithRedis();"}]
)
def test_the_store_is_no_matter_when_no_throttle_uses_it(audit, parts):
    assert audit(**parts, env="CACHE_STORE=array", files=compose("CACHE_STORE: file")).summary == []


def test_replicas_multiply_the_limit(audit):
    [finding] = audit(LIMITED, files=compose("CACHE_STORE: file")).findings

    assert (finding.rule, str(finding.severity)) == ("per-node-limiter-store", "error")
    assert "GET /a should allow 3 a minute, and allows 9 a minute." in finding.message


@pytest.mark.parametrize(
    ("files", "fires"),
    [
        (compose("CACHE_STORE: file", replicas=1), False),
        (compose("CACHE_STORE: redis"), False),
        (compose("CACHE_STORE: database, DB_CONNECTION: mysql"), False),
        (compose("CACHE_STORE: database, DB_CONNECTION: sqlite"), True),
        (compose("CACHE_STORE: database, DB_CONNECTION: sqlite", volume="/app/database"), False),
        (compose("CACHE_STORE: octane", volume="/app"), True),
        (compose("CACHE_STORE: file", volume="/var/www/html"), False),
        (compose("CACHE_STORE: file", volume="/var/www/html/storage"), False),
        (compose("CACHE_STORE: file", volume="/app/storage/framework/cache"), False),
        (compose("CACHE_STORE: file", volume="/var/www/html/storage/app"), True),
        (compose("CACHE_STORE: file", volume="/var/www/html/public/uploads"), True),
        (compose("CACHE_STORE: file", volume="/var/www/html/uploads"), True),
        (compose("CACHE_STORE: file", volume="/usr/local/etc/php"), True),
    ],
)
def test_which_stores_are_local(audit, files, fires):
    assert [finding.rule for finding in audit(LIMITED, files=files).findings] == ["per-node-limiter-store"] * fires


def limited_by_hand(body):
    middleware = rf"""<?php
        namespace App;
        use Illuminate\Support\Facades\{{RateLimiter, Redis}};
        class Quota {{
            public function handle($request, $next) {{
                $key = 'quota:'.$request->ip();
                $refuse = fn () => response('', 429, ['Retry-After' => 60]);
                {body}
            }}
        }}
    """
    return {"app/Quota.php": middleware}


@pytest.mark.parametrize(
    ("store", "expected"), [("array", "volatile-limiter-store"), ("file", "per-node-limiter-store"), ("redis", None)]
)
def test_calls_of_the_rate_limiter_need_the_store_too(audit, store, expected):
    body = (
        "if (RateLimiter::tooManyAttempts($key, 5)) return $refuse(); RateLimiter::hit($key); return $next($request);"
    )
    report = audit(get("a", r"App\Quota"), files=limited_by_hand(body) | compose(f"CACHE_STORE: {store}"))

    assert [(finding.rule, finding.witness) for finding in report.findings] == ([(expected, ())] if expected else [])


def test_the_redis_limiter_does_without_the_store(audit):
    body = "return Redis::throttle($key)->allow(5)->every(60)->then(fn () => $next($request), $refuse);"

    assert audit(get("a", r"App\Quota"), files=limited_by_hand(body), env="CACHE_STORE=array").summary == []
