"""The HTML report in a real browser."""

import shutil

import pytest

from tests.judge import need
from tests.support.apps import build_app
from tests.support.route_snippets import get, stack

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    need("chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        yield chromium
        chromium.close()


@pytest.fixture
def view(browser, laraudit, tmp_path):
    """Opens an app's report. Any further request, script error or console message fails the test."""
    events, pages = [], []

    def run(app, *arguments, fragment="", **options):
        file = tmp_path / f"report{len(pages)}.html"
        laraudit("check", app, "--format", "html", "--output", file, *arguments)
        page = browser.new_page(**options)
        pages.append(page)
        page.on("request", lambda request: request.url.partition("#")[0] == file.as_uri() or events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", lambda error: events.append(error))
        page.goto(file.as_uri() + fragment)
        return page

    yield run
    for page in pages:
        page.close()
    assert events == []


@pytest.fixture
def shop(make_app):
    return make_app("""
        Route::get('/about', 'C@a')->name('company');
        Route::get('/export', 'C@b')->middleware('throttle:100,1');
        Route::get('/search', 'C@c')->middleware('throttle:30,1');
        Route::get('/upload', 'C@d')->middleware('throttle:5,1,upload');
    """)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """1,200 routes of every kind, twelve shared counters, and faults in several families and environments."""
    methods = ("get", "post", "put", "delete", "any")
    middleware = ([], ["auth"], ["auth", "can:edit"], ["signed"])
    routes = [
        f"Route::{methods[number % 5]}('/posts/{number}', fn () => 1)->middleware({middleware[number % 4]});\n"
        for number in range(1200 - 35)
    ]
    routes += (get(f"shared/{n}/{limit}", f"throttle:{limit},1,p{n}") for n in range(11) for limit in (10, 60))
    routes += (stack(f"stacked/{n}", 10 + n) for n in range(12))
    routes.append("Route::post('/login', fn (Request $r) => Auth::attempt($r->only('email', 'password')));")
    files = {
        ".env.production": "APP_ENV=production\nAPP_DEBUG=true\nSESSION_LIFETIME=30\n",
        ".env.staging": "APP_ENV=staging\nCACHE_STORE=array\n",
    }
    return build_app(tmp_path_factory.mktemp("large"), "".join(routes), proxies="'*'", files=files)
