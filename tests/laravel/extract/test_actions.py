"""Password checks, throttles that are added too late, and overwritten addresses."""

import json

import pytest

from auditor.analysis.trusted import effective_overwrites
from tests.support.limiter_snippets import limiter, middleware, php_class, route, spelled, verdicts

LOGIN = "Route::post('/enter', [App\\Door::class, 'open'])"
ATTEMPT = "Auth::attempt($r->only('email', 'password'))"
UNTHROTTLED = ["warning unthrottled-login"]
DOUBTFUL = ["note unthrottled-login"]
TRAIT = "use \\Illuminate\\Foundation\\Auth\\AuthenticatesUsers"
COUNT = "RateLimiter::hit($r->ip());"
CHECK = "if (RateLimiter::tooManyAttempts($r->ip(), 5)) { return back(); }"


def door(body, members=""):
    return php_class("Door", f"{members}\npublic function open(Request $r)\n{{\n{body}\n}}")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"return {ATTEMPT};", UNTHROTTLED),
        ("return auth('api')->attempt(request(['email', 'password']));", UNTHROTTLED),
        ("return Auth::guard('staff')->validate($r->validate(['password' => 'required']));", UNTHROTTLED),
        ("$u = \\App\\User::first(); abort_if(! $u || ! Hash::check($r->password, $u->password), 401);", UNTHROTTLED),
        ("return password_verify($r->input('pass'), DB::scalar('select password'));", UNTHROTTLED),
        ("return Hash::check($r->token, DB::scalar('select token from password_resets'));", []),
        (f"\\App\\User::create(['password' => bcrypt($r->password)]); {ATTEMPT};", DOUBTFUL),
        (f"{CHECK} if (! {ATTEMPT}) {{ {COUNT} }}", []),
        (f"{CHECK} if ({ATTEMPT}) {{ {COUNT} }}", UNTHROTTLED),
        (f"{CHECK} {ATTEMPT};", UNTHROTTLED),
        (f"{COUNT} {ATTEMPT};", UNTHROTTLED),
        (f"return RateLimiter::attempt($r->ip(), 5, fn () => {ATTEMPT});", []),
        (f"abort_if(\\App\\User::first()->failed_attempts > 4, 403); {ATTEMPT};", DOUBTFUL),
        (f"{CHECK} {COUNT} {ATTEMPT};".replace("ip()", "header('X-Real-IP')"), ["warning spoofable-limiter-key"]),
    ],
)
def test_a_password_check_needs_a_limit(audit, body, expected):
    assert verdicts(audit(f"{LOGIN};", files=door(body))) == expected


@pytest.mark.parametrize(
    ("added", "expected"),
    [
        ("'throttle:5,1'", []),
        ("'throttle:quota'", UNTHROTTLED),
        ("'Vendor\\FloodGate'", DOUBTFUL),
        ("'Vendor\\VerifyCaptcha'", DOUBTFUL),
        ("'Vendor\\CreateFreshApiToken'", UNTHROTTLED),
        ("'auth'", ["note unthrottled-login"]),
        ("App\\Gate::class", ["note unthrottled-login"]),
    ],
)
def test_middleware_limits_the_check_or_hides_it_from_guests(audit, added, expected):
    files = door(f"{ATTEMPT};") | middleware("if (auth()->guest()) { return redirect('/'); }")
    boot = limiter("Limit::none()") if "quota" in added else ""
    report = audit(f"{LOGIN}->middleware({added});", boot=boot, files=files)

    assert verdicts(report) == expected


def test_the_check_is_followed_into_a_service(audit):
    service = php_class(
        "Accounts", "function verify($name, $password) { return Auth::once(compact('name', 'password')); }"
    )
    controller = php_class(
        "Door",
        "function __construct(private Accounts $accounts) {}\n"
        "function __invoke(Request $r) { return $this->accounts->verify($r->name, $r->secret); }",
    )
    report = audit("Route::post('/v2/sign-in', App\\Door::class);", files=service | controller)

    assert verdicts(report) == UNTHROTTLED
    assert report.findings[0].related[0].at.file == "app/Accounts.php"


def test_a_form_request_may_count_before_the_action_runs(audit):
    hook = f"protected function prepareForValidation() {{ $r = $this; {CHECK} {COUNT} }}"
    form = php_class("DoorRequest", hook, "extends \\Illuminate\\Foundation\\Http\\FormRequest")
    controller = php_class("Door", f"function open(DoorRequest $r) {{ {ATTEMPT}; }}")

    assert verdicts(audit(f"{LOGIN};", files=form | controller)) == []


@pytest.mark.parametrize(
    ("laravel", "members", "limit"),
    [
        ("8.83.27", f"{TRAIT};", "5/60"),
        ("5.8.38", f"{TRAIT}; protected $maxAttempts = 3; protected $decayMinutes = 10;", "3/600"),
        ("10.48.0", f"{TRAIT} {{ login as enter; }} function login(Request $r) {{ return $this->enter($r); }}", "5/60"),
        ("10.48.0", f"{TRAIT}; function login(Request $r) {{ return $this->attemptLogin($r); }}", None),
        ("10.48.0", f"{TRAIT}; function hasTooManyLoginAttempts() {{ return false; }}", None),
        ("5.2.45", f"{TRAIT};", None),
        ("5.2.45", f"{TRAIT}, \\Illuminate\\Foundation\\Auth\\ThrottlesLogins;", "5/60"),
    ],
)
def test_the_login_trait_limits_unless_it_is_overridden(audit, laravel, members, limit):
    report = audit("Route::post('/login', '\\App\\Door@login');", laravel=laravel, files=php_class("Door", members))
    [login] = report.site.app.routes

    assert verdicts(report) == ([] if limit else UNTHROTTLED)
    assert [spelled(each.guest.outcomes[0][0]).split()[0] for each in login.hand_limiters] == [limit] * bool(limit)


@pytest.mark.parametrize(
    ("settings", "limiters", "expected"),
    [
        ("", 1, []),
        ("'pipelines' => ['login' => [Laravel\\Fortify\\Actions\\AttemptToAuthenticate::class]]", 0, UNTHROTTLED),
    ],
)
def test_fortify_counts_in_its_pipeline(audit, make_app, settings, limiters, expected):
    root = make_app(files={"config/fortify.php": f"<?php return ['features' => [], {settings}];"})
    manifest = json.loads((root / "composer.json").read_text())
    manifest["require"]["laravel/fortify"] = "^1.25"
    (root / "composer.json").write_text(json.dumps(manifest))
    report = audit(root)

    assert verdicts(report) == expected
    assert [len(each.hand_limiters) for each in report.site.app.routes if each.name == "login.store"] == [limiters]


def test_a_throttle_that_an_action_adds_is_too_late(audit):
    members = """function __construct() { $this->middleware('throttle:9,1,early'); }
        function open() { $this->middleware('throttle:4,1'); $this->middleware('auth'); }"""
    files = php_class("Door", members, "extends \\Illuminate\\Routing\\Controller")

    assert audit(f"{LOGIN};", laravel="10.48.0", files=files).summary == [
        ("dropped-throttle", "warning", "'throttle:4,1'")
    ]


PEER_IS_PROXY = "in_array($r->server('REMOTE_ADDR'), ['10.0.0.1'])"
OVERWRITE = "$r->server->set('REMOTE_ADDR', $r->header('X-Real-IP'));"


@pytest.mark.parametrize(
    ("body", "unchecked"),
    [
        (OVERWRITE, ["X-Real-Ip"]),
        ("$r->server->add(['REMOTE_ADDR' => $_SERVER['HTTP_CLIENT_IP'] ?? $r->ip()]);", ["Client-Ip"]),
        (f"if ($r->hasHeader('X-Real-IP')) {{ logger($r->ip()); {OVERWRITE} }}", ["X-Real-Ip"]),
        (f"if ({PEER_IS_PROXY}) {{ {OVERWRITE} }}", []),
        (f"if (! \\Vendor\\Cdn::owns($r->ip())) {{ return $next($r); }} {OVERWRITE}", []),
        (f"abort_unless({PEER_IS_PROXY}, 403); {OVERWRITE}", []),
        ("$_SERVER['REMOTE_ADDR'] = $_SERVER['HTTP_X_REAL_IP'];", []),
    ],
)
def test_an_address_from_a_header_needs_a_known_peer(audit, body, unchecked):
    app = audit(route("Gate", "throttle:5,1"), files=middleware(body)).site.app

    assert [each.header for each in effective_overwrites(app) if not each.checks_peer] == unchecked


def test_the_entry_script_can_overwrite_the_address(audit):
    script = """<?php
        if (isset($_SERVER['HTTP_CF_CONNECTING_IP'])) { $_SERVER['REMOTE_ADDR'] = $_SERVER['HTTP_CF_CONNECTING_IP']; }
        (require __DIR__.'/../bootstrap/app.php')->handleRequest(Illuminate\\Http\\Request::capture());"""

    assert [f.rule for f in audit(route("throttle:5,1"), files={"public/index.php": script}).findings] == [
        "raw-forwarded-header"
    ]


@pytest.mark.parametrize("order", [1, -1])
def test_an_action_on_two_routes_is_exposed_on_the_one_without_a_limit(audit, order):
    routes = [f"{LOGIN}->middleware('throttle:5,1');", f"{LOGIN.replace('/enter', '/side')};"][::order]

    found = audit("\n".join(routes), files=door(f"{ATTEMPT};")).of("unthrottled-login")

    assert [finding.subject for finding in found] == ["POST /side"]


@pytest.mark.parametrize("checking", ["production", "staging"])
def test_each_environment_searches_the_helper_that_it_binds(audit, checking):
    files = door("$this->lock->turn($r);", "public function __construct(private Lock $lock) {}")
    files |= php_class("Lock", "public function turn($r) {}")
    files |= php_class("Bolt", f"public function turn($r) {{ {ATTEMPT}; }}")
    files |= {f".env.{name}": f"APP_ENV={name}\n" for name in ("production", "staging")}
    binds = f"if (env('APP_ENV') === '{checking}') {{ app()->bind(App\\Lock::class, App\\Bolt::class); }}"

    result = audit(f"{binds} {LOGIN};", files=files)

    [finding] = result.of("unthrottled-login")
    assert list(result.environments(finding)) == [f".env.{checking}"]
