"""The list of findings: its filters, its links and its commands."""

from collections import Counter

import pytest

from auditor.report.page import findings
from tests.support.route_snippets import get, stack


def shown(page):
    ids = page.locator(".finding").evaluate_all("all => all.filter(e => e.checkVisibility()).map(e => e.id)")
    return {each.removeprefix("finding-") for each in ids}


def test_each_filter_keeps_the_findings_that_json_gives(view, check, large):
    found, page = check(large).json["findings"], view(large)
    section = page.locator("#findings")
    wanted = {
        "Severity": {
            "Errors": lambda each: each["severity"] == "error",
            "Warnings": lambda each: each["severity"] == "warning",
        },
        "Family": {"Proxy trust": lambda each: "proxy" in each["rule"] or "forwarded" in each["rule"]},
        "Environment": {".env.staging": lambda each: ".env.staging" in each["environments"]},
    }

    for menu, choices in wanted.items():
        for label, keeps in choices.items():
            expected = {each["fingerprint"] for each in found if keeps(each)}
            section.get_by_label(menu).select_option(label=f"{label} ({len(expected)})")
            assert set() < shown(page) == expected < {each["fingerprint"] for each in found}
            assert section.locator("output").inner_text() == f"{len(expected)} of {len(found)}"
            assert section.locator(".group:visible:not(:has(.finding:visible))").count() == 0
        section.get_by_role("button", name="Clear").click()


def test_the_counts_agree_with_json(view, check, large):
    found, page = check(large).json["findings"], view(large)

    assert Counter(page.locator(".finding > summary .badge").all_text_contents()) == Counter(
        each["severity"] for each in found
    )
    assert page.locator("nav b").first.inner_text() == str(len(found))


def test_filters_combine_with_a_search(view, large):
    page = view(large)

    page.get_by_label("Search findings").fill("STACKED-throttle /stacked/11 ")
    assert len(shown(page)) == 1
    page.get_by_label("Family").select_option("exposure")
    assert shown(page) == set()


def test_a_search_finds_the_other_lines_of_a_finding(view, make_app):
    page = view(make_app(get("a", "throttle:30,1"), api=get("b", "throttle:60,1")))

    for words in ("routes/api.php", "throttle:60,1,api-b"):
        page.get_by_label("Search findings").fill(words)
        assert len(shown(page)) == 1


def test_a_family_in_the_verdict_leads_to_its_findings(view, large):
    page = view(large)

    page.locator(".families").get_by_text("Named limiters and logins").click()
    assert page.locator(".group:visible header a[href^='#rule']").all_inner_texts() == ["unthrottled-login"]
    page.go_back()
    page.wait_for_selector(".group:visible >> text=debug-enabled")


def test_every_family_that_has_a_link_has_a_choice(view, make_app):
    unchecked = "$middleware->validateCsrfTokens(except: ['*']);"
    page = view(make_app("Route::post('/pay', fn () => 1)->middleware('auth');", middleware=unchecked))

    page.locator(".families").get_by_text("Requests from other sites").click()

    assert page.get_by_label("Family").input_value() == "cross-site"
    assert len(shown(page)) == 1


@pytest.mark.parametrize("script", [True, False])
def test_a_link_from_an_earlier_report_opens_the_same_finding(view, check, crowded, script):
    app = crowded(9, stacked=True)
    [last] = (
        each for each in check(app).json["findings"] if each["message"].startswith("Each request to GET /page/00008 ")
    )
    routes = app / "routes/web.php"
    routes.write_text(routes.read_text().replace("Route::get", stack("new", 1) + "Route::get", 1))

    page = view(app, fragment=f"#finding-{last['fingerprint']}", java_script_enabled=script)

    target = page.locator(".rest .finding:target")
    assert "GET\xa0/page/00008 " in target.locator("summary").inner_text()
    assert target.locator(".fix").evaluate("fix => fix.checkVisibility()")
    assert 0 <= target.bounding_box()["y"] < 200


def test_a_link_shows_a_finding_that_a_filter_hides(view, large):
    page = view(large)
    page.get_by_label("Search findings").fill("nothing has this")

    page.locator(".first a").first.click()

    page.wait_for_selector(".finding[open]:target")
    assert page.get_by_label("Search findings").input_value() == ""
    assert 0 <= page.locator(":target").bounding_box()["y"] < 200


def test_back_to_a_finding_keeps_the_filter_that_was_set_there(view, clash):
    page = view(clash)
    page.locator(".first a").click()
    page.get_by_label("Search findings").fill("nothing has this")
    page.get_by_role("link", name="Settings").click()

    page.go_back()
    assert (page.get_by_label("Search findings").input_value(), shown(page)) == ("nothing has this", set())
    page.locator(".first a").click()
    assert len(shown(page)) == 1


def test_a_command_is_copied_and_its_variables_come_first(view, check, clash):
    page = view(clash, permissions=["clipboard-read", "clipboard-write"])

    page.get_by_role("button", name="Copy").first.press("Enter")

    page.wait_for_selector("text=Copied")
    assert page.evaluate("navigator.clipboard.readText()") == check(clash).json["findings"][0]["witness"][0]["curl"]
    assert page.locator(".witness p:has(+ .steps)").inner_text().startswith("First set URL to the app's address.")


def test_without_a_clipboard_the_command_is_selected(view, clash):
    page = view(clash)
    page.evaluate("delete Navigator.prototype.clipboard")

    page.get_by_role("button", name="Copy").first.click()

    assert page.evaluate("getSelection().toString()").strip() == page.locator(".command pre").first.inner_text()


def test_on_a_crowded_counter_every_finding_is_listed_and_the_first_have_witnesses(view, crowded, monkeypatch):
    monkeypatch.setattr(findings, "MAX_IN_FULL", 3)

    page = view(crowded(8, stacked=True))

    counts = [page.locator(f".finding {part}").count() for part in (".primary", ".fix", ".witness")]
    assert counts == [3, 8, 3]


def test_the_other_throttles_of_a_counter_are_listed(view, shop):
    assert view(shop).locator(".finding ul li").all_inner_texts() == [
        "routes/web.php:9 change this to throttle:100,1,export"
    ]


def test_a_later_finding_of_a_group_takes_one_line(view, crowded):
    page = view(crowded(2, stacked=True), viewport={"width": 900, "height": 800})

    pieces = page.locator(".finding:not([open]) > summary code").evaluate_all(
        "all => all.flatMap(code => [...code.getClientRects()].map(box => Math.round(box.top)))"
    )

    assert max(pieces) - min(pieces) < 5
