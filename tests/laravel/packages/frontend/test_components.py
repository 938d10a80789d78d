import pytest

from tests.laravel.booting import Booted
from tests.support.components import SPELLINGS, component, livewire, spellings
from tests.support.limiter_snippets import php_class, spelled

COUNTS = "if (RateLimiter::tooManyAttempts($key, 5)) return; RateLimiter::hit($key);"
PAGE = "Route::get('/in', App\\Livewire\\SignIn::class);"


def limits(make_app, routes, files):
    app = Booted(make_app(routes, files=files)).app
    assert not app.blind_spots
    found = [(route.uri, limiter) for route in app.routes for limiter in route.hand_limiters]
    return [(uri, spelled(limiter.guest.outcomes[0][0]), limiter.in_component) for uri, limiter in found]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_limiter_in_an_action_counts_for_its_page(make_app, spelling):
    routes, files = spellings("$key = 'in:'.$this->email;" + COUNTS)[spelling]

    assert limits(make_app, routes, files) == [("in", "5/60 'in:' input", True)]


def test_one_with_no_page_counts_for_the_update_route(make_app):
    files = livewire() | component("$key = 'in';" + COUNTS)

    assert limits(make_app, "", files) == [("livewire/update", "5/60 'in'", True)]


@pytest.mark.parametrize(
    "members",
    [
        "#[\\Livewire\\Attributes\\Locked] public $team;",
        "public \\App\\Team $team;",
        "public $team; public function mount($id) { $this->team = $id; }",
    ],
)
def test_a_property_that_the_server_sets_is_no_input(make_app, members):
    files = livewire() | component("$key = $this->team;" + COUNTS, members)

    assert limits(make_app, PAGE, files) == [("in", "5/60 unknown", True)]


def test_a_limiter_in_a_service_is_found(make_app):
    service = php_class("Brake", f"public function press($key) {{ {COUNTS} }}")
    action = php_class("Vote", "public function __invoke(Brake $brake) { $brake->press('vote'); }")

    assert limits(make_app, "Route::post('/vote', App\\Vote::class);", service | action) == [
        ("vote", "5/60 'vote'", False)
    ]
