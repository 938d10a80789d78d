"""Shared counters and the way in."""

import pytest

from tests.support.route_snippets import get, group


def test_bars_are_drawn_to_scale(view, shop):
    page = view(shop)

    strict, loose = (bar.bounding_box()["width"] for bar in page.locator(".bar").all())

    assert strict / loose == pytest.approx(30 / 100, abs=0.01)


def test_a_stacked_throttle_has_the_ceiling_of_its_finding_and_of_the_table(view, make_app):
    page = view(make_app(group("throttle:60,1", get("a", "throttle:10,1"), get("b"), get("c", "throttle:16,1"))))

    assert page.locator(".ceiling b").inner_text() == "5"
    assert page.locator(".routes .real").all_inner_texts() == ["5", "5", "5"]
    assert page.locator(".counter > p").first.inner_text().startswith("The lowest limit here is 10.")
    assert " 5 " in page.locator(".message", has_text="/a is counted twice").inner_text()
    assert [" ".join(each.split()) for each in page.locator(".tier").all_inner_texts()] == [
        "GET /a refuses first 10 a minute counted twice, so 5 get through",
        "GET /c 16 a minute counted twice, so 8 get through",
        "GET /b 60 a minute",
    ]


def test_a_store_that_keeps_no_count_does_not_hide_a_stack(view, make_app):
    routes = group("throttle:60,1", get("a", "throttle:10,1"), get("b"))
    page = view(make_app(routes, files={".env.production": "CACHE_STORE=array"}))

    assert page.locator(".ceiling b").text_content() == "5"
    assert "In .env.production the store keeps no count" in page.locator(".counter").text_content()


def test_a_tighter_limit_on_another_counter_is_not_this_ones_ceiling(view, make_app):
    page = view(make_app(group("throttle:60,1", get("a", "throttle:3,1,own"), get("b"))))

    assert page.locator(".ceiling b").text_content() == "60"
    assert page.get_by_text("refuses first").count() == 0


def test_counters_with_no_finding_are_folded_until_a_link_leads_there(view, make_app):
    quiet = group("throttle:5,1,quiet", get("c"), get("d"))
    page = view(make_app(quiet + get("a", "throttle:30,1") + get("b", "throttle:60,1")))

    assert page.locator(".counter:visible h3").all_inner_texts() == ["#1 Plain throttles, by user or address"]
    assert page.locator(".quiet > summary").inner_text().endswith("with no finding")
    page.locator(".routes tbody", has_text="/c").locator("a").first.click()
    page.wait_for_selector(".quiet[open] .counter:target")


def test_a_counter_whose_limit_has_a_finding_is_not_folded(view, make_app):
    limiter = "RateLimiter::for('api', fn () => Limit::perMinute(5));"
    page = view(make_app(group("throttle:api", get("a"), get("b")), boot=limiter))

    page.locator(".counter").get_by_text("see the finding").click()

    assert page.locator(".quiet").count() == 0
    assert page.locator(".group:has(:target) header a").inner_text() == "unkeyed-limiter"


def test_a_title_has_no_number_to_tell_it_apart(view, laraudit, make_app):
    limiter = "RateLimiter::for('api', fn () => [Limit::perMinute(5)->by('a'), Limit::perDay(9)->by('b')]);"
    app = make_app(group("throttle:api", get("a"), get("b")), boot=limiter)

    assert laraudit("routes", app, "--format", "json").json["apps"][0]["counters"][1]["id"].endswith(" (2)")
    assert view(app).locator(".counter h3").all_text_contents() == [
        f"#{n} Limiter api, for everyone together" for n in (1, 2)
    ]


def test_a_counter_of_another_environment_says_so_and_leads_to_no_table(view, make_app):
    routes = (
        get("a", "throttle:60,1,x") + "Route::get('/b', fn () => 1)->middleware('throttle:5,1,'.config('app.name'));"
    )
    files = {".env.production": "APP_ENV=production", ".env.staging": "APP_ENV=staging\nAPP_NAME=x"}

    page = view(make_app(routes, files=files))

    assert page.locator(".counter figcaption small").first.inner_text() == "2 routes, in .env.staging · see the finding"
    assert page.locator(".routes tbody a").count() == 0


def test_the_way_in_marks_where_a_forged_address_is_believed(view, make_app):
    trusting, wary = view(make_app(proxies="'*'")), view(make_app())

    assert trusting.locator(".way li:has(strong) > b").all_inner_texts() == ["Laravel"]
    assert wary.locator(".way").count() > 0
    assert wary.locator(".way strong").count() == 0


def test_the_showcase_is_forged_in_development_only(view, showcase):
    assert view(showcase).locator(".scene:has(strong) h3").all_inner_texts() == [".env.development"]
