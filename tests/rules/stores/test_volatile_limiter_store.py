import pytest

from tests.support.replay import predicted, replay
from tests.support.route_snippets import get
from tests.support.store_snippets import CALLS_THE_RATE_LIMITER, compose, limited_by_hand
from tests.support.witnesses import real_app

THROTTLED = get("a", "throttle:3,1")


@pytest.mark.parametrize(
    ("env", "laravel", "expected"),
    [
        ("APP_ENV=production\nCACHE_STORE=array", "12.67.0", [("error", "CACHE_STORE=array")]),
        ("APP_ENV=local\nCACHE_STORE=null", "12.67.0", [("warning", "CACHE_STORE=null")]),
        ("APP_ENV=local\nCACHE_DRIVER=array", "10.48.0", [("warning", "CACHE_DRIVER=array")]),
        ("APP_ENV=local\nCACHE_DRIVER=array\nCACHE_STORE=file", "12.67.0", []),
        ("APP_ENV=testing\nCACHE_STORE=array", "12.67.0", []),
        ("APP_ENV=production\nCACHE_STORE=file", "12.67.0", []),
    ],
)
def test_volatile_store(audit, env, laravel, expected):
    assert audit(THROTTLED, env=env, laravel=laravel).summary == [
        ("volatile-limiter-store", *each) for each in expected
    ]


@pytest.mark.parametrize(
    "parts", [{"routes": get("a")}, {"routes": THROTTLED, "middleware": "$middleware->throttleWithRedis();"}]
)
def test_the_store_is_no_matter_when_no_throttle_uses_it(audit, parts):
    assert audit(**parts, env="CACHE_STORE=array", files=compose("CACHE_STORE: file")).summary == []


def test_the_redis_limiter_does_without_the_store(audit):
    body = "return Redis::throttle($key)->allow(5)->every(60)->then(fn () => $next($request), $refuse);"

    assert audit(get("a", r"App\Quota"), files=limited_by_hand(body), env="CACHE_STORE=array").summary == []


@pytest.mark.parametrize(
    ("store", "fires"),
    [
        ("array", True),
        ("redis", False),
    ],
)
def test_calls_of_the_rate_limiter_need_the_store_too(audit, store, fires):
    files = limited_by_hand(CALLS_THE_RATE_LIMITER) | compose(f"CACHE_STORE: {store}")
    report = audit(get("a", r"App\Quota"), files=files)

    assert [(finding.rule, finding.witness) for finding in report.findings] == [("volatile-limiter-store", ())] * fires


def test_a_lasting_store_ends_the_bypass(audit, tmp_path):
    app = real_app(tmp_path / "bad", get("a", "throttle:3,1"), dotenv={"CACHE_DRIVER": "array"})
    [finding] = audit(app.root).of("volatile-limiter-store")

    assert replay(app, finding.witness) == predicted(finding.witness) == [((200, 4),)]
    assert replay(real_app(tmp_path / "good", get("a", "throttle:3,1")), finding.witness) == [((200, 3), (429, 1))]


def test_a_developers_own_stack_is_a_note(audit):
    stack = "services: {app: {build: ., environment: {APP_ENV: local, CACHE_STORE: array}}}"

    report = audit("Route::get('/a', fn () => 1)->middleware('throttle:3,1');", files={"compose.yaml": stack})

    assert [(rule, severity) for rule, severity, _ in report.summary] == [("volatile-limiter-store", "note")]


@pytest.mark.parametrize(
    ("code", "needs_tags"),
    [
        ("Cache::tags('menu')->flush();", True),
        ("$this->cache\n    ->tags('menu')->flush();", True),
        ("if (Cache::supportsTags()) { Cache::tags('menu')->flush(); }", False),
        ("Cache::store('redis')->tags('menu')->flush();", False),
        ("$post->tags()->sync([]);\n// Cache::tags('menu');", False),
    ],
)
def test_the_advice_names_only_stores_with_tags_if_the_app_uses_them(audit, code, needs_tags):
    files = {"app/Menu.php": f"<?php function clear() {{\n{code}\n}}"}
    [finding] = audit(THROTTLED, env="CACHE_STORE=array", files=files).findings

    assert finding.advice.startswith("Use redis or memcached as the default") == needs_tags
