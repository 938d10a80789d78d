"""The HTML report in a real browser."""

import shutil

import pytest

from auditor.report.formats import html
from tests.judge import need
from tests.support.route_snippets import group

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

    def run(app, **options):
        file = tmp_path / "report.html"
        laraudit("check", app, "--format", "html", "--output", file)
        page = browser.new_page(**options)
        pages.append(page)
        page.on("request", lambda request: request.url == file.as_uri() or events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", lambda error: events.append(error))
        page.goto(file.as_uri())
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


def paths(page):
    return page.locator("#routes tbody tr:visible code").all_inner_texts()


def test_the_whole_report_is_there_without_javascript(view, showcase):
    page = view(showcase, java_script_enabled=False)

    sections = [section.get_attribute("id") for section in page.locator("main > section").all()]
    assert sections == ["verdict", "counters", "way-in", "findings", "routes", "blind-spots", "rules"]
    assert page.locator("#verdict h2").inner_text() == "2 problems to fix"
    assert page.locator(".first li").count() == 2
    assert page.locator(".counter .ceiling b").first.inner_text() == "30"
    finding = page.locator(".finding", has_text="allows 30 a minute, but").first
    if finding.get_attribute("open") is None:
        finding.locator("summary").click()
    assert finding.locator(".primary mark").inner_text() == "'throttle:30,1'"
    assert "curl" in finding.locator(".steps pre").first.inner_text()
    assert "prefix" in finding.locator(".fix").inner_text()
    assert "/search" in paths(page)
    assert not page.locator(".tools").is_visible()


def test_bars_are_drawn_to_scale(view, shop):
    page = view(shop)

    strict, loose = (bar.bounding_box()["width"] for bar in page.locator(".bar").all())

    assert strict / loose == pytest.approx(30 / 100, abs=0.01)


def test_the_way_in_marks_where_a_forged_address_is_believed(view, make_app):
    trusting, wary = view(make_app(proxies="'*'")), view(make_app())

    assert trusting.locator(".way li:has(strong) > b").all_inner_texts() == ["Laravel"]
    assert wary.locator(".way").count() > 0
    assert wary.locator(".way strong").count() == 0


def test_the_showcase_is_forged_in_development_only(view, showcase):
    assert view(showcase).locator(".scene:has(strong) h3").all_inner_texts() == [".env.development"]


def test_routes_can_be_searched(view, shop):
    page = view(shop)

    page.get_by_label("Search routes").fill("COMPANY")
    assert paths(page) == ["/about"]
    page.locator(".counter").get_by_text("2 routes").click()
    assert paths(page) == ["/export", "/search"]
    page.get_by_label("Search routes").fill("")
    page.get_by_label("Which routes").select_option("open")
    assert (paths(page), page.locator("output").inner_text()) == (["/about"], "1 of 4")


def test_routes_sort_by_number_with_the_unthrottled_last(view, shop):
    page = view(shop)

    page.get_by_role("button", name="Declared").click()
    assert paths(page) == ["/upload", "/search", "/export", "/about"]
    page.get_by_role("button", name="Declared").click()
    assert paths(page) == ["/export", "/search", "/upload", "/about"]


def test_two_apps_keep_their_counters_and_tables_apart(view, shop, clash):
    page = view(shop.parent)

    assert page.locator("#counters .app").all_inner_texts() == [shop.name, clash.name]
    assert [table.locator("tbody a").all_inner_texts() for table in page.locator(".routes").all()] == [
        ["#1", "#1"],
        ["#2", "#2"],
    ]


def test_every_link_has_its_target(view, showcase):
    links = view(showcase).evaluate("[...document.links].map(a => [a.hash, !!document.querySelector(a.hash)])")

    assert links
    assert [link for link, found in links if not found] == []


def test_nothing_overflows_a_phone(view, make_app):
    long = "a" * 150
    app = make_app(
        f"Route::get('/{long}', 'C@a')->middleware('throttle:3,1');"
        "Route::get('/b', 'C@b')->middleware('throttle:9,1');",
        proxies="'*'",
    )
    page = view(app, viewport={"width": 320, "height": 640})

    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")

    assert page.evaluate(
        "[document.documentElement, document.querySelector('.scroll')].map(e => e.scrollWidth - e.clientWidth)"
    ) == [0, 0]


CONTRAST = """() => {
    const channels = (colour) => colour.match(/[\\d.]+/g).map(Number);
    const light = (colour) => channels(colour).slice(0, 3).map((c) => ((c / 255 + 0.055) / 1.055) ** 2.4)
        .reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
    const behind = (element) => {
        const colour = getComputedStyle(element).backgroundColor;
        return channels(colour)[3] === 0 ? behind(element.parentElement) : colour;
    };
    const ratios = [...document.querySelectorAll("body :not(script)")]
        .filter((element) => [...element.childNodes].some((node) => node.nodeType === 3 && node.data.trim()))
        .map((element) => light(getComputedStyle(element).color) / light(behind(element)));
    return [light(behind(document.body)), Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)))];
}"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_enough_contrast(view, showcase, scheme):
    brightness, contrast = view(showcase, color_scheme=scheme).evaluate(CONTRAST)

    assert (brightness > 0.5) == (scheme == "light")
    assert contrast >= 4.5


def test_print_is_light_and_unfolded(view, crowded):
    page = view(crowded(2, stacked=True), color_scheme="dark", java_script_enabled=False)
    folded = page.evaluate("document.querySelector('.finding:not([open])').offsetHeight")

    page.emulate_media(media="print")

    assert page.evaluate("getComputedStyle(document.body).color") == "rgb(23, 28, 38)"
    assert page.evaluate("document.querySelector('.finding:not([open])').offsetHeight") > 1.5 * folded
    assert not page.locator("nav").is_visible()


def test_only_a_fully_read_app_gets_a_green_verdict(view, make_app, unreadable):
    assert view(make_app()).locator("#verdict.good").count() == 1
    page = view(unreadable)
    assert page.locator("#verdict.good").count() == 0
    assert page.locator("#blind-spots figcaption code").all_inner_texts() == ["routes/web.php:8"]


def test_on_a_crowded_counter_every_finding_is_listed_and_the_first_have_witnesses(view, crowded, monkeypatch):
    monkeypatch.setattr(html, "MAX_IN_FULL", 3)

    page = view(crowded(8, stacked=True))

    counts = [page.locator(f".finding {part}").count() for part in (".primary", ".fix", ".witness")]
    assert counts == [8, 8, 3]


def test_the_other_throttles_of_a_counter_are_listed(view, shop):
    assert view(shop).locator(".finding ul li").all_inner_texts() == [
        "routes/web.php:9 change this to throttle:100,1,export"
    ]


def test_a_folded_finding_takes_one_line(view, make_app):
    line = "Route::get('/%s/bb/cc/dd/ee/ff', 'C@a')->middleware('throttle:%d,1');\n"
    page = view(
        make_app(group("throttle:99,1", line % ("a", 5), line % ("b", 9))), viewport={"width": 900, "height": 800}
    )

    pieces = page.locator(".finding:not([open]) > summary code").evaluate_all(
        "all => all.flatMap(code => [...code.getClientRects()].map(box => Math.round(box.top)))"
    )

    assert max(pieces) - min(pieces) < 5
