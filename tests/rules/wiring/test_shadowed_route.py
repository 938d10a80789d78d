import pytest

from tests.laravel.booting import composer
from tests.support.replay import predicted, replay
from tests.support.witnesses import real_app

RULE = "shadowed-route"
GUARDED = "Route::get('/r/payroll', fn () => 2)->middleware('signed');"


def severities(report):
    return [str(finding.severity) for finding in report.of(RULE)]


@pytest.mark.parametrize(
    "first",
    [
        "Route::get('/r/{name}', fn () => 1);",
        "Route::any('/r/{name?}', fn () => 1)->whereAlpha('name');",
        "Route::get('/r/{name}', fn () => 1)->whereIn('name', ['sales', 'payroll']);",
        "Route::get('/{any}', fn () => 1)->where('any', '^(?!api).*$');",
        "Route::pattern('any', '.*'); Route::view('/{any}', 'app');",
        "Route::pattern('id', '[0-9]+'); Route::get('/r/{id}', fn () => 1)->where(['id' => '\\w+']);",
        "Route::resource('r', \\Acme\\Reports::class);",
    ],
)
def test_an_earlier_route_takes_the_requests(audit, first):
    assert audit(first + GUARDED).summary == [(RULE, "warning", "Route::get('/r/payroll'")]


@pytest.mark.parametrize(
    "first",
    [
        "Route::post('/r/{id}', fn () => 1);",
        "Route::get('/r/{id}', fn () => 1)->whereUuid('id');",
        "Route::pattern('id', '[0-9]+'); Route::get('/r/{id}', fn () => 1);",
        "Route::patterns(['id' => '[0-9]+']); Route::get('/r/{id}', fn () => 1);",
        "Route::whereNumber('id')->group(fn () => Route::get('/r/{id}', fn () => 1));",
        "Route::group(['where' => ['id' => '\\d+']], fn () => Route::get('/r/{id}', fn () => 1));",
        "Route::resource('r', \\Acme\\Reports::class)->whereNumber('r');",
        "Route::get('/r/{id}', fn () => 1)->where('id', \\Acme\\Ids::pattern());",
        "Route::get('/r/{id}', fn () => 1)->whereHashid('id');",
        "Route::get('/r/{id}', fn () => 1)->where('id', '(');",
        "Route::domain('a.example')->get('/r/{id}', fn () => 1);",
        "Route::get('/r/{id}', fn () => 1)->fallback();",
        "Route::fallback(fn () => 1);",
        "if (time() > 5) { Route::get('/r/{id}', fn () => 1); }",
        "Route::get('/r/'.env('HOOK_TOKEN'), fn () => 1);",
    ],
)
def test_an_earlier_route_leaves_them_or_may(audit, first):
    assert severities(audit(first + GUARDED, env={"HOOK_TOKEN": "s3cr3t-Value"})) == []


@pytest.mark.parametrize(("laravel", "found"), [("12.67.0", ["warning"]), ("13.26.1", []), (">=12.0", [])])
def test_a_domain_comes_first_from_13(audit, laravel, found):
    routes = "Route::get('/', fn () => 1); Route::domain('a.example')->middleware('signed')->get('/', fn () => 2);"

    assert severities(audit(routes, laravel=laravel)) == found


def test_a_catch_all_gives_one_finding(audit):
    routes = "".join(f"Route::get('/p{n}/{{id}}', fn () => {n});" for n in range(9))
    [finding] = audit("Route::get('{any}', fn () => 'app')->where('any', '.*');" + routes).findings

    assert (str(finding.severity), finding.message[-32:]) == ("note", "The same goes for 8 more routes.")


@pytest.mark.parametrize(
    "routes",
    [
        "Route::view('/{any}', 'app')->where('any', '.*'); Route::view('/reset/{token}', 'app')->name('reset');",
        "Route::view('/{any}', 'app')->where('any', '.*'); Route::get('/in', fn () => view('app'))->name('login');",
        "Route::resource('r', \\Acme\\Reports::class); Route::get('r/{r}/edit', fn () => 1);",
    ],
)
def test_what_is_done_on_purpose(audit, routes):
    assert severities(audit(routes)) == []


@pytest.mark.parametrize(("files", "found"), [({}, "note"), ({"deploy.sh": "php artisan route:cache"}, "warning")])
def test_the_cache_puts_any_in_front(audit, files, found):
    assert severities(audit("Route::any('/r/payroll', fn () => 1);" + GUARDED, files=files)) == [found]


PRIVATE = "Route::get('/r/payroll', fn () => 'pay')->middleware('auth');"
LOGIN = "Route::get('/login', fn () => 'in')->name('login');"


@pytest.mark.parametrize(
    ("bad", "good"),
    [
        ("Route::get('/r/{year}', fn () => 1);" + PRIVATE, PRIVATE + "Route::get('/r/{year}', fn () => 1);"),
        (PRIVATE + "Route::get('/r/payroll', fn () => 1);", PRIVATE),
    ],
)
def test_a_guest_gets_past_auth_on_real_laravel(audit, tmp_path, bad, good):
    app, fixed = real_app(tmp_path / "bad", web=LOGIN + bad), real_app(tmp_path / "good", web=LOGIN + good)
    [finding] = audit(app.root).findings

    assert "lets guests in" in finding.message
    assert replay(app, finding.witness) == predicted(finding.witness) == [((200, 1),)]
    assert replay(fixed, finding.witness) != [((200, 1),)]
    assert audit(fixed.root).summary == []


@pytest.mark.parametrize(("name", "found"), [("cache.headers:etag", "note"), ("auth", "warning")])
def test_a_script_that_is_declared_again_matters_if_it_was_private(audit, name, found):
    script = "Route::get('/app.js', [\\Acme\\Assets::class, 'script'])"

    assert severities(audit(f"{script}->middleware('{name}'); {script};")) == [found]


def test_a_file_that_is_loaded_twice_counts_once(audit):
    files = {"routes/more.php": f"<?php {GUARDED} Route::get('/r/payroll', fn () => 1);"}
    [finding] = audit("require __DIR__.'/more.php';" * 2, files=files).of(RULE)

    assert finding.message.endswith("runs without ValidateSignature.")


@pytest.mark.parametrize(
    ("method", "first", "second", "found"),
    [
        ("store", "'auth', 'signed'", "'auth'", "warning"),
        ("gone", "'auth', 'signed'", "'auth'", "note"),
        ("gone", "'auth'", "", "warning"),
    ],
)
def test_a_replaced_route_whose_action_is_gone_matters_if_guests_get_in(audit, method, first, second, found):
    files = {"app/Alerts.php": "<?php namespace App; class Alerts { function store() {} }"}
    old = f"Route::post('/alerts', [App\\Alerts::class, '{method}'])->middleware([{first}]);"
    report = audit(f"{LOGIN} {old} Route::post('/alerts', fn () => 1)->middleware([{second}]);", files=files)

    assert [(rule, severity) for rule, severity, _ in report.summary] == [(RULE, found)]
    assert ("does not exist" in report.findings[0].message) == (found == "note")


def test_a_public_page_that_is_replaced_by_one_behind_auth_says_so(audit):
    routes = "Route::get('/', fn () => 'shop')->name('home'); Route::get('/', fn () => 'mine')->middleware('auth');"

    [finding] = audit(routes + "Route::get('/in', fn () => 1)->name('login');").of("shadowed-route")

    assert finding.message.endswith("It is declared for guests too, and the route that answers turns them away.")


@pytest.mark.parametrize(
    ("first", "second", "found", "ending"),
    [
        ("'auth', 'gone:1'", "middleware('auth')", "note", "The first names gone, which is not defined."),
        ("'auth', 'gone'", "name('a')", "warning", "lets guests in."),
        ("'signed'", "withoutMiddleware('signed')", "note", "replaces the first declaration."),
        ("'signed', 'can:a'", "withoutMiddleware('signed')", "warning", "runs without Authorize:a."),
        ("'can:a'", "middleware('can:b')", "warning", "runs with Authorize:b in place of Authorize:a."),
        ("'can:a', 'can:b'", "middleware('can:b')", "warning", "runs without Authorize:a."),
    ],
)
def test_only_a_real_loss_of_middleware_is_named(audit, first, second, found, ending):
    page = "Route::get('/a', [\\Acme\\Pages::class, 'show'])"
    [finding] = audit(f"{LOGIN} {page}->middleware([{first}]); {page}->{second};").of(RULE)

    assert (str(finding.severity), finding.message[-len(ending) :]) == (found, ending)


def test_a_package_that_is_not_read_may_define_the_lost_alias(audit):
    page = "Route::get('/a', [\\Acme\\Pages::class, 'show'])"

    assert severities(audit(f"{page}->middleware('role:a'); {page};", files=composer("acme/roles"))) == ["warning"]


def test_what_a_wider_route_takes_off_is_still_lost_to_the_one_that_it_hides(audit):
    assert severities(audit("Route::get('/r/{a}', fn () => 1)->withoutMiddleware('signed');" + GUARDED)) == ["warning"]


PAGES = "Route::view('/{any}', 'app')->where('any', '.*');"


@pytest.mark.parametrize(("middleware", "severity"), [("guest", "note"), ("signed", "warning")])
def test_the_catch_all_may_be_what_is_meant_to_answer(audit, middleware, severity):
    route = f"Route::get('/reset/{{token}}', fn () => 1)->middleware('{middleware}')->name('reset');"
    [finding] = audit(PAGES + route).findings

    assert str(finding.severity) == severity
    assert finding.advice.endswith("keep only this route's path and name. If not, declare this route before it.")
    assert not audit(PAGES + "Route::get('/reset/{token}')->name('reset');").findings
    assert not audit(route + PAGES).findings


@pytest.mark.parametrize(
    ("constraint", "advice"), [("", "The two match the same"), ("->whereNumber('b')", "Declare it")]
)
def test_another_order_is_advised_only_if_both_routes_then_answer(audit, constraint, advice):
    [finding] = audit("Route::get('/r/{a}', fn () => 1); Route::get('/r/{b}', fn () => 2)" + constraint + ";").findings

    assert finding.advice.startswith(advice)
