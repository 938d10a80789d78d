import ipaddress

import pytest

from auditor.probe.spoofing import made_up_addresses
from tests.probe.stand_ins import Limiter, in_turn, left, script

DOCUMENTATION = [ipaddress.ip_network(each) for each in ("192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24")]


def by_header(name):
    return lambda asked: asked.headers[name]


@pytest.mark.parametrize(
    ("key", "with_other", "expected"),
    [
        (None, False, 7),
        (by_header("X-Forwarded-For"), False, 9),
        (None, True, 9),
        (lambda asked: asked.path, True, 10),
        (lambda asked: (asked.path, asked.headers["CF-Connecting-IP"], asked.headers["Cookie"]), True, 15),
    ],
)
def test_the_default_run_sends_about_a_dozen_gets_to_the_given_urls(serve, probe, key, with_other, expected):
    server = serve(Limiter(key=key))
    probed = probe(f"{server.url}/a?page=1", *(["--other", f"{server.url}/b"] if with_other else []))

    assert len(server.asked) == probed.json["requests"] == expected
    assert {(asked.method, asked.path) for asked in server.asked} <= {("GET", "/a?page=1"), ("GET", "/b")}


@pytest.mark.parametrize("limit", [2, 3, 5, 10])
@pytest.mark.parametrize("key", [None, by_header("X-Forwarded-For"), lambda asked: asked.path])
def test_the_allowance_is_never_used_up(serve, probe, limit, key):
    limiter = Limiter(limit, key=key)
    url = serve(limiter).url
    probe(f"{url}/a", "--other", f"{url}/b")

    assert 0 < max(map(len, limiter.hits.values())) < limit


def test_it_stops_at_once_when_little_is_left(serve, probe):
    server = serve(Limiter(60, used=55))
    probed = probe(server.url)

    assert (probed.verdicts, probed.code, len(server.asked)) == (["little-left"] * 2, 2, 1)


def test_a_short_allowance_tries_the_other_headers_together(serve, probe):
    probed = probe(serve(Limiter(5)).url)

    assert probed["forwarded-for"]["trail"] == "plain 4, 3; forged 2; forged Forwarded + X-Real-IP + CF-Connecting-IP 1"
    assert probed.verdicts == ["holds", "little-left"]


def test_headers_that_were_not_tried_are_named(serve, probe):
    assert "left to try Forwarded, X-Real-IP or CF" in probe(serve(Limiter(4)).url)["forwarded-for"]["message"]


def test_made_up_addresses_are_for_documentation_and_vary():
    runs = [made_up_addresses() for _ in range(50)]

    assert all(any(ipaddress.ip_address(each) in net for net in DOCUMENTATION) for run in runs for each in run)
    assert all(len(set(run)) == len(run) for run in runs)
    assert len({run[0] for run in runs}) > 20


def test_a_run_that_draws_the_same_addresses_again_is_still_right(serve, probe, monkeypatch):
    monkeypatch.setattr("secrets.randbelow", lambda bound: 3)
    url = serve(Limiter(key=by_header("X-Forwarded-For"))).url

    assert [probe(url).verdicts[0] for _ in range(3)] == ["bypassable"] * 3


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        pytest.param(lambda asked: (200, {}), "no-headers", id="no-headers"),
        pytest.param(lambda asked: left("many"), "no-headers", id="not-a-number"),
        pytest.param(lambda asked: left("9" * 5000), "no-headers", id="huge-number"),
        pytest.param(lambda asked: left(29, Age=12), "cached", id="age"),
        pytest.param(lambda asked: left(29, CF_Cache_Status="HIT"), "cached", id="cdn"),
        pytest.param(lambda asked: left(29, X_Cache="TCP_HIT"), "cached", id="squid"),
        pytest.param(lambda asked: left(0, status=429, Retry_After=40), "spent", id="spent"),
        pytest.param(lambda asked: left(29, Age=0, X_Cache="MISS"), "counter-stuck", id="array-store"),
        pytest.param(script(29, 27, 24, 23, 20, 18), "other-traffic", id="busy"),
        pytest.param(script(29, 26, 23, 20, 17, 14), "other-traffic", id="evenly-busy"),
        pytest.param(script(29, 28, 25, 24, 23, 22, 20, 19), "other-traffic", id="busy-mid-check"),
        pytest.param(script(12, 29, 28, 27, 26, 25), "rolled-over", id="rolls-at-once"),
        pytest.param(script(12, 11, 29, 28, 27, 26), "rolled-over", id="rolls-on-the-forged-request"),
        pytest.param(script(29, 28, 29, 28, 27, 26), "rolled-over", id="rolls-early"),
        pytest.param(in_turn(Limiter(), Limiter()), "counter-jumps", id="two-nodes"),
        pytest.param(in_turn(Limiter(), Limiter(used=1)), "counter-jumps", id="two-nodes-one-apart"),
        pytest.param(in_turn(Limiter(), Limiter(used=9)), "counter-jumps", id="two-uneven-nodes"),
        pytest.param(in_turn(Limiter(), Limiter(), Limiter()), "counter-jumps", id="three-nodes"),
        pytest.param(in_turn(Limiter(30), Limiter(60)), "limit-changed", id="unlike-nodes"),
    ],
)
def test_what_cannot_be_relied_on_is_inconclusive(serve, probe, answer, cause):
    probed = probe(serve(answer).url)

    assert probed.verdicts == [cause, cause]
    assert (probed["forwarded-for"]["verdict"], probed.code) == ("inconclusive", 2)


def test_a_header_that_a_cdn_rejects_does_not_hide_the_others(serve, probe):
    limiter = Limiter()
    probed = probe(serve(lambda asked: (403, {}) if asked.headers["CF-Connecting-IP"] else limiter(asked)).url)

    assert probed.verdicts == ["holds", "same-bucket"]
    assert "CF-Connecting-IP is rejected" in probed["forwarded-for"]["message"]


def test_a_forged_request_that_passes_uncounted_does_not_hold(serve, probe):
    limiter = Limiter()
    probed = probe(serve(lambda asked: (200, {}) if asked.headers["X-Forwarded-For"] else limiter(asked)).url)

    assert probed.verdicts == ["no-headers", "same-bucket"]


def test_a_cookie_that_the_server_hands_out_is_kept_and_then_replaced(serve, probe):
    limiter = Limiter(key=by_header("Cookie"))

    def answer(asked):
        status, headers = limiter(asked)
        return status, {**headers, "Set-Cookie": "visitor=1; Path=/"}

    probed = probe(serve(answer).url)

    assert (probed.verdicts, probed.code) == (["holds", "fresh-bucket"], 1)


def test_becoming_a_guest_is_no_bypass(serve, probe):
    server = serve(Limiter(key=lambda asked: asked.headers["Cookie"] == "session=mine"))
    probed = probe(server.url, "--header", "Cookie: session=mine")

    assert (probed.verdicts, probed.code) == (["holds", "fresh-bucket"], 0)


def test_one_stray_request_is_not_taken_for_a_shared_counter(serve, probe):
    first, second = script(29, 28, 26, 25, 24, 23, 22, 21, 20, 19, 18), Limiter()
    url = serve(lambda asked: (first if asked.path == "/a" else second)(asked)).url

    assert probe(f"{url}/a", "--other", f"{url}/b").verdicts == ["holds", "same-bucket", "other-traffic"]


def test_strays_that_keep_coming_are_not_taken_for_a_shared_counter(serve, probe):
    first, second = script(29, 28, 26, 24, 22, 20, 18, 16, 15, 13), Limiter()
    url = serve(lambda asked: (first if asked.path == "/a" else second)(asked)).url
    probed = probe(f"{url}/a", "--other", f"{url}/b")

    assert (probed.verdicts, probed.code) == (["other-traffic"] * 3, 2)


def test_cookies_that_reach_other_nodes_are_no_bypass(serve, probe):
    plain, others = Limiter(), in_turn(Limiter(used=2), Limiter())
    probed = probe(serve(lambda asked: (others if asked.headers["Cookie"] else plain)(asked)).url)

    assert (probed.verdicts, probed.code) == (["holds", "counter-jumps"], 0)


def test_an_unthrottled_other_route_costs_only_its_own_check(serve, probe):
    limiter = Limiter()
    url = serve(lambda asked: limiter(asked) if asked.path == "/a" else (404, {})).url
    probed = probe(f"{url}/a", "--other", f"{url}/b")

    assert (probed.verdicts, probed.code) == (["holds", "same-bucket", "no-headers"], 0)
