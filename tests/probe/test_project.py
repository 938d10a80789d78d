"""`--project`: the audit's predictions for an app, against that app on real Laravel."""

import pytest

from tests.judge import App
from tests.probe.stand_ins import Limiter
from tests.support.store_snippets import compose


def route(uri, throttle, method="get"):
    return f"Route::{method}('{uri}', fn () => 'ok')->middleware('throttle:{throttle}');"


def outcomes(probed):
    return {each["subject"]: (each["observed"], each["agrees"]) for each in probed.json["predictions"]}


def test_the_audit_and_the_real_framework_agree(tmp_path, probe):
    app = App(tmp_path, route("/a", "30,9") + route("/b", "60,9") + route("/apart", "90,9,apart"))
    with app.serve() as server:
        probed = probe(server.url, "--project", app.root, "--exhaust")

    assert (probed.json["target"], probed.json["other"]) == (f"GET {server.url}/b", f"GET {server.url}/a")
    assert outcomes(probed) == {
        "limit": ("60", True),
        "counter": ("falls by 1", True),
        "forwarded-for": ("holds", True),
        "cookie": ("same-bucket", True),
        "shared-counter": ("shared", True),
        "boundary": ("exact", True),
    }
    assert probed.code == 1


def test_a_server_that_runs_other_code_differs(tmp_path, probe, laraudit):
    audited = App(tmp_path / "audited", route("/a", "60,1,a") + route("/b", "30,1,b"))
    deployed = App(tmp_path / "deployed", route("/a", "50,1") + route("/b", "30,1"), proxies="'*'")
    with deployed.serve() as server:
        probed = probe(server.url, "--project", audited.root)
        text, page = (laraudit("probe", server.url, "--project", audited.root, "--format", f) for f in ("text", "html"))

    differing = [subject for subject, (_, agrees) in outcomes(probed).items() if agrees is False]
    assert differing == ["limit", "forwarded-for", "shared-counter"]
    assert "  differs  limit: 50; predicted for .env, defaults: 60\n" in text.stdout
    assert page.stdout.count(">differs<") == 3


def test_each_environment_has_its_own_prediction(tmp_path, probe):
    app = App(tmp_path, route("/a", "30,1"), files={".env.local": "CACHE_DRIVER=array\n"})
    with app.serve(env={"CACHE_DRIVER": "array"}) as server:
        everywhere = probe(server.url, "--project", app.root).json["predictions"]
        local = probe(server.url, "--project", app.root, "--environment", ".env.local")

    counter = {each["agrees"]: each["environments"] for each in everywhere if each["subject"] == "counter"}
    assert counter == {True: [".env.local"], False: [".env", "defaults"]}
    assert outcomes(local) == {"limit": ("30", True), "counter": ("never moves", True)}


def test_the_probe_settles_what_the_code_leaves_open(tmp_path, probe):
    app = App(tmp_path, route("/a", "30,1"), proxies="'*'")
    with app.serve() as server:
        assert outcomes(probe(server.url, "--project", app.root))["forwarded-for"] == ("bypassable", None)


def test_a_named_route_may_have_parameters_and_another_method(tmp_path, probe):
    app = App(tmp_path, route("/posts/{post}/like", "20,1", "post"))
    with app.serve() as server:
        probed = probe(server.url, "--project", app.root, "--route", "/posts/7/like", "--method", "POST")

    assert outcomes(probed)["limit"] == ("20", True)


@pytest.mark.parametrize(
    ("routes", "options", "paths"),
    [
        pytest.param(route("/a", "60,1") + route("/b", "60,1"), [], {"/app/a"}, id="one-throttle-is-no-pair"),
        pytest.param(route("/a", "60,1,a") + route("/b", "9,1,b"), [], {"/app/a", "/app/b"}, id="apart"),
        pytest.param(route("/a/{page?}", "60,1") + route("/b/{id}", "9,1"), [], {"/app/a"}, id="parameters"),
        pytest.param(route("/a", "9,1") + route("/logout", "60,1"), [], {"/app/a"}, id="side-effect"),
        pytest.param(route("/a", "9,1") + route("/ping", "9,1"), [], {"/app/ping"}, id="harmless-first"),
        pytest.param(route("/a", "9,1") + route("/email/verification", "60,1"), [], {"/app/a"}, id="sends-mail"),
        pytest.param(route("/a", "' . DB::value('n') . '"), [], {"/app/a"}, id="unreadable-limit"),
        pytest.param(route("/a", "9,1") + route("/b", "60,1", "post"), [], {"/app/a"}, id="post"),
        pytest.param(
            route("/a", "9,1") + route("/b", "60,1")[:-1] + "->middleware('auth');", [], {"/app/a"}, id="auth"
        ),
        pytest.param(
            route("/a", "9,1") + route("/b", "60,1")[:-1] + "->domain('x.test');", [], {"/app/a"}, id="domain"
        ),
        pytest.param(route("/b", "60,1")[:-1] + "->domain('{t}.test');", ["-H", "Host: x.test"], {"/app/b"}, id="host"),
        pytest.param(route("/a", "60,1"), ["--route", "//b?c=d"], {"/app/b?c=d"}, id="named"),
    ],
)
def test_which_routes_are_taken(make_app, serve, probe, routes, options, paths):
    server = serve(Limiter())
    probe(f"{server.url}/app", "--project", make_app(routes), *options)

    assert {asked.path for asked in server.asked} == paths


@pytest.mark.parametrize(
    ("options", "message"), [([], "found no throttled GET route"), (["--method", "POST"], "needs a --route")]
)
def test_a_route_that_changes_data_is_never_picked(make_app, serve, laraudit, options, message):
    server = serve(Limiter())
    outcome = laraudit("probe", server.url, "--project", make_app(route("/login", "5,1", "post")), *options)

    assert (outcome.code, server.asked) == (2, [])
    assert message in outcome.stderr


@pytest.mark.parametrize(("store", "agrees"), [("memcached", True), ("redis", True), ("file", None)])
def test_replicas_count_together_in_a_store_on_a_server(make_app, serve, probe, store, agrees):
    app = make_app(route("/a", "60,1"), files=compose(f"CACHE_STORE: {store}"))
    predictions = probe(serve(Limiter()).url, "--project", app).json["predictions"]

    counters = [each for each in predictions if each["subject"] == "counter"]
    assert [each["agrees"] for each in counters if "compose.yaml:app" in each["environments"]] == [agrees]


@pytest.mark.parametrize("others", [route("/apart", "90,9,apart"), route("/a", "90,9,a") + route("/b", "80,9,b")])
def test_a_predicted_shared_counter_that_was_not_probed_is_named(tmp_path, laraudit, probe, others):
    app = App(tmp_path, route("/code", "5,1", "post") + route("/search", "60,1", "post") + others)
    with app.serve() as server:
        probed = probe(server.url, "--project", app.root)
        text = " ".join(laraudit("probe", server.url, "--project", app.root).stdout.split())

    assert "POST /code" in probed.json["unchecked"]
    assert "No bypass found; the shared counter that the audit predicts was not checked." in text
    assert "No fault found" not in text


def test_nothing_is_left_unchecked_where_the_audit_predicts_no_shared_counter(tmp_path, laraudit):
    app = App(tmp_path, route("/a", "90,9,a") + route("/code", "5,1,code", "post"))
    with app.serve() as server:
        assert "No fault found." in laraudit("probe", server.url, "--project", app.root).stdout
