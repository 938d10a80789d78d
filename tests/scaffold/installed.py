"""A real Laravel app with the generated limiter in it. The benchmark uses it too."""

import json
import subprocess

from auditor.model.application import Layout
from auditor.model.release import Release
from auditor.scaffold.backpressure import generate
from auditor.scaffold.target import Target
from auditor.source.tree import Tree
from tests.judge import App, laravel_version, need
from tests.judge.programs import program

CLIENTS = {"phpredis": "ext-redis", "predis": "Predis/autoload.php"}
PREFIX = "shop_"
ROUTES = """
    Route::get('/a', fn () => 'a')->middleware('backpressure:api');
    Route::get('/b', fn () => 'b')->middleware('backpressure:other');
"""


def php_value(value):
    return f"json_decode(<<<'JSON'\n{json.dumps(value)}\nJSON, true)"


def database_config(nodes, client):
    need(CLIENTS[client])
    servers = [{"host": "127.0.0.1", "port": node.port} for node in nodes]
    layout = {"clusters": {"default": servers}} if len(servers) > 1 else {"default": servers[0]}
    redis = {"client": client, "options": {"prefix": PREFIX, "cluster": "redis"}, **layout}
    return f"<?php return ['redis' => {php_value(redis)}];"


def insert(root, name, after, line):
    text = (root / name).read_text()
    assert after in text
    (root / name).write_text(text.replace(after, f"{after}\n{line}", 1))


def install(root, nodes, client="phpredis", routes=ROUTES, *, packages=(), policy=None, service=None, **parts):
    """`policy` and `service` change the generated settings of `api` and `payments`. `other` is a copy of `api`."""
    changes = {"policies": {"api": policy or {}}, "services": {"payments": service or {}}}
    app = App(root, routes, **parts)
    version = tuple(map(int, laravel_version().split(".")))
    release = Release(version, version, laravel_version())
    target = Target(Tree(str(root)), "", release, Layout.KERNEL, {"App\\": ["app"]}, packages.__contains__)
    for name, content in generate(target).items():
        app.write(name, content.decode())
    settings = (app.root / "config/backpressure.php").read_text().replace("return [", "$settings = [", 1)
    app.write(
        "config/backpressure.php",
        f"""{settings}
        $settings = array_replace_recursive($settings, {php_value(changes)});
        $settings['policies']['other'] = $settings['policies']['api'];
        return $settings;""",
    )
    app.write("config/database.php", database_config(nodes, client))
    insert(root, "config/app.php", "AppServiceProvider::class,", r"App\Providers\BackpressureServiceProvider::class,")
    insert(root, "app/Http/Kernel.php", "$routeMiddleware = [", r"'backpressure' => Middleware\Backpressure::class,")
    return app


def redis_cli(node, *arguments):
    command = [program("redis-cli"), "-c", "-p", str(node.port), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=30).stdout.strip()


def keys(nodes):
    return sorted(key for node in nodes for key in redis_cli(node, "keys", "*").split())


def log(app):
    return "".join(path.read_text(errors="replace") for path in (app.root / "storage/logs").iterdir())
