import functools

import pytest

from tests.judge import redis, redis_cluster
from tests.scaffold.installed import CLIENTS, install, redis_cli


@pytest.fixture(scope="package")
def one_server():
    with redis() as server:
        yield [server]


@pytest.fixture(scope="package")
def three_nodes():
    with redis_cluster() as nodes:
        yield nodes


def _emptied(nodes):
    for node in nodes:
        redis_cli(node, "flushall")
    return nodes


@pytest.fixture
def server(one_server):
    return _emptied(one_server)[0]


@pytest.fixture
def limited(tmp_path, server):
    """`install` on one server, with phpredis."""
    return functools.partial(install, tmp_path, [server])


@pytest.fixture(params=["one_server", "three_nodes"])
def nodes(request):
    return _emptied(request.getfixturevalue(request.param))


@pytest.fixture(params=CLIENTS)
def client(request):
    return request.param


@pytest.fixture
def limited_anywhere(tmp_path, nodes, client):
    """`install` with each client, on one server and on a cluster."""
    return functools.partial(install, tmp_path, nodes, client)
