import pytest

from tests.judge import need, redis
from tests.support.limiter_snippets import middleware, route
from tests.support.witnesses import real_app


@pytest.fixture
def limited_app(tmp_path):
    """Builds an app whose one route has this middleware body, with a Redis of its own."""
    need("ext-redis")
    with redis() as server:

        def build(name, body):
            dotenv = {"REDIS_PORT": str(server.port), "REDIS_PREFIX": name}
            return real_app(
                tmp_path / name, route("Limit"), dotenv=dotenv, files=middleware(f"$k = $r->ip(); {body}", name="Limit")
            )

        yield build
