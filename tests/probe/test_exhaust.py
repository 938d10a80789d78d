import io
import time

import httpx
import pytest

from tests.probe.stand_ins import Limiter, in_turn, left


@pytest.mark.parametrize("retry_after", ["true", "constant"])
@pytest.mark.parametrize("seconds", [1, 2, 60])
@pytest.mark.parametrize("rolling", [False, True])
def test_the_kind_of_window_and_when_it_ends(serve, probe, clock, rolling, seconds, retry_after):
    server = serve(Limiter(20, seconds, rolling=rolling, retry_after=retry_after))
    probed = probe(server.url, "--exhaust")

    assert probed.verdicts[2:] == ["exact", "rolling" if rolling else "fixed"]
    assert seconds - 1.3 <= probed["window"]["seconds"] <= seconds
    assert len(server.asked) < 40


def test_a_token_bucket_is_rolling(serve, probe, clock):
    bucket = {"tokens": 20.0, "at": time.monotonic()}

    def answer(asked):
        bucket.update(tokens=min(20, bucket["tokens"] + time.monotonic() - bucket["at"]), at=time.monotonic())
        if bucket["tokens"] < 1:
            return left(0, 20, 429, Retry_After=1)
        bucket["tokens"] -= 1
        return left(int(bucket["tokens"]), 20)

    assert probe(serve(answer).url, "--exhaust").verdicts[2:] == ["exact", "rolling"]


@pytest.mark.parametrize("really", [19, 21, 23])
def test_another_number_than_the_limit_is_off(serve, probe, clock, really):
    probed = probe(serve(Limiter(20, really=really)).url, "--exhaust")

    assert (probed["boundary"]["verdict"], probed["boundary"]["passed"], probed.code) == ("off", really, 0)


def test_a_refusal_without_retry_after_is_off_and_its_window_is_still_found(serve, probe, clock):
    probed = probe(serve(Limiter(20, 30, retry_after=None)).url, "--exhaust")

    assert probed.verdicts[2:] == ["off", "fixed"]
    assert "no Retry-After" in probed["boundary"]["message"]


@pytest.mark.parametrize(("limit", "window"), [(1, "ambiguous"), (2, "fixed"), (3, "fixed")])
def test_a_limit_too_small_for_the_gentle_checks(serve, probe, clock, limit, window):
    assert probe(serve(Limiter(limit)).url, "--exhaust").verdicts == ["little-left", "little-left", "exact", window]


@pytest.mark.parametrize(
    ("limiter", "verdicts"),
    [(Limiter(3), ["exact", "fixed"]), (Limiter(30, 10, rolling=True), ["rolled-over", "ambiguous"])],
)
def test_a_slow_server(serve, probe, clock, limiter, verdicts):
    server = serve(lambda asked: time.sleep(0.6) or limiter(asked))

    assert probe(server.url, "--exhaust").verdicts[2:] == verdicts


def test_a_counter_that_jumps_is_not_used_up(serve, probe, clock):
    server = serve(in_turn(Limiter(20), Limiter(20)))

    assert (probe(server.url, "--exhaust").verdicts, len(server.asked)) == (["counter-jumps"] * 4, 6)


@pytest.mark.parametrize(("after", "cause"), [(10, "other-traffic"), (18, "other-traffic"), (19, "ambiguous")])
def test_one_stray_request_does_not_put_the_boundary_off(serve, probe, clock, after, cause):
    limiter = Limiter(20)

    def answer(asked):
        time.sleep(0.2)
        if len(server.asked) == after + 1:
            limiter(asked)
        return limiter(asked)

    server = serve(answer)

    assert probe(server.url, "--exhaust").verdicts[2] == cause


def test_a_request_that_leaves_a_rolling_window_at_the_last_moment_does_not_put_it_off(serve, probe, clock):
    limiter = Limiter(20, rolling=True, used=1)

    def answer(asked):
        if len(server.asked) == 20:
            del limiter.hits[None][0]
        return limiter(asked)

    server = serve(answer)

    assert probe(server.url, "--exhaust").verdicts[2:] == ["rolled-over", "rolling"]


def test_a_window_shorter_than_a_request_is_not_taken_for_no_limit(serve, probe, clock):
    limiter = Limiter(10, 1)

    assert probe(serve(lambda asked: time.sleep(1) or limiter(asked)).url, "--exhaust").verdicts[2] == "counter-stuck"


def test_a_spent_allowance_is_left_alone(serve, probe, clock):
    server = serve(Limiter(20, used=20))

    assert (probe(server.url, "--exhaust").verdicts, len(server.asked)) == (["spent"] * 4, 1)


def test_the_plan_comes_first_and_progress_follows(serve, probe, clock):
    plan, refused, *progress = probe(serve(Limiter(20)).url, "--exhaust").stderr.splitlines()

    assert "with 14 requests" in plan
    assert "at most 300 requests and 120 s" in plan
    assert refused.endswith("waiting about 59 s")
    assert progress == [f"laraudit: about {seconds} s to go" for seconds in (49, 39, 29, 19, 9)]


def test_a_limit_above_the_cap_is_not_begun(serve, probe, clock):
    server = serve(Limiter(5000))

    assert (probe(server.url, "--exhaust").verdicts[2:], len(server.asked)) == (["cap", "cap"], 7)


def test_a_window_beyond_the_cap_is_not_waited_for(serve, probe, clock):
    began = time.monotonic()

    assert probe(serve(Limiter(20, 3600)).url, "--exhaust").verdicts[2:] == ["exact", "cap"]
    assert time.monotonic() - began < 2


@pytest.mark.parametrize(("requests", "seconds"), [(3, 120), (25, 120), (300, 15)])
def test_the_whole_run_stops_at_either_cap(serve, probe, clock, requests, seconds):
    server, began = serve(Limiter(20, 3600, retry_after=None)), time.monotonic()
    probed = probe(server.url, "--exhaust", "--max-requests", requests, "--max-seconds", seconds)

    assert probed["window"]["cause"] == "cap"
    assert len(server.asked) <= requests
    assert time.monotonic() - began <= seconds


@pytest.mark.parametrize(
    ("host", "typed", "options", "goes_on"),
    [
        ("app.invalid", "", [], False),
        ("app.invalid", "n\n", [], False),
        ("localhost.invalid", "\n", [], False),
        ("app.invalid", "y\n", [], True),
        ("app.invalid", "", ["--yes"], True),
        ("localhost", "", [], True),
        ("[::1]", "", [], True),
    ],
)
def test_any_host_but_loopback_needs_confirmation(laraudit, monkeypatch, clock, host, typed, options, goes_on):
    """The transport is replaced, so nothing leaves this process."""
    limiter, sent = Limiter(10), []

    def answer(transport, request):
        sent.append(request)
        status, headers = limiter(request)
        return httpx.Response(status, headers={name: str(value) for name, value in headers.items()})

    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", answer)
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    outcome = laraudit("probe", f"http://{host}/a", "--exhaust", *options)

    assert (bool(sent), outcome.code) == (goes_on, 0 if goes_on else 2)
    assert "300 requests and 120 s" in outcome.stderr
