import pytest

from auditor.analysis.stores import is_local
from auditor.model.application import Store
from auditor.model.environment import Replicas
from auditor.source.span import Span


@pytest.mark.parametrize(
    ("driver", "sqlite", "mounts", "expected"),
    [
        ("memcached", False, (), False),
        ("redis", False, (), False),
        ("dynamodb", False, (), False),
        ("database", False, (), False),
        ("database", True, (), True),
        ("database", True, ("/app/database",), None),
        ("file", False, (), True),
        ("file", False, ("/app/storage",), None),
        ("file", False, ("/app/public",), True),
        ("apc", False, ("/app",), True),
        ("home-made", False, (), None),
        (None, False, (), None),
    ],
)
def test_whether_each_replica_has_its_own(driver, sqlite, mounts, expected):
    store = Store(driver, Span("config/cache.php", 0, 0), sqlite=sqlite)

    assert is_local(store, Replicas(3, shared=mounts)) is expected
