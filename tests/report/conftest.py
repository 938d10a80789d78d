from pathlib import Path

import pytest

CLASH = """
    Route::get('/search', fn () => 'page')->middleware('throttle:30,1');
    Route::get('/instant/{term}', fn () => 'words')->middleware('throttle:60,1');
"""
UNREADABLE = "Route::get('/x', fn () => 'x')->middleware(DB::table('settings')->value('middleware'));"


@pytest.fixture
def showcase():
    return Path(__file__).parents[2] / "fixtures" / "showcase"


@pytest.fixture
def clash(make_app):
    """One warning for the two throttles on lines 8 and 9 of routes/web.php."""
    return make_app(CLASH)


@pytest.fixture
def unreadable(make_app):
    """No finding, and one blind spot on line 8 of routes/web.php."""
    return make_app(UNREADABLE)


@pytest.fixture
def crowded(make_app):
    """An app with so many routes on one counter, each with a throttle of its own. Stacked, each is a finding."""
    line = "Route::get('/page/%05d', fn () => 'page')->middleware('throttle:%d,1');\n"

    def build(count, stacked=False):
        routes = "".join(line % (number, 10 + number % 20) for number in range(count))
        if not stacked:
            return make_app(routes)
        only_stacks = {"laraudit.toml": '[rules]\nshared-throttle-counter = "off"\n'}
        return make_app(routes.replace("middleware(", "middleware('throttle:99,1', "), files=only_stacks)

    return build
