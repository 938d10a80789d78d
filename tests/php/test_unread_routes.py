"""Routes that the evaluator cannot list must leave a blind spot."""

import pytest


@pytest.mark.parametrize(
    ("routes", "cause"),
    [
        ("require base_path('vendor/acme/shop/routes.php');", "vendor/"),
        ("for ($page = 1; $page <= Book::pages(); $page++) Route::view(\"page/$page\", 'v');", "Book::pages()"),
    ],
)
def test_the_blind_spot_names_the_cause(audit, routes, cause):
    (spot,) = audit(routes).blind_spots

    assert cause in spot.reason


def test_composers_autoloader_hides_nothing(audit):
    assert not audit("require base_path('vendor/autoload.php');").blind_spots
