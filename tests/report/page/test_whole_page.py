"""What holds for the whole page: with no script, on a phone, by keyboard and on paper."""

import pytest

from tests.support.apps import write_files


def test_the_whole_report_is_there_without_javascript(view, showcase):
    page = view(showcase, java_script_enabled=False)

    sections = [section.get_attribute("id") for section in page.locator("main > section").all()]
    assert " ".join(sections) == "verdict findings counters way-in coverage blind-spots routes settings rules"
    assert page.locator("#verdict h2").inner_text() == "2 problems to fix"
    assert page.locator(".first li").count() == 2
    assert page.locator(".counter .ceiling b").first.inner_text() == "30"
    finding = page.locator(".finding", has_text="allows 30 a minute, but").first
    if finding.get_attribute("open") is None:
        finding.locator("summary").click()
    assert finding.locator(".primary mark").inner_text() == "'throttle:30,1'"
    assert "curl" in finding.locator(".steps pre").first.inner_text()
    assert "prefix" in finding.locator(".fix").inner_text()
    assert "/search" in page.locator("#routes").inner_text()
    assert "app.debug" in page.locator("#settings").inner_text()
    assert page.locator("input:visible, select:visible, button:visible").count() == 0


def test_every_link_has_one_target(view, large):
    page = view(large)

    ids = page.evaluate("[...document.querySelectorAll('[id]')].map(each => '#' + each.id)")

    assert len(ids) == len(set(ids))
    assert set() < set(page.evaluate("[...document.links].map(a => a.getAttribute('href'))")) <= set(ids)


@pytest.mark.parametrize("width", [320, 720, 850])
def test_nothing_overflows_a_small_screen(view, make_app, width):
    long = "a" * 150
    app = make_app(
        f"Route::get('/{long}', 'C@a')->middleware('throttle:3,1');"
        "Route::get('/b', 'C@b')->middleware('throttle:9,1');",
        proxies="'*'",
        files={f".env.{long}": f"APP_URL=https://{long}.test"},
    )
    page = view(app, viewport={"width": width, "height": 640})

    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")

    assert page.evaluate(
        "[document.documentElement, ...document.querySelectorAll('.scroll')].map(e => e.scrollWidth - e.clientWidth)"
    ) == [0, 0, 0]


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
def test_all_text_has_enough_contrast(view, large, scheme):
    brightness, contrast = view(large, color_scheme=scheme).evaluate(CONTRAST)

    assert (brightness > 0.5) == (scheme == "light")
    assert contrast >= 4.5


def test_print_is_light_and_unfolded(view, crowded):
    page = view(crowded(2, stacked=True), color_scheme="dark", java_script_enabled=False)
    folded = page.evaluate("document.querySelector('.finding:not([open])').offsetHeight")

    page.emulate_media(media="print")

    assert page.evaluate("getComputedStyle(document.body).color") == "rgb(23, 28, 38)"
    assert page.evaluate("document.querySelector('.finding:not([open])').offsetHeight") > 1.5 * folded
    assert not page.locator("nav").is_visible()


def test_paper_has_what_a_filter_hides(view, large):
    page = view(large)
    parts = (".finding", ".routes tbody", ".settings tbody tr", ".counter")
    everything = [page.locator(part).count() for part in parts]
    for noun in ("findings", "routes", "settings"):
        page.get_by_label(f"Search {noun}").fill("nothing has this")

    page.emulate_media(media="print")

    shown = "all => all.filter(each => each.checkVisibility()).length"
    assert [page.locator(part).evaluate_all(shown) for part in parts] == everything


COVERED = """() => {
    const focused = document.activeElement, box = focused.getClientRects()[0];
    const bar = document.elementFromPoint(box.left + 2, box.top + 2)?.closest("nav, thead");
    return !focused.matches(".scroll") && (box.top < 0 || (bar && !bar.contains(focused))) ? focused.outerHTML : null;
}"""


@pytest.mark.parametrize("start", [".routes tbody a", ".finding:visible summary"])
def test_no_sticky_bar_covers_the_focus(view, large, start):
    page = view(large, viewport={"width": 1100, "height": 500})
    page.locator(start).last.focus()

    for _ in range(45):
        page.keyboard.press("Shift+Tab")
        assert page.evaluate(COVERED) is None


def test_the_page_names_no_folder_of_this_machine(laraudit, make_app, tmp_path):
    routes = "Route::get(__DIR__, fn () => 1)->middleware('throttle:'.base_path());\nrequire base_path('gone.php');"
    session = "<?php return ['driver' => 'file', 'domain' => storage_path()];"
    make_app(routes, files={"config/session.php": session})
    make_app(files={"composer.lock": "{"})
    outside = write_files(tmp_path / "auditor", {"live.env": "APP_DEBUG=true", "settings.toml": "exclude = ['x']"})

    for options in ((), ("--env-file", outside / "live.env"), ("--config", outside / "settings.toml")):
        page = laraudit("check", tmp_path, "--format", "html", *options).stdout
        assert "<h1>" in page
        assert str(tmp_path.parent) not in page
