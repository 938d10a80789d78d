import pytest

from tests.support.limiter_snippets import php_class, verdicts
from tests.support.replay import replay
from tests.support.witnesses import real_app, shown

ATTEMPT = "Auth::attempt($r->only('email', 'password'));"
COUNTS = "if (RateLimiter::tooManyAttempts($r->ip(), 5)) return back(); RateLimiter::hit($r->ip());"


def login(audit, body, *middleware, **parts):
    controller = php_class("LoginController", f"public function store(Request $r) {{ {body} }}")
    routes = f"Route::post('/login', [App\\LoginController::class, 'store'])->middleware({list(middleware)});"
    return audit(routes, files=controller, **parts)


@pytest.mark.parametrize(
    ("body", "names", "expected"),
    [
        (ATTEMPT, [], ["warning unthrottled-login"]),
        ("Hash::check($r->password, User::first()->password);", [], ["warning unthrottled-login"]),
        ("Hash::check($r->password, $r->user()->password);", ["auth"], ["note unthrottled-login"]),
        (ATTEMPT, ["throttle:5,1,login"], []),
        (COUNTS + ATTEMPT, [], []),
        ("Hash::make($r->password);", [], []),
    ],
)
def test_the_fault_and_its_near_misses(audit, body, names, expected):
    assert verdicts(login(audit, body, *names)) == expected


@pytest.mark.parametrize(("laravel", "words"), [("12.67.0", "throttle:5,1,login"), ("5.8.38", "ThrottlesLogins")])
def test_the_advice_fits_the_release(audit, laravel, words):
    [finding] = login(audit, ATTEMPT, laravel=laravel).of("unthrottled-login")

    assert finding.subject == "POST /login"
    assert words in finding.advice


def test_unthrottled_login(audit, tmp_path):
    action = "function open(Request $r) { return (string) password_verify((string) $r->password, 'x'); }"
    login, files = "Route::post('/enter', [App\\Door::class, 'open'])", php_class("Door", action)
    finding = shown(audit, real_app(tmp_path / "bad", web=f"{login};", files=files), "unthrottled-login")

    fixed = real_app(tmp_path / "good", web=f"{login}->middleware('throttle:5,1,login');", files=files)

    assert replay(fixed, finding.witness) == [((200, 5), (429, 95))]
    assert audit(fixed.root).summary == []
