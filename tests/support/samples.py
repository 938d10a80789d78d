"""Route files, and ways to read a report, that the workflow tests share."""

import re
import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]

SHARED = "shared-throttle-counter"
WILDCARD = "wildcard-proxy-trust"

CLASH = """\
Route::get('/search', fn () => 1)->middleware('throttle:30,1');
Route::get('/instant', fn () => 1)->middleware('throttle:60,1');
"""
NO_CLASH = "Route::get('/search', fn () => 1)->middleware('throttle:30,1');\n"
FIRST_LINE = 8  # of a route file's own text, after the imports

PROXIES_FROM_ENV = {"config/trustedproxy.php": "<?php\n\nreturn ['proxies' => env('TRUSTED_PROXIES')];\n"}


def blocking(outcome):
    """(rule, file, line) of each warning and error in a JSON report."""
    found = (each for each in outcome.json["findings"] if each["severity"] != "note")
    return sorted((each["rule"], each["location"]["file"], each["location"]["line"]) for each in found)


def of_rule(outcome, rule):
    return [each for each in outcome.json["findings"] if each["rule"] == rule]


def notices(outcome):
    return [notice["kind"] for notice in outcome.json["notices"]]


def clash_at(file="routes/web.php", line=FIRST_LINE):
    return [(SHARED, file, line)]


def append(path, text):
    path.write_text(path.read_text() + text)


def snapshot(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def documented(page, language):
    """The fenced blocks of one language on a page of the manual."""
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (CHECKOUT / "docs" / page).read_text())


def git(folder, *arguments, check=True, **options):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *identity, *arguments], cwd=folder, capture_output=True, check=check, **options)


def commit_all(folder):
    git(folder, "init", "-q")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Start")
    return folder
