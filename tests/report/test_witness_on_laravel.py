"""The printed commands, run in `sh` against real Laravel with the stock `web` group."""

import os
import re
import subprocess

import pytest

from auditor.model.witness import Session, Step
from auditor.report.witness import preparation, tell
from tests.judge import App, need

HOME = "Route::get('/', fn () => 'home');"
FORMS = """
    Route::post('/code', fn () => 'sent')->middleware('throttle:2,1');
    Route::post('/comment', fn () => 'saved')->middleware('throttle:4,1');
"""


@pytest.fixture
def stock(tmp_path):
    need("sh", "seq", "curl", "sed", "tr", "awk")

    def build(web, also="", **parts):
        app = App(tmp_path / "app", web=web, **parts)
        kernel = (app.root / "app/Http/Kernel.php").read_text()
        session = r"\Illuminate\Session\Middleware\StartSession::class,"
        errors = r"\Illuminate\View\Middleware\ShareErrorsFromSession::class,"
        csrf = r"\Illuminate\Foundation\Http\Middleware\VerifyCsrfToken::class,"
        app.write("app/Http/Kernel.php", kernel.replace(session, session + errors + csrf + also))
        return app

    return build


@pytest.fixture
def witness_of(laraudit):
    def find(app, rule):
        findings = laraudit("check", app.root, "--format", "json").json["findings"]
        return next(each["witness"] for each in findings if each["rule"] == rule)

    return find


def printed(app, commands, **variables):
    with app.serve() as server:
        variables |= {"PATH": os.environ["PATH"], "URL": server.url}
        return subprocess.check_output(["sh", "-ec", "\n".join(commands)], env=variables, text=True).splitlines()


def assert_it_shows(app, steps, **variables):
    statuses = [str(run["status"]) for step in steps for run in step["statuses"] for _ in range(run["count"])]
    assert "429" in statuses
    assert printed(app, [step["curl"] for step in steps], **variables) == statuses


def test_a_post_carries_a_session_and_its_token(stock, witness_of):
    app = stock(HOME + FORMS)

    steps = witness_of(app, "shared-throttle-counter")

    assert all(step["csrf_token"] and "with a CSRF token" in step["text"] for step in steps)
    assert_it_shows(app, steps)


def test_cookies_for_https_and_another_domain_are_sent_back(stock, witness_of):
    app = stock(HOME + FORMS)
    config = (app.root / "config/session.php").read_text()
    config = config.replace("'domain' => null", "'domain' => 'shop.example'")
    app.write("config/session.php", config.replace("'secure' => false", "'secure' => true"))

    assert_it_shows(app, witness_of(app, "shared-throttle-counter"))


def test_a_signed_in_user_gets_a_token_too(stock, witness_of):
    app = stock(HOME + f"Route::middleware('auth')->name('in.')->group(function () {{ {FORMS} }});")

    assert_it_shows(app, witness_of(app, "shared-throttle-counter"), AUTH="X-Judge-User: 7")


def test_the_page_is_fetched_from_the_host_of_the_route(stock, witness_of):
    app = stock(f"Route::domain('{{team}}.app.test')->group(function () {{ {HOME + FORMS} }});")

    assert_it_shows(app, witness_of(app, "shared-throttle-counter"))


def test_the_page_spends_no_counter_of_the_witness_and_has_no_effects(stock, witness_of):
    pages = """
        Route::get('/', fn () => 'home')->middleware('throttle:4,1');
        Route::get('/logout', fn () => 'bye');
        Route::get('/a/long/way/down', fn () => 'page');
    """
    app = stock(pages + FORMS)
    steps = witness_of(app, "shared-throttle-counter")

    assert '"$URL/a/long/way/down"' in "".join(step["curl"] for step in steps)
    assert_it_shows(app, steps)


def test_a_page_that_counts_is_waited_out(stock, witness_of):
    app = stock(HOME + "Route::post('/code', fn () => 'sent')->middleware('throttle:4,1');", also="'throttle:60,1',")
    [step] = witness_of(app, "stacked-throttle")

    assert "; sleep 61; " in step["curl"]
    expiring = step["curl"].replace("sleep 61", 'rm -r "$CACHE"/*')
    assert_it_shows(app, [{**step, "curl": expiring}], CACHE=str(app.root / "storage/cache"))


def test_with_no_page_the_reader_is_asked_for_a_session(stock, laraudit):
    text = " ".join(laraudit("check", "--verbose", stock(FORMS).root).stdout.split())

    assert "COOKIES to the cookies of a session and TOKEN to its XSRF-TOKEN cookie, decoded" in text


@pytest.mark.parametrize("constraint", ["[a-z]{2}", "csv|pdf", r"[\da-f]{8}-[\da-f-]{27}", "[0-9]{4}"])
def test_a_parameter_fits_its_constraint(stock, witness_of, constraint):
    route = f"Route::post('/export/{{kind}}', fn () => 1)->where('kind', '{constraint}')"
    app = stock(HOME + route + "->middleware(['throttle:4,1', 'throttle:6,1']);")

    assert_it_shows(app, witness_of(app, "stacked-throttle"))


def test_a_parameter_that_no_value_of_ours_fits_is_read_from_the_shell(stock, witness_of):
    route = "Route::get('/order/{code}', fn () => 1)->where('code', 'X[0-9]{3}')"
    app = stock(route + "->middleware(['throttle:4,1', 'throttle:6,1']);")

    assert_it_shows(app, witness_of(app, "stacked-throttle"), PARAMETER="X123")


def test_a_form_is_sent_and_the_headers_that_matter_are_printed(stock):
    app = stock(
        HOME + "Route::post('/in', fn () => response('')->header('X-Got', request('password')))"
        "->middleware('throttle:2,1');"
    )
    fields, shows = (("password", "a&b={i}"),), ("X-Got", "Retry-After")
    step = Step("POST", "in", 3, ((200, 2), (429, 1)), fields=fields, shows=shows, session=Session("/", True))

    *passed, refused = printed(app, [tell((step,))[0].command])

    assert passed == [f"200 X-Got: a&b={number} Retry-After: none" for number in (1, 2)]
    assert re.fullmatch(r"429 X-Got: none Retry-After: \d+", refused)


def test_the_lines_that_have_the_forged_text_are_printed(stock):
    app = stock("Route::get('/', fn () => \"one\\n\".url('reset').\"\\nthree\");")
    step = Step("GET", "/", 1, ((200, 1),), headers=(("Host", "evil.example"),), finds="//evil.example")

    assert printed(app, [tell((step,))[0].command]) == ["HTTP/1.1 200 OK", "http://evil.example/reset"]


VOTE = "Route::post('/vote', fn () => 1)->middleware('throttle:s');"
BY_SESSION = r"""\Illuminate\Support\Facades\RateLimiter::for('s', fn ($request) =>
    \Illuminate\Cache\RateLimiting\Limit::perMinute(1)->by($request->session()->getId()));"""


def test_new_sessions_need_a_page_that_starts_them(stock, witness_of):
    assert witness_of(stock(VOTE, boot=BY_SESSION), "spoofable-limiter-key") == []


def test_each_request_can_have_a_new_session(stock):
    app = stock(HOME + VOTE, boot=BY_SESSION)
    steps = tuple(
        Step("POST", "vote", 2, ((200, 2),), new_sessions=anew, session=Session("/", True)) for anew in (False, True)
    )

    assert preparation(steps) == "set URL to the app's address"
    assert printed(app, [each.command for each in tell(steps)]) == ["200", "429", "200", "200"]
