import pytest

from tests.judge import need
from tests.support.changing import Changing


@pytest.fixture
def changing(make_app):
    """Takes what `make_app` takes, and commits it."""
    need("git")
    return lambda *arguments, **parts: Changing(make_app(*arguments, **parts))
