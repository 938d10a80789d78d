"""Files and folders as people have them give the findings of a clean app, at the right line and column."""

import json
import os
import subprocess

import pytest

from tests.support.apps import build_app
from tests.support.command import COMMAND
from tests.support.samples import CLASH, PROXIES_FROM_ENV, SHARED, WILDCARD, blocking, clash_at, snapshot


def each_line(prefix):
    return lambda content: content.replace(b"\nRoute::", b"\n" + prefix + b"Route::")


def upper_case(content):
    for word in (b"use ", b"fn ", b"Route::get", b"->middleware", b"return ", b"function ", b"<?php", b"new ", b"env("):
        content = content.replace(word, word.upper())
    return content


SAVED_AS = {
    "clean": lambda content: content,
    "crlf": lambda content: content.replace(b"\n", b"\r\n"),
    "bom": lambda content: b"\xef\xbb\xbf" + content,
    "latin-1": lambda content: each_line(b"/* d\xe9j\xe0 */ ")(content) + b"// caf\xe9\n",
    "accents-and-emoji": each_line("/* déjà 🎉 */ ".encode()),
    "tabs": lambda content: each_line(b"\t\t")(content.replace(b"    ", b"\t")),
    "upper-case": upper_case,
    "closing-tag": lambda content: content + b"?>\n",
    "short-open-tag": lambda content: content.replace(b"<?php", b"<?"),
    "no-final-newline": lambda content: content.rstrip(),
}


def sarif_places(outcome, rule):
    results = (each for each in outcome.json["runs"][0]["results"] if each["ruleId"] == rule)
    regions = (each["locations"][0]["physicalLocation"]["region"] for each in results)
    return sorted((region["startLine"], region["startColumn"], region["endColumn"]) for region in regions)


def place_in(file, text):
    """Counted here without laraudit: the line, and the columns in UTF-16 units."""
    lines = file.read_bytes().decode("utf-8-sig", "replace").splitlines()
    number, line = next((number, line) for number, line in enumerate(lines, 1) if text in line)
    column = len(line[: line.index(text)].encode("utf-16-le")) // 2 + 1
    return number, column, column + len(text)


def meaning(outcome):
    assert outcome.json["blind_spots"] == []
    return sorted((each["rule"], each["severity"], each["fingerprint"]) for each in outcome.json["findings"])


@pytest.mark.parametrize("laravel", ["12.67.0", "10.48.0"])
@pytest.mark.parametrize("form", SAVED_AS)
def test_php_as_people_save_it(make_app, laraudit, check, form, laravel):
    clean, app = (make_app(CLASH, proxies="'*'", laravel=laravel) for _ in range(2))
    for file in app.rglob("*.php"):
        file.write_bytes(SAVED_AS[form](file.read_bytes()))

    assert meaning(check(app)) == meaning(check(clean))
    assert {SHARED, WILDCARD} <= {rule for rule, _, _ in meaning(check(app))}
    expected = [place_in(app / "routes/web.php", "'throttle:30,1'")]
    assert sarif_places(laraudit("check", app, "--format", "sarif"), SHARED) == expected


@pytest.mark.parametrize("form", ["crlf", "bom", "no-final-newline"])
def test_env_compose_and_composer_files_as_people_save_them(make_app, check, form):
    compose = "services:\n  app:\n    build: .\n    command: php artisan serve\n    env_file: .env.example\n"
    files = PROXIES_FROM_ENV | {"compose.yaml": compose}
    clean, app = (make_app(CLASH, env="TRUSTED_PROXIES=*\n", files=files) for _ in range(2))
    for name in (".env.example", "compose.yaml", "composer.json", "composer.lock"):
        (app / name).write_bytes(SAVED_AS[form]((app / name).read_bytes()))

    assert check(app).json["findings"] == check(clean).json["findings"]
    assert WILDCARD in {rule for rule, _, _ in meaning(check(app))}


def test_paths_with_spaces_and_accents(tmp_path, check, laraudit):
    root = tmp_path / "mes clients [2026]"
    files = {"routes/côté public.php": f"<?php\n{CLASH}"}
    build_app(root / "société x", "require __DIR__.'/côté public.php';", files=files)

    assert blocking(check(root)) == clash_at("société x/routes/côté public.php", line=2)
    assert "soci%C3%A9t%C3%A9%20x/routes/" in laraudit("check", root, "--format", "sarif").stdout


@pytest.mark.parametrize("name", ["text", "short", "json", "sarif", "html", "github", "gitlab", "markdown"])
def test_a_folder_whose_name_is_not_utf8(tmp_path, laraudit, name):
    try:
        build_app(tmp_path / os.fsdecode(b"caf\xe9"), CLASH)
    except OSError:
        pytest.skip("this file system refuses such names")

    assert laraudit("check", tmp_path, "--format", name).code == 1
    assert laraudit("check", tmp_path, "--format", name, "--write-baseline", tmp_path / "baseline.json").code == 0


def test_a_link_to_the_app(make_app, check, tmp_path):
    app = make_app(CLASH)
    (tmp_path / "current").symlink_to(app)

    assert blocking(check(tmp_path / "current")) == clash_at()
    assert blocking(check(tmp_path)) == clash_at(f"{app.name}/routes/web.php")


@pytest.mark.parametrize("folder", ["app", "routes"])
def test_a_linked_folder_inside_the_app(make_app, check, folder):
    app = make_app(CLASH, laravel="10.48.0", proxies="'*'")
    expected = meaning(check(app))
    (app / folder).rename(app / "moved")
    (app / folder).symlink_to("moved")

    assert meaning(check(app)) == expected


def test_a_run_from_a_subfolder(make_app, check, laraudit):
    app = make_app(CLASH)

    assert check(cwd=app / "app/Providers").json["findings"] == check(app).json["findings"]
    assert "../../routes/web.php:8" in laraudit("check", cwd=app / "app/Providers").stdout


def test_a_read_only_tree_is_audited_and_nothing_is_written_to_it(make_app, check):
    app = make_app(CLASH)
    before = snapshot(app)
    for path in (app, *app.rglob("*")):
        path.chmod(0o555)

    assert blocking(check(app)) == clash_at()
    assert snapshot(app) == before


@pytest.mark.parametrize("in_repository", [False, True])
def test_without_git(make_app, laraudit, monkeypatch, in_repository):
    app = make_app(CLASH, files={".git/HEAD": "ref: refs/heads/main\n" if in_repository else None})
    monkeypatch.setenv("PATH", "")

    assert len(sarif_places(laraudit("check", app, "--format", "sarif"), SHARED)) == 1
    outcome = laraudit("check", app, "--committed-only")
    assert outcome.code == 2
    assert ("git cannot be run" if in_repository else "is not in a git repository") in outcome.stderr


@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "cp437"])
def test_a_terminal_that_is_not_utf8(make_app, encoding):
    app = make_app(CLASH.replace("/search", "/検索🎉"))
    variables = os.environ | {
        "PYTHONIOENCODING": encoding,
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
        "PYTHONCOERCECLOCALE": "0",
    }

    def run(*arguments):
        return subprocess.run([*COMMAND, *arguments], env=variables, capture_output=True)

    text, report, error = run("check", app), run("check", app, "--format", "json"), run("check", "検索")

    assert (text.returncode, text.stderr) == (1, b"")
    assert r"/\u691c\u7d22" in text.stdout.decode(encoding)
    assert "/検索🎉" in json.dumps(json.loads(report.stdout), ensure_ascii=False)
    assert (error.returncode, error.stderr.count(b"\n")) == (2, 1)
