"""Real Laravel shows each fault as its witness says, and no longer does once the advice is followed."""

import random

import pytest

from auditor.findings.finding import Severity
from tests.judge import App, need, redis
from tests.support.replay import apply_fix, predicted, replay
from tests.support.route_snippets import get, group

PASSES, REFUSED = ((200, 1),), ((429, 1),)


def app_with(*arguments, **parts):
    """It trusts no proxy and says so, which on newer releases spares it a note."""
    app = App(*arguments, **parts)
    app.write("config/trustedproxy.php", "<?php return ['proxies' => []];")
    return app


@pytest.mark.parametrize(
    ("routes", "last_step_after_fix"),
    [
        pytest.param(get("a", "throttle:3,1") + get("b", "throttle:6,1"), [PASSES, PASSES], id="locked"),
        pytest.param(get("a", "auth", "throttle:3,1") + get("b/{id}", "throttle"), [PASSES, PASSES], id="by-user"),
        pytest.param(
            get("a", "throttle:3,60") + get("b", "throttle:6,1"), [((200, 1), (429, 1)), PASSES], id="windows-differ"
        ),
        pytest.param(group("throttle:60,1", get("a", "throttle:10,1")), [((200, 6),)], id="stacked"),
        pytest.param(group("throttle:60,1", get("a", "throttle:1,1")), [PASSES], id="stacked-unreachable"),
    ],
)
def test_a_prefix_ends_the_fault(audit, tmp_path, routes, last_step_after_fix):
    app = app_with(tmp_path, web=routes)
    findings = audit(app.root).findings
    assert [replay(app, finding.witness) for finding in findings] == [predicted(f.witness) for f in findings]

    apply_fix(app, findings)

    assert [replay(app, finding.witness)[-1] for finding in findings] == last_step_after_fix
    assert audit(app.root).summary == []


@pytest.mark.parametrize(
    ("rule", "bad", "good", "before", "after"),
    [
        ("invalid-throttle", get("a", "throttle:3,0"), get("a", "throttle:3,1"), ((200, 4),), ((200, 3), (429, 1))),
        ("invalid-throttle", get("a", "throttle:3,1m"), get("a", "throttle:3,1"), ((500, 1),), PASSES),
        (
            "dropped-throttle",
            "Route::middleware('throttle:3,1')->middleware('api')->group(fn () => Route::get('/a', fn () => 1));",
            "Route::middleware(['throttle:3,1', 'api'])->group(fn () => Route::get('/a', fn () => 1));",
            ((200, 4),),
            ((200, 3), (429, 1)),
        ),
        (
            "ineffective-throttle-removal",
            group("throttle:3,1", "Route::get('/a', fn () => 1)->withoutMiddleware('throttle');"),
            group("throttle:3,1", "Route::get('/a', fn () => 1)->withoutMiddleware('throttle:3,1');"),
            ((200, 3), (429, 1)),
            ((200, 4),),
        ),
    ],
    ids=["never-limits", "crashes", "dropped", "not-removed"],
)
def test_following_the_advice_ends_the_fault(audit, tmp_path, rule, bad, good, before, after):
    app, fixed = app_with(tmp_path / "bad", web=bad), app_with(tmp_path / "good", web=good)
    [finding] = audit(app.root).findings

    assert finding.rule == rule
    assert replay(app, finding.witness) == predicted(finding.witness) == [before]
    assert replay(fixed, finding.witness) == [after]
    assert audit(fixed.root).summary == []


def test_a_lasting_store_ends_the_bypass(audit, tmp_path):
    app = app_with(tmp_path / "bad", get("a", "throttle:3,1"), dotenv={"CACHE_DRIVER": "array"})
    [finding] = audit(app.root).of("volatile-limiter-store")

    assert replay(app, finding.witness) == predicted(finding.witness) == [((200, 4),)]
    assert replay(app_with(tmp_path / "good", get("a", "throttle:3,1")), finding.witness) == [((200, 3), (429, 1))]


def test_one_redis_for_all_replicas_ends_the_bypass(audit, tmp_path):
    need("ext-redis")

    def replicas(name, **dotenv):
        files = {"compose.yaml": "services:\n  app:\n    build: .\n    deploy: {replicas: 2}\n"}
        return [app_with(tmp_path / f"{name}{n}", get("a", "throttle:3,1"), dotenv=dotenv, files=files) for n in (1, 2)]

    first, *others = replicas("file")
    [finding] = audit(first.root).of("per-node-limiter-store")
    assert replay(first, finding.witness, replicas=others) == predicted(finding.witness)
    assert predicted(finding.witness)[-1] == PASSES

    with redis() as server:
        first, *others = replicas("redis", CACHE_DRIVER="redis", REDIS_PORT=server.port)
        assert replay(first, finding.witness, replicas=others)[-1] == REFUSED
        assert audit(first.root).of("per-node-limiter-store") == []


@pytest.mark.parametrize("seed", range(4))
def test_generated_apps_have_true_witnesses_and_one_fix_settles_them(audit, tmp_path, seed):
    chance = random.Random(seed)
    limits = iter(chance.sample(range(1, 14), 13))

    def throttle():
        return f"throttle:{next(limits)},{chance.choice([1, 1, 10])}{chance.choice(['', '', '', ',p'])}"

    def route(number):
        return get(f"r{number}", *chance.choice([[], ["auth"]]), *(throttle() for _ in range(chance.randint(0, 2))))

    app = app_with(tmp_path, web=route(0) + route(1) + group(throttle(), route(2), route(3)) + get("last", throttle()))
    findings = audit(app.root).findings
    witnesses = {finding.witness for finding in findings if finding.witness}
    assert witnesses
    for witness in witnesses:
        assert replay(app, witness) == predicted(witness)

    apply_fix(app, findings)

    assert [finding for finding in audit(app.root).findings if finding.severity > Severity.NOTE] == []
