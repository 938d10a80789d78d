import pytest

from tests.support.deployments import (
    EDGE,
    behind_fastcgi,
    behind_nginx,
    trust,
)
from tests.support.limiter_snippets import limiter, middleware, route
from tests.support.platform_files import requiring
from tests.support.proxy_rules import FROM_ENV, assert_trusting_the_proxy_ends_the_fault, through_edge


@pytest.mark.parametrize(
    ("middleware", "files", "expected"),
    [
        pytest.param(trust("null"), behind_nginx(), ["error"], id="nobody"),
        pytest.param(trust("['127.0.0.1']"), behind_nginx(address=""), ["error"], id="another-address"),
        pytest.param(trust(f"['{EDGE}']", "PROTO"), behind_nginx(), ["error"], id="not-for-the-address"),
        pytest.param(trust("null"), behind_nginx(app="environment: [APP_ENV=local]"), ["note"], id="development"),
        pytest.param(trust(f"['{EDGE}']"), behind_nginx(), [], id="trusted"),
        pytest.param(trust("['172.19.0.4']"), behind_nginx(address=""), [], id="may-be-trusted"),
        pytest.param(trust("null"), behind_nginx(app=f"environment: [TRUSTED_PROXIES={EDGE}]"), [], id="by-compose"),
        pytest.param(trust("null"), behind_fastcgi(), [], id="fastcgi"),
    ],
)
def test_untrusted_proxy(verdicts, middleware, files, expected):
    assert verdicts(middleware, FROM_ENV | files) == [f"untrusted-proxy {severity}" for severity in expected]


@pytest.mark.parametrize(
    ("proxies", "files", "through", "after"),
    [
        ("['127.0.0.1']", behind_nginx(), through_edge, ((200, 1),)),
    ],
)
def test_on_real_laravel(app, audit, proxies, files, through, after):
    assert_trusting_the_proxy_ends_the_fault(app, audit, "untrusted-proxy", proxies, files, through, after)


@pytest.mark.parametrize("packages", [{}, requiring("livewire/livewire", "12.67.0")])
def test_an_app_with_no_limit_of_its_own_gets_a_note(audit, packages):
    uploads = {"app/Livewire/Avatar.php": r"<?php class Avatar { use \Livewire\WithFileUploads; }"}

    [finding] = audit(middleware=trust("null"), files=behind_nginx() | uploads | packages).of("untrusted-proxy")

    assert (str(finding.severity), "by address alone." in finding.message) == ("note", True)


@pytest.mark.parametrize("name", ["throttle:quota", "Gate"])
@pytest.mark.parametrize(("key", "is_note"), [("$r->input('email').'|'.$r->ip()", True), ("$r->ip()", False)])
def test_a_limit_by_account_and_address_is_not_shared(audit, name, key, is_note):
    gate = middleware(f"if (! RateLimiter::attempt({key}, 5, fn () => 1)) {{ abort(429); }}")
    boot = limiter(f"Limit::perMinute(5)->by({key})")

    report = audit(route(name), boot=boot, middleware=trust("null"), files=behind_nginx() | gate)

    assert [str(finding.severity) == "note" for finding in report.of("untrusted-proxy")] == [is_note]
