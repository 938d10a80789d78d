"""The less usual methods of the request, the guards, the stores and responses, each by what a limiter makes of it."""

import pytest

from tests.support.limiter_snippets import REFUSE, limiter, middleware, php_class, route, spelled, verdicts

ATTEMPT = "Auth::attempt($r->only('email', 'password'))"
SIGNED_IN = "Route::post('/a/{b}', fn () => 'ok')->middleware(['auth', 'throttle:quota']);"


@pytest.mark.parametrize(
    ("before", "key", "expected"),
    [
        ("", "$r->method()", "route"),
        ("", "$r->getBasePath().$r->instance()->ip()", "address"),
        ("", "$r->url()", "tenant route"),
        ("", "$r->path()", "route"),
        ("", "$r->segments()[1]", "route_parameter"),
        ("", "$r->route()->getActionName()", "route"),
        ("", "$r->route()->methods()[0]", "route"),
        ("", "$r->route()->getDomain()", "domain"),
        ("", "$r->route()->parameter('b')", "route_parameter"),
        ("", "$r->route()->b", "route_parameter"),
        ("", "$r->route()->getPrefix()", "unknown"),
        ("", "$r->session()->getId()", "session"),
        ("", "$r->session()->previousUrl()", "unknown"),
        ("", "$r->attributes->get('tenant_id')", "tenant"),
        ("", "implode([...$_COOKIE])", "unknown"),
        ("", "$r->user()->getAttribute('team_id')", "user"),
        ("", "'u'.$r->user()", "'u' user"),
        ("", "auth()->authenticate()->id", "user"),
        ("", "auth()->getDefaultDriver()", "unknown"),
        ("$r->merge(['who' => $r->ip()]);", "$r->who", "address"),
        ("$r['who'] = $r->ip();", "$r->input('who')", "address"),
        ("Request::macro('who', function () { return $this->ip(); });", "$r->who()", "address"),
    ],
)
def test_what_a_key_is_made_of(audit, before, key, expected):
    app = audit(SIGNED_IN, boot=limiter(f"{before} return Limit::perMinute(5)->by({key});")).site.app
    [[limit]] = app.limiters["quota"].user.outcomes

    assert spelled(limit).removesuffix(" '#'") == f"5/60 {expected}"


@pytest.mark.parametrize(
    ("body", "expected", "selective"),
    [
        ("new \\Illuminate\\Cache\\RateLimiting\\GlobalLimit(9, 30)", ["9/30 'global'"], False),
        ("new \\Illuminate\\Cache\\RateLimiting\\Unlimited", [], False),
        ("Limit::perMinute(5)->by($r->ip())->after(fn () => true)", ["5/60 address"], True),
        ("RateLimiter::limiter('other')($r)", ["7/60 address"], False),
    ],
)
def test_other_ways_to_make_a_limit(audit, body, expected, selective):
    boot = limiter("Limit::perMinute(7)->by($r->ip())", "other") + limiter(body)
    [limits] = audit(SIGNED_IN, boot=boot).site.app.limiters["quota"].user.outcomes

    assert [spelled(limit) for limit in limits] == expected
    assert any(limit.counts_selectively for limit in limits) is selective


RACY, NO_EXPIRY = ["warning non-atomic-limiter"], ["warning limiter-key-no-expiry"]
DURATION = "new \\Illuminate\\Redis\\Limiters\\DurationLimiter(Redis::connection(), $k, 3, 9)"


@pytest.mark.parametrize(
    ("body", "expected", "limit"),
    [
        (f"if (Cache::store('redis')->increment($k) > 5) {REFUSE}", NO_EXPIRY, "5/None"),
        (f"if (Cache::increment($k) > 5) {REFUSE} Cache::touch($k, 30);", [], "5/30"),
        (f"if (Cache::increment($k) > 5) {REFUSE} Cache::decrement($k);", [], "5/None"),
        (f"if (Cache::increment($k) > 5) {REFUSE} Cache::keepFor($k, 30);", [], "5/None"),
        (f"if (Cache::increment($k) > Cache::rememberForever('most', fn () => 8)) {REFUSE}", NO_EXPIRY, "8/None"),
        (f"if (!Cache::missing($k)) {REFUSE} Cache::put($k, 1, 60);", RACY, "1/60"),
        (f"if (Redis::executeRaw(['INCR', $k]) > 5) {REFUSE}", NO_EXPIRY, "5/None"),
        (f"Redis::watch($k); if (($n = Redis::get($k)) >= 5) {REFUSE} Redis::setex($k, 9, $n + 1);", [], "5/9"),
        (f"if (!({DURATION})->acquire()) {REFUSE}", [], "3/9"),
        (
            f"Redis::funnel('f')->limit(1)->then(function () use ($k) {{ if (Redis::incr($k) > 5) {REFUSE} }});",
            NO_EXPIRY,
            "5/None",
        ),
        (f"RateLimiter::availableIn($k); if (!RateLimiter::attempt($k, 4, fn () => 1)) {REFUSE}", [], "4/60"),
    ],
)
def test_commands_of_the_stores(audit, body, expected, limit):
    report = audit(route("Gate"), files=middleware(f"$k = $r->ip(); {body}"))
    [found] = report.site.app.routes[0].hand_limiters

    assert verdicts(report) == expected
    assert [spelled(each) for each in found.guest.outcomes[0]] == [f"{limit} address"]


def test_the_time_of_redis_is_the_time(audit):
    body = (
        f"$k = $r->ip(); Redis::zadd($k, 1, Redis::time()[0]); Redis::expire($k, 9); if (Redis::zcard($k) > 5) {REFUSE}"
    )

    assert verdicts(audit(route("Gate"), files=middleware(body))) == ["warning sliding-window-collision"]


WAIT = "['Retry-After' => 9]"
SYMFONY = "\\Symfony\\Component\\HttpKernel\\Exception"
ILLUMINATE = "\\Illuminate\\Http\\Exceptions"


@pytest.mark.parametrize(
    ("refusal", "has_header"),
    [
        ("return response()->noContent(429);", False),
        (f"return response()->noContent(429, {WAIT});", True),
        ("return response('', 429)->header('Retry-After', 9);", True),
        ("return response('', 429)->header('X-Other', 9)->cookie('a');", False),
        (f"$a = response('', 429); $a->headers->add({WAIT}); return $a;", True),
        ("$a = response('', 429); $a->headers->get('a'); response()->redirectTo('/'); return $a;", False),
        (f"throw new {SYMFONY}\\HttpException(429);", False),
        (f"throw new {SYMFONY}\\HttpException(429, '', null, {WAIT});", True),
        (f"throw new {ILLUMINATE}\\ThrottleRequestsException;", False),
        (f"throw new {ILLUMINATE}\\HttpResponseException(new \\Illuminate\\Http\\Response('', 429));", False),
    ],
)
def test_refusals(audit, refusal, has_header):
    body = f"Cache::add($r->ip(), 0, 60); if (Cache::increment($r->ip()) > 5) {{ {refusal} }}"

    assert verdicts(audit(route("Gate"), files=middleware(body))) == ["note missing-retry-after"] * (not has_header)


TRAIT = "use \\Illuminate\\Foundation\\Auth\\AuthenticatesUsers;"
CREDENTIALS = "$r->only($this->username(), 'password')"
OPEN = ["warning unthrottled-login"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Auth::getProvider()->validateCredentials(User::first(), $r->all());", OPEN),
        ("Hash::needsRehash('a'); Hash::driver('argon')->check($r->password, User::first()->hash);", OPEN),
        ("Auth::attempt($r->safe()->only('email', 'password'));", OPEN),
        (f"$this->guard()->attempt({CREDENTIALS});", OPEN),
        (f"$this->limiter()->attempt($r->ip(), 5, fn () => {ATTEMPT});", []),
    ],
)
def test_ways_to_a_password_check(audit, body, expected):
    files = php_class("Door", f"{TRAIT} function login(\\Illuminate\\Foundation\\Http\\FormRequest $r) {{ {body} }}")

    assert verdicts(audit("Route::post('/login', [App\\Door::class, 'login']);", files=files)) == expected


@pytest.mark.parametrize(
    ("body", "expected"), [("$r->setUserResolver(fn () => User::first());", []), ("", ["error limiter-null-user"])]
)
def test_middleware_may_give_the_request_its_user(audit, body, expected):
    boot = limiter("Limit::perMinute(5)->by($r->user()->id)")
    first = "$middleware->append('App\\Gate');"

    assert verdicts(audit(route("throttle:quota"), boot=boot, middleware=first, files=middleware(body))) == expected
