import pytest

from tests.judge import need, redis
from tests.support.replay import predicted, replay
from tests.support.route_snippets import get
from tests.support.store_snippets import CALLS_THE_RATE_LIMITER, compose, limited_by_hand
from tests.support.witnesses import PASSES, REFUSED, real_app

THROTTLED = get("a", "throttle:3,1")


def test_replicas_multiply_the_limit(audit):
    [finding] = audit(THROTTLED, files=compose("CACHE_STORE: file")).findings

    assert (finding.rule, str(finding.severity)) == ("per-node-limiter-store", "error")
    assert "GET /a should allow 3 a minute, and allows 9 a minute." in finding.message


@pytest.mark.parametrize(
    ("files", "fires"),
    [
        (compose("CACHE_STORE: file", replicas=1), False),
        (compose("CACHE_STORE: redis"), False),
        (compose("CACHE_STORE: memcached"), False),
        (compose("CACHE_STORE: database, DB_CONNECTION: mysql"), False),
        (compose("CACHE_STORE: database, DB_CONNECTION: sqlite"), True),
        (compose("CACHE_STORE: database, DB_CONNECTION: sqlite", volume="/app/database"), False),
        (compose("CACHE_STORE: octane", volume="/app"), True),
        (compose("CACHE_STORE: file", volume="/var/www/html"), False),
        (compose("CACHE_STORE: file", volume="/var/www/html/storage"), False),
        (compose("CACHE_STORE: file", volume="/app/storage/framework/cache"), False),
        (compose("CACHE_STORE: file", volume="/var/www/html/storage/app"), True),
        (compose("CACHE_STORE: file", volume="/var/www/html/public/uploads"), True),
        (compose("CACHE_STORE: file", volume="/var/www/html/uploads"), True),
        (compose("CACHE_STORE: file", volume="/usr/local/etc/php"), True),
    ],
)
def test_which_stores_are_local(audit, files, fires):
    assert [finding.rule for finding in audit(THROTTLED, files=files).findings] == ["per-node-limiter-store"] * fires


@pytest.mark.parametrize(
    ("store", "fires"),
    [
        ("file", True),
        ("redis", False),
    ],
)
def test_calls_of_the_rate_limiter_need_the_store_too(audit, store, fires):
    files = limited_by_hand(CALLS_THE_RATE_LIMITER) | compose(f"CACHE_STORE: {store}")
    report = audit(get("a", r"App\Quota"), files=files)

    assert [(finding.rule, finding.witness) for finding in report.findings] == [("per-node-limiter-store", ())] * fires


def test_one_redis_for_all_replicas_ends_the_bypass(audit, tmp_path):
    need("ext-redis")

    def replicas(name, **dotenv):
        files = {"compose.yaml": "services:\n  app:\n    build: .\n    deploy: {replicas: 2}\n"}
        return [real_app(tmp_path / f"{name}{n}", get("a", "throttle:3,1"), dotenv=dotenv, files=files) for n in (1, 2)]

    first, *others = replicas("file")
    [finding] = audit(first.root).of("per-node-limiter-store")
    assert replay(first, finding.witness, replicas=others) == predicted(finding.witness)
    assert predicted(finding.witness)[-1] == PASSES

    with redis() as server:
        first, *others = replicas("redis", CACHE_DRIVER="redis", REDIS_PORT=server.port)
        assert replay(first, finding.witness, replicas=others)[-1] == REFUSED
        assert audit(first.root).of("per-node-limiter-store") == []
