import httpx

from auditor.probe.routes import BaseUrl, choose_targets

ROUTES = """
    Route::domain(config('services.a.token').'.a.test')->group(function () {
        Route::get('in/'.config('services.a.token'), fn () => 1)->middleware('throttle:90,1');
        Route::get('open', fn () => 1)->middleware('throttle:5,1');
    });
"""


def test_a_secrets_mark_is_never_sent_and_fits_the_secret(audit):
    site = audit(ROUTES, files={"config/services.php": "<?php return ['a' => ['token' => 'madeup']];"}).site
    base = BaseUrl(httpx.URL("http://madeup.a.test"), "madeup.a.test", signed_in=False)

    assert choose_targets(base, [site]) == (base.target("open", "GET"), None)
    assert base.route_of(base.target("in/madeup", "GET"), site).uri == "in/{services.a.token}"
