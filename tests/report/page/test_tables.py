"""The routes and the settings."""

from tests.support.route_snippets import get


def paths(page, table="#routes"):
    return page.locator(f"{table} tbody:not([hidden]) code").all_text_contents()


def lines(page, rows):
    return [" ".join(each.split()) for each in page.locator(rows).all_inner_texts()]


def test_each_filter_keeps_the_routes_that_json_gives(view, laraudit, large):
    routes, page = laraudit("routes", large, "--format", "json").json["apps"][0]["routes"], view(large)
    wanted = [
        ("Method", "POST", lambda route: "POST" in route["methods"]),
        ("Method", "PATCH", lambda route: "PATCH" in route["methods"]),
        ("Access", "Open to anyone", lambda route: route["access"]["caller"] == "guest"),
        ("Access", "Signed-in users", lambda route: route["access"]["caller"] == "signed_in"),
        ("Access", "Needs an ability or a role", lambda route: route["access"]["abilities"]),
        ("Access", "Needs a signature", lambda route: route["access"]["signature"]),
        ("Limit", "Throttled", lambda route: route["throttles"]),
    ]

    for menu, label, keeps in wanted:
        expected = sorted(f"/{route['uri']}" for route in routes if keeps(route))
        page.get_by_label(menu, exact=True).select_option(label=f"{label} ({len(expected)})")
        assert paths(page) == expected
        assert page.locator(".routes output").inner_text() == f"{len(expected)} of 1200"
        page.get_by_label(menu, exact=True).select_option("")


def test_a_search_for_a_method_finds_the_routes_that_take_it(view, make_app):
    routes = "Route::any('/any', fn () => 1); Route::post('/form', fn () => 1); Route::get('/posts', fn () => 1);"
    page = view(make_app(routes + "Route::post('/limited', fn () => 1)->middleware('throttle:5');"))
    page.get_by_label("Limit").select_option("open")

    page.get_by_label("Search routes").fill("POST")
    assert paths(page) == ["/any", "/form"]
    page.get_by_label("Search routes").fill("post")
    assert paths(page) == ["/any", "/form", "/posts"]
    page.get_by_label("Search routes").fill("ANY")
    assert paths(page) == ["/any"]


def test_routes_are_found_by_name(view, shop):
    page = view(shop)

    page.get_by_label("Search routes").press_sequentially("COMPANY /ab")

    assert paths(page) == ["/about"]


def test_each_counter_leads_to_as_many_routes_as_it_says(view, large):
    page = view(large)
    links = page.locator(".counter:visible a[data-filter]").all()

    assert len(links) > 10
    for link in (links[0], links[-1]):
        link.click()
        assert f"{len(paths(page))} routes" == link.inner_text()


def test_back_restores_the_filter(view, shop):
    page = view(shop)
    page.get_by_label("Search routes").fill("/e")
    page.get_by_label("Limit").select_option("throttled")
    page.locator(".routes tbody a:visible").first.click()
    page.locator(".counter").get_by_text("2 routes").first.click()
    assert paths(page) == ["/export", "/search"]

    page.go_back()
    page.go_back()
    page.wait_for_selector(".routes output >> text=1 of 4")
    page.goto("about:blank")
    page.go_back()

    assert (paths(page), page.get_by_label("Limit").input_value()) == (["/export"], "throttled")


def test_limits_sort_by_rate_with_the_unthrottled_last(view, make_app):
    page = view(
        make_app(get("a") + get("b", "throttle:10,1,b") + get("c", "throttle:100,60,c") + get("d", "throttle:9,1,d"))
    )

    page.get_by_role("button", name="Declared").press("Enter")
    assert paths(page) == ["/c", "/d", "/b", "/a"]
    page.get_by_role("button", name="Declared").press("Enter")
    assert paths(page) == ["/b", "/d", "/c", "/a"]


def test_a_counters_link_stays_in_its_own_app(view, shop, clash):
    page = view(shop.parent)

    page.locator(".counter:visible a[data-filter]").last.click()

    assert page.locator("#counters .app").all_inner_texts() == [shop.name, clash.name]
    assert page.url.endswith("#routes-2")
    assert (len(paths(page, "#routes-1")), paths(page, "#routes-2")) == (4, ["/instant/{term}", "/search"])


def test_guests_and_signed_in_users_have_a_labelled_line_each(view, make_app):
    page = view(make_app(get("a", "throttle:10|60,1") + get("b", "auth", "can:edit")))

    assert lines(page, ".routes tbody tr") == [
        "GET /a anyone 10/min guests 10 address own",
        "60/min signed-in users 60 user own",
        "GET /b signed in needs Authorize:edit no throttle",
    ]


def test_a_setting_has_its_value_and_origin_in_each_environment(view, large):
    page = view(large)
    page.get_by_label("Search settings").fill("session.lifetime")

    assert lines(page, ".settings tbody tr:visible") == [
        "session.lifetime 30 .env.production .env.production:3 SESSION_LIFETIME → default config",
        "120 .env.staging, defaults default config (no SESSION_LIFETIME)",
    ]
    page.locator(".settings").get_by_label("Environment").select_option(index=2)
    assert lines(page, ".settings tbody tr:visible") == [
        "session.lifetime 120 .env.staging, defaults default config (no SESSION_LIFETIME)"
    ]


def test_a_faulty_setting_leads_to_its_finding(view, large):
    page = view(large)

    page.locator(".settings tbody", has_text="app.debug").get_by_role("link").click()

    assert page.locator(":target .primary mark").inner_text() == "APP_DEBUG=true"


def test_settings_show_no_secret_and_only_the_connections_in_use(laraudit, make_app):
    env = "APP_KEY=base64:plantedA\nAPP_PREVIOUS_KEYS=plantedB\nAPP_URL=https://me:plantedC@shop.test\n"
    env += "QUEUE_CONNECTION=sqs\nAWS_SECRET_ACCESS_KEY=plantedD\nBEANSTALKD_QUEUE_HOST=plantedE\n"

    page = laraudit("check", make_app(files={".env.production": env}), "--format", "html").stdout

    assert "queue.connections.sqs.secret" in page.replace("<wbr>", "")
    assert "planted" not in page
