"""The rules about named limiters, each fault beside its near miss."""

import pytest

from tests.support.limiter_snippets import limiter, middleware, php_class, route, verdicts
from tests.support.replay import apply_fix

OPEN, PRIVATE = route("throttle:quota"), route("auth", "throttle:quota")
FIVE = "Limit::perMinute(5)"
BY_IP = f"{FIVE}->by($r->ip())"


@pytest.mark.parametrize(
    ("routes", "body", "expected"),
    [
        (OPEN, FIVE, ["warning unkeyed-limiter"]),
        (OPEN, f"{FIVE}->by(null)", ["warning unkeyed-limiter"]),
        (OPEN, f"{FIVE}->by(auth()->id())", ["warning unkeyed-limiter"]),
        (OPEN, f"{FIVE}->by('u:'.optional($r->user())->id)", ["warning unkeyed-limiter"]),
        (PRIVATE, f"{FIVE}->by(auth()->id())", []),
        (OPEN, f"{FIVE}->by('everyone')", ["note unkeyed-limiter"]),
        (OPEN, f"{FIVE}->by($r->user()?->id ?? 'guests')", ["note unkeyed-limiter"]),
        (OPEN, "new \\Illuminate\\Cache\\RateLimiting\\GlobalLimit(500)", ["note unkeyed-limiter"]),
        (OPEN, f"[Limit::perMinute(500), {BY_IP}]", ["note unkeyed-limiter"]),
        (OPEN, f"{FIVE}->by($r->session()->get('login.id'))", []),
        (OPEN, f"{FIVE}->by(\\Vendor\\Who::is())", []),
        (route(), FIVE, []),
        (OPEN, f"{FIVE}->by($r->user()->getAuthIdentifier())", ["error limiter-null-user"]),
        (OPEN, f"auth()->user()->isPro() ? Limit::none() : {BY_IP}", ["error limiter-null-user"]),
        (OPEN, f"{FIVE}->by($r->bearerToken() ? $r->user()->id : $r->ip())", ["warning limiter-null-user"]),
        (OPEN, f"{FIVE}->by(\\Vendor\\Sso::active() ? $r->user()->id : $r->ip())", []),
        (OPEN, f"try {{ $k = $r->user()->id; }} catch (\\Throwable) {{ $k = $r->ip(); }} return {FIVE}->by($k);", []),
        (PRIVATE, f"{FIVE}->by($r->user()->id)", []),
        (OPEN, f"{FIVE}->by($r->is('admin/*') ? $r->user()->id : $r->ip())", []),
        (OPEN, f"{FIVE}->by($r->is('a') ? $r->user()->id : $r->ip())", ["error limiter-null-user"]),
        (OPEN, f"{FIVE}->by($r->ip().$r->userAgent())", ["warning spoofable-limiter-key"]),
        (OPEN, f"{FIVE}->by(md5($r->query('visitor_id')))", ["warning spoofable-limiter-key"]),
        (OPEN, f"{FIVE}->by(explode(',', $_SERVER['HTTP_X_FORWARDED_FOR'])[0])", ["warning spoofable-limiter-key"]),
        (OPEN, f"{FIVE}->by($r->bearerToken() ?: $r->ip())", ["warning spoofable-limiter-key"]),
        (OPEN, f"{FIVE}->by($r->fullUrl().$r->ip())", ["warning spoofable-limiter-key"]),
        (PRIVATE, f"{FIVE}->by($r->bearerToken())", []),
        (OPEN, f"{FIVE}->by($r->isFromTrustedProxy() ? $r->header('CF-Connecting-IP') : $r->ip())", []),
        (OPEN, f"{FIVE}->by($r->input('username').$r->ip())", []),
        (OPEN, f"{FIVE}->by($r->input('order_id'))", ["note spoofable-limiter-key"]),
        (route("throttle:quota", uri="/{form}"), f"{FIVE}->by($r->form)", []),
        (OPEN, f"[{FIVE}->by($r->header('X-Tab')), Limit::perHour(99)->by($r->ip())]", ["note spoofable-limiter-key"]),
        (OPEN, f"{BY_IP};", ["error ineffective-limiter"]),
        (OPEN, f"$limits = [{BY_IP}];", ["error ineffective-limiter"]),
        (OPEN, f"if ($r->user()) {{ return {BY_IP}; }} {BY_IP};", ["warning ineffective-limiter"]),
        (OPEN, f"{BY_IP}->perDay(100)", ["warning ineffective-limiter"]),
        (OPEN, f"{FIVE}->perDay(100)->by($r->ip())", ["warning ineffective-limiter"]),
        (OPEN, f"$l = {BY_IP}; if (config('app.name')) {{ $l = Limit::perHour(9); }} return $l->by($r->ip());", []),
        (OPEN, f"$l = {FIVE}; $l->by($r->ip()); return $r->user() ? Limit::none() : $l;", []),
        (OPEN, f"if ($r->isMethod('POST')) {{ return {BY_IP}; }}", []),
        (OPEN, f"$l = {BY_IP}; if ($r->isMethod('POST')) {{ return $l; }}", []),
        (PRIVATE, BY_IP, ["note address-keyed-limit"]),
        (PRIVATE, f"[{BY_IP}, {FIVE}->by($r->user()->id)]", []),
        (OPEN, BY_IP, []),
    ],
)
def test_keys_and_returns(audit, routes, body, expected):
    assert verdicts(audit(routes, boot=limiter(body))) == expected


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


SESSION_KERNEL = r"""<?php namespace App\Http;
class Kernel extends \Illuminate\Foundation\Http\Kernel {
    protected $middlewareGroups = ['web' => [\Illuminate\Session\Middleware\StartSession::class], 'api' => []];
    protected $routeMiddleware = ['throttle' => \Illuminate\Routing\Middleware\ThrottleRequests::class];
}"""


@pytest.mark.parametrize(
    ("laravel", "words"),
    [("11.3.0", "Every request then gets a 500"), ("11.2.0", "one request a minute"), ("^11.0", "From Laravel 11.3")],
)
def test_undefined_limiter_says_what_this_release_does(audit, laravel, words):
    [finding] = audit(route("throttle:qouta"), boot=limiter(BY_IP), laravel=laravel).findings

    assert (finding.rule, str(finding.severity)) == ("undefined-limiter", "error")
    assert words in finding.message
    assert "did you mean 'quota'?" in finding.advice


def test_a_limiter_in_a_route_file_is_lost_to_the_route_cache(audit):
    assert audit(limiter(BY_IP) + OPEN).summary == [("undefined-limiter", "warning", "'quota'")]
    assert audit(limiter(BY_IP) + route()).summary == []


def test_a_name_that_may_be_an_attribute_of_the_user_is_a_note(audit):
    assert verdicts(audit(route("auth", "throttle:rate_limit"))) == ["note undefined-limiter"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("abort_unless(Auth::check(), 401);", []),
        ("if (! $id = Cache::get($r->bearerToken())) { return response('', 401); } Auth::onceUsingId($id);", []),
        ("if ($r->bearerToken()) { Auth::onceUsingId(1); }", ["error limiter-null-user"]),
        ("if ($r->is('b')) { abort_unless($r->user(), 401); }", ["error limiter-null-user"]),
        ("logger($r->user());", ["error limiter-null-user"]),
    ],
)
def test_home_made_auth_that_runs_first_keeps_guests_away(audit, body, expected):
    report = audit(
        OPEN,
        boot=limiter(f"{FIVE}->by($r->user()->id)"),
        middleware="$middleware->web(prepend: [App\\Gate::class]); $middleware->priority([App\\Gate::class]);",
        files=middleware(body),
    )

    assert verdicts(report) == expected


def test_a_throttle_is_sorted_ahead_of_home_made_auth(audit):
    report = audit(
        api=route("Gate", "throttle:quota"),
        boot=limiter(f"{FIVE}->by($r->user()?->id)"),
        files=middleware("Auth::setUser(\\App\\Keys::owner($r) ?? abort(401));"),
    )

    assert verdicts(report) == ["warning unkeyed-limiter"]
    assert "runs before any user is known" in report.findings[0].message


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("abort_unless(\\App\\Keys::has($r->header('x-api-key')), 401);", []),
        ("logger($r->header('X-Api-Key'));", ["warning spoofable-limiter-key"]),
    ],
)
def test_a_header_that_other_middleware_checks_is_not_the_clients_choice(audit, body, expected):
    boot = limiter(f"{FIVE}->by($r->header('X-API-KEY'))")

    assert verdicts(audit(route("Gate", "throttle:quota"), boot=boot, files=middleware(body))) == expected


@pytest.mark.parametrize(
    "callback",
    [
        "fn ($request, $h) => response('Wait', 429)->withHeaders($h)",
        "fn ($request, $h) => response('Wait', 429, ['retry-after' => $h['Retry-After']])",
        "fn ($request, $h) => response('Wait', 429, [...$h, 'X-Why' => 'quota'])",
        "function () { $a = response('Wait', 429); $a->headers->set('Retry-After', 9); return $a; }",
        "fn () => \\Vendor\\Api::wrap(response('Wait', 429))",
        "fn () => back()->withErrors('Wait')",
        "fn () => throw new \\Symfony\\Component\\HttpKernel\\Exception\\TooManyRequestsHttpException(60)",
    ],
)
def test_a_refusal_that_has_or_may_have_its_header_is_quiet(audit, callback):
    assert verdicts(audit(OPEN, boot=limiter(f"{BY_IP}->response({callback})"))) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("fn () => response('Wait', 429)", "fn ($request, array $headers) => response('Wait', 429, $headers)"),
        ("fn ($q) => abort(429, 'Wait',\n)", "fn ($q, array $headers) => abort(429, 'Wait', $headers,\n)"),
        ("fn ($q, $h) => response()->view('wait', [], 429)", "fn ($q, $h) => response()->view('wait', [], 429, $h)"),
        (
            "fn () => response()->json(status: 429)",
            "fn ($request, array $headers) => response()->json(status: 429)->withHeaders($headers)",
        ),
        (
            "function () use ($request) { return new Reply([], Reply::HTTP_TOO_MANY_REQUESTS); }",
            "function ($refusedRequest, array $headers) use ($request) "
            "{ return new Reply([], Reply::HTTP_TOO_MANY_REQUESTS, $headers); }",
        ),
        ("fn () => abort(429)", None),
        ("fn () => \\App\\Api::busy()", None),
    ],
)
def test_the_fix_passes_the_headers_on(audit, make_app, before, after):
    def app(callback):
        body = f"$request = $r; return {BY_IP}->response({callback});".replace(
            "Reply", "\\Illuminate\\Http\\JsonResponse"
        )
        helper = php_class("Api", "static function busy() { return response('Wait')->setStatusCode(429); }")
        return make_app(OPEN, boot=limiter(body), files=helper)

    root, provider = app(before), "app/Providers/AppServiceProvider.php"
    [finding] = audit(root).findings

    assert (finding.rule, bool(finding.fix)) == ("missing-retry-after", bool(after))
    if after:
        apply_fix(type("App", (), {"root": root}), [finding])
        assert (root / provider).read_text() == (app(after) / provider).read_text()
        assert audit(root).summary == []


THROTTLED = "\\Illuminate\\Http\\Exceptions\\ThrottleRequestsException"


@pytest.mark.parametrize(
    ("renderer", "expected"),
    [
        (f"fn ({THROTTLED} $e) => response()->json([], 429)", ["warning missing-retry-after"]),
        (
            f"fn (\\Throwable $e) => $e instanceof {THROTTLED} ? response('', 429) : null",
            ["warning missing-retry-after"],
        ),
        (f"fn ({THROTTLED} $e) => response()->json([], 429, $e->getHeaders())", []),
        ("fn (\\Throwable $e) => $e instanceof \\Stripe\\RateLimited ? response('', 429) : null", []),
        ("fn (\\App\\QuotaSpent $e) => response('', 429)", []),
    ],
)
def test_an_exception_handler_can_lose_the_header(audit, make_app, renderer, expected):
    root = make_app(route("throttle:5,1"))
    start = root / "bootstrap/app.php"
    setup = f"->withExceptions(function ($exceptions) {{ $exceptions->render({renderer}); }})->create()"
    start.write_text(start.read_text().replace("->create()", setup))

    assert verdicts(audit(root)) == expected


@pytest.mark.parametrize(
    "member",
    [
        f"function register() {{ $this->renderable(fn ({THROTTLED} $e) => response('', 429)); }}",
        f"function render($r, $e) {{ if ($e instanceof {THROTTLED}) return response('', 429); parent::render(); }}",
    ],
)
def test_so_can_a_handler_class(audit, make_app, member):
    handler = php_class("Handler", member, "extends \\Illuminate\\Foundation\\Exceptions\\Handler")
    root = make_app(route("throttle:5,1"), laravel="9.52.0", files=handler)
    start = root / "bootstrap/app.php"
    binding = "$app->singleton(Illuminate\\Contracts\\Debug\\ExceptionHandler::class, App\\Handler::class);"
    start.write_text(start.read_text().replace("return $app;", f"{binding} return $app;"))

    assert verdicts(audit(root)) == ["warning missing-retry-after"]
