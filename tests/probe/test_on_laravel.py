"""Real Laravel behind PHP's server, reached directly and through nginx."""

import contextlib

import pytest

from tests.judge import PROXY_ADDRESS, App, laravel_version, nginx

ROUTES = """
    Route::get('/a', fn () => 'a')->middleware('throttle:30,1');
    Route::get('/b', fn () => 'b')->middleware('throttle:60,1');
    Route::get('/apart', fn () => 'c')->middleware('throttle:60,1,apart');
    Route::get('/named', fn () => 'd')->middleware('throttle:named');
    Route::get('/stacked', fn () => 'e')->middleware(['throttle:60,1', 'throttle:40,1']);
    Route::get('/both', fn () => 'f')->middleware(['throttle:60,1', 'throttle:25,1,both']);
    Route::get('/short', fn () => 'g')->middleware('throttle:12,0.25');
    Route::get('/private', fn () => 'h')->middleware(['auth', 'throttle:30,1']);
    Route::post('/login', fn () => redirect('/a'))->middleware('throttle:5,1');
"""
WEB = "Route::get('/page', fn () => 'page')->middleware('throttle:named');"
APPEND, REPLACE = "$proxy_add_x_forwarded_for", "$remote_addr"


@pytest.fixture
def laravel(tmp_path):
    with contextlib.ExitStack() as stack:

        def start(proxies="null", front=None, key="$request->ip()", **parts):
            boot = f"RateLimiter::for('named', fn (Request $request) => Limit::perMinute(30)->by({key}));"
            app = App(tmp_path, ROUTES, web=WEB, boot=boot, proxies=proxies, **parts)
            server = stack.enter_context(app.serve())
            return stack.enter_context(nginx(server, front)).url if front else server.url

        yield start


@pytest.mark.parametrize(
    ("proxies", "front", "verdict"),
    [
        ("null", None, "holds"),
        ("'*'", None, "bypassable"),
        (f"['{PROXY_ADDRESS}']", APPEND, "holds"),
        ("['0.0.0.0/0']", APPEND, "bypassable"),
        ("['0.0.0.0/0']", REPLACE, "holds"),
        ("'*'", REPLACE, "holds"),
    ],
)
def test_a_forged_address(laravel, probe, proxies, front, verdict):
    probed = probe(f"{laravel(proxies, front)}/a")

    assert probed.verdicts == [verdict, "same-bucket"]
    assert probed.code == (verdict == "bypassable")


def test_the_wildcard_behind_an_appending_proxy_depends_on_the_release(laravel, probe):
    every_hop = [int(number) for number in laravel_version().split(".")[:2]] >= [13, 20]
    probed = probe(laravel("'*'", APPEND) + "/a")

    assert probed.verdicts[0] == ("bypassable" if every_hop else "holds")


def test_a_second_run_within_the_window_is_still_right(laravel, probe):
    url = laravel("'*'") + "/a"
    first, second = probe(url), probe(url)

    assert (
        first["forwarded-for"]["trail"]
        == "plain 29, 28; forged 29, 28; another forged 29; plain 27; forged 27; plain 26"
    )
    assert second.verdicts == ["bypassable", "same-bucket"]


@pytest.mark.parametrize("header", ["Forwarded", "X-Real-IP", "CF-Connecting-IP"])
def test_a_limiter_that_reads_another_header(laravel, probe, header):
    probed = probe(laravel(key=f"$request->header('{header}', $request->ip())", front=REPLACE) + "/named")

    assert probed.verdicts == ["bypassable", "same-bucket"]
    assert f"in {header} gets" in probed["forwarded-for"]["message"]


@pytest.mark.parametrize("front", [None, APPEND])
@pytest.mark.parametrize(
    ("key", "verdict"), [("$request->ip()", "same-bucket"), ("$request->session()->getId()", "fresh-bucket")]
)
def test_another_cookie(laravel, probe, front, key, verdict):
    probed = probe(f"{laravel(key=key, front=front)}/page")

    assert probed.verdicts == ["holds", verdict]
    assert probed.code == (verdict == "fresh-bucket")


@pytest.mark.parametrize(
    ("path", "other", "front", "verdict"),
    [
        ("/a", "/b", None, "shared"),
        ("/a", "/b", APPEND, "shared"),
        ("/a", "/apart", None, "separate"),
        ("/a", "/named", APPEND, "separate"),
        ("/a", "/stacked", None, "shared"),
        ("/stacked", "/a", None, "shared"),
        ("/stacked", "/apart", None, "separate"),
        ("/apart", "/stacked", None, "separate"),
        ("/b", "/both", None, "shared"),
        ("/both", "/b", None, "shared"),
    ],
)
def test_two_routes(laravel, probe, path, other, front, verdict):
    url = laravel(front=front)
    probed = probe(url + path, "--other", url + other)

    assert probed.verdicts == ["holds", "same-bucket", verdict]
    assert probed.code == (verdict == "shared")


def test_a_small_allowance_on_the_other_route_is_not_used_up(laravel, probe):
    url = laravel()
    probed = probe(f"{url}/b", "--other", f"{url}/login", "--other-method", "post")

    assert probed.verdicts == ["little-left", "little-left", "shared"]
    assert probe(f"{url}/login", "--method", "POST")["forwarded-for"]["readings"][0]["status"] == 302


def test_forged_requests_do_not_count_against_a_small_shared_allowance(laravel, probe):
    url = laravel("'*'", api="Route::get('/verify', fn () => 'v')->middleware('throttle:6,1');")

    assert probe(f"{url}/b", "--other", f"{url}/api/verify").verdicts == ["bypassable", "little-left", "shared"]


def test_a_login_with_five_attempts_is_enough_to_show_a_bypass(laravel, probe):
    url = laravel("'*'")
    probed = probe(f"{url}/login", "--method", "POST")

    assert probed.verdicts == ["bypassable", "same-bucket"]
    assert probed.json["notes"][0].endswith(f"probe {url}/a")


@pytest.mark.parametrize("front", [None, APPEND])
def test_the_boundary_and_a_fixed_window(laravel, probe, front):
    probed = probe(f"{laravel(front=front)}/short", "--exhaust")

    assert probed.verdicts[2:] == ["exact", "fixed"]
    assert probed["boundary"]["passed"] == 12


@pytest.mark.parametrize(
    ("limit", "verdict", "passed"), [(40, "off", 20), (5, "off", 2), (4, "off", 2), (2, "ambiguous", None)]
)
def test_stacked_throttles_pass_half_of_their_limit(laravel, probe, limit, verdict, passed):
    url = laravel(api=f"Route::get('/x', fn () => 'x')->middleware(['throttle:60,9', 'throttle:{limit},9']);")
    probed = probe(f"{url}/api/x", "--exhaust")

    assert probed.verdicts[2:] == [verdict, "cap"]
    assert probed["boundary"]["passed"] == passed


def test_the_array_store_never_counts(laravel, probe):
    probed = probe(f"{laravel(dotenv={'CACHE_DRIVER': 'array'})}/a", "--exhaust")

    assert probed.verdicts == ["counter-stuck", "counter-stuck", "off", "counter-stuck"]
    assert "array" in probed["forwarded-for"]["message"]


def test_a_route_behind_auth(laravel, probe):
    url = laravel("'*'") + "/private"
    guest, user = probe(url), probe(url, "--header", "X-Judge-User: 7")

    assert (guest.verdicts, guest.code) == (["no-headers"] * 2, 2)
    assert "--header" in guest["cookie"]["message"]
    assert user.verdicts == ["holds", "same-bucket"]
    assert "guest route" in user.json["notes"][0]
