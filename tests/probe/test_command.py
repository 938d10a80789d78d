import base64
import ssl
import subprocess
import sys
import threading

import pytest

from tests.judge import need
from tests.probe.stand_ins import Limiter, left, serving

SECRET = "s3cr3t-t0ken"


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_is_reported_and_not_followed(serve, probe, status):
    elsewhere = serve(Limiter())
    server = serve(lambda asked: (status, {"Location": f"{elsewhere.url}/a/"}))
    probed = probe(f"{server.url}/a", "--exhaust")

    assert (probed.verdicts, probed.code) == (["redirect"] * 4, 2)
    assert f"probe {elsewhere.url}/a/ instead" in probed["forwarded-for"]["message"]
    assert (len(server.asked), elsewhere.asked) == (1, [])


@pytest.mark.parametrize(
    ("location", "shown"), [("../login", "{url}/login"), ("http://a:b/", "not a valid URL"), ("\xe9", "{url}/x/%C3%A9")]
)
def test_where_a_redirect_leads(serve, probe, location, shown):
    server = serve(lambda asked: (302, {"Location": location}))

    assert shown.format(url=server.url) in probe(f"{server.url}/x/a")["cookie"]["message"]


def test_a_server_that_does_not_answer_in_time(serve, laraudit):
    done = threading.Event()
    outcome = laraudit("probe", serve(lambda asked: done.wait(30) and []).url, "--timeout", "0.1")
    done.set()

    assert (outcome.code, outcome.stdout) == (2, "")
    assert "no reply within 0.1 s" in outcome.stderr


def test_a_reply_that_trickles_in_runs_out_of_time_too(serve, laraudit):
    server = serve(lambda asked: [b"HTTP/1.1 200 OK\r\n", *[b"A: b\r\n"] * 200, b"\r\n"])

    assert "no reply within 0.2 s" in laraudit("probe", server.url, "--timeout", "0.2").stderr


def test_a_server_that_has_stopped(laraudit):
    with serving(Limiter()) as server:
        pass
    outcome = laraudit("probe", server.url)

    assert (outcome.code, outcome.stdout) == (2, "")
    assert outcome.stderr == f"laraudit: error: GET {server.url}/ cannot be reached: connection refused\n"


def test_a_server_that_fails_midway_keeps_the_verdicts_so_far(serve, probe):
    limiter = Limiter()
    probed = probe(serve(lambda asked: [] if asked.headers["Cookie"] else limiter(asked)).url)

    assert (probed.verdicts, probed.code) == (["holds", "unreachable"], 2)


def test_proxy_variables_are_ignored(serve, probe, monkeypatch):
    proxy = serve(Limiter())
    for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, proxy.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)

    assert (probe(serve(Limiter()).url).code, proxy.asked) == (0, [])


def test_tls_is_verified_and_a_private_ca_can_be_named(serve, laraudit, tmp_path):
    need("openssl")
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out ca.pem -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(["openssl", *request.split(), *names], cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "ca.pem", tmp_path / "key.pem")
    server = serve(Limiter(), tls)
    refused = laraudit("probe", server.url)

    assert (refused.code, server.asked) == (2, [])
    assert "--ca-file" in refused.stderr
    assert laraudit("probe", server.url, "--ca-file", tmp_path / "ca.pem").code == 0
    assert "key.pem: holds no certificate" in laraudit("probe", server.url, "--ca-file", tmp_path / "key.pem").stderr


def test_credentials_and_the_method_reach_the_server(serve, probe):
    server = serve(Limiter())
    probe(server.url.replace("//", "//me:p%40ss@"), "--method", "post", "-H", "X-Api-Key:  a:b ", "-H", "accept: a/b")

    basic = f"Basic {base64.b64encode(b'me:p@ss').decode()}"
    seen = {(a.method, a.headers["Authorization"], a.headers["X-Api-Key"], a.headers["Accept"]) for a in server.asked}
    assert seen == {("POST", basic, "a:b", "a/b")}


@pytest.mark.parametrize("name", ["text", "json", "html"])
@pytest.mark.parametrize(
    "answer",
    [
        pytest.param(Limiter(1000), id="limited"),
        pytest.param(lambda asked: (302, {"Location": f"//me:{SECRET}@a.invalid/{SECRET}?x={SECRET}"}), id="redirect"),
        pytest.param(lambda asked: [f"{asked.path} {asked.headers}".encode()], id="echo"),
    ],
)
def test_no_credential_is_printed(serve, laraudit, name, answer):
    url = serve(answer).url.replace("//", f"//me:{SECRET}@")
    headers = ["-H", f"Authorization: Bearer {SECRET}", "-H", f"Cookie: session={SECRET}"]
    outcome = laraudit("probe", f"{url}/a?key={SECRET}", "--other", f"{url}/b?{SECRET}", *headers, "--format", name)

    assert "/a?key=***" in outcome.stdout + outcome.stderr
    assert SECRET not in outcome.stdout + outcome.stderr


def test_a_token_in_place_of_the_user_is_not_printed(serve, laraudit):
    url = serve(lambda asked: (302, {"Location": f"/as/{SECRET}"})).url

    assert "/as/***" in laraudit("probe", url.replace("//", f"//{SECRET}@")).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["{url}", "--header", f"Bearer {SECRET}"], "--header number 1: expected 'Name: value'"),
        (["{url}", "--header", f"A: {SECRET}\r\nB: c"], "on one line"),
        (["{url}", "--header", "Authorization:", "Bearer", SECRET], "put each header in quotes"),
        (["{url}", "--header", "Content-Length: 5"], "sends no body"),
        ([f"localhost/a?key={SECRET}"], "URL: expected a whole URL"),
        ([f"http://me:{SECRET}/x@127.0.0.1/"], "URL: expected a whole URL"),
        (["http://127.0.0.1:99999/"], "URL: expected a whole URL"),
        (["{url}", "--other", "/b"], "--other: expected a whole URL"),
        (["{url}/a", "--other", "{url}/a#b"], "another route"),
        (["{url}", "--route", "/a"], "go with --project"),
        (["{url}", "--format", "sarif"], "no format 'sarif'"),
        (["{url}", "--timeout", "nan"], "--timeout"),
    ],
)
def test_bad_arguments_are_refused_before_any_request(serve, laraudit, arguments, message):
    server = serve(Limiter())
    outcome = laraudit("probe", *(argument.format(url=server.url) for argument in arguments))

    assert (outcome.code, outcome.stdout, server.asked) == (2, "", [])
    assert message in outcome.stderr
    assert SECRET not in outcome.stderr


def test_the_text_report(serve, laraudit):
    url = serve(Limiter(key=lambda asked: asked.headers["X-Forwarded-For"])).url
    outcome = laraudit("probe", f"{url}/a")

    assert outcome.stdout.replace(url, "URL").splitlines() == [
        "Probed GET URL/a",
        "",
        "forwarded-for   bypassable",
        "  Each made-up address in X-Forwarded-For gets its own allowance, so anyone can",
        "  avoid this limit. Trust only your own proxies, or have the outermost one",
        "  replace the header.",
        "  left: plain 29, 28; forged 29, 28; another forged 29; plain 27; forged 27;",
        "        plain 26",
        "",
        "cookie          same-bucket",
        "  Another cookie spends the same allowance.",
        "  left: plain 26; other cookie 25",
        "",
        "shared-counter  skipped",
        "  Name a second route with --other URL.",
        "",
        "boundary        skipped",
        "  Needs --exhaust.",
        "",
        "window          skipped",
        "  Needs --exhaust.",
        "",
        "A made-up address avoids the limit. Sent 9 requests.",
    ]


def test_json_lists_every_check_in_order_with_its_readings(serve, probe):
    checks = probe(serve(Limiter()).url).json["checks"]

    assert [check["id"] for check in checks] == ["forwarded-for", "cookie", "shared-counter", "boundary", "window"]
    assert [reading["remaining"] for reading in checks[0]["readings"]] == [29, 28, 27, 26, 25, 24]


def test_the_page_keeps_a_servers_words_as_text(serve, laraudit, tmp_path):
    server = serve(lambda asked: left(29, status=302, Location="/x'><img src=x>&b"))
    outcome = laraudit("probe", server.url, "--output", tmp_path / "probe.html")
    page = (tmp_path / "probe.html").read_text()

    assert (outcome.code, outcome.stdout) == (2, "")
    assert "forwarded-for: inconclusive" in page
    assert "/x&#39;%3E%3Cimg%20src=x%3E&amp;b" in page


def test_help_imports_no_http_library():
    code = "import sys; from auditor.cli.main import run; run(['probe', '--help']); sys.exit('httpx' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0
