import pytest


@pytest.fixture
def trace(laraudit):
    """The first environment of `laraudit trace --format json`, with the exit code under "code"."""

    def run(request, app, *options):
        done = laraudit("trace", request, app, "--format", "json", *options)
        return done.json["apps"][0]["environments"][0] | {"code": done.code}

    return run
