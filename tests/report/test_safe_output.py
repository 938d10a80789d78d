"""Audited text stays text, and secrets stay out, in every format."""

import re
from html.parser import HTMLParser

import pytest

from auditor.report.formats import CHECK_FORMATS, ROUTES_FORMATS
from auditor.report.page.markup import sentence
from auditor.report.quoting import markdown_text

EVERY_FORMAT = [*(("check", name) for name in CHECK_FORMATS), *(("routes", name) for name in ROUTES_FORMATS)]
MARKUP = '<planted a="b"></script> [planted](//planted.test) `planted` **planted** {0} | %0A'
CONTROLS = "\x1b[31m\x07\x7f\x9b\u202e\u2066\u2028\r\n::planted::x ##[planted]"


@pytest.fixture
def hostile(make_app):
    text = (MARKUP + CONTROLS).encode() + b"\xe9"
    routes = b"""<?php
        Route::get('/a%s', 'C@a')->name('%s')->middleware('throttle:30,1'); // %s
        Route::get('/b', 'C@b')->middleware('throttle:60,1');
        Route::domain('%s')->get('/c', 'C@c')->middleware('throttle:%s');
        require __DIR__.'/<planted>\x1b.php';
    """ % (text, text, text.replace(b"\r\n", b""), text, text)
    files = {
        "routes/web.php": routes,
        "routes/<planted>\x1b.php": "<?php Route::get('/d', 'C@d')->middleware(['throttle:9,1', DB::scalar('x')]);",
        ".env.<planted>\u202e": "APP_ENV=production\n",
    }
    return make_app(files=files)


@pytest.mark.parametrize(("command", "name"), EVERY_FORMAT)
def test_no_control_character_or_runner_command_gets_through(laraudit, hostile, command, name):
    options = [[], ["--verbose"]] if (command, name) == ("check", "text") else [[]]
    report = "".join(laraudit(command, hostile, "--format", name, *each).stdout for each in options)

    assert "planted" in report
    assert report.replace("\n", "").isprintable()
    assert not re.search(r"(?m)^\s*::planted", report)
    assert name in ("github", "html") or "##[" not in report


def test_json_keeps_the_exact_text(laraudit, hostile):
    routes = laraudit("routes", hostile, "--format", "json").json["apps"][0]["routes"]

    assert any((route["name"] or "").startswith(MARKUP + CONTROLS) for route in routes)


def test_every_annotation_is_one_of_ours(laraudit, hostile):
    *commands, verdict = laraudit("check", hostile, "--format", "github").stdout.splitlines()

    for command in commands:
        assert re.match(r"::(error|warning|notice) file=[^,:]+(,\w+=\d+)+,title=[^,:]+::", command)
    assert "%250A" in commands[0]
    assert verdict.startswith("laraudit: ")


def test_markdown_gains_no_link_tag_or_emphasis(laraudit, hostile):
    results = laraudit("check", hostile, "--format", "sarif").json["runs"][0]["results"]
    summary = laraudit("check", hostile, "--format", "markdown").stdout

    def active(markdown):
        return re.sub(r"\\[^\w\s]", "", markdown)

    for markdown in (summary, *(result["message"]["markdown"] for result in results)):
        assert not re.search(r"[<`]|\[planted|\*planted|\{\{0\}\} \||\{0\} \|", active(markdown))
    for text in (result["message"]["text"] for result in results):
        assert not re.search(r"<\w|\[planted", active(text))
        assert "{" not in text.replace("{{", "")


def test_html_gains_no_element(laraudit, hostile):
    tags, texts = [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    parser.handle_data = texts.append

    parser.feed(laraudit("check", hostile, "--format", "html").stdout)

    assert "planted" not in tags
    assert tags.count("script") == 1
    assert MARKUP in "".join(texts)


@pytest.fixture
def with_secrets(make_app):
    """Each setting that a finding is about has a secret before it, behind it, and on its own line."""
    return make_app(
        """
        Route::post('/hook/'.env('WEBHOOK_SECRET'), 'C@a')->middleware('throttle:30,1');
        Route::get('/b', 'C@b')->middleware('throttle:60,1');
        """,
        laravel="10.48.0",
        env="""
            DB_PASSWORD=planted1
            TRUSTED_PROXIES=172.17.0.0/16 # planted2
            WEBHOOK_SECRET=planted3
            MAIL_FROM=planted4
        """,
        files={
            "config/trustedproxy.php": "<?php\n$key = 'planted5';\nreturn ['proxies' => env('TRUSTED_PROXIES')];",
            ".env.broken": "A=planted6\nDB_PASSWORD=planted7 planted8\n",
            "compose.yaml": """
                services:
                  app:
                    build: .
                    command: php artisan serve --host 0.0.0.0
                    ports: ["80:8000"] # planted9
                    environment: {DB_PASSWORD: planted10, TRUSTED_PROXIES: "*", APP_ENV: production, B: planted11}
            """,
        },
    )


@pytest.mark.parametrize(("command", "name"), EVERY_FORMAT)
def test_no_neighbour_of_a_setting_is_shown(laraudit, with_secrets, command, name):
    outcome = laraudit(command, with_secrets, "--format", name)

    assert "/b" in outcome.stdout
    assert re.findall(r"planted\d+", outcome.stdout + outcome.stderr) == []


@pytest.mark.parametrize("name", ["text", "html"])
def test_the_setting_itself_is_shown(laraudit, with_secrets, name):
    report = laraudit("check", with_secrets, "--format", name, "--verbose").stdout

    assert "TRUSTED_PROXIES=172.17.0.0/16" in report
    assert re.search(r'TRUSTED_PROXIES: ("|&quot;)\*', report)


def test_sarif_quotes_no_env_file(laraudit, with_secrets):
    results = str(laraudit("check", with_secrets, "--format", "sarif").json["runs"][0]["results"])

    assert "broad-proxy-range" in results
    assert "TRUSTED_PROXIES=172.17" not in results
    assert "snippet" not in results


@pytest.mark.parametrize("name", ["text", "html"])
@pytest.mark.parametrize(
    "beside",
    [
        "'api_key' => 'planted'];",
        "'b' => env('A_SECRET', 'planted')];",
        "f('x1planted2x3x4x5x6x7x8')];",
        "f('mysql://a:planted@db')];",
        "]; // planted",
    ],
)
def test_a_secret_typed_beside_the_span_is_not_quoted(laraudit, make_app, name, beside):
    app = make_app(files={"config/trustedproxy.php": f"<?php return [\n'proxies' => '*', {beside}"})

    report = laraudit("check", app, "--format", name, "--verbose").stdout

    assert re.search(r"'proxies'|&#x27;proxies&#x27;", report)
    assert "planted" not in report


def test_ordinary_route_lines_are_quoted_whole(laraudit, make_app):
    line = "Route::post('password', 'ApiV1Dot1Controller@a')"
    app = make_app(f"{line}->middleware('throttle:5');\nRoute::get('b', 'C@b')->middleware('throttle:9');")

    assert "***" not in laraudit("check", app, "--format", "html").stdout


@pytest.mark.parametrize("command", ["##[error]", "##vso[task.complete]", "##teamcity[buildStop]"])
def test_an_error_is_no_command_for_a_ci_runner(laraudit, tmp_path, command):
    outcome = laraudit("check", tmp_path / command)

    assert "no such folder" in outcome.stderr
    assert command not in outcome.stderr


@pytest.mark.parametrize(
    ("text", "markdown", "html"),
    [
        ("Run `a_b --c`.", "Run `a_b --c`.", "Run <code>a_b --c</code>."),
        ("see /a`b`c`", r"see /a\`b\`c\`", "see /a`b`c`"),
        ("`a|<b>`", r"\`a\|\<b\>\`", "<code>a|&lt;b&gt;</code>"),
        ("`a` `<b>", r"\`a\` \`\<b\>", "<code>a</code> `&lt;b&gt;"),
    ],
)
def test_backticks_make_code_and_nothing_else(text, markdown, html):
    assert (markdown_text(text), sentence(text)) == (markdown, html)
