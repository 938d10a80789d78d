"""Limiters that are sound by themselves, and wrong beside the app's proxies, logins, guards, jobs or routes."""

import pytest

from tests.judge import Request
from tests.laravel.booting import composer
from tests.support.limiter_rules import BY_IP, FIVE, OPEN, PRIVATE
from tests.support.limiter_snippets import REFUSE, limiter, middleware, php_class, route, verdicts
from tests.support.replay import replay
from tests.support.witnesses import REFUSED, real_app, shown

PROXY = "['10.0.0.2']"
BY_PEER = f"{FIVE}->by($r->server('REMOTE_ADDR'))"


def only(report, rule):
    return [str(finding.severity) for finding in report.of(rule)]


@pytest.mark.parametrize(
    ("routes", "body", "proxies", "expected"),
    [
        (OPEN, BY_PEER, PROXY, ["warning"]),
        (OPEN, f"{FIVE}->by('a:'.sha1($_SERVER['REMOTE_ADDR']))", PROXY, ["warning"]),
        (OPEN, f"{FIVE}->by($r->user()?->id ?: $r->server->get('REMOTE_ADDR'))", PROXY, ["warning"]),
        (OPEN, BY_PEER, "'*'", ["note"]),
        (OPEN, BY_PEER, None, []),
        (OPEN, BY_IP, PROXY, []),
        (OPEN, f"{FIVE}->by($r->email.$r->server('REMOTE_ADDR'))", PROXY, []),
        (PRIVATE, f"{FIVE}->by($r->user()?->id ?: $r->server('REMOTE_ADDR'))", PROXY, []),
    ],
)
def test_the_peer_as_the_key(audit, routes, body, proxies, expected):
    assert only(audit(routes, boot=limiter(body), proxies=proxies), "unkeyed-limiter") == expected


@pytest.mark.parametrize(
    ("routes", "key", "expected"),
    [
        (OPEN, "$r->session()->getId()", ["warning"]),
        (OPEN, "session()->getId().'|'.$r->ip()", ["warning"]),
        (OPEN, "auth()->id() ?? \\Illuminate\\Support\\Facades\\Session::getId()", ["warning"]),
        (OPEN, "csrf_token()", ["warning"]),
        (OPEN, "session('_token')", ["warning"]),
        (OPEN, "strtolower($r->email).'|'.$r->session()->getId()", ["warning"]),
        (OPEN, "session('login.id') ?: $r->session()->getId()", ["note"]),
        (OPEN, "$r->input('token').'|'.$r->ip()", ["note"]),
        (OPEN, "$r->cookie('shop_session') ?: $r->ip()", ["warning"]),
        (OPEN, "($r->input('credential.id') ?: $r->session()->getId()).'|'.$r->ip()", ["note"]),
        (OPEN, "session('id')", []),
        (OPEN, "$r->session()->get('login.id')", []),
        (PRIVATE, "$r->session()->getId()", []),
    ],
)
def test_the_session_as_the_key(audit, routes, key, expected):
    assert only(audit(routes, boot=limiter(f"{FIVE}->by({key})")), "spoofable-limiter-key") == expected


def test_new_sessions_are_never_refused_on_real_laravel(audit, tmp_path):
    routes = route("\\Illuminate\\Session\\Middleware\\StartSession".replace("\\", "\\\\"), "throttle:quota")
    app = real_app(tmp_path, web=routes, boot=limiter(f"{FIVE}->by($r->session()->getId())"))

    assert shown(audit, app, "spoofable-limiter-key").witness[0].statuses == ((200, 6),)


LOGIN = "Route::post('/login', [App\\Login::class, 'store'])->middleware('throttle:quota');"
TYPED = f"{FIVE}->by($r->input('email').'|'.$r->ip())"
PLAIN = "Auth::attempt($r->only('email', 'password'));"
LOWERS = "Auth::attempt(['email' => strtolower(trim($r->email)), 'password' => $r->password]);"


def login(body):
    return php_class("Login", f"public function store(Request $r) {{ {body} }}")


@pytest.mark.parametrize(
    ("callback", "body", "database", "expected"),
    [
        (TYPED, LOWERS, "sqlite", ["warning"]),
        (f"{FIVE}->by(sha1(trim((string) $r->email)))", LOWERS, "pgsql", ["warning"]),
        (TYPED, f"$r->merge(['email' => $r->string('email')->lower()]); {PLAIN}", "sqlite", ["warning"]),
        (TYPED, "DB::table('users')->where('email', 'ilike', $r->email)->first();", "pgsql", ["warning"]),
        (TYPED, "DB::table('users')->whereRaw('LOWER(email) = LOWER(?)', [$r->email]);", "sqlite", ["warning"]),
        (TYPED, PLAIN, "mysql", ["warning"]),
        (f"[{TYPED}, Limit::perMinute(20)->by($r->ip())]", LOWERS, "sqlite", ["note"]),
        (TYPED, PLAIN, "sqlite", []),
        (TYPED, PLAIN + "logger(strtolower($r->email));", "sqlite", []),
        (TYPED, "DB::table('users')->whereLike('email', $r->email)->first();", "pgsql", ["warning"]),
        (TYPED, PLAIN, "pgsql", []),
        (TYPED, f"$r->validate(['email' => 'required|lowercase']); {PLAIN}", "mysql", []),
        (f"{FIVE}->by(\\Illuminate\\Support\\Str::lower($r->email.'|'.$r->ip()))", LOWERS, "mysql", []),
        (f"{FIVE}->by($r->string('email')->trim()->lower()->toString())", LOWERS, "mysql", []),
        (f"{FIVE}->by(mb_strtoupper($r->email))", LOWERS, "mysql", []),
        (f"{FIVE}->by(\\Vendor\\Mail::canonical($r->email))", LOWERS, "mysql", []),
        (f"{FIVE}->by($r->phone)", PLAIN, "mysql", []),
    ],
)
def test_a_key_that_keeps_its_letter_case(audit, callback, body, database, expected):
    report = audit(LOGIN, boot=limiter(callback), files=login(body), env={"DB_CONNECTION": database})

    assert only(report, "spoofable-limiter-key") == expected


@pytest.mark.parametrize(("store", "expected"), [("redis", ["warning"]), ("database", [])])
def test_counters_in_mysql_ignore_case_too(audit, store, expected):
    body = f"$k = 'login:'.$r->email; if (RateLimiter::tooManyAttempts($k, 5)) {{ {REFUSE} }} RateLimiter::hit($k);"
    routes, env = LOGIN.replace("->middleware('throttle:quota')", ""), {"DB_CONNECTION": "mysql", "CACHE_STORE": store}

    assert only(audit(routes, files=login(body + PLAIN), env=env), "spoofable-limiter-key") == expected


def test_another_spelling_passes_on_real_laravel(audit, tmp_path):
    routes = "Route::post('/login', fn (Request $r) => strtolower($r->email))->middleware('throttle:quota');"
    typed, lowered = (f"{FIVE}->by({key})" for key in ("$r->email", "strtolower($r->email)"))
    fixed = real_app(tmp_path / "good", web=routes, boot=limiter(lowered))

    finding = shown(audit, real_app(tmp_path / "bad", web=routes, boot=limiter(typed)), "spoofable-limiter-key")

    assert replay(fixed, finding.witness)[-1] == REFUSED
    assert audit(fixed.root).summary == []


def test_the_login_trait_lowers_the_field(audit):
    files = php_class("Login", "use \\Illuminate\\Foundation\\Auth\\AuthenticatesUsers;")

    report = audit(
        "Route::post('/login', [App\\Login::class, 'login']);",
        files=files,
        env={"DB_CONNECTION": "mysql", "CACHE_STORE": "redis"},
    )

    assert report.site.app.routes[0].hand_limiters
    assert verdicts(report) == []


@pytest.mark.parametrize(("added", "expected"), [("append(", []), ("web(", ["warning spoofable-limiter-key"])])
def test_middleware_lowers_the_field_before_the_throttle_or_after_it(audit, added, expected):
    files = login(PLAIN) | middleware("$r->merge(['email' => strtolower($r->email)]);")

    report = audit(LOGIN, boot=limiter(TYPED), files=files, middleware=f"$middleware->{added}App\\Gate::class);")

    assert verdicts(report) == expected


@pytest.mark.parametrize("finder", ["static function named($e)", "function scopeNamed($query, $e)"])
def test_a_model_lowers_the_field(audit, finder):
    model = php_class(
        "Member", f"{finder} {{ return self::where('email', strtolower($e)); }}", "extends \\Vendor\\Model"
    )
    files = login("Hash::check($r->password, Member::named($r->email)->first()->password);") | model

    assert verdicts(audit(LOGIN, boot=limiter(TYPED), files=files)) == ["warning spoofable-limiter-key"]


def test_another_class_has_the_name_of_a_jobs_limiter(audit):
    files = job("function middleware() { return [new \\Illuminate\\Queue\\Middleware\\RateLimited(Names::PUSH)]; }")
    files |= php_class("Names", "const PUSH = 'quota';")

    assert only(audit(boot=limiter(NO_KEYS), laravel="10.48.0", files=files), "colliding-limits") == ["warning"]


def test_a_job_names_its_limiter_in_a_constant(audit):
    made = "new \\Illuminate\\Queue\\Middleware\\RateLimitedWithRedis(self::NAME)"
    files = job(f"const NAME = 'quota'; function middleware() {{ return [{made}]; }}")

    assert only(audit(boot=limiter(NO_KEYS), laravel="10.48.0", files=files), "colliding-limits") == ["warning"]


@pytest.mark.parametrize(("lowers", "expected"), [("true", ["warning"]), ("false", ["note"])])
def test_the_limiter_of_fortify(audit, lowers, expected):
    config = f"<?php return ['limiters' => ['login' => 'quota'], 'lowercase_usernames' => {lowers}, 'features' => []];"
    files = composer("laravel/fortify") | {"config/fortify.php": config}

    report = audit(boot=limiter(TYPED), files=files, env={"DB_CONNECTION": "mysql"})

    assert only(report, "spoofable-limiter-key") == expected


TIERS = "$r->user(%s) ? Limit::perMinute(100)->by($r->user(%s)->id) : " + BY_IP
EITHER = f"{FIVE}->by($r->user()?->id ?: $r->ip())"


@pytest.mark.parametrize(
    ("name", "body", "before", "package", "expected"),
    [
        ("api", TIERS % ("", ""), (), "laravel/sanctum", ["note"]),
        ("api", f"auth()->check() ? Limit::none() : {BY_IP}", (), "laravel/sanctum", ["note"]),
        ("search", EITHER, (), "laravel/sanctum", ["note"]),
        ("api", EITHER, (), "laravel/sanctum", []),
        ("api", TIERS % ("'sanctum'", "'sanctum'"), (), "laravel/sanctum", []),
        ("api", TIERS % ("", ""), ("auth:sanctum",), "laravel/sanctum", []),
        ("api", TIERS % ("", ""), (), "acme/nothing", ["note"]),
        ("search", EITHER, (), "acme/nothing", []),
    ],
)
def test_a_limiter_that_never_sees_a_token(audit, name, body, before, package, expected):
    report = audit(api=route(*before, f"throttle:{name}"), boot=limiter(body, name), files=composer(package))

    assert only(report, "address-keyed-limit") == expected


def job(members):
    return php_class("Push", members, "implements \\Illuminate\\Contracts\\Queue\\ShouldQueue")


LIMITED_JOB = job("function middleware() { return [new \\Illuminate\\Queue\\Middleware\\RateLimited('quota')]; }")
BY_OWNER = "[Limit::perMinute(5)->by($r->user->id), Limit::perDay(100)->by($r->user->id)]"
NO_KEYS = "[Limit::perMinute(30), Limit::perHour(500)]"


@pytest.mark.parametrize(
    ("body", "laravel", "expected"),
    [
        (NO_KEYS, "10.48.0", ["warning colliding-limits"]),
        (BY_OWNER, "11.27.2", ["warning colliding-limits"]),
        (BY_OWNER, "11.30.0", ["warning colliding-limits"]),
        (BY_OWNER, "^11.0", ["note colliding-limits"]),
        (BY_OWNER.replace("->id", "->getKey()"), "10.48.0", ["warning colliding-limits"]),
        ("[Limit::perMinute(5)->by($r->a->getKey()), Limit::perDay(100)->by($r->b->getKey())]", "10.48.0", []),
        (NO_KEYS, "11.30.0", []),
        (BY_OWNER, "11.35.0", []),
        ("[Limit::perMinute(5)->by($r->user->id), Limit::perDay(100)->by($r->team->id)]", "10.48.0", []),
        ("[Limit::perMinute(30)->by('minute'), Limit::perHour(500)->by('hour')]", "10.48.0", []),
        (FIVE, "10.48.0", []),
        (f"{FIVE};", "12.67.0", ["warning ineffective-limiter"]),
    ],
)
def test_the_limiter_of_a_job(audit, body, laravel, expected):
    report = audit(boot=limiter(body).replace("Request $r", "$r"), laravel=laravel, files=LIMITED_JOB)

    assert [each for each in verdicts(report) if "tries" not in each and "proxy" not in each] == expected


@pytest.mark.parametrize(("key", "ran"), [("''", "0"), ("'other'", "1")])
def test_no_job_runs_on_real_laravel(tmp_path, key, ran):
    handle = (
        "(new Illuminate\\Queue\\Middleware\\RateLimited('quota'))->dontRelease()->handle(new stdClass, fn () => 1)"
    )
    limits = f"RateLimiter::for('quota', fn () => [Limit::perMinute(30), Limit::perHour(1)->by({key})]);"
    app = real_app(tmp_path, web=f"Route::get('/a', fn () => (string) (int) {handle});", boot=limits)

    assert [reply.body for reply in app.send([Request("/a")])] == [ran]


UPLOADS = "Route::post('/files/upload', fn () => 'ok');"


@pytest.mark.parametrize(
    ("name", "parts", "expected"),
    [
        ("api", {"api": route()}, ["warning"]),
        ("api", {"api": route(), "laravel": "10.48.0"}, ["warning"]),
        ("uploads", {"routes": UPLOADS}, ["warning"]),
        ("uploads", {"routes": UPLOADS + "// ->middleware('throttle:uploads')"}, ["warning"]),
        ("exports", {"routes": UPLOADS}, ["warning"]),
        ("exports", {"routes": UPLOADS + route("throttle:5,1")}, ["note"]),
        ("upload-form", {"routes": UPLOADS + route("throttle:5,1")}, ["warning"]),
        ("two-factor", {"routes": UPLOADS}, []),
        ("login", {"routes": route(uri="/login")}, ["note"]),
        (
            "api",
            {"api": route(), "files": {"config/box.php": "<?php return ['limit' => 5, 'path' => 'api'];"}},
            ["warning"],
        ),
        ("api", {"api": route(), "middleware": "$middleware->throttleApi();"}, []),
        ("api", {"middleware": "$middleware->throttleApi();"}, []),
        ("uploads", {"routes": UPLOADS + f"if (config('app.limited')) {{ {route('throttle:uploads')} }}"}, []),
        ("uploads", {"routes": UPLOADS, "files": job("function a() { RateLimiter::limiter('uploads'); }")}, []),
        ("uploads", {"routes": UPLOADS, "files": {"config/box.php": "<?php return ['limiter' => 'uploads'];"}}, []),
    ],
)
def test_a_limiter_that_nothing_uses(audit, name, parts, expected):
    assert only(audit(boot=limiter(BY_IP, name), **parts), "dropped-throttle") == expected


def test_a_health_check_is_no_example_of_an_unlimited_route(audit):
    report = audit(api=route(uri="/health/database") + route(uri="/orders"), boot=limiter(BY_IP, "api"))

    assert ["GET /api/orders" in finding.message for finding in report.findings] == [True]


FLOOD = middleware(f"if (! RateLimiter::attempt('flood:'.$r->ip(), 3, fn () => 1)) {{ {REFUSE} }}")
THROTTLE = "\\Illuminate\\Routing\\Middleware\\ThrottleRequests"
TRUST = "\\Illuminate\\Http\\Middleware\\TrustProxies"


@pytest.mark.parametrize(
    ("order", "proxies", "expected"),
    [
        ("prepend(App\\Gate::class)", PROXY, ["warning"]),
        (f"prepend({THROTTLE}::class.':quota')", PROXY, ["warning"]),
        (f"use([App\\Gate::class, {TRUST}::class])", PROXY, ["warning"]),
        (f"use([{TRUST}::class, App\\Gate::class])", PROXY, []),
        ("append(App\\Gate::class)", PROXY, []),
        ("prependToGroup('web', App\\Gate::class)", PROXY, []),
        ("prepend(App\\Gate::class)", None, []),
    ],
)
def test_a_limiter_ahead_of_the_trusted_proxies(audit, order, proxies, expected):
    report = audit(OPEN, boot=limiter(BY_IP), middleware=f"$middleware->{order};", proxies=proxies, files=FLOOD)

    assert only(report, "ineffective-proxy-config") == expected
    assert all(report.text(each.primary.at) in order for each in report.of("ineffective-proxy-config"))


ALL = "Request::HEADER_X_FORWARDED_ALL"


def proxy_class(headers, parent=TRUST):
    members = f"protected $proxies = {PROXY}; protected $headers = {headers};"
    source = (
        f"<?php namespace App\\Http\\Middleware; use Illuminate\\Http\\Request; class TrustProxies extends {parent}"
    )
    return {"app/Http/Middleware/TrustProxies.php": f"{source} {{ {members} }}"}


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ({"laravel": "9.52.0", "files": proxy_class(ALL)}, ["error"]),
        ({"laravel": "10.48.0", "files": proxy_class("2", "\\Fideloper\\Proxy\\TrustProxies")}, ["error"]),
        ({"middleware": f"$middleware->trustProxies(at: {PROXY}, headers: \\Illuminate\\Http\\{ALL});"}, ["error"]),
        ({"files": {"config/trustedproxy.php": f"<?php return ['headers' => Illuminate\\Http\\{ALL}];"}}, ["error"]),
        ({"laravel": "9.52.0", "files": proxy_class("[Request::HEADER_CLIENT_IP => 'X_FORWARDED_FOR']")}, ["error"]),
        ({"laravel": "8.83.27", "files": proxy_class(ALL)}, []),
        ({"laravel": "^8.0|^9.0", "files": proxy_class(ALL)}, []),
        ({"laravel": "9.52.0", "files": proxy_class(f"2 /* {ALL} */")}, []),
        ({"files": proxy_class(ALL)}, ["note"]),
    ],
)
def test_what_an_upgrade_leaves_behind(audit, parts, expected):
    assert only(audit(**parts), "ineffective-proxy-config") == expected


def wrapper(parameters, given, extends=False):
    receiver = "parent::" if extends else f"app({THROTTLE}::class)->"
    handle = f"public function handle($r, \\Closure $next, {parameters}) {{ return {receiver}handle({given}); }}"
    return php_class("Wrapper", handle, f"extends {THROTTLE}" * extends)


DEFAULTS = "$limit = 60, $minutes = 1, $prefix = ''"


@pytest.mark.parametrize("extends", [False, True])
@pytest.mark.parametrize(
    ("parameters", "given", "written", "expected"),
    [
        (DEFAULTS, "$r, $next, $limit, $minutes, $prefix", "quota", ["error undefined-limiter"]),
        (DEFAULTS, "$r, $next, $limit, $minutes", "quota", ["error undefined-limiter"]),
        (DEFAULTS, "...func_get_args()", "quota", []),
        ("...$parameters", "$r, $next, ...$parameters", "quota", []),
        (DEFAULTS, "$r, $next, $limit, $minutes, $prefix", "5,1", []),
    ],
)
def test_a_wrapper_around_the_throttle(audit, extends, parameters, given, written, expected):
    boot = limiter(BY_IP) if written == "quota" else ""

    assert (
        verdicts(audit(route(f"Wrapper:{written}"), boot=boot, files=wrapper(parameters, given, extends))) == expected
    )


def test_a_subclass_that_looks_the_name_up_itself(audit):
    body = "return $this->handleRequestUsingNamedLimiter($r, $next, $name, $this->limiter->limiter($name));"
    files = php_class("Wrapper", f"function handle($r, $next, $name = 60) {{ {body} }}", f"extends {THROTTLE}")

    assert verdicts(audit(route("Wrapper:quota"), boot=limiter(BY_IP), files=files)) == []


SWITCH = "config(['database.connections.%s.database' => %s]); DB::purge('mysql');"


@pytest.mark.parametrize(
    ("body", "key", "expected"),
    [
        (SWITCH % ("tenant", "$r->getHost()"), "$r->user()->id", ["warning"]),
        (SWITCH % ("mysql", "'shop_'.\\App\\Shop::firstWhere('host', $r->getHost())->id"), "auth()->id()", ["warning"]),
        (SWITCH % ("tenant", "$r->getHost()"), "$r->getHost().':'.$r->user()->id", []),
        ("DB::setDefaultConnection('shop_'.$r->header('X-Shop'));", "$r->user()->id", ["warning"]),
        ("config(['database.default' => $r->getHost()]);", "$r->user()->id", ["warning"]),
        ("DB::statement('SET search_path TO '.$r->getHost());", "$r->user()->id", ["warning"]),
        ("DB::setDefaultConnection('replica');", "$r->user()->id", []),
        (SWITCH % ("tenant", "$r->getHost()"), "config('database.default').$r->user()->id", ["note"]),
        (SWITCH % ("mysql", "'replica'"), "$r->user()->id", []),
    ],
)
def test_global_middleware_switches_the_tenant(audit, body, key, expected):
    boot, order = limiter(f"{FIVE}->by({key})"), "$middleware->prepend(App\\Gate::class);"

    assert (
        only(audit(PRIVATE, boot=boot, middleware=order, files=middleware(body)), "untenanted-limiter-key") == expected
    )


@pytest.mark.parametrize(
    ("traits", "expected"), [("Notifiable", ["warning"]), ("HasUuids", []), ("CentralConnection", [])]
)
def test_ids_that_no_two_tenants_share(audit, traits, expected):
    user = {"app/Models/User.php": f"<?php namespace App\\Models; class User {{ use \\Vendor\\{traits}; }}"}
    files, boot = middleware(SWITCH % ("tenant", "$r->getHost()")) | user, limiter(f"{FIVE}->by($r->user()->id)")

    report = audit(PRIVATE, boot=boot, middleware="$middleware->prepend(App\\Gate::class);", files=files)

    assert only(report, "untenanted-limiter-key") == expected


@pytest.mark.parametrize(("routes", "body"), [(OPEN, FIVE), (OPEN, f"{FIVE}->by($r->user()->id)"), (PRIVATE, BY_IP)])
@pytest.mark.parametrize(("laravel", "nullsafe"), [("8.83.27", False), ("9.52.0", True)])
def test_advice_runs_on_the_apps_php(audit, routes, body, laravel, nullsafe):
    report = audit(routes, boot=limiter(body), laravel=laravel, proxies="[]")

    assert ["?->" in finding.advice for finding in report.findings if "user" in finding.advice] == [nullsafe]
