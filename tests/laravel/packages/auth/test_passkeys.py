from tests.laravel.booting import Booted
from tests.laravel.packages.views import config, own_stack


def test_on_its_own_it_throttles_all_but_removal(with_packages):
    files = config("passkeys", "'management_middleware' => ['verified']")
    booted = Booted(with_packages({"laravel/passkeys": "v0.2.1"}, files=files))

    assert list(booted.understood.values()) == [["6,1"]] * 6 + [[]]
    assert own_stack(booted, "DELETE user/passkeys/{passkey}") == ["web", "Authenticate:web", "EnsureEmailIsVerified"]


def test_fortify_switches_its_routes_off(with_packages):
    packages = {"laravel/passkeys": "v0.2.1", "laravel/fortify": "v1.37.2"}
    booted = Booted(with_packages(packages, files=config("fortify", "'features' => []")))

    assert [address for address in booted.understood if "passkey" in address] == []


def test_a_clash_of_defaults_stays_a_note_when_the_apps_throttle_joins_it(audit, with_packages):
    packages = {"laravel/passkeys": "v0.2.1", "laravel/passport": "v12.4.2"}
    app = with_packages(packages, "Route::post('a', fn () => 1)->middleware('throttle:30,1');")

    found = [(severity, text) for rule, severity, text in audit(app).summary if rule == "shared-throttle-counter"]

    assert ("note", "'throttle:30,1'") in found
    assert {severity for severity, _ in found} == {"note"}
