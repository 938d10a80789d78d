"""Generated route files give the same table here and in real Laravel."""

import json
import os
import random
from collections import Counter

import pytest

from tests.judge import App, laravel_version
from tests.laravel.booting import Booted
from tests.laravel.framework.route_files import RouteFile

SEEDS = int(os.environ.get("LARAUDIT_ROUTER_SEEDS", "25"))
REAL_TABLE = """
    $router = $app['router'];
    $routes = $router->getRoutes()->getRoutes();
    // Before 11.20 that list can lose a route that still answers one of its methods.
    $byMethod = $router->getRoutes()->getRoutesByMethod();
    array_walk_recursive($byMethod, function ($route) use (&$routes) {
        in_array($route, $routes, true) || $routes[] = $route;
    });
    $routes = array_values(array_filter($routes, fn ($route) => ! $route->named('storage.*')));
    echo json_encode(array_map(
        fn ($route) => [
            $route->methods(), $route->getDomain(), $route->uri(), $route->getName(),
            array_values($router->gatherRouteMiddleware($route)),
        ],
        $routes,
    ));
"""


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_generated_route_file_gives_the_real_table(tmp_path, seed):
    major = int(laravel_version().partition(".")[0])
    app = App(tmp_path, files=RouteFile(random.Random(seed), major).files())

    booted = Booted(app.root)

    ours = Counter(repr([list(r.methods), r.domain, r.uri, r.name, list(r.middleware)]) for r in booted.app.routes)
    real = Counter(map(repr, json.loads(app.run(REAL_TABLE))))
    assert ours == real, f"only ours: {list(ours - real)}\nonly real: {list(real - ours)}"
    assert booted.blind == []
