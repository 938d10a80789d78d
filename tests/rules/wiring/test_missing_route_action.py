import pytest

from tests.judge import Request
from tests.support.replay import predicted, replay
from tests.support.vendor import installed, package
from tests.support.witnesses import PASSES, real_app

RULE = "missing-route-action"
STOCK = "App\\Http\\Controllers\\StockController"
BASE = "extends \\Illuminate\\Routing\\Controller"
FILE = "app/Http/Controllers/StockController.php"
TRAIT = "<?php namespace App\\Http\\Controllers; trait Lists { function index() {} }"


def controller(members="public function index() { return 'a'; }", heading="", name="StockController"):
    code = f"<?php\nnamespace App\\Http\\Controllers;\nclass {name} {heading} {{ {members} }}"
    return {f"app/Http/Controllers/{name}.php": code}


def to(method, name=STOCK, uri="/a"):
    return f"Route::get('{uri}', [{name}::class, '{method}']);"


@pytest.mark.parametrize(
    ("routes", "files", "advice"),
    [
        (to("indx"), controller(), "did you mean index()?"),
        (to("indx"), controller(heading=BASE), "did you mean index()?"),
        (f"Route::controller({STOCK}::class)->group(fn () => Route::get('/a', 'indx'));", controller(), "index()?"),
        (to("index", STOCK + "s"), controller(), "did you mean StockController?"),
        (to("index", STOCK.replace("Stock", "stock")), controller(), f"did you mean {STOCK}?"),
        (to("index", "StockController"), controller(), f"did you mean {STOCK}?"),
        ("Route::get('/a', 'StockController@index');", controller(), f"did you mean {STOCK}?"),
        (f"Route::get('/a', {STOCK}::class);", controller(), "did you mean index()?"),
        (to("export"), controller(), "delete the route."),
        (to("index", STOCK.replace("Stock", "Users")), controller(), "delete the route."),
        (to("index"), {FILE: "<?php namespace App; class StockController {}"}, "its namespace or its class name."),
        (to("index"), controller("protected function index() {}"), "Make the method public."),
        (to("index"), controller("private static function index() {}", BASE), "Make the method public."),
    ],
)
def test_real_laravel_answers_500_until_the_name_is_right(audit, tmp_path, routes, files, advice):
    app = real_app(tmp_path / "bad", web=routes, files=files)
    report = audit(app.root)
    [finding] = report.findings

    assert (finding.rule, str(finding.severity), report.blind_spots) == (RULE, "error", ())
    assert advice in finding.advice
    assert replay(app, finding.witness) == predicted(finding.witness)
    assert replay(real_app(tmp_path / "good", web=to("index"), files=controller()), finding.witness) == [PASSES]


@pytest.mark.parametrize(
    ("files", "boot"),
    [
        (controller("function SHOW() {}"), ""),
        (controller("protected function show() {}", BASE), ""),
        (controller("function __call($name, $arguments) {}"), ""),
        (controller("function callAction($name, $arguments) {}", BASE), ""),
        (controller("use \\Acme\\Shows;"), ""),
        (controller("", "extends Base") | controller("function show() {}", name="Base"), ""),
        (
            controller("use Lists { index as show; }") | {"app/Http/Controllers/Lists.php": TRAIT},
            "",
        ),
        (
            controller("use Lists { show as public; }")
            | {"app/Http/Controllers/Lists.php": TRAIT.replace("function index", "private function show")},
            "",
        ),
        (controller(name="Other"), f"$this->app->bind(\\{STOCK}::class, \\App\\Http\\Controllers\\Other::class);"),
        (controller(name="Other") | {".gitignore": "/app/Http/Controllers/Stock*\n"}, ""),
    ],
)
def test_an_action_that_is_or_may_be_there(audit, files, boot):
    assert audit(to("show"), files=files, boot=boot).summary == []


def test_a_missing_class_gives_one_finding(audit):
    [finding] = audit(to("a") + to("b", uri="/b") + f"Route::resource('c', {STOCK}::class);").findings

    assert "GET /a (with 8 more routes)" in finding.message


def test_a_missing_namespace_gives_one_finding(audit):
    routes = "Route::get('/a', 'StockController@index'); Route::get('/b', 'SaleController@index');"
    [finding] = audit(routes, files=controller() | controller(name="SaleController")).findings

    assert "Route::namespace('App\\Http\\Controllers')" in finding.advice


@pytest.mark.parametrize(("picked", "severity"), [("", "note"), ("->only('index', 'show')", "error")])
def test_unwritten_methods_of_a_resource(audit, picked, severity):
    [finding] = audit(f"Route::resource('stock', {STOCK}::class){picked};", files=controller()).findings

    assert str(finding.severity) == severity


def test_a_route_under_an_undecided_condition_is_a_note(audit):
    assert [row[:2] for row in audit(f"if (time() > 5) {{ {to('a')} }}").summary] == [(RULE, "note")]


@pytest.mark.parametrize(
    ("routes", "written"),
    [
        ("require __DIR__.'/admin.php';", "/admin.php"),
        ("include __DIR__.'/admin.php';", "/admin.php"),
        ("Route::prefix('a')->group(base_path('routes/admin.php'));", "routes/admin.php"),
    ],
)
def test_a_moved_route_file_stops_the_real_app(audit, tmp_path, routes, written):
    app = real_app(tmp_path, web=routes, files={"routes/parts/admin.php": "<?php\n"})
    report = audit(app.root)

    assert (report.summary, report.blind_spots) == ([(RULE, "error", written)], ())
    assert report.findings[0].advice.endswith("did you mean routes/parts/admin.php?")
    assert app.send([Request("/ip")])[0].status == 500
    app.write("routes/admin.php", "<?php\n")
    assert app.send([Request("/ip")])[0].status == 200


def test_a_file_that_with_routing_names(audit):
    assert audit(files={"routes/api.php": None}).summary == [(RULE, "error", "/../routes/api.php")]


@pytest.mark.parametrize(
    "files",
    [
        {".gitignore": "/routes/local.php\n"},
        {".gitignore": "**/local.*\r\n"},
        {"routes/.gitignore": "local.php\n"},
        {"routes/local.php.example": "<?php\n"},
        {"deploy.sh": "cp /etc/shop/routes routes/local.php\n"},
        {"app/Install.php": "<?php file_put_contents(base_path('routes/local.php'), '');"},
    ],
)
def test_a_file_that_may_be_made_later_stays_a_blind_spot(audit, files):
    report = audit("require __DIR__.'/local.php';", files=files)

    assert (report.summary, len(report.blind_spots)) == ([], 1)


@pytest.mark.parametrize("condition", ["time() > 5", "file_exists(__DIR__.'/local.php')"])
def test_a_file_that_may_not_be_loaded(audit, condition):
    assert audit(f"if ({condition}) {{ require __DIR__.'/local.php'; }}").summary == []


@pytest.mark.parametrize(
    "code", ["@include __DIR__.'/a.php';", "try { require __DIR__.'/a.php'; } catch (Throwable) {}"]
)
def test_a_failure_that_the_app_allows_for(audit, code):
    assert audit(code).summary == []


def test_the_route_table_still_names_the_missing_file(laraudit, make_app):
    table = laraudit("routes", make_app("require __DIR__.'/local.php';"), "--format", "json").json

    assert len(table["blind_spots"]) == 1


def test_a_renamed_class_is_likelier_than_a_namesake_that_has_its_own_routes(audit):
    code = "<?php namespace App\\Api; class StockController { function index() {} }"
    files = controller(name="StocksController") | {"app/Api/StockController.php": code}
    [finding] = audit(to("index") + to("index", "App\\Api\\StockController", "/b"), files=files).findings

    assert finding.advice.endswith("did you mean StocksController?")


@pytest.mark.parametrize(
    ("written", "declared", "is_suggested"),
    [
        ("editAssessment", "publishAssessment", False),
        ("updateAssessment", "manageAssessments", False),
        ("updateNoteByTestCaseId", "deleteNoteByTestCaseId", False),
        ("setNoteByTestCaseId", "getNoteByTestCaseId", False),
        ("getRunSetByTestCaseId", "getRunByTestCaseId", False),
        ("unlockAccount", "lockAccount", False),
        ("import", "importData", False),
        ("get_ticket", "getTicket", True),
        ("getNptions", "getOptions", True),
        ("shwoOrder", "showOrders", True),
    ],
)
def test_only_a_misspelling_is_suggested(audit, written, declared, is_suggested):
    [finding] = audit(to(written), files=controller(f"function {declared}() {{}}")).findings

    assert finding.advice.endswith(f"did you mean {declared}()?") is is_suggested


def test_a_misnamed_class_behind_a_packages_routes_leaves_the_audit_complete(audit):
    files = {FILE: "<?php namespace Acme; class StockController {}"}
    routes = f"Route::get('/stock', [config('acme.controller', \\{STOCK}::class), 'index']);"
    report = audit(files=files | installed(package("acme/stock", routes)))

    assert [(rule, severity) for rule, severity, _ in report.summary] == [(RULE, "note")]
    assert not report.blind_spots


@pytest.mark.parametrize(
    ("page", "severity"),
    [
        ("", "error"),
        ("{{ route('stock.all') }}", "note"),
        ("<a href='/shop/stock'>\n{{-- route('stock.purge') --}}", "note"),
        ("{{ route('stock.all') }} {{ route('stock.purge', 1) }}", "error"),
        ("{{ route('stock.all') }} fetch(`${base}/stock/${id}/purge`)", "error"),
    ],
)
def test_a_leftover_is_a_note_where_only_its_neighbours_are_linked(audit, page, severity):
    routes = """
        Route::get('/shop/stock', [App\\Stock::class, 'all'])->name('stock.all');
        Route::post('/shop/stock/{id}/purge', [App\\Stock::class, 'purge'])->name('stock.purge');
    """
    files = {"app/Stock.php": "<?php namespace App; class Stock { function all() {} }", "resources/views/a.php": page}

    assert [(rule, found) for rule, found, _ in audit(routes, files=files).summary] == [
        ("missing-route-action", severity)
    ]


SHOP = {"app/Shop.php": "<?php namespace App; class Shop { function index() {} }"}
FORM = {"resources/views/shop/pay.blade.php": "<form action=\"{{ route('pay') }}\">"}
KEEPS = {"resources/views/a.twig": "var payUrl = '{{ route('pay') }}';\n<script src='/js/shop.js'></script>"}
PLAIN = {"resources/js/pay.js": "fetch('/shop/pay');"}


def shows(name):
    return {"app/Pages.php": f"<?php view('menu'); view({name});"}


CALLS = "export const pay = () => fetch('/shop/pay');"


@pytest.mark.parametrize(
    ("files", "severity"),
    [
        ({"resources/js/usePay.js": CALLS, "resources/js/app.js": "import './usePay';"}, "error"),
        ({"resources/js/Pages/Pay.jsx": CALLS}, "error"),
        ({"app/Bill.php": "<?php return ['callback_url' => route('pay')];"}, "error"),
        ({"resources/js/usePay.js": CALLS}, "note"),
        ({"resources/js/usePay.js": CALLS, "resources/js/Modal.vue": "import './usePay';"}, "note"),
        ({"app/Urls.php": "<?php return ['store' => route('pay')];"}, "note"),
        (FORM | shows("'shop.pay'"), "error"),
        (FORM | shows("'shop.' . $step"), "error"),
        (FORM | shows('"$area.pay"'), "error"),
        (FORM | shows("'shop.all'"), "note"),
        (KEEPS | {"public/js/shop.js": "$.post(payUrl);"}, "error"),
        (KEEPS | {"public/js/shop.js": "/* global payUrl */"}, "note"),
        (KEEPS, "error"),
        (PLAIN, "error"),
        (PLAIN | {"webpack.mix.js": "mix.js('resources/js/pay.js', 'public/js')"}, "error"),
        (PLAIN | {"webpack.mix.js": "mix.js('resources/js/app.js', 'public/js')"}, "note"),
    ],
)
def test_only_code_in_use_leads_to_a_route(audit, files, severity):
    routes = r"Route::get('/shop/all', 'App\Shop@index'); Route::post('/shop/pay', 'App\Shop@pay')->name('pay');"
    menu = {"resources/views/menu.blade.php": '<a href="/shop/all">'}

    assert [str(each.severity) for each in audit(routes, files=SHOP | menu | files).findings] == [severity]


def test_a_folder_whose_capitals_differ_from_its_namespace_is_what_to_rename(audit):
    files = {"app/PAY/Bills.php": r"<?php namespace App\Pay; class Bills { function index() {} }"}

    [finding] = audit(r"Route::get('/bills', 'App\Pay\Bills@index');", files=files).findings

    assert finding.advice.startswith("app/PAY/Bills.php declares it. Give that path the capitals")


@pytest.mark.parametrize("name", ["StockController", STOCK + "s"])
def test_a_class_that_lacks_the_method_too_is_not_suggested(audit, name):
    [finding] = audit(to("export", name), files=controller()).of(RULE)

    assert "did you mean" not in finding.advice
    assert (f"{STOCK} does not have it either" in finding.advice) == (name == "StockController")


@pytest.mark.parametrize(
    "files", [controller("function __call($name, $arguments) {}"), controller(heading="extends \\Acme\\Base")]
)
def test_a_class_that_may_have_the_method_is_suggested(audit, files):
    [finding] = audit(to("export", "StockController"), files=files).of(RULE)

    assert f"did you mean {STOCK}?" in finding.advice


def test_a_broken_neighbour_that_nothing_loads_is_no_blind_spot(audit):
    report = audit(to("index", STOCK + "s"), files=controller() | controller("function (", name="Draft"))

    assert "did you mean StockController?" in report.of(RULE)[0].advice
    assert report.blind_spots == ()


def test_a_method_that_has_its_own_route_is_not_suggested(audit):
    [finding] = audit(to("dropUser") + to("dropUsers", uri="/b"), files=controller("function dropUsers() {}")).findings

    assert "did you mean" not in finding.advice


@pytest.mark.parametrize("broken", [to("gone", uri="/a/all"), to("index", STOCK + "s", "/a/all")])
def test_a_route_that_no_request_reaches_does_not_answer_500(audit, broken):
    first = to("index", uri="/a/{id}")
    [hidden] = audit(first + broken, files=controller()).of(RULE)
    [reached] = audit(first + broken + broken.replace("/a/all", "/b"), files=controller()).of(RULE)

    assert (str(hidden.severity), hidden.witness, hidden.subject) == ("note", (), reached.subject)
    assert "Nothing fails yet, as GET /a/{id} is tried first" in hidden.message
    assert (str(reached.severity), reached.message[-22:]) == ("error", "So GET /b answers 500.")
