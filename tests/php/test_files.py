"""The file functions answer from the audited tree, and only where it can speak for the server."""

import pytest

from tests.judge import run_php
from tests.php.running import UNKNOWN, evaluate

FILES = """
    composer.json routes/web.php routes/api/v1.php routes/api/v2.php routes/api/.draft.php routes/api/notes.md
    modules/Blog/routes.php modules/Shop/routes.php modules/Shop/Http/Controller.php
    installed storage/app/modules.json bootstrap/cache/routes.php vendor/autoload.php .env .env.production prod.env
"""


@pytest.fixture
def root(tmp_path):
    for name in FILES.split():
        (tmp_path / "app" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "app" / name).write_text('{"name": "content"}')
    return tmp_path / "app"


LISTINGS = [
    '[file_exists("$d/routes/web.php"), file_exists("$d/routes/no.php"), file_exists("$d/routes")]',
    '[is_dir("$d/routes/"), is_dir("$d/none"), is_file("$d/routes"), is_file("$d/modules/../composer.json")]',
    '[realpath("$d/routes/../modules/"), realpath("$d/no.php")]',
    'glob("$d/routes/*/*.php")',
    'glob("$d/modules/*/{routes,none}.php", GLOB_BRACE)',
    'glob("$d/routes/*", GLOB_ONLYDIR)',
    'glob("$d/modules/*/")',
    'glob("$d/none/v[12].php")',
    'file("$d/composer.json", FILE_IGNORE_NEW_LINES)',
    '(function ($h) { while (false !== $n = readdir($h)) $r[] = $n; sort($r); return $r; })(opendir("$d/routes"))',
    'names(new RegexIterator(new FilesystemIterator("$d/routes/api"), "/v[0-9]/"))',
    'iterator_to_array(new RegexIterator(new FilesystemIterator("$d/routes"), "/(w)eb/", RegexIterator::GET_MATCH))',
    'names(new GlobIterator("$d/routes/api/*.php"))',
    'names(new CallbackFilterIterator(new FilesystemIterator("$d/routes"), fn ($file) => $file->isDir()))',
    """(function ($it) {
        for ($it->rewind(); $it->valid(); $it->next())
            if (!$it->isDot() && $it->isFile() && $it->isReadable()) $r[] = $it->key();
        sort($r); return $r;
    })(new RecursiveIteratorIterator(new RecursiveDirectoryIterator("$d/modules"), 1))""",
    'scandir("$d/routes/api")',
    'json_decode(file_get_contents("$d/composer.json"))->name',
    'names(new RecursiveIteratorIterator(new RecursiveDirectoryIterator("$d/modules", FilesystemIterator::SKIP_DOTS)))',
    'names(new DirectoryIterator("$d/routes"))',
    'names($files->files("$d/routes/api"))',
    'names($files->allFiles("$d/routes"))',
    'array_map(fn ($f) => [$f->getRelativePath(), $f->getBasename(".php"), $f->isFile()],'
    '$files->allFiles("$d/modules"))',
    '$files->directories("$d/modules")',
    '[$files->exists("$d/routes"), $files->missing("$d/no.php"), $files->name("$d/a.b.c"), $files->isDirectory($d)]',
    'names(Finder::create()->in("$d/routes")->files()->name("*.php")->notName("/v2/"))',
    'names((new Finder)->directories()->depth("== 0")->in(["$d/modules", "$d/routes"])->exclude("Blog"))',
    'names(Finder::create()->in("$d/modules/*")->depth("< 1"))',
]


def test_listings_are_those_of_real_php(root):
    code = rf"""
        use Symfony\Component\Finder\Finder;
        function names($files) {{ foreach ($files as $file) $all[] = $file->getPathname(); sort($all); return $all; }}
        $d = __DIR__; $files = new Illuminate\Filesystem\Filesystem;
        $results = json_encode([{", ".join(LISTINGS)}], JSON_UNESCAPED_SLASHES);
        $results = str_replace($d, '', $results);"""
    (root / "real.php").write_text(f"<?php {code} echo $results;")

    assert evaluate(f"{code} return $results;", root) == run_php(root / "real.php", laravel=True)


@pytest.mark.parametrize(
    "code",
    [
        "file_exists(__DIR__ . '/installed')",
        "file_exists(__DIR__ . '/database.sqlite')",
        "is_file(__DIR__ . '/.env')",
        "file_exists(__DIR__ . '/storage/app/modules.json')",
        "is_dir(__DIR__ . '/storage/app')",
        "file_exists(__DIR__ . '/bootstrap/cache/routes.php')",
        "file_exists(__DIR__ . '/vendor/autoload.php')",
        "glob(__DIR__ . '/storage/*')",
        "is_dir('/etc')",
        "scandir(__DIR__ . '/..')",
        "file_get_contents(__DIR__ . '/../outside.json')",
        "file_get_contents(__DIR__ . '/leaving.json')",
        "file_get_contents(__DIR__ . '/.env')",
        "file_get_contents(__DIR__ . '/.env.production')",
        "file_get_contents(__DIR__ . '/prod.env')",
        "file_get_contents(__DIR__ . '/settings.json')",
    ],
)
def test_what_the_tree_cannot_or_must_not_tell(root, code):
    (root.parent / "outside.json").write_text("{}")
    (root / "leaving.json").symlink_to(root.parent / "outside.json")
    (root / "settings.json").symlink_to(root / ".env")

    assert evaluate(f"return {code};", root) == UNKNOWN


def test_a_link_loop_is_not_followed(root):
    (root / "routes/api/again").symlink_to(root / "routes")
    code = "return count((new Illuminate\\Filesystem\\Filesystem)->allFiles(__DIR__ . '/routes'));"
    assert evaluate(code, root) == 4
