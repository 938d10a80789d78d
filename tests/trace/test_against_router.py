"""Real Laravel gives generated requests to the route that a trace names."""

import json
import os
import random

import pytest

from auditor.analysis.routing.router import Doubt
from auditor.trace.lookup import Outcome, look_up
from auditor.trace.question import parse_question
from tests.judge import App
from tests.trace import generated

SEEDS = int(os.environ.get("LARAUDIT_ROUTER_SEEDS", "8"))
STATUSES = {Outcome.NOT_FOUND: 404, Outcome.WRONG_METHOD: 405, Outcome.OPTIONS: 200}

# The request is built from server variables, as one from a web server is.
ASK = r"""
use Illuminate\Http\Request;

function answer($routes, $method, $url) {
    preg_match('~^(\w+)://([^/]+)(([^?]*)\??(.*))$~', $url, $part);
    parse_str($part[5], $query);
    $request = new Request($query, [], [], [], [], [
        'REQUEST_METHOD' => $method, 'REQUEST_URI' => $part[3], 'HTTP_HOST' => $part[2], 'QUERY_STRING' => $part[5],
        'HTTPS' => $part[1] == 'https' ? 'on' : 'off',
        'SCRIPT_NAME' => '/index.php', 'SCRIPT_FILENAME' => '/app/public/index.php',
    ]);
    try {
        $route = $routes->match($request);
        return $route->getName() ?? [200, explode(',', $route->getAction('uses')()->headers->get('Allow'))];
    } catch (Symfony\Component\HttpKernel\Exception\HttpException $error) {
        return [$error->getStatusCode(), array_filter(explode(', ', $error->getHeaders()['Allow'] ?? ''))];
    }
}

Request::enableHttpMethodParameterOverride();
$requests = json_decode(file_get_contents('requests.json'));
$plain = $app['router']->getRoutes();
$answers = array_map(fn ($request) => [answer($plain, ...$request)], $requests);
$cached = $plain->toCompiledRouteCollection($app['router'], $app);
foreach ($requests as $index => $request) {
    try {
        $answers[$index][] = answer($cached, ...$request);
    } catch (Throwable) {
        $answers[$index][] = null;
    }
}
echo json_encode($answers);
"""


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_generated_request_reaches_the_route_that_is_named(audit, tmp_path, seed):
    chance = random.Random(seed)
    code, paths = generated.routes(chance)
    requests = [(chance.choice(generated.METHODS), generated.url(chance, paths)) for _ in range(150)]
    app = App(tmp_path, code, files={"requests.json": json.dumps(requests)})
    booted = audit(app.root).site.app

    for (method, url), (real, cached) in zip(requests, json.loads(app.run(ASK)), strict=True):
        lookup = look_up(parse_question(f"{method} {url}"), booted)
        found, rivals = lookup.match.found, lookup.match.rivals
        ours = found.route.name if found else [STATUSES[lookup.outcome], list(lookup.allowed)]

        assert ours == real, f"{method} {url}\n{code}"
        assert not (found and found.doubts)
        assert {each.doubts for each in rivals} <= {(Doubt.CACHE,)}
        if isinstance(cached, str):
            assert cached in (ours, *(each.route.name for each in rivals)), f"cached: {method} {url}\n{code}"
