"""What the evaluator knows and does not know, as an audit shows it."""

import pytest


@pytest.mark.parametrize(
    ("routes", "cause"),
    [
        ("require base_path('vendor/acme/shop/routes.php');", "vendor/"),
        ("for ($page = 1; $page <= Book::pages(); $page++) Route::view(\"page/$page\", 'v');", "Book::pages()"),
    ],
)
def test_the_blind_spot_names_the_cause(audit, routes, cause):
    (spot,) = audit(routes).blind_spots

    assert cause in spot.reason


def test_composers_autoloader_hides_nothing(audit):
    assert not audit("require base_path('vendor/autoload.php');").blind_spots


@pytest.mark.parametrize(("before", "uri"), [("", "a"), ("end($pages);", "{?}")])
def test_current_is_known_until_the_cursor_may_have_moved(audit, before, uri):
    (route,) = audit(f"$pages = ['a', 'b']; {before} Route::view(current($pages), 'v');").site.app.routes

    assert route.uri == uri


def test_an_element_of_a_guests_user_is_a_use_of_null(audit):
    limiter = "RateLimiter::for('x', fn ($request) => Limit::perMinute(5)->by($request->user()['id']));"

    report = audit("Route::view('a', 'v')->middleware('throttle:x');", boot=limiter)

    assert report.summary == [("limiter-null-user", "error", "$request->user()['id']")]


@pytest.mark.parametrize("path", ["routes/vendor/web.php", "portals/vendor/routes.php"])
def test_a_folder_named_vendor_is_read_unless_it_is_composers(audit, path):
    report = audit(f"require base_path('{path}');", files={path: "<?php Route::view('a', 'v');"})

    assert (report.uris, list(report.blind_spots)) == (["a"], [])


@pytest.mark.parametrize(
    "code",
    [
        "$uri = array_key_first((array) $page);",
        "Acme\\Pages::fill($page); $uri = $page->uri;",
        "(new Acme\\Pages)->fill($page); $uri = $page->uri;",
        "foreach (Acme\\Pages::all() as $each) $page->uri .= 'a'; $uri = $page->uri;",
    ],
)
def test_an_object_of_the_app_is_doubted_as_it_is_in_plain_php(audit, code):
    report = audit(f"class Page {{ public $uri = 'a'; }} $page = new Page; {code} Route::view($uri, 'v');")

    assert "{?}" in report.uris
    assert report.blind_spots
