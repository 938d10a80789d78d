"""The route table and the proxy trust that real Laravel gives an app, in the shapes that ours has."""

import json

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


def real_table(app):
    return sorted(map(repr, json.loads(app.run(REAL_TABLE))))


def our_table(booted):
    return sorted(repr([list(r.methods), r.domain, r.uri, r.name, list(r.middleware)]) for r in booted.app.routes)
