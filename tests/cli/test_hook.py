"""`--committed-only`, and the hook under the real pre-commit."""

import os
import subprocess
import sys

import pytest
import yaml

from tests.support.apps import build_app
from tests.support.samples import (
    CHECKOUT,
    CLASH,
    NO_CLASH,
    PROXIES_FROM_ENV,
    SHARED,
    WILDCARD,
    append,
    blocking,
    clash_at,
    commit_all,
    documented,
    git,
)

SECOND_THROTTLE = CLASH.removeprefix(NO_CLASH)
# Safe only for as long as config/front.php is there.
FALLS_BACK_TO_WILDCARD = {
    "config/front.php": "<?php return ['proxy' => '10.0.0.2'];",
    "app/Providers/AppServiceProvider.php": r"""
        <?php
        namespace App\Providers;
        class AppServiceProvider extends \Illuminate\Support\ServiceProvider {
            public function boot() {
                \Illuminate\Http\Middleware\TrustProxies::at(env('TRUSTED_PROXIES') ?? config('front.proxy', '*'));
            }
        }
    """,
}


def test_committed_only_sees_staged_files_and_no_others(make_app, check):
    app = commit_all(make_app(NO_CLASH, files=PROXIES_FROM_ENV))
    (app / ".env").write_text("TRUSTED_PROXIES=*\n")

    assert (check(app).code, check(app, "--committed-only").code) == (1, 0)
    git(app, "add", ".env")
    assert check(app, "--committed-only").code == 1


def test_committed_only_in_a_subfolder_with_the_variables_of_a_hook(tmp_path, check, monkeypatch):
    build_app(tmp_path / "back [end]", CLASH)
    commit_all(tmp_path)
    monkeypatch.setenv("GIT_DIR", ".git")
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/index")

    assert blocking(check("back [end]", "--committed-only", cwd=tmp_path)) == clash_at()


def test_a_repositorys_config_cannot_make_git_run_a_program(make_app, check):
    app = commit_all(make_app(CLASH))
    git(app, "config", "core.fsmonitor", "touch ran #")

    assert check(app, "--committed-only").code == 1
    assert not (app / "ran").exists()


def test_the_manifest_is_valid():
    command = [sys.executable, "-m", "pre_commit", "validate-manifest", CHECKOUT / ".pre-commit-hooks.yaml"]

    assert subprocess.run(command).returncode == 0


@pytest.fixture(scope="module")
def hook_variables(tmp_path_factory, offline_pip):
    return os.environ | offline_pip | {"PRE_COMMIT_HOME": str(tmp_path_factory.mktemp("pre-commit"))}


@pytest.fixture
def repository(tmp_path, published, hook_variables):
    """An app in a subfolder, with the hook installed as the manual says."""
    config = yaml.safe_load(documented("hooks.md", "yaml")[0])
    config["repos"][0] |= {"repo": str(published), "rev": git(published, "rev-parse", "HEAD", text=True).stdout.strip()}
    build_app(tmp_path / "backend", NO_CLASH, files=FALLS_BACK_TO_WILDCARD)
    (tmp_path / ".pre-commit-config.yaml").write_text(yaml.safe_dump(config))
    commit_all(tmp_path)
    subprocess.run([sys.executable, "-m", "pre_commit", "install"], cwd=tmp_path, env=hook_variables, check=True)
    return tmp_path


@pytest.fixture
def commit(repository, hook_variables):
    return lambda *options: git(
        repository, "commit", "-m", "Next", *options, check=False, env=hook_variables, text=True
    )


def test_a_commit_that_adds_a_clashing_throttle_is_stopped_in_a_few_lines(repository, commit):
    append(repository / "backend/routes/web.php", SECOND_THROTTLE)

    done = commit("-a")

    assert done.returncode == 1
    assert f"backend/routes/web.php:8:47: warning[{SHARED}]" in done.stderr
    assert len(done.stderr.partition("exit code: 1")[2].splitlines()) < 20


def test_a_commit_that_only_deletes_a_file_is_stopped(repository, commit):
    git(repository, "rm", "-q", "backend/config/front.php")

    done = commit()

    assert done.returncode == 1
    assert WILDCARD in done.stderr


def test_an_untracked_env_file_and_an_unstaged_edit_stop_nothing(repository, commit):
    (repository / "backend/.env").write_text("TRUSTED_PROXIES=*\n")
    append(repository / "backend/routes/web.php", SECOND_THROTTLE)

    done = commit("--allow-empty")

    assert done.returncode == 0, done.stderr
    assert "Passed" in done.stderr


GUARDED = "Route::get('/admin', fn () => 1)->middleware('auth');\n"
OPEN = "Route::get('/admin', fn () => 1);\n"


@pytest.fixture
def routes(repository):
    """The route file of a repository that has an old fault, and only the hook for changes."""
    config, file = repository / ".pre-commit-config.yaml", repository / "backend/routes/web.php"
    config.write_text(config.read_text().replace("id: laraudit", "id: laraudit-changes"))
    append(file, SECOND_THROTTLE + GUARDED)
    git(repository, "commit", "-qam", "Adopt", "--no-verify")
    return file


def test_a_staged_weakening_is_stopped_though_the_working_copy_undoes_it(repository, routes, commit):
    original = routes.read_text()
    routes.write_text(original.replace(GUARDED, OPEN))
    git(repository, "add", "-A")
    routes.write_text(original)

    done = commit()

    assert done.returncode == 1
    assert "weakens[lost-auth] backend/routes/web.php:10\n  GET /admin became public" in done.stderr
    assert SHARED not in done.stderr


def test_an_unstaged_weakening_stops_only_the_commit_that_takes_it_in(repository, routes, commit):
    append(routes, "Route::get('/new', fn () => 1);\n")
    git(repository, "add", "-A")
    routes.write_text(routes.read_text().replace(GUARDED, OPEN))

    assert commit().returncode == 0
    assert commit("-a").returncode == 1
    routes.write_text(routes.read_text().replace(OPEN, f"// laraudit: ignore[lost-auth] a status page now\n{OPEN}"))
    assert commit("-a").returncode == 0
