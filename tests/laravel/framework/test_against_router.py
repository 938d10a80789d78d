"""Generated route files give the same table here and in real Laravel."""

import os
import random

import pytest

from tests.judge import App, laravel_version
from tests.laravel.booting import Booted
from tests.laravel.framework.judged import our_table, real_table
from tests.laravel.framework.route_files import RouteFile

SEEDS = int(os.environ.get("LARAUDIT_ROUTER_SEEDS", "25"))


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_generated_route_file_gives_the_real_table(tmp_path, seed):
    major = int(laravel_version().partition(".")[0])
    app = App(tmp_path, files=RouteFile(random.Random(seed), major).files())

    booted = Booted(app.root)

    assert our_table(booted) == real_table(app)
    assert booted.blind == []
