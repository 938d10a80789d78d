import pytest

from tests.support.deployments import (
    EDGE,
    ROUTE,
    behind_nginx,
    trust,
    trust_class,
)
from tests.support.proxy_rules import FROM_ENV, assert_trusting_the_proxy_ends_the_fault, through_edge


@pytest.mark.parametrize(
    ("middleware", "files", "expected"),
    [
        pytest.param(trust("['*']"), {}, "warning", id="star-in-a-list"),
        pytest.param(trust("['edge']"), behind_nginx(), "warning", id="host-name-and-no-second-finding"),
        pytest.param(trust("['10.0.0.5', '10.0.0.6:80']"), {}, "warning", id="one-bad-entry"),
        pytest.param(trust("['10.0.0.5', null]"), {}, "error", id="null"),
        pytest.param(trust("['10.0.0.0/255.255.255.0']"), {}, "error", id="dotted-mask"),
        pytest.param(trust("config('app.proxies')"), {}, "error", id="config-too-early"),
        pytest.param("", trust_class("'*'") | FROM_ENV, "note", id="leftover"),
    ],
)
def test_ineffective_setting(verdicts, middleware, files, expected):
    assert verdicts(middleware, files) == [f"ineffective-proxy-config {expected}"]


def test_an_empty_variable_split_into_a_list_is_no_fault(verdicts):
    config = "<?php return ['proxies' => explode(',', env('PROXIES', ''))];"

    assert verdicts(files={"config/trustedproxy.php": config}) == []


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (behind_nginx(app=f"environment: [PROXIES={EDGE}]"), ["ineffective-proxy-config note"]),
        (behind_nginx(), ["ineffective-proxy-config note", "untrusted-proxy error"]),
    ],
)
def test_env_in_bootstrap_is_a_note_while_no_env_file_sets_it(verdicts, files, expected):
    assert sorted(verdicts(trust("env('PROXIES')"), files)) == expected


@pytest.mark.parametrize(
    ("default", "files", "expected"),
    [
        ("[]", {}, "ineffective-proxy-config warning"),
        ("[]", behind_nginx(app="env_file: .env"), "ineffective-proxy-config note"),
        ("'*'", {}, "wildcard-proxy-trust warning"),
    ],
)
def test_env_in_bootstrap_gives_one_finding(audit, default, files, expected):
    report = audit(ROUTE, middleware=trust(f"env('PROXIES', {default})"), files=files, env={"PROXIES": EDGE})

    in_example = [finding for finding in report.findings if ".env.example" in report.environments(finding)]
    assert [f"{finding.rule} {finding.severity}" for finding in in_example] == [expected]


@pytest.mark.parametrize("address", ["0.0.0.0", "::"])
def test_the_zero_address_is_no_wildcard_and_matches_nobody(verdicts, address):
    assert verdicts(trust(f"'{address}'")) == ["ineffective-proxy-config warning"]


@pytest.mark.parametrize(
    ("proxies", "files", "through", "after"),
    [
        ("['*']", {}, through_edge, ((200, 1),)),
        ("['172.30.0.0/255.255.255.0']", {}, through_edge, ((200, 1),)),
    ],
)
def test_on_real_laravel(app, audit, proxies, files, through, after):
    assert_trusting_the_proxy_ends_the_fault(app, audit, "ineffective-proxy-config", proxies, files, through, after)
