import os
import re
import subprocess

import pytest

from auditor.report.terminal import Terminal
from tests.report.conftest import CLASH
from tests.support.command import COMMAND


def flowed(text):
    return " ".join(text.split())


def test_a_finding_has_its_counter_source_witness_and_fix(laraudit, clash):
    report = laraudit("check", "--verbose", cwd=clash).stdout

    assert "2 routes spend it. The effective ceiling is 30.\n    30/min  GET /search\n" in report
    assert (
        "--> routes/web.php:8:52\n"
        "  8 | Route::get('/search', fn () => '***')->middleware('throttle:30,1');\n"
        "    |                                allows 30 a minute ^^^^^^^^^^^^^^^\n"
    ) in report
    assert "1. Send GET /instant/{term} 30 times: all pass.\n" in report
    assert "for i in $(seq 30); do curl -so /dev/null -w '%{http_code}\\n' \"$URL/instant/1\"; done\n" in report
    assert "2. Send GET /search once: it gets 429." in report
    assert "throttle:30,1,search" in report
    assert "    - routes/web.php:9:61: change this to throttle:60,1,instant\n" in report
    assert "\n1 warning.\n" in report


def test_a_witness_and_the_families_take_verbose(laraudit, clash):
    plain, verbose = (laraudit("check", clash, *options).stdout for options in ([], ["-v"]))

    for words in ("curl", "== Shared counter", "Proxy trust (proxies): No fault"):
        assert (words in plain, words in verbose) == (False, True)
    assert "Fix: Give it a counter of its own" in plain


def test_a_note_takes_one_line_unless_it_blocks_or_all_is_asked_for(laraudit, make_app):
    app = make_app(laravel="10.48.0")

    first, second, *_ = laraudit("check", cwd=app).stdout.splitlines()

    assert re.fullmatch(r"note\[unsupported-laravel\] composer.lock:\d+:\d+: Laravel 10 has had no .*", first)
    assert second == ""
    for options in (["--verbose"], ["--fail-on", "note"]):
        assert "Fix: Upgrade" in laraudit("check", app, *options).stdout


def test_many_faults_of_one_rule_are_one_block(laraudit, make_app):
    app = make_app("\n".join(f"Route::get('/{n}', fn () => 1)->middleware('throttle:missing{n}');" for n in range(5)))

    report = laraudit("check", cwd=app).stdout

    assert (report.count("Fix:"), report.count("\n    error routes/web.php:")) == (1, 4)
    assert laraudit("check", "-v", cwd=app).stdout.count("Fix:") == 5


@pytest.mark.parametrize(("columns", "rest"), [(0, ": 日本 and more words"), (26, ": 日本 and more...")])
def test_a_line_is_cut_only_to_fit_a_window(columns, rest):
    assert Terminal(columns=columns).rest_of_line("note a:1", ": 日本 and more words") == rest


@pytest.mark.parametrize(("columns", "count"), [(80, 2), (200, 1)])
def test_a_note_with_a_long_path_still_tells_its_fault(laraudit, make_app, monkeypatch, columns, count):
    path = "routes/areas/customers/settings/profiles/passwords/limits.php"
    files = {path: f"<?php {CLASH}", "laraudit.toml": '[rules]\nshared-throttle-counter = "note"'}
    app = make_app(f"require base_path('{path}');", files=files)
    monkeypatch.setattr(Terminal, "of", lambda _stream: Terminal(columns=columns))

    lines = laraudit("check", cwd=app).stdout.partition("\n\n")[0].splitlines()

    assert len(lines) == count
    assert "/passwords/limits.php:2:" in lines[0]
    assert "GET /search allows 30 a minute, but it shares one counter with" in lines[-1]
    assert max(map(len, lines)) <= columns


def test_each_environment_has_its_answer(laraudit, showcase):
    report = flowed(laraudit("check", showcase).stdout)

    environments = laraudit("check", showcase, "--format", "json").json["apps"][0]["environments"]
    assert len({environment["answer"] for environment in environments}) > 1
    for environment in environments:
        assert re.search(rf"{re.escape(environment['name'])}[^:]*: {re.escape(environment['answer'])}", report)


@pytest.mark.parametrize(("before", "width"), [("\t", 0), ("/* a */", 0), ("$日本😀;", 8), ("$\x9b;", 6)])
def test_the_underline_stands_under_the_span(laraudit, make_app, before, width):
    app = make_app(f"<?php\n{before}Route::get('/', 'A\\A')->middleware('throttle:3:60');")

    underline = next(line for line in laraudit("check", app).stdout.splitlines() if "^^^" in line)

    assert underline.index("^") == underline.index("|") + 2 + width + len("Route::get('/', 'A\\A')->middleware(")


@pytest.mark.parametrize("stacked", [False, True])
def test_sixty_throttles_on_a_counter_take_about_a_line_each(laraudit, crowded, stacked):
    lines = laraudit("check", cwd=crowded(60, stacked)).stdout.splitlines()

    assert len(lines) < 135
    assert len({place for line in lines for place in re.findall(r"routes/web.php:\d+", line)}) == 60
    assert max(len(line) for line in lines if "curl" not in line) <= 80


def test_a_clean_app_is_called_so(laraudit, make_app):
    assert laraudit("check", make_app()).stdout.endswith("\nNo findings.\n")


@pytest.mark.parametrize("name", ["text", "github", "markdown", "html"])
def test_no_report_is_clean_over_a_blind_spot(laraudit, unreadable, name):
    report = laraudit("check", unreadable, "--format", name).stdout

    assert "No findings in what could be read. 1 blind spot." in report
    assert re.search(r"routes/web.php(:|,line=)8\b", report)


def test_a_broken_app_is_called_incomplete(laraudit, make_app):
    app = make_app("Route::get('/a', function () {")

    for name in ("text", "short", "github", "markdown", "html"):
        assert "The audit is incomplete" in laraudit("check", app, "--format", name).stdout


def test_the_short_form_has_what_blocks_and_one_line_for_the_rest(laraudit, make_app):
    app = make_app("""
        Route::get('/a', 'A\\A')->middleware('throttle:30,1');
        Route::get('/b', 'A\\B')->middleware('throttle:60,1');
        Route::get('/c', 'A\\C')->middleware('throttle:5,1,same');
        Route::get('/d', 'A\\D')->middleware('throttle:5,1,same');
    """)

    lines = laraudit("check", "--format", "short", cwd=app).stdout.splitlines()

    assert lines[0] == "routes/web.php:8:37: warning[shared-throttle-counter]"
    assert lines[-2:] == [
        "    - routes/web.php:9:37: change this to throttle:60,1,b",
        "Not blocking: 1 note. `laraudit check` shows everything.",
    ]
    assert len(lines) < 12


def test_colour_changes_nothing_else(laraudit, showcase, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "")
    monkeypatch.setenv("NO_COLOR", "")
    plain = laraudit("check", showcase).stdout
    monkeypatch.setenv("FORCE_COLOR", "1")
    coloured = laraudit("check", showcase).stdout

    assert coloured != plain
    assert re.sub(r"\x1b\[[\d;]+m", "", coloured) == plain


@pytest.mark.parametrize(("encoding", "shown"), [("ascii", rb"/caf\xe9/\u65e5"), ("cp1252", b"/caf\xe9/\\u65e5")])
@pytest.mark.parametrize("command", ["check", "routes"])
def test_a_terminal_need_not_speak_utf_8(make_app, command, encoding, shown):
    app = make_app("Route::get('/café/日', 'A\\A')->middleware('throttle:3:60');")

    done = subprocess.run(
        [*COMMAND, command, app], capture_output=True, env=os.environ | {"PYTHONIOENCODING": encoding}
    )

    assert done.stderr == b""
    assert shown in done.stdout
