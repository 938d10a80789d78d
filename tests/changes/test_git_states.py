"""The sides of a comparison, in every state of a repository."""

import pytest

from auditor.audit.request import Request
from auditor.audit.run import Audit
from auditor.changes.run import Between, review
from tests.support.apps import build_app
from tests.support.command import run_command
from tests.support.samples import CLASH, SHARED, append, git, snapshot

AUTH = "->middleware('auth')"
ROUTES = "".join(f"Route::get('/{name}', fn () => 1){AUTH};\n\n\n\n" for name in "abc")


def opened(name):
    return f"'/{name}', fn () => 1){AUTH}", f"'/{name}', fn () => 1)"


def weakened(app, *options):
    return [route for each in app.run(*options).json["changes"] if each["weakens"] for route in each["routes"]]


def test_each_side_is_what_the_options_say_and_nothing_is_written(changing):
    app = changing(ROUTES).edit(*opened("a")).commit().edit(*opened("b")).git("add", "-A").edit(*opened("c"))
    before = snapshot(app.folder)

    assert weakened(app) == ["GET /b", "GET /c"]
    assert weakened(app, "--staged") == ["GET /b"]
    assert weakened(app, "--since", "HEAD~", "--to", "HEAD") == ["GET /a"]
    assert weakened(app, "--since", "HEAD~", "--staged") == ["GET /a", "GET /b"]
    assert weakened(app, "--since", ":/Next") == ["GET /b", "GET /c"]
    assert snapshot(app.folder) == before


def test_the_merge_base_leaves_out_what_the_other_branch_gained(changing):
    app = changing(ROUTES).edit(*opened("a")).commit().git("branch", "work")
    app.edit(*reversed(opened("a"))).commit().git("branch", "trunk").git("checkout", "-q", "work").edit(*opened("b"))

    assert weakened(app, "--since", "trunk") == ["GET /a", "GET /b"]
    assert weakened(app, "--since", "trunk", "--merge-base") == ["GET /b"]


@pytest.mark.parametrize(("routes", "code"), [(ROUTES, 0), (CLASH, 1)])
def test_in_a_first_commit_everything_is_new(make_app, routes, code):
    folder = make_app(routes)
    git(folder, "init", "-q")
    git(folder, "add", "-A")

    outcome = run_command("changes", "--staged", "--format", "json", cwd=folder)

    assert (outcome.code, [each["kind"] for each in outcome.json["changes"]]) == (code, ["added-app"])


def test_an_app_on_one_side_only(changing):
    app = changing(ROUTES)
    names = [each.name for each in app.folder.iterdir() if each.name != ".git"]
    (app.folder / "one").mkdir()
    build_app(app.git("mv", *names, "one").commit().folder / "two", CLASH)

    assert app.verdict() == (1, ["added-app"])
    assert app.verdict("two") == (1, ["added-app"])
    outcome = app.commit().git("rm", "-rq", "two").run()
    assert (outcome.code, outcome.json["changes"][0]["kind"]) == (0, "removed-app")
    assert SHARED in {each["rule"] for each in outcome.json["fixed"]}
    app.git("rm", "-rq", "one")
    for name in ("text", "short", "json", "markdown", "github"):
        assert app.run(format=name).code == 0


@pytest.fixture
def merging(changing):
    """Theirs opens /a and guards /c; both edit one more line."""
    app = changing(ROUTES.replace(*opened("c"))).git("branch", "ours")
    app.edit(*opened("a")).edit(*reversed(opened("c"))).edit("Request;", "Request; // theirs").commit().git(
        "branch", "theirs"
    )
    return (
        app.git("checkout", "-q", "ours")
        .edit("Request;", "Request; // ours")
        .commit()
        .git("merge", "theirs", check=False)
    )


@pytest.mark.parametrize("options", [[], ["--staged"]])
def test_an_unresolved_conflict_is_named(merging, options):
    outcome = merging.run(*options)

    assert (outcome.code, outcome.json["compared"]) == (2, False)
    assert "routes/web.php" in outcome.stderr
    assert "merge conflict" in outcome.stderr


def test_a_merge_answers_only_for_its_own_edits(merging):
    merging.git("checkout", "--theirs", "routes/web.php").git("add", "-A")

    assert merging.is_no_change("--staged")
    assert weakened(merging.edit(*opened("b"))) == ["GET /b"]


def test_a_merge_that_drops_the_other_branchs_check_weakens(merging):
    assert weakened(merging.git("checkout", "--ours", "routes/web.php").git("add", "-A"), "--staged") == ["GET /c"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--since", "nope"], "nope: is not a commit"),
        (["--to", "HEAD:routes"], "HEAD:routes: is not a commit"),
        (["--since=--output=x"], "--output=x: is not a commit"),
        (["--since", "HEAD..HEAD"], "give its ends as --since and --to"),
        (["HEAD"], "for a revision, write --since HEAD"),
        (["--since", ""], "--since names no revision"),
        (["--to", "HEAD", "--staged"], "give one of them"),
    ],
)
def test_a_bad_revision(changing, options, message):
    outcome = changing().run(*options)

    assert (outcome.code, outcome.stdout) == (2, "")
    assert message in outcome.stderr


def test_a_shallow_clone_says_how_to_get_the_base(changing, tmp_path):
    app = changing(ROUTES).edit(*opened("a")).commit()
    git(tmp_path, "clone", "-q", "--depth=1", app.folder.as_uri(), "shallow")

    outcome = run_command("changes", "--since", "HEAD~", cwd=tmp_path / "shallow")

    assert outcome.code == 2
    assert "git fetch --unshallow" in outcome.stderr


def test_outside_a_repository(make_app):
    outcome = run_command("changes", make_app())

    assert outcome.code == 2
    assert "is not in a git repository" in outcome.stderr


@pytest.mark.parametrize(
    ("file", "old", "new"), [("routes/web.php", "<?php", "<?php ((("), ("composer.lock", "{", "<")]
)
def test_a_side_that_cannot_be_audited_is_named_and_not_compared(changing, file, old, new):
    app = changing(ROUTES).edit(old, new, file)
    later = app.run(format="text")
    earlier = app.commit().git("checkout", "HEAD~", "--", file).run(format="text")

    assert (later.code, earlier.code) == (2, 2)
    assert all(file in each.stderr and "route]" not in each.stdout for each in (later, earlier))
    assert ["cannot be audited" in each.stderr for each in (later, earlier)] == [False, True]
    assert "SKIP=laraudit-changes" in earlier.stderr
    assert [app.run().json[key] for key in ("compared", "complete")] == [False, False]


@pytest.mark.parametrize(("file", "audits"), [("notes.txt", 1), ("routes/web.php", 2), (".env.production", 2)])
def test_one_audit_serves_both_sides_if_nothing_that_it_reads_differs(changing, monkeypatch, file, audits):
    app = changing(ROUTES, files={"notes.txt": "", ".env.production": "APP_ENV=production\n"})
    append(app.folder / file, "\n")
    trees, check = [], Audit.check
    monkeypatch.setattr(Audit, "check", lambda audit, tree, keys: trees.append(tree) or check(audit, tree, keys))

    found, _ = review(Request(str(app.folder)), Between())

    assert (found.compared, found.changes, len(trees)) == (True, (), audits)
