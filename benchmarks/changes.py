"""The CPU time of `laraudit changes` beside that of `laraudit check`, git's share included.

Run it from the repository's root, on Linux or macOS: python -m benchmarks.changes --help
"""

import os
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

import click

from benchmarks.check import LARAUDIT, VARIABLES
from tests.support.samples import commit_all, git

TARGET = 1.7
COMMANDS = (["check"], ["changes"], ["changes", "--staged"])
NEW_ROUTE = b"\n\\Illuminate\\Support\\Facades\\Route::get('/benchmark', fn () => 1);\n"


def cpu_seconds(words, folder):
    process = subprocess.Popen(
        [LARAUDIT, *words], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, env=VARIABLES
    )
    with process.stderr:
        said = process.stderr.read().decode(errors="replace")
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        raise click.ClickException(f"{' '.join(words)} exited {process.returncode}: {said[-500:]}")
    return usage.ru_utime + usage.ru_stime


def time_app(app, rounds):
    """On a committed copy: with an edit to a text file, and then with a route added to its largest route file."""
    with tempfile.TemporaryDirectory() as temporary:
        copy = shutil.copytree(app, Path(temporary, "app"), symlinks=True, ignore=shutil.ignore_patterns(".git"))
        (copy / "NOTES.txt").touch()
        commit_all(copy)
        (copy / "NOTES.txt").write_text("No audit reads this.")
        unread = timed(copy, rounds)
        files = (path for path in copy.rglob("routes/**/*.php") if "vendor" not in path.parts)
        if file := max(files, key=lambda path: path.stat().st_size, default=None):
            file.write_bytes(file.read_bytes().rstrip().removesuffix(b"?>") + NEW_ROUTE)
        return timed(copy, rounds), unread


def timed(copy, rounds):
    """The seconds of `check`, and the worse ratio to it of the other commands. A first run warms the caches."""
    git(copy, "add", "-A")
    cpu_seconds(COMMANDS[-1], copy)
    taken = [[cpu_seconds(words, copy) for words in COMMANDS] for _ in range(rounds)]
    check, *others = (statistics.median(samples) for samples in zip(*taken, strict=True))
    return check, max(others) / check


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", nargs=-1)
@click.option("--rounds", default=3, show_default=True, type=click.IntRange(1))
def main(folder, names, rounds):
    """FOLDER holds one checkout for each app; NAMES picks some. Prints a Markdown table."""
    rows = []
    click.echo("| App | check | A new route | Nothing that is read |\n|---|---|---|---|")
    for app in [folder / name for name in names] or sorted(path for path in folder.iterdir() if path.is_dir()):
        (check, route), (_, unread) = time_app(app, rounds)
        rows.append((route, unread))
        click.echo(f"| {app.name} | {check * 1000:,.0f} ms | {route:.2f} | {unread:.2f} |")
    for title, summary in (("Median", statistics.median), ("Worst", max)):
        click.echo(f"| {title} | | {' | '.join(f'{summary(column):.2f}' for column in zip(*rows, strict=True))} |")
    click.echo(f"\n{sum(max(row) > TARGET for row in rows)} of {len(rows)} above {TARGET}")


if __name__ == "__main__":
    main()
