import json
import os
import subprocess
import sys

import pytest

from auditor.model.witness import Step
from auditor.report.witness import preparation, tell
from tests.judge import App, need

PLAIN = ["-so", "/dev/null", "-w", r"%{http_code}\n"]


@pytest.fixture
def requests_of(tmp_path):
    """Runs a step's command in a real shell, with a `curl` that only prints its arguments."""
    need("sh", "seq")
    curl = tmp_path / "curl"
    curl.write_text(f"#!{sys.executable} -S\nimport json, sys\nprint(json.dumps(sys.argv[1:]))\n")
    curl.chmod(0o755)
    variables = {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}", "URL": "APP", "AUTH2": "Cookie: a=b"}

    def run(step):
        command = tell((step,))[0].command
        assert command.isprintable()
        done = subprocess.run(["sh", "-c", command], env=variables, cwd=tmp_path, capture_output=True, check=True)
        return [json.loads(line) for line in done.stdout.splitlines()]

    return run


def test_a_counting_header_counts(requests_of):
    step = Step("POST", "users/{id}/{tab?}", 2, ((200, 2),), "{team}.test", (("X-Forwarded-For", "203.0.113.{i}"),))

    assert requests_of(step) == [
        [*PLAIN, "-X", "POST", "-H", "Host: 1.test", "-H", f"X-Forwarded-For: 203.0.113.{number}", "APP/users/1"]
        for number in (1, 2)
    ]


def test_a_signed_in_user_sends_their_own_header(requests_of):
    step = Step("HEAD", "/", 1, ((429, 1),), client=2, signed_in=True)

    assert requests_of(step) == [[*PLAIN, "-I", "-H", "Cookie: a=b", "APP/"]]
    assert "AUTH2" in preparation((step,))


def test_shell_syntax_in_audited_text_stays_text(requests_of):
    text = "'\"$(echo x)`echo y`;\\\n!"
    step = Step("A;B", f"a{text}[1-9]", 1, ((200, 1),), text, (("@notes", text),))

    shown = text.replace("\n", "\\n")
    path = "APP/a%27%22%24%28echo%20x%29%60echo%20y%60%3B%5C%0A%21%5B1-9%5D"
    assert requests_of(step) == [[*PLAIN, "-X", "A%3BB", "-H", f"Host: {shown}", "-H", f"%40notes: {shown}", path]]


def test_the_printed_commands_show_the_printed_statuses_on_real_laravel(laraudit, tmp_path):
    need("sh", "seq", "curl")
    routes = """
        Route::post('/a/{id}', fn () => 'a')->middleware('throttle:2,1');
        Route::get('/b', fn () => 'b')->middleware('throttle:4,1');
    """
    app = App(tmp_path / "app", routes=routes, proxies="'*'")
    witnesses = {
        each["rule"]: each["witness"] for each in laraudit("check", app.root, "--format", "json").json["findings"]
    }

    with app.serve() as server:
        for steps in (witnesses["shared-throttle-counter"], witnesses["wildcard-proxy-trust"]):
            app.clear_counters()
            script = "\n".join(step["curl"] for step in steps)
            printed = subprocess.check_output(["sh", "-c", script], env={"PATH": os.environ["PATH"], "URL": server.url})

            runs = [run for step in steps for run in step["statuses"]]
            assert list(map(int, printed.split())) == [run["status"] for run in runs for _ in range(run["count"])]


def test_each_replica_has_its_own_address():
    steps = tuple(Step("GET", "a", 1, ((200, 1),), node=node) for node in (1, 2))

    assert tell(steps)[1].sentence == "Send GET /a once to replica 2: it passes."
    assert tell(steps)[1].command.endswith('"$URL2/a"')
    assert preparation(steps) == "set URL and URL2 to the replicas' own addresses"


def test_steps_read_as_sentences():
    steps = (
        Step("GET", "search", 31, ((200, 30), (429, 1))),
        Step("GET", "search", 1, ((429, 1),), client=2, wait=60, note="it has sent nothing before"),
    )

    assert [step.sentence for step in tell(steps)] == [
        "From address 1, send GET /search 31 times: 30 pass, then 1 gets 429.",
        "Wait a minute, then from address 2, send GET /search once: it gets 429. It has sent nothing before.",
    ]


def test_a_secret_in_a_path_or_a_domain_is_read_from_the_shell():
    steps = (Step("POST", "hook/{services.a.token}/{id}/{page?}", 1, ((429, 1),), domain="{TENANT_KEY}.a.test"),)

    [step] = tell(steps)

    assert step.command.endswith("""-H 'Host: '"$SECRET"'.a.test' "$URL/hook/${SECRET2}/1\"""")
    assert preparation(steps).endswith("SECRET2 to what {services.a.token} stands for")


def test_an_input_is_sent_in_the_query_string(laraudit, make_app):
    limiter = "RateLimiter::for('l', fn (Request $r) => Limit::perMinute(2)->by($r->input('app.build')));"
    app = make_app("Route::get('a/{page?}', fn () => 1)->middleware('throttle:l');", boot=limiter)

    assert '/a?app%5Bbuild%5D=one"' in laraudit("check", app, "--verbose").stdout


@pytest.mark.parametrize(("outside", "has_witness"), [("", True), ("->withoutMiddleware('web')", False)])
def test_there_is_none_where_a_signature_is_checked_before_the_count(make_app, laraudit, outside, has_witness):
    """In the web group, Laravel's priority list moves the throttle ahead of `signed`."""
    routes = f"""
        Route::get('download', fn () => 1)->middleware(['signed', 'throttle:3,1']){outside};
        Route::get('search', fn () => 1)->middleware('throttle:60,1');
    """

    findings = laraudit("check", make_app(routes), "--format", "json").json["findings"]

    assert {bool(each["witness"]) for each in findings if each["rule"] == "shared-throttle-counter"} == {has_witness}
