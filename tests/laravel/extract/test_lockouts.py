"""Logins in the forms that people write, with and without a limit of their own."""

import pytest

from tests.support.limiter_snippets import php_class, verdicts

OPEN = ["warning unthrottled-login"]
ATTEMPT = "Auth::attempt($r->only('email', 'password'))"
COUNT = "if (RateLimiter::tooManyAttempts($this->ip(), 5)) $this->fail(); RateLimiter::hit($this->ip());"
MAY_BE_OPEN = ["note unthrottled-login"]
FORM = "extends \\Illuminate\\Foundation\\Http\\FormRequest"


def log_in(audit, body, parameter="Request $r", files=None):
    controller = php_class("Door", f"public function store({parameter}) {{\n{body}\n}}")
    return verdicts(audit("Route::post('/login', [App\\Door::class, 'store']);", files=controller | (files or {})))


@pytest.mark.parametrize(
    "body",
    [
        "\\JWTAuth::attempt($r->only('email', 'password'));",
        "\\Tymon\\JWTAuth\\Facades\\JWTAuth::attempt($r->all());",
        "app(\\PHPOpenSourceSaver\\JWTAuth\\JWTAuth::class)->attempt($r->all());",
        "$data = validator($r->all(), [])->validate(); Hash::check($data['password'], User::first()->hash);",
        "Hash::check($r->senha, User::first()->password);",
        f"if (!{ATTEMPT}) return back()->withErrors(['email' => 'Attempts are logged, and too many are locked out']);",
        f"if (!{ATTEMPT}) return back()->withErrors(['attempts' => __('auth.throttle')]);",
        "Auth /* ( */ :: attempt ( $r -> only ( 'email' , 'password' ) ) ;",
        "Hash :: check ( $r->senha , User::first() -> password /* the hash */ ) ;",
        f"if (User::where('email', $r->email)->count() > 0) {ATTEMPT};",
        f"if (Cache::get('closed')) return back(); {ATTEMPT};",
        f"// No throttle here.\n{ATTEMPT};",
        f"if (!{ATTEMPT}) return $this->sendFailedLoginResponse($r);",
        f"if (!{ATTEMPT} || Auth::user()->is_blocked) abort(403); Auth::user()->increment('visits');",
        f"if ({ATTEMPT}) RateLimiter::clear($this->throttleKey());",
        f"if (RateLimiter::tooManyAttempts($r->ip(), 5)) return back(); {ATTEMPT};",
    ],
)
def test_an_open_login_is_found(audit, body):
    assert log_in(audit, body) == OPEN


@pytest.mark.parametrize(
    "body",
    [
        f"if (RateLimiter::attempts($r->ip()) >= 5) return back(); RateLimiter::hit($r->ip()); {ATTEMPT};",
        f"Cache::add($r->email, 0, 60); if (Cache::increment($r->email) > 5) return back(); {ATTEMPT};",
        "$passwordReset = Reset::first(); Hash::check($r->token, $passwordReset->token);",
    ],
)
def test_a_limit_of_its_own_or_no_guessing_is_quiet(audit, body):
    assert log_in(audit, body) == []


def test_a_count_that_is_read_and_then_written_is_a_limit_with_a_race(audit):
    body = f"$n = Cache::get($r->email); if ($n > 5) return back(); if (!{ATTEMPT}) Cache::put($r->email, $n + 1, 60);"

    assert log_in(audit, body) == ["warning non-atomic-limiter"]


@pytest.mark.parametrize(
    "members",
    [
        f"function prepareForValidation() {{ {COUNT} }}",
        f"function withValidator($validator) {{ $validator->after(function () {{ {COUNT} }}); }}",
        f"function after() {{ return [function () {{ {COUNT} }}]; }}",
    ],
)
def test_a_form_request_may_count_while_it_validates(audit, members):
    assert log_in(audit, f"{ATTEMPT};", "SignInForm $r", php_class("SignInForm", members, FORM)) == []


def test_a_listener_may_count_what_the_action_checks(audit):
    listener = r"""<?php class CountFailure {
        function handle(Illuminate\Auth\Events\Failed $event) { RateLimiter::hit(request()->ip()); }
    }"""
    body = f"if (RateLimiter::tooManyAttempts($r->ip(), 5)) return back(); {ATTEMPT};"

    assert log_in(audit, body, files={"app/Listeners/CountFailure.php": listener}) == MAY_BE_OPEN
    assert log_in(audit, body, files={"app/Listeners/CountFailure.php": listener.replace("{ R", "{ } // R")}) == OPEN


@pytest.mark.parametrize(
    ("name", "members"),
    [
        ("LoginController", "function __invoke(Request $r, Check $check) { $check->run($r); }"),
        ("Login", "use \\Acme\\AsAction; function asController(Request $r) { (new Check)->run($r); }"),
    ],
)
def test_the_class_may_be_what_names_a_login(audit, name, members):
    files = php_class(name, members) | php_class("Check", f"function run($r) {{ {ATTEMPT}; }}")

    assert verdicts(audit(f"Route::post('/enter', App\\{name}::class);", files=files)) == OPEN


@pytest.mark.parametrize(
    ("body", "words", "place"),
    [
        (f"$u = User::first(); if (!{ATTEMPT}) $u->increment('failed');", "lockout", "increment('failed')"),
        (f"abort_if(User::first()->locked_until, 403); {ATTEMPT};", "lockout", "locked_until"),
        (f"if (Miss::where('ip', $r->ip())->count() >= 5) abort(403); {ATTEMPT};", "lockout", "count()"),
        (f"\\Vendor\\Throttler::guard($r->ip()); {ATTEMPT};", "lockout", "Throttler::guard"),
        (f"if (!{ATTEMPT}) Cache::increment($r->email);", "own count", "Cache::increment"),
        (f"User::create($r->all()); {ATTEMPT};", "account", "User::create"),
        (f"$hash = Hash::make($r->password); {ATTEMPT};", "account", "Hash::make"),
        (f"$r->validate(['recaptcha_token' => \\Vendor\\Rules::get()]); {ATTEMPT};", "captcha", "validate("),
        (f"$r->validate(['code' => 'required|captcha']); {ATTEMPT};", "captcha", "validate("),
        (
            f"if (!\\Vendor\\Bot::passes($r->input('cf-turnstile-response'))) abort(403); {ATTEMPT};",
            "captcha",
            "input(",
        ),
        ("\\Vendor\\Directory::authenticate($r->email, $r->password);", "cannot read", "Directory::authenticate"),
    ],
)
def test_a_guess_lowers_the_finding_and_says_why(audit, body, words, place):
    files = php_class("Door", f"function store(Request $r) {{ {body} }}")
    report = audit("Route::post('/login', [App\\Door::class, 'store']);", files=files)
    [finding] = report.findings

    assert verdicts(report) == MAY_BE_OPEN
    assert words in finding.message
    assert place in report.text(finding.related[-1].at)


CHECK = "Hash::check($given, User::first()->hash)"
MODEL = "extends \\Illuminate\\Database\\Eloquent\\Model"
HELPERS = (
    php_class("Member", "function knows($word) { return Hash::check($word, $this->hash); }", MODEL)
    | php_class("Accounts", f"function enter($r) {{ {ATTEMPT}; }} function rename($r) {{ return $r->name; }}")
    | php_class("Step", f"function handle($r, $next) {{ {ATTEMPT}; return $next($r); }}")
    | php_class("Knows", f"function passes($name, $given) {{ return {CHECK}; }}")
    | php_class("Entry", f"function rules() {{ return ['password' => [fn ($name, $given) => {CHECK}]]; }}", FORM)
)


@pytest.mark.parametrize(
    ("parameter", "body"),
    [
        ("", "Member::where('email', $r->email)->first()->knows($r->password);"),
        ("", f"DB::transaction(function () use ($r) {{ {ATTEMPT}; }});"),
        ("", f"DB::connection('a')->transaction(fn () => {ATTEMPT});"),
        ("", f"\\Vendor\\Tenants::central(fn () => {ATTEMPT});"),
        ("", f"$r->whenFilled('email', fn () => {ATTEMPT});"),
        ("", f"Cache::withoutOverlapping('login', fn () => {ATTEMPT});"),
        ("", "app(\\Illuminate\\Pipeline\\Pipeline::class)->send($r)->through([Step::class])->thenReturn();"),
        ("", "\\Illuminate\\Support\\Facades\\Pipeline::send($r)->through([Step::class])->then(fn () => 1);"),
        ("", f"$r->validate(['password' => ['required', function ($name, $given, $fail) {{ {CHECK} || $fail(); }}]]);"),
        ("", "$r->validateWithBag('login', ['password' => new Knows]);"),
        ("", "$this->validate($r, ['password' => [new Knows]]);"),
        ("", "validator($r->all(), [])->sometimes('password', [new Knows], fn () => true)->validate();"),
        ("", f"\\Validator::make($r->all(), [])->after(fn () => {ATTEMPT})->fails();"),
        (", Entry $form", ""),
        (", Accounts $accounts", "$accounts->enter($r);"),
        ("", "$this->accounts->enter($r);"),
        ("", "app(Accounts::class)->enter($r);"),
    ],
)
def test_a_check_is_found_wherever_an_ordinary_action_has_it(audit, parameter, body):
    members = f"function __construct(private Accounts $accounts) {{}} function go(Request $r{parameter}) {{ {body} }}"
    report = audit("Route::post('/enter', [App\\Door::class, 'go']);", files=HELPERS | php_class("Door", members))

    assert verdicts(report) == OPEN


def test_another_method_of_the_service_is_no_check(audit):
    files = HELPERS | php_class("Door", "function go(Request $r, Accounts $accounts) { $accounts->rename($r); }")

    assert verdicts(audit("Route::post('/enter', [App\\Door::class, 'go']);", files=files)) == []


@pytest.mark.parametrize(
    ("ahead", "who", "expected"),
    [("[]", "\\Vendor\\Users::find($r->email)", OPEN), ("'auth'", "$r->user()", MAY_BE_OPEN)],
)
def test_a_record_of_unknown_class_is_taken_for_a_user(audit, ahead, who, expected):
    model = "<?php namespace App\\Models; class User { function knows($w) { return password_verify($w, $this->h); } }"
    routes = f"Route::post('/a', fn (Request $r) => {who}->knows($r->old_password))->middleware({ahead});"

    assert verdicts(audit(routes, files={"app/Models/User.php": model})) == expected


def test_the_length_of_an_action_decides_nothing(audit):
    members = f"function go(Request $r) {{ {'$a = 1; ' * 2000} {ATTEMPT}; }}"
    report = audit("Route::put('/a', [App\\Door::class, 'go'])->middleware('auth');", files=php_class("Door", members))

    assert verdicts(report) == MAY_BE_OPEN
