import pytest

from tests.laravel.booting import composer
from tests.support.components import SPELLINGS, spellings
from tests.support.limiter_snippets import php_class, verdicts
from tests.support.replay import replay
from tests.support.witnesses import real_app, shown

WARNING, NOTE = ["warning unthrottled-code-check"], ["note unthrottled-code-check"]
DIGITS = "$r->validate(['code' => 'required|digits:6']);"
CACHED = "if (Cache::get('code:'.$r->email) !== $r->code) abort(401);"
RECORD = "$otp = Otp::where('phone', $r->phone)->first(); if ($otp->code !== $r->code) {{ {} abort(401); }}"
MODEL = "extends \\Illuminate\\Database\\Eloquent\\Model"


def posted(audit, body, *middleware, uri="/verify", parameters="Request $r", files=None):
    controller = php_class("Step", f"public function store({parameters}) {{ {body} }}")
    routes = f"Route::post('{uri}', [App\\Step::class, 'store'])->middleware({list(middleware)});"
    return audit(routes, files=controller | php_class("Otp", "", MODEL) | (files or {}))


@pytest.mark.parametrize(
    "body",
    [
        DIGITS + CACHED,
        CACHED,
        "abort_unless(hash_equals((string) cache('login.'.$r->email), (string) $r->input('otp')), 422);",
        "if ((int) request('code') !== (int) Redis::get('sms:'.request('phone'))) return back();",
        "if ($r->otp == session('otp')) Auth::loginUsingId(session('id'));",
        RECORD.format(""),
        "$user = User::firstWhere('email', $r->email); return $user->two_factor_code == $r->two_factor_code;",
        "return Otp::where('phone', $r->phone)->where('code', $r->code)->exists();",
        "$r->validate(['code' => 'regex:/^[0-9]{6}$/']); return User::first()->verification_code === $r->code;",
        "$kept = User::first()->two_factor_code; return $kept === $r->code;",
        CACHED + "Cache::forget('code:'.$r->email);",
        RECORD.format("") + "$otp->delete();",
        "$otp = Otp::first(); if ($otp->expires_at->isPast()) { $otp->delete(); abort(410); } $otp->code == $r->code;",
        "return Otp::whereCode($r->code)->first();",
        DIGITS + "return User::where('email', $r->email)->where('code', $r->code)->first();",
        DIGITS + "DB::table('password_resets')->where([['email', $r->email], ['token', '=', $r->code]])->first();",
        "$r->validate(['token' => 'digits:4']); DB::table('password_resets')->where('token', $r->token)->first();",
        "$r->validate(['otp' => 'required|exists:users,otp']);",
        "abort_unless(Hash::check($r->otp, Otp::first()->hash), 401);",
        "return (new \\PragmaRX\\Google2FA\\Google2FA)->verifyKey(User::find(session('id'))->secret, $r->token);",
        "return app('pragmarx.google2fa')->verifyKeyNewer(User::find($r->id)->secret, $r->one_time_password, 0);",
        "return \\OTPHP\\TOTP::createFromSecret(User::find(session('id'))->secret)->verify($r->input('code'));",
        "$tfa = new \\RobThree\\Auth\\TwoFactorAuth; return $tfa->verifyCode(User::first()->secret, $r->code);",
        "app(\\Laravel\\Fortify\\TwoFactorAuthenticationProvider::class)->verify(session('a'), $r->code);",
    ],
)
def test_a_code_is_checked_in_many_ways(audit, body):
    assert verdicts(posted(audit, body)) == WARNING
    assert verdicts(posted(audit, body, "throttle:5,1,verify")) == []


@pytest.mark.parametrize(("field", "secret"), [("pin", "PIN"), ("login_pin", "PIN"), ("otp", "one-time code")])
def test_a_pin_is_not_called_a_one_time_code(audit, field, secret):
    report = posted(audit, f"return User::where('email', $r->email)->where('{field}', $r->{field})->first();")

    [finding] = report.of("unthrottled-code-check")
    assert f"checks a {secret} and" in finding.message


@pytest.mark.parametrize(
    "count",
    [
        "if ($r->session()->increment('tries') > 5) abort(403);",
        "$n = session('otp_attempts', 0); if ($n >= 5) abort(429, '', ['Retry-After' => 9]);"
        "session(['otp_attempts' => $n + 1]);",
        "if (($n = \\Session::get('failures')) > 2) return back(); \\Session::put('failures', $n + 1);",
    ],
)
def test_a_count_in_the_session_is_no_limit(audit, count):
    report = posted(audit, DIGITS + count + CACHED)

    assert verdicts(report) == WARNING
    [finding] = report.of("unthrottled-code-check")
    assert "only in the session" in finding.message
    assert finding.witness[0].new_sessions
    assert dict(finding.witness[0].fields) == {"email": "someone@example.com", "code": "111111"}


@pytest.mark.parametrize(
    "body",
    [
        "return DB::table('password_resets')->where('email', $r->email)->where('token', $r->token)->first();",
        "$r->validate(['code' => 'required|size:40']);" + CACHED,
        "$r->validate(['code' => 'uuid']);" + CACHED,
        "$u = User::first(); if ($u->verify_code !== $r->code) abort(404); $u->verify_code = \\Str::random(40);",
        "return hash_equals(session('two_factor_token'), $r->two_factor_token);",
        "return hash_equals(hash_hmac('sha256', $r->getContent(), config('a.secret')), $r->header('X-Code'));",
        "return Coupon::where('code', $r->code)->first();",
        "$r->validate(['code' => 'digits:5']); return Town::where('code', $r->code)->first();",
        "return Area::where('pin_code', $r->pin_code)->first();",
        "return Shop::first()->area_pin == $r->area_pin;",
        "return Invitation::where('email', $r->email)->where('code', $r->code)->first();",
        "return session('captcha') === $r->code;",
        "return $r->code === 'en' || $r->code == 200;",
        "return (new \\PragmaRX\\Google2FA\\Google2FA)->verifyKey($r->secret, $r->code);",
        "$user = User::find(session()->pull('2fa.user')); return \\Google2FA::verifyKey($user->secret, $r->code);",
        "$id = app(Store::class)->pull('2fa_user'); return \\Google2FA::verifyKey(User::find($id)->secret, $r->code);",
        "if (Cache::pull('code:'.$r->email) !== $r->code) abort(401);",
        RECORD.format("if ($otp->attempts >= 5) $otp->delete(); $otp->increment('attempts');"),
        "if (Cache::increment('n:'.strtolower($r->email)) > 5) abort(403);" + CACHED,
        "if (RateLimiter::tooManyAttempts($r->ip(), 5)) return back(); RateLimiter::hit($r->ip());" + CACHED,
    ],
)
def test_what_cannot_be_guessed_or_is_no_secret_is_left_alone(audit, body):
    assert posted(audit, body).of("unthrottled-code-check") == []


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return User::where('confirmation_code', $r->code)->first();", "long and random"),
        ("$r->validate(['g-recaptcha-response' => 'required']);" + CACHED, "captcha"),
        ("$k = 'code:'.$r->email; $kept = Cache::get($k); Cache::forget($k); return $kept === $r->code;", "uses the"),
        ("if (! hash_equals(Cache::get('otp'), $r->otp)) { Cache::forget('otp'); abort(401); }", "uses the"),
        ("if ($r->otp != session('otp')) { session()->forget(['otp']); abort(401); }", "uses the"),
        (RECORD.format("$otp->delete();"), "uses the"),
        (RECORD.format("$otp->miss();"), "uses the"),
        ("return $r->security_code == session('security_code');", "long and random"),
        (RECORD.format("$otp->tries++; $otp->save();"), "lockout"),
        ("return \\Ichtrojan\\Otp\\Otp::validate($r->email, $r->token)->status; $r->otp;", "cannot read"),
    ],
)
def test_a_doubt_makes_a_note(audit, body, words):
    report = posted(audit, body)

    assert verdicts(report) == NOTE
    assert words in report.of("unthrottled-code-check")[0].message


@pytest.mark.parametrize(
    ("uri", "then", "expected"),
    [
        ("/2fa", "session(['passed' => true]); } else { return session('passed');", WARNING),
        ("/2fa", "", NOTE),
        ("/2fa/enable", "session(['a' => 1]);", []),
    ],
)
def test_a_signed_in_user_matters_where_the_code_lets_the_session_in(audit, uri, then, expected):
    body = f"if (\\Google2FA::verifyKey($r->user()->secret, $r->code)) {{ {then} }}"

    assert verdicts(posted(audit, body, "auth", uri=uri)) == expected


@pytest.mark.parametrize(
    ("parameters", "body"),
    [
        ("Request $r, Codes $codes", "$codes->redeem($r->email, $r->code);"),
        ("CodeRequest $r", ""),
        ("Request $r", "Member::first()->accepts($r->otp);"),
    ],
)
def test_the_check_is_followed_into_a_helper(audit, parameters, body):
    rules = "function rules() { return ['code' => ['digits:6', fn ($name, $value) => $value === cache('otp')]]; }"
    files = (
        php_class("Codes", 'function redeem($email, $code) { return hash_equals(Cache::get("v:$email"), $code); }')
        | php_class("CodeRequest", rules, "extends \\Illuminate\\Foundation\\Http\\FormRequest")
        | php_class("Member", "function accepts($otp) { return $this->otp === $otp; }", MODEL)
    )

    assert verdicts(posted(audit, body, parameters=parameters, files=files)) == WARNING


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_livewire_action_checks_a_code(audit, spelling):
    routes, files = spellings("if ($this->code !== Cache::get('otp:'.$this->email)) return;")[spelling]

    assert verdicts(audit(routes, files=files)) == WARNING


def fortify(audit, limiters, trait="use \\Laravel\\Fortify\\TwoFactorAuthenticatable;"):
    config = f"<?php return ['limiters' => [{limiters}], 'features' => ['two-factor-authentication']];"
    files = composer("laravel/fortify") | {
        "composer.lock": None,
        "config/fortify.php": None if limiters is None else config,
        "app/Models/User.php": f"<?php namespace App\\Models; class User {{ {trait} }}",
    }
    return audit(files=files).of("unthrottled-code-check")


def test_fortifys_challenge_needs_its_limiter(audit):
    [finding] = fortify(audit, "'login' => null")

    assert (str(finding.severity), finding.primary.at.file) == ("warning", "config/fortify.php")
    assert finding.primary.at.start == len("<?php return [")
    assert "fortify.limiters.two-factor" in finding.advice
    assert fortify(audit, "'two-factor' => '5,1,two-factor'") == []
    assert fortify(audit, "'login' => null", trait="") == []
    assert [str(each.severity) for each in fortify(audit, None)] == ["note"]


def test_a_second_factor_on_the_users_record_lets_the_session_in(audit):
    assert verdicts(posted(audit, "return $r->code == $r->user()->two_factor_code;", "auth")) == WARNING


def test_the_witness_gets_past_real_validation(audit, tmp_path):
    rules = "['id' => 'required|email', 'phone' => 'required|digits:9', 'otp' => 'required|digits:4']"
    body = f"abort_if(validator($r->all(), {rules})->fails(), 422); return (int) (cache('otp') === $r->otp);"
    verify = f"Route::post('/verify', function (Request $r) {{ {body} }})"
    finding = shown(audit, real_app(tmp_path / "bad", web=f"{verify};"), "unthrottled-code-check")

    fixed = real_app(tmp_path / "good", web=f"{verify}->middleware('throttle:5,1,verify');")

    assert replay(fixed, finding.witness) == [((200, 5), (429, 95))]
    assert audit(fixed.root).summary == []


def test_who_has_attempted_to_sign_in_is_no_count(audit):
    [finding] = posted(audit, CACHED + "session()->put('last-login-attempted', 1);").of("unthrottled-code-check")

    assert "nothing limits" in finding.message


def test_backup_codes_are_too_long_to_guess(audit):
    assert verdicts(posted(audit, CACHED, uri="/mfa/backup_codes/verify")) == []


def test_a_password_from_the_session_leaves_the_code_before_it_to_be_guessed(audit):
    attempt = "Auth::attempt(['email' => session('email'), 'password' => session('pending_password')]);"

    assert verdicts(posted(audit, CACHED + attempt)) == WARNING
    assert verdicts(posted(audit, attempt, uri="/login")) == ["note unthrottled-login"]


@pytest.mark.parametrize(
    ("uri", "key", "names", "expected"),
    [
        ("/2fa", "2fa.pending_secret", ["auth"], NOTE),
        ("/2fa/confirm", "2fa.secret", ["auth"], NOTE),
        ("/2fa", "2fa.secret", ["auth"], WARNING),
        ("/2fa/confirm", "2fa.pending_secret", [], WARNING),
    ],
)
def test_a_code_that_confirms_a_new_device_is_a_note(audit, uri, key, names, expected):
    body = f"if (\\Google2FA::verifyKey(session('{key}'), $r->code)) session(['2fa.done' => true]);"

    assert verdicts(posted(audit, body, *names, uri=uri)) == expected


GATE = "App\\Http\\Middleware\\Gate"
READS_FLAG = {
    "app/Http/Middleware/Gate.php": "<?php namespace App\\Http\\Middleware; class Gate { function handle($r, $next) "
    "{ return session('passed') ? $next($r) : redirect('/2fa'); } }"
}
BY_LIBRARY = "\\Google2FA::verifyKey($r->user()->secret, $r->code)"
ON_RECORD = "$r->code === $r->user()->two_factor_code"


@pytest.mark.parametrize(
    ("check", "key", "files", "names", "expected"),
    [
        (BY_LIBRARY, "'passed'", {}, [], NOTE),
        (BY_LIBRARY, "'passed'", READS_FLAG, [], NOTE),
        (BY_LIBRARY, "'passed'", READS_FLAG, [GATE], WARNING),
        (BY_LIBRARY, "'passed'", READS_FLAG | php_class("Heir", "", f"extends \\{GATE}"), [], WARNING),
        (BY_LIBRARY, "'passed'", {"resources/views/a.blade.php": "@if (session('passed')) a @endif"}, [], WARNING),
        (BY_LIBRARY, "'mfa.passed'", {}, [], WARNING),
        (BY_LIBRARY, "config('a.key')", {"config/a.php": "<?php return ['key' => 'passed'];"}, [], WARNING),
        (BY_LIBRARY, "\\Acme\\Keys::name()", {}, [], WARNING),
        (ON_RECORD, "'passed'", {}, [], WARNING),
        (ON_RECORD, "'passed'", READS_FLAG, [], NOTE),
    ],
)
def test_a_flag_in_the_session_matters_if_code_that_runs_reads_it(audit, check, key, files, names, expected):
    controller = php_class("Step", f"function store(Request $r) {{ if ({check}) session([{key} => true]); }}")
    routes = "Route::post('/2fa', [App\\Step::class, 'store'])->middleware('auth');"
    routes += f"Route::get('/home', fn () => 1)->middleware({names});"

    assert verdicts(audit(routes, files=controller | files)) == expected


def test_a_flag_that_global_middleware_reads_matters(audit):
    controller = php_class("Step", f"function store(Request $r) {{ if ({BY_LIBRARY}) session(['passed' => 1]); }}")
    routes = "Route::post('/2fa', [App\\Step::class, 'store'])->middleware('auth');"
    report = audit(routes, files=controller | READS_FLAG, middleware=f"$middleware->append(\\{GATE}::class);")

    assert verdicts(report) == WARNING
