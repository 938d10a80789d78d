"""The real router decides which generated routes no request reaches."""

import itertools
import json
import os
import random

import pytest

from auditor.analysis.routing import patterns
from auditor.analysis.routing.shadows import MAX_RIVALS, Cause, shadows
from auditor.model.release import Release
from auditor.model.routes import Route
from auditor.model.wiring import DeclaredAs
from auditor.source.span import Span
from tests.judge import App

SEEDS = int(os.environ.get("LARAUDIT_ROUTER_SEEDS", "12"))
WORDS = ("a", "b", "7", "a.b", "zz", "42", "z.9", "Z_z", "a-7")
PATHS = ["/" + "/".join(words) for length in range(4) for words in itertools.product(WORDS, repeat=length)]
PATHS += ["/".join(("", *words, "zz", "zz")) for words in itertools.product(("a", "b", "7", "zz"), repeat=2)]
HOSTS = ("a.test", "b.test", "other.example")
CONSTRAINTS = ("[0-9]+", "[a-z]+", "[a-z0-9]+", "a|b", ".*", ".+", "^(?!a).*$", "\\d{2}", "[^.]+")
VERBS = {"get(": ("GET",), "post(": ("POST",), "match(['get', 'post'], ": ("GET", "POST")}

ASK = """
[$reached, $routes] = [[], $app['router']->getRoutes()];
foreach (%s as $host) foreach (%s as $path) {
    $request = Illuminate\\Http\\Request::create("http://$host$path");
    foreach (['GET', 'POST'] as $method) {
        $matching = array_filter($routes->get($method), fn ($route) => $route->matches($request, false));
        try {
            $request->setMethod($method);
            $reached[$matching ? $routes->match($request)->getName() : ''] = true;
        } catch (Symfony\\Component\\HttpKernel\\Exception\\HttpException) {
        }
    }
}
echo json_encode(array_keys($reached));
"""


def generated(chance, number):
    shapes = ("a", "b", "7", "a.b", "{p#}", "{p#}", "{p#}", "{p#}.b", "{p#}-{q#}")
    segments = [chance.choice(shapes).replace("#", str(index)) for index in range(chance.randint(0, 2))]
    if segments and chance.random() < 0.3:
        segments[-1] = segments[-1].replace("}", "?}") if segments[-1].endswith("}") else "{p9}.{q9?}"
    domain = chance.choice(("", "", "", "domain('a.test')->", "domain('{sub}.test')->"))
    wheres = "".join(f"->where('p{n}', '{chance.choice(CONSTRAINTS)}')" for n in range(2) if chance.random() < 0.3)
    fallback = "->fallback()" * (chance.random() < 0.08)
    route = f"{chance.choice(list(VERBS))}'/{'/'.join(segments)}', fn () => 1)"
    return f"Route::{domain}{route}->name('r{number}'){wheres}{fallback};\n"


@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_request_reaches_a_shadowed_route(audit, tmp_path, seed):
    chance = random.Random(seed)
    app = App(tmp_path, "".join(generated(chance, number) for number in range(24)))
    booted = audit(app.root).site.app

    reached = set(json.loads(app.run(ASK % (json.dumps(HOSTS), json.dumps(PATHS)))))
    found = shadows(booted.wiring.declared, booted.release)
    hidden = {each.hidden.route.name for each in found if each.cause is not Cause.MATCHED_EARLIER_IN_CACHE}

    assert hidden
    assert hidden.isdisjoint(reached)
    # A fixed path on a fixed host is one request, so there the answer is exact.
    routes = (each.route for each in booted.wiring.declared if each.route.name and each.route.domain == "a.test")
    assert {route.name for route in routes if "{" not in route.uri} - reached <= hidden


@pytest.mark.parametrize("shape", ["p{n}/{{id}}", "{{lang}}/p{n}", "{{id}}-{n}"])
def test_each_route_is_compared_with_few(monkeypatch, shape):
    compared = itertools.count()
    monkeypatch.setattr(patterns.Pattern, "covers", lambda *_: next(compared) < 0)
    routes = [Route(("GET",), None, shape.format(n=n), None, Span("web.php", n, n)) for n in range(2_000)]
    declared = [DeclaredAs(route, ("", route.uri), route.methods, True, {}, None) for route in routes]

    assert list(shadows(declared, Release((12, 0, 0), (12, 0, 0), "12"))) == []
    assert next(compared) <= MAX_RIVALS * len(routes)
