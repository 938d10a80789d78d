"""Middleware that counts by itself."""

import json

import pytest

from tests.support.limiter_rules import refuse_if
from tests.support.limiter_snippets import REFUSE, limiter, middleware, php_class, route, spelled, verdicts

KEY = "$k = 'calls:'.$r->ip();"
COUNTED = f"if (Redis::incr($k) > 5) {{ {REFUSE} }} Redis::expire($k, 60);"
RACE, NO_EXPIRY = ["warning non-atomic-limiter"], ["warning limiter-key-no-expiry"]
COLLISION = ["warning sliding-window-collision"]


def run(audit, body, members="", files=None, routes=None):
    return audit(routes or route("Gate"), files=middleware(f"{KEY} {body}", members) | (files or {}))


@pytest.mark.parametrize(
    ("body", "expected", "limit"),
    [
        (COUNTED, [], "5/60"),
        (f"Cache::add($k, 0, 30); {refuse_if('cache()->increment($k) >= 5')}", [], "4/30"),
        (f"Redis::incr($k); Redis::pexpire($k, 2000); {refuse_if('Redis::get($k) > 5')}", [], "5/2"),
        (refuse_if("! Redis::set($k, 1, 'EX', 9, 'NX')"), [], "1/9"),
        (f"{refuse_if('RateLimiter::tooManyAttempts($k, 8)')} RateLimiter::hit($k, 10);", [], "8/10"),
        (f"Redis::throttle($k)->allow(3)->every(7)->then(fn () => 1, function () {{ {REFUSE} }});", [], "3/7"),
        (f"$n = Cache::get($k, 0); {refuse_if('$n > 5')} Cache::put($k, $n + 1, 60);", RACE, "6/60"),
        (f"$n = cache($k); {refuse_if('$n >= 5')} cache([$k => $n + 1], now()->addHour());", RACE, "5/3600"),
        (f"{refuse_if('Cache::has($k)')} Cache::put($k, true, 60);", RACE, "1/60"),
        (f"$c = Redis::connection('x'); {refuse_if('5 <= $c->get($k)')} $c->incr($k); $c->expire($k, 1);", RACE, "5/1"),
        (f"{refuse_if('Redis::get($k) >= 5')} {COUNTED}", [], "5/60"),
        (f"$ban = 'ban'.$k; {refuse_if('Cache::has($ban)')} Cache::forever($ban, 1); {COUNTED}", [], "None/60"),
        (
            f"Cache::lock('l')->block(1, function () use ($k) {{ {refuse_if('($n = Cache::get($k)) >= 5')} "
            "Cache::put($k, $n + 1, 60); });",
            [],
            "5/60",
        ),
        (f"$c = new \\Redis; $c->connect('redis'); {refuse_if('$c->incr($k) > 5')}", NO_EXPIRY, "5/None"),
        (f"{refuse_if('Redis::incr($k) > 5')} Redis::getex($k, ['EX' => 60]);", [], "5/None"),
        (f"{refuse_if('Redis::incr($k) > 5')} Redis::ttl($k);", NO_EXPIRY, "5/None"),
        (refuse_if("Cache::increment($k) > 5"), NO_EXPIRY, "5/None"),
        (refuse_if("Redis::command('INCR', [$k]) > 5"), NO_EXPIRY, "5/None"),
        (f"{refuse_if('Redis::incr($k) > 5')} $next($r); Redis::decr($k);", [], "5/None"),
        (
            f"[$n] = Redis::transaction(fn ($t) => $t->incr($k)->expire($k, 60)); {refuse_if('$n > 5')}",
            [],
            "5/60",
        ),
    ],
)
def test_counters(audit, body, expected, limit):
    report = run(audit, body)
    [found] = report.site.app.routes[0].hand_limiters

    assert verdicts(report) == expected
    assert [spelled(each) for each in found.guest.outcomes[0]] == [f"{limit} 'calls:' address"]


@pytest.mark.parametrize(
    "body",
    [
        "Redis::incr('visits'); Redis::zadd('seen', time(), time());",
        f"Redis::incr('visits'); {refuse_if('Cache::get($k)')}",
        "Redis::eval('return redis.call(\"GET\", KEYS[2])', 1, $k); // no 429 here",
    ],
)
def test_redis_code_that_limits_nothing_is_quiet(audit, body):
    report = run(audit, body)

    assert (verdicts(report), report.site.app.routes[0].hand_limiters) == ([], ())


@pytest.mark.parametrize(
    ("added", "expected"),
    [
        ("$now, $now", COLLISION),
        ("[$now => $now]", COLLISION),
        ("$now, now()->timestamp", COLLISION),
        ('$now, "{$r->ip()}:$now"', COLLISION),
        ("$now, $now.uniqid()", []),
        ("[$now.'-'.random_int(1, 999999) => $now]", []),
        ("[\\Illuminate\\Support\\Str::uuid()->toString() => $now]", []),
    ],
)
def test_members_of_a_sliding_window(audit, added, expected):
    body = (
        f"$now = microtime(true); Redis::zAdd($k, {added}); Redis::expire($k, 60); {refuse_if('Redis::zCard($k) > 5')}"
    )

    assert verdicts(run(audit, body)) == expected


WINDOW = """
--[[ KEYS[9] and ARGV[9] are only mentioned here ]]
local key, now = KEYS[1], tonumber(ARGV[1]) local window = tonumber(ARGV[2])
redis.call("zremrangebyscore", key, 0, now - window)
if redis.call("zcard", key) < tonumber(ARGV[3]) then
    redis.call("zadd", key, now, now .. "-" .. redis.call("incr", key .. ":serial"));
    redis.call("expire", key, window) redis.call("expire", key .. ":serial", window)
    return 1
end
return 0
"""
VALUES = "$k, time(), 60, 100"


@pytest.mark.parametrize(
    ("script", "arguments", "expected", "words"),
    [
        (WINDOW, f"1, {VALUES}", [], ""),
        (WINDOW, "1, ...[$k], ...config('missing', \\Vendor\\Rates::all())", [], ""),
        (WINDOW, f"2, {VALUES}", ["error redis-eval-key-count"], "ARGV[3] is nil"),
        (WINDOW, f"[{VALUES}], 2", ["error redis-eval-key-count"], "ARGV[3] is nil"),
        (WINDOW, f"0, {VALUES}", ["error redis-eval-key-count"], "reads KEYS[1]"),
        (WINDOW, f"5, {VALUES}", ["error redis-eval-key-count"], "passes only 4 values"),
        (WINDOW, f"2, {VALUES}, 'spare'", ["warning redis-eval-key-count"], "key 2 is a number"),
        (WINDOW, '2, $k, "$k:unused", time(), 60, 100', [], ""),
        (WINDOW.replace("now .. ", "now) redis.call('echo', "), f"1, {VALUES}", COLLISION, ""),
        (WINDOW.replace('redis.call("expire", key, window)', ""), f"1, {VALUES}", NO_EXPIRY, ""),
        (
            "local t = redis.call('TIME') redis.call('ZADD', KEYS[1], t[1], t[1]) redis.call('EXPIRE', KEYS[1], 9)",
            "1, $k",
            COLLISION,
            "",
        ),
        ("for i, k in ipairs(KEYS) do redis.call('INCR', k) redis.call('EXPIRE', k, 9) end", "2, $k, 'all'", [], ""),
    ],
)
def test_scripts(audit, script, arguments, expected, words):
    body = refuse_if(f"! Redis::eval(file_get_contents(resource_path('window.lua')), {arguments})")
    report = run(audit, body, files={"resources/window.lua": script})

    assert verdicts(report) == expected
    assert all(words in finding.message for finding in report.findings)


@pytest.mark.parametrize(
    ("members", "call"),
    [
        (f"const LUA = '{WINDOW}';", "eval(static::LUA"),
        (f"private function lua() {{ return <<<LUA{WINDOW}LUA; }}", "eval($this->lua()"),
        (f"const LUA = '{WINDOW}';", "evalsha(sha1(self::LUA)"),
        (f"private $lua = '{WINDOW}';", "evalsha(Redis::script('load', $this->lua)"),
    ],
)
def test_the_script_is_found_wherever_it_is_kept(audit, members, call):
    report = run(audit, refuse_if(f"! Redis::{call}, 2, {VALUES})"), members)

    assert verdicts(report) == ["error redis-eval-key-count"]


@pytest.mark.parametrize("digest", ["'e0e1f9fabfc9d4800c877a703b823ac0578ff8db'", "Cache::get('digest')"])
def test_a_script_that_is_known_only_by_its_digest_is_disclosed(audit, digest):
    report = run(audit, refuse_if(f"! Redis::evalsha({digest}, 1, $k)"))

    assert [spot.reason for spot in report.blind_spots] == [
        "We cannot tell how Gate limits requests: we do not have this script's text."
    ]


def test_a_macro_may_give_a_refusal_its_header(audit):
    body = COUNTED.replace(REFUSE, "$response = response('', 429); $response->withWait(); return $response;")

    assert verdicts(run(audit, body)) == []


@pytest.mark.parametrize("script", ["redis.call(" * 5000, "redis.call('INCR', KEYS[1] '\"" + "a," * 5000, "redis. = ]"])
def test_a_broken_script_does_not_break_the_audit(audit, script):
    body = refuse_if("Redis::eval(file_get_contents(base_path('x.lua')), 1, $k)")
    report = run(audit, body, files={"x.lua": script})

    assert not [spot for spot in report.blind_spots if "laraudit failed" in spot.reason]


@pytest.mark.parametrize(
    ("routes", "body", "expected"),
    [
        (route("Gate"), f"$k = $r->user()->id; {COUNTED}", ["error limiter-null-user"]),
        (route("auth", "Gate"), f"$k = $r->user()->id; {COUNTED}", []),
        (route("Gate"), f"$k = $r->header('X-Tenant-Id').$k; {COUNTED}", ["warning spoofable-limiter-key"]),
        (route("Gate"), COUNTED.replace(REFUSE, "return response('', 429);"), ["note missing-retry-after"]),
        (route("auth", "Gate"), COUNTED, ["note address-keyed-limit"]),
        (route(), refuse_if("Redis::incr($r->user()->id) > 5"), []),
    ],
)
def test_the_rules_for_named_limiters_apply(audit, routes, body, expected):
    assert verdicts(run(audit, body, routes=routes)) == expected


def test_parameters_and_an_injected_service_are_followed(audit):
    service = php_class(
        "Meter",
        "function __construct(private \\Illuminate\\Contracts\\Cache\\Repository $cache) {}\n"
        "function full($k, $max) { if (($n = $this->cache->get($k)) >= $max) { return true; }\n"
        "$this->cache->put($k, $n + 1, 60); return false; }",
    )
    gate = middleware(
        refuse_if("$this->meter->full($r->ip(), $max)"),
        "function __construct(private Meter $meter) {}",
        parameters=", $max",
    )
    report = audit(route("Gate:3") + route("Gate:8", uri="/b"), files=service | gate)

    assert report.summary == [("non-atomic-limiter", "warning", "get($k)")]
    assert [len(each.hand_limiters) for each in report.site.app.routes] == [1, 1]


BOOTSTRAPPERS = "<?php return ['bootstrappers' => ['DatabaseTenancyBootstrapper', %s]];"
UNTENANTED = ["warning untenanted-limiter-key"]


@pytest.mark.parametrize(
    ("package", "files", "key", "expected"),
    [
        ("stancl/tenancy", {}, "Auth::id()", UNTENANTED),
        ("stancl/tenancy", {}, "tenant()->id.Auth::id()", []),
        ("stancl/tenancy", {}, "$r->getHost().Auth::id()", []),
        ("stancl/tenancy", {}, "$r->user()->uuid", []),
        ("stancl/tenancy", {"config/tenancy.php": BOOTSTRAPPERS % "'RedisTenancyBootstrapper'"}, "Auth::id()", []),
        ("stancl/tenancy", {"config/tenancy.php": BOOTSTRAPPERS % "'CacheBootstrapper'"}, "Auth::id()", UNTENANTED),
        ("spatie/laravel-multitenancy", {}, "Auth::id()", []),
        ("other/package", middleware("DB::setDefaultConnection('tenant');", name="Home"), "Auth::id()", UNTENANTED),
        ("other/package", {}, "Auth::id()", []),
    ],
)
def test_user_ids_repeat_where_each_tenant_has_a_database(audit, package, files, key, expected):
    manifest = {"require": {"laravel/framework": "^12.0", package: "*"}, "autoload": {"psr-4": {"App\\": "app/"}}}
    files = {**middleware("", name="Home"), **files, "composer.json": json.dumps(manifest)}

    assert verdicts(run(audit, f"$k = {key}; {COUNTED}", "", files, route("auth", "Home", "Gate"))) == expected


@pytest.mark.parametrize(
    ("ahead", "switch", "key", "expected"),
    [
        ("InitializeTenancyByDomain", "", "$r->user()->id", UNTENANTED),
        ("InitializeTenancyByDomain", "", "tenant()->getKey().$r->user()->id", []),
        ("Home", "", "$r->user()->id", ["note untenanted-limiter-key"]),
        (
            "Home",
            "\\Tenant::current(); Cache::setPrefix($r->getHost());",
            "auth()->id()",
            ["note untenanted-limiter-key"],
        ),
    ],
)
def test_so_they_do_for_a_named_limiter(audit, ahead, switch, key, expected):
    manifest = {
        "require": {"laravel/framework": "^12.0", "stancl/tenancy": "*"},
        "autoload": {"psr-4": {"App\\": "app/"}},
    }
    files = middleware(switch, name=ahead) | {"composer.json": json.dumps(manifest)}
    boot = limiter(f"Limit::perMinute(5)->by({key})")

    assert verdicts(audit(route("auth", ahead, "throttle:quota"), boot=boot, files=files)) == expected


@pytest.mark.parametrize(
    ("switch", "expected"),
    [
        ("config(['database.connections.tenant.database' => $r->getHost()]);", UNTENANTED),
        ("DB::statement('SET search_path TO '.tenant('id'));", UNTENANTED),
        ("DB::setDefaultConnection('tenant'); // there is no prefix", UNTENANTED),
        ("DB::setDefaultConnection('tenant'); config(['cache.prefix' => 'a']);", ["note untenanted-limiter-key"]),
        ("DB::setDefaultConnection('replica'); // for each tenant", []),
        ("logger(tenant('id'), config('database.default'));", []),
    ],
)
def test_middleware_is_seen_to_switch_the_database(audit, switch, expected):
    files = middleware(switch, name="Home")

    assert verdicts(run(audit, f"$k = Auth::id(); {COUNTED}", "", files, route("auth", "Home", "Gate"))) == expected


@pytest.mark.parametrize("method", ["handle", "__invoke"])
def test_middleware_counts_in_handle_or_else_in_invoke(audit, method):
    body = r"if (\Illuminate\Support\Facades\Redis::incr($r->ip()) > 5) abort(429); return $next($r);"
    files = {"app/Quota.php": f"<?php namespace App; class Quota {{ function {method}($r, $next) {{ {body} }} }}"}

    report = audit(r"Route::view('a', 'v')->middleware(App\Quota::class);", files=files)

    assert {finding.rule for finding in report.findings} == {"limiter-key-no-expiry", "missing-retry-after"}
