import pytest

from tests.support.deployments import (
    APPEND,
    PUBLISHED,
    REPLACE,
    ROUTE,
    SAIL,
    behind_fastcgi,
    behind_nginx,
    trust,
    trust_class,
)
from tests.support.limiter_snippets import limiter, middleware, route
from tests.support.proxy_rules import (
    NEW,
    OLD,
    UNSET,
    assert_through_a_real_nginx,
    assert_trusting_the_proxy_ends_the_fault,
    through_edge,
)


@pytest.mark.parametrize(
    ("proxies", "laravel", "files", "severity"),
    [
        pytest.param("'*'", OLD, {}, "warning", id="front-unknown"),
        pytest.param("'**'", OLD, behind_nginx(), "note", id="appending"),
        pytest.param("'*'", OLD, behind_nginx() | {".env.staging": "A=1"}, "warning", id="also-elsewhere"),
        pytest.param("'*'", OLD, PUBLISHED, "error", id="published"),
        pytest.param("'*'", OLD, SAIL, "warning", id="published-for-development"),
        pytest.param("'REMOTE_ADDR'", NEW, behind_fastcgi(), "error", id="fastcgi"),
        pytest.param("'REMOTE_ADDR'", NEW, behind_nginx(), "note", id="caller-only"),
        pytest.param("'*'", NEW, {}, "error", id="every-hop"),
        pytest.param("'*'", NEW, behind_nginx(), "error", id="every-hop-appending"),
        pytest.param("'*'", NEW, behind_nginx(REPLACE), "note", id="every-hop-replacing"),
        pytest.param("'*'", "^13.0", behind_nginx(), "warning", id="either-meaning"),
        pytest.param("['0.0.0.0/1', '128.0.0.0/1']", OLD, {}, "error", id="halves"),
    ],
)
def test_wildcard(verdicts, proxies, laravel, files, severity):
    assert verdicts(trust(proxies), files, laravel=laravel) == [f"wildcard-proxy-trust {severity}"]


@pytest.mark.parametrize(
    ("laravel", "words"),
    [
        (OLD, "'*' trusts whoever connects on Laravel 13.19.0"),
        (NEW, "'*' trusts every address on Laravel 13.20.0"),
        ("^13.0", "up to Laravel 13.19, and every address from 13.20"),
    ],
)
def test_a_wildcard_is_explained_for_its_release(audit, laravel, words):
    [finding] = audit(middleware=trust("'*'"), laravel=laravel).findings

    assert words in finding.message


def test_a_wildcard_for_the_scheme_alone_leaves_the_address_alone(verdicts):
    assert verdicts(trust("'*'", "PROTO")) == []


def test_a_wildcard_that_a_platform_sets_is_a_note(audit):
    report = audit(ROUTE, env={"LARAVEL_CLOUD": 1}, files=UNSET)

    assert [str(finding.severity) for finding in report.of("wildcard-proxy-trust")] == ["note"]


@pytest.mark.parametrize(
    ("proxies", "files", "through", "after"),
    [
        ("'*'", {}, None, ((429, 3),)),
        ("['0.0.0.0/0']", behind_nginx(), through_edge, ((429, 3),)),
    ],
)
def test_on_real_laravel(app, audit, proxies, files, through, after):
    assert_trusting_the_proxy_ends_the_fault(app, audit, "wildcard-proxy-trust", proxies, files, through, after)


@pytest.mark.parametrize(
    ("bad", "good"),
    [
        pytest.param(("['0.0.0.0/0']", APPEND), APPEND, id="wildcard"),
    ],
)
def test_through_a_real_nginx(app, audit, bad, good):
    assert_through_a_real_nginx(app, audit, "wildcard-proxy-trust", bad, good)


@pytest.mark.parametrize(
    ("code", "remedy"),
    [
        ("$set = config('trustedproxies.proxies'); $this->proxies = $set ?: '*';", "Read trustedproxy.proxies here"),
        ("$this->proxies = config('app.trusted_proxies', '*');", "Define app.trusted_proxies in the config"),
        ("$this->proxies = config('trustedproxy.proxies') ?: '*';", "Trust only your proxy's own address"),
        ("config('app.trusted_proxies'); $this->proxies = '*';", "Trust only your proxy's own address"),
    ],
)
def test_a_wildcard_that_stands_in_for_a_key_which_does_not_exist(audit, code, remedy):
    [(path, source)] = trust_class("null").items()
    source = source.replace("protected $headers", f"public function __construct() {{ {code} }} protected $headers")
    files = {path: source, "config/trustedproxy.php": "<?php return ['proxies' => env('TRUSTED_PROXIES')];"}
    [finding] = audit(ROUTE, files=files, laravel="10.48.0").of("wildcard-proxy-trust")

    assert finding.advice.startswith(remedy)
    assert ("which no config defines" in finding.message) == (not remedy.startswith("Trust"))


def test_the_message_names_the_login_before_a_stricter_limit(audit):
    login = "Route::post('/login', fn () => 1)->middleware('throttle:5,1,login');"
    [finding] = audit(ROUTE + login, middleware=trust("'*'")).of("wildcard-proxy-trust")

    assert "the limit of 5 attempts for each address on /login" in finding.message


def test_the_message_says_why_a_manifest_is_no_excuse(audit):
    files = {"vapor.yml": "id: 1\nname: shop\nenvironments:\n  production:\n    memory: 1024\n"}
    [finding] = audit(ROUTE, middleware=trust("'*'"), files=files, env="A=1").of("wildcard-proxy-trust")

    assert "vapor.yml does not make it safe" in finding.message


@pytest.mark.parametrize(("group", "is_voided"), [("api", False), ("web", True)])
def test_a_limit_that_only_users_reach_is_not_voided(audit, group, is_voided):
    gate = middleware("if ($refusal = \\Auth::onceBasic()) { return $refusal; }")
    boot = limiter("Limit::perMinute(3)->by($r->user()?->id ?: $r->ip())")
    setup = trust("'*'") + rf"$middleware->prependToGroup('{group}', App\Gate::class);"

    report = audit(api=route("throttle:quota"), boot=boot, middleware=setup, files=gate, laravel=OLD)

    [finding] = report.of("wildcard-proxy-trust")
    assert ("voids the limit" in finding.message, bool(finding.witness)) == (is_voided, is_voided)


@pytest.mark.parametrize(("default", "is_named"), [("'*'", True), ("[]", False)])
def test_the_advice_names_a_wildcard_that_is_also_the_default(audit, default, is_named):
    files = {"config/trustedproxy.php": f"<?php return ['proxies' => env('TRUSTED_PROXIES', {default})];"}

    [finding] = audit(ROUTE, files=files, env={"TRUSTED_PROXIES": "*"}, laravel=OLD).of("wildcard-proxy-trust")

    assert ("The default in config/trustedproxy.php" in finding.advice) is is_named


@pytest.mark.parametrize(("target", "severity"), [("production", "note"), ("base", "warning")])
def test_a_stack_that_is_built_for_production_may_mount_the_source(audit, target, severity):
    files = behind_nginx(app="volumes: ['.:/var/www/html']") | {".env": None, ".env.example": "APP_ENV=local"}
    files["compose.yaml"] = files["compose.yaml"].replace("build: .", f"build: {{context: ., target: {target}}}")

    [finding] = audit(ROUTE, middleware=trust("'*'"), files=files, laravel=OLD).of("wildcard-proxy-trust")

    assert str(finding.severity) == severity
