"""A file or folder that only stands in for its content never passes as empty."""

import json
import shutil

import pytest

from auditor.source.tree import Tree
from tests.support.apps import build_app, write_files
from tests.support.samples import CLASH, blocking, clash_at, commit_all, git

STAND_INS = {
    "git lfs pull": b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize 512\n",
    "git-crypt unlock": b"\0GITCRYPT\0\x91\x07\xfe",
    "ansible-vault decrypt": b"\xef\xbb\xbf$ANSIBLE_VAULT;1.1;AES256\r\n6638643965\r\n",
    "core.symlinks": b"../shared/real",
}
DEPLOYED = {
    ".env.production": "A=1\n",
    "compose.yaml": "services:\n  web:\n    image: nginx\n    volumes: ['./docker/nginx:/etc/nginx/conf.d']\n",
    "docker/nginx/site.conf": "server { location / { proxy_pass http://app; } }\n",
    "routes/parts/one.php": "<?php\n",
}
START_UP = ["routes/web.php", "bootstrap/providers.php", "app/Providers/AppServiceProvider.php", "composer.json"]
OTHERS = ["config/trustedproxy.php", ".env.production", "compose.yaml", "docker/nginx/site.conf"]
LOADERS = [
    "require __DIR__.'/parts/one.php';",
    "Route::group([], base_path('routes/parts/one.php'));",
    "foreach (glob(__DIR__.'/parts/*.php') as $file) { require $file; }",
    "if (file_exists($file = __DIR__.'/parts/one.php')) { require $file; }",
    "if (is_dir(__DIR__.'/parts')) { require __DIR__.'/parts/one.php'; }",
]


def said(outcome):
    spots = outcome.json["blind_spots"] if outcome.stdout else []
    return outcome.stderr + " ".join(spot["reason"] for spot in spots)


def link_as_text(app, folder):
    (app / folder).rename(app / "moved")
    (app / folder).write_text("../" * folder.count("/") + "moved")
    return "core.symlinks"


def absent_submodule(app, folder):
    shutil.rmtree(app / folder)
    (app / folder).mkdir()
    (app / ".gitmodules").write_text(f'[submodule "x"]\n\tpath = {folder}\n\turl = ../x\n')
    return "git submodule update"


def dropped_submodule(app, folder):
    advice = absent_submodule(app, folder)
    (app / folder).rmdir()
    return advice


@pytest.mark.parametrize("advice", STAND_INS)
@pytest.mark.parametrize("file", START_UP + OTHERS)
def test_a_file(make_app, check, file, advice):
    outcome = check(make_app(files=DEPLOYED | {file: STAND_INS[advice]}))

    assert advice in said(outcome)
    assert outcome.code == 2 or file in OTHERS


@pytest.mark.parametrize("spoil", [link_as_text, absent_submodule, dropped_submodule])
@pytest.mark.parametrize("folder", ["routes", "app", "app/Providers", "bootstrap", "config", "docker", "docker/nginx"])
def test_a_folder(make_app, check, folder, spoil):
    app = make_app(files=DEPLOYED)
    advice = spoil(app, folder)

    outcome = check(app)

    assert advice in said(outcome)
    assert outcome.code == 2 or folder.startswith(("docker", "config"))


@pytest.mark.parametrize("spoil", [link_as_text, absent_submodule, dropped_submodule])
@pytest.mark.parametrize("loader", LOADERS)
def test_a_folder_that_a_route_file_loads_from(make_app, check, loader, spoil):
    app = make_app(loader, files=DEPLOYED)
    spoil(app, "routes/parts")

    assert "routes/parts" in said(check(app))


@pytest.mark.parametrize("spoil", [link_as_text, absent_submodule, dropped_submodule])
def test_a_folder_that_nothing_needs_is_not_mentioned(make_app, check, spoil):
    app = make_app(files={"public/theme/a.css": "", "docs/a.md": ""})
    spoil(app, "public/theme")

    assert check(app, "--strict").code == 0


@pytest.mark.parametrize("spoil", [link_as_text, absent_submodule, dropped_submodule])
@pytest.mark.parametrize(
    "manifest",
    [
        {"autoload": {"psr-4": {"Shop\\": "packages/shop/src"}}},
        {"autoload": {"classmap": ["packages"]}},
        {"autoload": {"files": ["packages/shop/helpers.php"]}},
        {"repositories": [{"type": "path", "url": "packages/*"}], "require": {"acme/shop": "*"}},
    ],
)
def test_a_folder_that_a_provider_comes_from(make_app, check, manifest, spoil):
    providers = r"<?php return [Shop\ShopProvider::class];"
    files = {"composer.json": json.dumps(manifest), "bootstrap/providers.php": providers, "packages/shop/a": ""}
    app = make_app(files=files)

    assert spoil(app, "packages/shop") in said(check(app))


def test_a_stale_entry_in_a_real_checkout_is_no_submodule(make_app, check):
    app = make_app(LOADERS[2], files={"routes/parts/one.php": ""})
    dropped_submodule(app, "routes/parts")

    assert check(commit_all(app), "--strict").code == 0


def test_a_submodule_that_may_be_an_app(tmp_path, check):
    build_app(tmp_path / "site")
    build_app(tmp_path / "shop")

    assert absent_submodule(tmp_path, "shop") in said(check(tmp_path))


def test_links_as_git_really_checks_them_out_without_symlinks(make_app, check, tmp_path):
    app = make_app(CLASH)
    (app / "routes/web.php").rename(app / "routes/real.php")
    (app / "routes/web.php").symlink_to("real.php")
    git(tmp_path, "clone", "-c", "core.symlinks=false", commit_all(app), "clone")

    assert "core.symlinks" in check(tmp_path / "clone").stderr
    assert blocking(check(tmp_path / "clone", "--committed-only")) == clash_at()


@pytest.mark.parametrize(
    "content", [b"", b"1.2.3", b"A=../b", b"// b.php", b"<?php", b"b.php\n", b"/* none */", b"<?php // $ANSIBLE_VAULT;"]
)
def test_short_files_that_are_what_they_seem(tmp_path, content):
    assert Tree(str(write_files(tmp_path, {"a.php": content, "b.php": b""}))).read("a.php") == content
