"""Logins in the forms that people write, with and without a limit of their own."""

import pytest

from tests.support.limiter_snippets import php_class, verdicts

OPEN = ["warning unthrottled-login"]
ATTEMPT = "Auth::attempt($r->only('email', 'password'))"
COUNT = "if (RateLimiter::tooManyAttempts($this->ip(), 5)) $this->fail(); RateLimiter::hit($this->ip());"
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
        f"$n = Cache::get($r->email); if ($n > 5) return back(); if (!{ATTEMPT}) Cache::put($r->email, $n + 1, 60);",
        f"$u = User::first(); if ($u->misses > 5) abort(423); if (!{ATTEMPT}) $u->increment('failed');",
        f"if (Miss::where('ip', $r->ip())->count() >= 5) abort(403); {ATTEMPT};",
        f"User::create($r->all()); {ATTEMPT};",
        "$passwordReset = Reset::first(); Hash::check($r->token, $passwordReset->token);",
    ],
)
def test_a_limit_of_its_own_or_no_guessing_is_quiet(audit, body):
    assert log_in(audit, body) == []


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

    assert log_in(audit, body, files={"app/Listeners/CountFailure.php": listener}) == []


@pytest.mark.parametrize(
    ("name", "members"),
    [
        ("LoginController", "function __invoke(Request $r, Check $check) { $check->run($r); }"),
        ("Login", "function asController(Request $r) { (new Check)->run($r); }"),
    ],
)
def test_the_class_may_be_what_names_a_login(audit, name, members):
    files = php_class(name, members) | php_class("Check", f"function run($r) {{ {ATTEMPT}; }}")

    assert verdicts(audit(f"Route::post('/enter', App\\{name}::class);", files=files)) == OPEN
