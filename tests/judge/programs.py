"""Finding the programs that tests need, and running PHP."""

import functools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

SEARCH_PATH = os.pathsep.join([os.environ.get("PATH", os.defpath), "/usr/sbin"])


def laravel_autoloader():
    chosen = os.environ.get("LARAUDIT_LARAVEL_AUTOLOAD")
    return os.path.abspath(chosen) if chosen else "Illuminate/autoload.php"


def need(*names):
    """Each name is a program, `laravel`, `ext-NAME` for a PHP extension, or a `.php` file on the include path."""
    if missing := [name for name in names if not _is_installed(name)]:
        reason = f"not installed: {', '.join(missing)}"
        if os.environ.get("CI") == "true":
            pytest.fail(reason, pytrace=False)
        pytest.skip(reason)


def program(name):
    need(name)
    return shutil.which(name, path=SEARCH_PATH)


def child_environment(variables=None):
    """Laravel reads process variables, so ours stay out, except those that locate PHP's own settings."""
    kept = {name: value for name, value in os.environ.items() if name in ("PHPRC", "PHP_INI_SCAN_DIR")}
    return {"PATH": SEARCH_PATH, **kept, **(variables or {})}


def run_php(script, *arguments, laravel=False, stdin="", cwd=None, env=None, timeout=120):
    """What a script prints. It is a path, or source that starts with `<?php`."""
    command = [program("php"), "-d", "display_errors=stderr", "-d", "log_errors=0", "-d", "memory_limit=1G"]
    if laravel:
        need("laravel")
        command += ["-d", f"auto_prepend_file={laravel_autoloader()}"]
    with tempfile.TemporaryDirectory() as folder:
        if isinstance(script, str):
            source, script = script, Path(folder, "script.php")
            script.write_text(source, encoding="utf-8")
        done = subprocess.run(
            [*command, script, *arguments],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            cwd=cwd,
            env=child_environment(env),
            timeout=timeout,
        )
    assert done.returncode == 0, f"PHP exited with {done.returncode}:\n{done.stderr[-3000:]}\n{done.stdout[-3000:]}"
    return done.stdout


@functools.cache
def laravel_version():
    """Such as "8.83.26"."""
    return run_php(r"<?php echo Illuminate\Foundation\Application::VERSION;", laravel=True)


@functools.cache
def _is_installed(name):
    if name == "laravel":
        return _is_installed(laravel_autoloader())
    if name.startswith("ext-"):
        return _php_confirms("extension_loaded", name.removeprefix("ext-"))
    if name.endswith(".php"):
        return _php_confirms("stream_resolve_include_path", name)
    return shutil.which(name, path=SEARCH_PATH) is not None


def _php_confirms(function, argument):
    return _is_installed("php") and run_php(f"<?php echo (bool) {function}($argv[1]);", argument) == "1"
