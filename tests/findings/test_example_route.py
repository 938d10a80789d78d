import pytest

from tests.support.access import LOGIN
from tests.support.route_snippets import get

EXAMPLES = [
    "Route::middleware(['auth', '%s'])->get('/user', function (Request $request) {\nreturn $request->user();\n});\n",
    "Route::get('/user', fn (Request $r) => $r->user())->middleware(['auth', '%s']);\n",
]
FAULTS = [
    pytest.param("throttle:api", {}, id="undefined-limiter"),
    pytest.param("throttle:api", {"boot": "RateLimiter::for('api', fn () => Limit::perMinute(60));"}, id="unkeyed"),
    pytest.param("throttle:60,1", {"env": {"APP_ENV": "production", "CACHE_STORE": "array"}}, id="store"),
    pytest.param("throttle:3:60", {}, id="invalid-throttle"),
    pytest.param("no-such-alias", {}, id="undefined-middleware"),
]


def severities(report):
    return {severity for _, severity, _ in report.summary}


@pytest.mark.parametrize("example", EXAMPLES)
@pytest.mark.parametrize(("middleware", "parts"), FAULTS)
def test_a_fault_of_any_rule_is_a_note_until_it_touches_another_route(audit, example, middleware, parts):
    alone = audit(LOGIN, api=example % middleware, **parts)
    shared = audit(LOGIN, api=example % middleware + get("orders", middleware), **parts)

    assert severities(alone) == {"note"}
    assert "touches only GET /api/user" in alone.findings[0].message
    assert severities(shared) - {"note"}


@pytest.mark.parametrize(
    ("api", "files"),
    [
        (EXAMPLES[1], {"resources/js/session.ts": "const me = await axios.get('/api/user');"}),
        (EXAMPLES[1].replace("$r->user()", "$r->user()->load('teams')"), {}),
        (EXAMPLES[1].replace("'auth', ", ""), {}),
    ],
)
def test_a_route_that_is_called_or_rewritten_is_the_apps_own(audit, api, files):
    assert severities(audit(LOGIN, api=api % "throttle:api", files=files)) == {"error"}


def test_a_fault_that_needs_no_route_still_blocks(audit):
    assert "warning" in severities(audit(LOGIN, api=EXAMPLES[0] % "throttle:60,1", proxies="'*'"))
