import pytest

from auditor.analysis.client_address import limiter_address
from auditor.findings.address_answer import address_answer
from auditor.model.cloudflare import CLOUDFLARE_RANGES
from auditor.model.headers import Sees
from tests.support.deployments import ROUTE, SAIL, behind_nginx, trust
from tests.support.platform_files import (
    CAPROVER,
    CLOUD,
    HEROKU,
    RAILWAY,
    bref,
    fly,
    fly_nginx,
    render,
    requiring,
    vapor,
)
from tests.support.proxy_rules import FROM_ENV, NEW, OLD, UNSET
from tests.support.samples import PROXIES_FROM_ENV

LOCAL = {"APP_ENV": "local"}
CLOUDFLARE = ", ".join(f"'{each}'" for each in CLOUDFLARE_RANGES)
CALLER, WITH_FLY = "['REMOTE_ADDR']", "['REMOTE_ADDR', '66.241.124.9']"
WITH_RENDER = f"['REMOTE_ADDR', '10.0.0.0/8', {CLOUDFLARE}]"
BREF = bref("APP_ENV: production, CACHE_STORE: redis")
OCTANE = fly_nginx("proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;", "proxy_pass http://127.0.0.1:8000;")


@pytest.fixture
def on(audit):
    """The findings about proxies, for an app that trusts these."""

    def run(files, proxies=None, env=LOCAL, **parts):
        middleware = trust(proxies, "FOR", "PROTO") if proxies else ""
        report = audit(ROUTE, middleware=middleware, files=files, env=env, **parts)
        assert not report.blind_spots
        return [each for each in report.findings if "prox" in each.rule or "https" in each.rule]

    return run


def verdicts(findings):
    return [f"{finding.rule} {finding.severity}" for finding in findings]


@pytest.mark.parametrize("beside", [{}, SAIL, {"Dockerfile": "FROM php:apache\nCOPY . ."}, {".env.production": "A=1"}])
@pytest.mark.parametrize("env", [LOCAL, {"APP_ENV": "production"}, None])
def test_a_wildcard_is_right_on_heroku(on, beside, env):
    assert on(HEROKU | beside, "'*'", env=env, laravel=OLD) == []


def test_an_env_file_that_may_run_elsewhere_is_told_how_to_say_where(on):
    files = HEROKU | {".env.staging": "APP_ENV=staging"}
    [finding] = on(files, "'*'")

    assert (str(finding.severity), "declare that as its front" in finding.advice) == ("note", True)
    assert on(files | {"laraudit.toml": "[environment.'.env.staging']\nfront = ['heroku']"}, "'*'") == []


def test_a_platform_excuses_no_other_deployment(on):
    stack = {"compose.prod.yaml": "services: {app: {build: ., ports: ['80:80'], environment: [APP_ENV=production]}}"}

    [finding] = on(HEROKU | stack, "'*'")

    assert (verdicts([finding]), "REMOTE_ADDR" in finding.advice) == (["wildcard-proxy-trust error"], False)


@pytest.mark.parametrize(
    ("files", "laravel", "proxies", "verdict", "advised", "followed"),
    [
        (HEROKU, OLD, None, "untrusted-proxy warning", "Trust 'REMOTE_ADDR' for the Heroku router.", CALLER),
        (HEROKU, "11.20.0", None, "untrusted-proxy warning", "Trust '*' for the Heroku router.", "'*'"),
        (HEROKU, "11.20.0", "['8.8.8.8']", "untrusted-proxy warning", "'REMOTE_ADDR'", "['8.8.8.8', 'REMOTE_ADDR']"),
        (HEROKU, NEW, "'*'", "wildcard-proxy-trust error", "Trust only 'REMOTE_ADDR' for", CALLER),
        (HEROKU, OLD, "['127.0.0.1']", "untrusted-proxy warning", "Keep the entries", "['127.0.0.1', 'REMOTE_ADDR']"),
        (
            HEROKU,
            OLD,
            f"[{CLOUDFLARE}]",
            "untrusted-proxy warning",
            "Keep the entries",
            f"[{CLOUDFLARE}, 'REMOTE_ADDR']",
        ),
        (HEROKU, OLD, "['10.0.0.5']", "untrusted-proxy warning", "Keep the entries", "['10.0.0.5', 'REMOTE_ADDR']"),
        (fly(), OLD, "'*'", "untrusted-proxy error", "`fly ips list`", WITH_FLY),
        (fly(), OLD, None, "untrusted-proxy error", "`fly ips list`", WITH_FLY),
        (fly(), NEW, "'*'", "wildcard-proxy-trust error", "`fly ips list`", WITH_FLY),
        (fly_nginx(), OLD, None, "untrusted-proxy error", "Trust 'REMOTE_ADDR' for Fly's proxy.", CALLER),
        (
            OCTANE,
            OLD,
            "'*'",
            "untrusted-proxy error",
            "127.0.0.1 for nginx, 10.0.0.0/8, 172.16.0.0/12,",
            "'127.0.0.1,10.0.0.0/8,172.16.0.0/12,192.168.0.0/16,100.64.0.0/10,fc00::/7,66.241.124.9'",
        ),
        (
            render(),
            OLD,
            "'*'",
            "untrusted-proxy note",
            "10.0.0.0/8 for Render's",
            WITH_RENDER,
        ),
        (
            render(),
            NEW,
            "'*'",
            "wildcard-proxy-trust warning",
            "Cloudflare's published",
            WITH_RENDER,
        ),
        (RAILWAY, OLD, None, "untrusted-proxy warning", "is not documented", CALLER),
        (RAILWAY, NEW, "'*'", "wildcard-proxy-trust note", "is not documented", CALLER),
        (CAPROVER, OLD, None, "untrusted-proxy error", "'REMOTE_ADDR' for CapRover's nginx.", CALLER),
        (CAPROVER, NEW, "'*'", "wildcard-proxy-trust error", "'REMOTE_ADDR' for CapRover's nginx.", CALLER),
        (
            vapor("gateway-version: 2") | UNSET,
            OLD,
            None,
            "wildcard-proxy-trust note",
            "only 127.0.0.1 for API Gateway.",
            "['127.0.0.1']",
        ),
        (vapor(), OLD, "'*'", "untrusted-proxy note", "CloudFront's published", "['127.0.0.1', '130.176.0.0/18']"),
        (BREF, OLD, None, "untrusted-proxy error", "Trust 127.0.0.1 for API Gateway.", "['127.0.0.1']"),
        (
            BREF | requiring("bref/laravel-bridge"),
            OLD,
            None,
            "wildcard-proxy-trust note",
            "Bref overwrites",
            "['127.0.0.1']",
        ),
        (CLOUD | UNSET, NEW, None, "wildcard-proxy-trust note", "'REMOTE_ADDR' for Laravel Cloud's", CALLER),
    ],
)
def test_advice_ends_the_finding(on, files, laravel, proxies, verdict, advised, followed):
    found = [each for each in on(files, proxies, laravel=laravel) if each.rule != "implicit-proxy-trust"]

    assert verdicts(found) == [verdict]
    assert advised in found[0].advice
    assert on(files, followed, laravel=laravel) == []


def test_on_fly_a_wildcard_makes_guests_share_a_counter(on):
    [finding] = on(fly(), "'*'")

    assert finding.message.startswith("Fly's proxy ends X-Forwarded-For with its own public address")
    assert "put Fly-Client-IP in X-Forwarded-For" in finding.advice
    assert [step.note for step in finding.witness][-1] == "another client's first request is refused"


@pytest.mark.parametrize("laravel", [OLD, NEW])
def test_flys_nginx_makes_a_wildcard_right(on, laravel):
    assert on(fly_nginx(), "'*'", laravel=laravel) == []


def test_unread_config_behind_fly_lowers_the_finding(on):
    files = fly_nginx("include /etc/nginx/written-at-start.conf;")

    [finding] = on(files, "'*'")

    assert (verdicts([finding]), "could not be read" in finding.message) == (["untrusted-proxy note"], True)
    assert on(files, WITH_FLY) == []


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        (
            fly() | {"Dockerfile": "FROM php\nRUN sed -i '/withMiddleware/a\\\n$m->trustProxies(at: \"*\");' app.php"},
            "the build edits the trusted proxies",
        ),
        ({"vapor.yml": vapor()["vapor.yml"]}, "composer.json lacks it"),
    ],
)
def test_a_setting_that_the_deployment_may_add_is_unknown(audit, files, reason):
    report = audit(ROUTE, files=files)

    assert (report.findings, [reason in spot.reason for spot in report.blind_spots]) == ([], [True])
    assert not audit(ROUTE, files=files, proxies="['10.0.0.1']").blind_spots


@pytest.mark.parametrize(("files", "severity"), [(HEROKU, "note"), (fly("APP_ENV = 'production'"), "warning")])
@pytest.mark.parametrize("stage", ["local", "production"])
def test_a_list_that_a_dashboard_may_set(on, files, severity, stage):
    [finding] = on(files | FROM_ENV, env={"APP_ENV": stage, "TRUSTED_PROXIES": ""})

    assert str(finding.severity) == severity
    assert finding.message.endswith("That holds unless the deployment sets TRUSTED_PROXIES.")


def test_a_broken_config_leaves_the_router_in_place(audit):
    files = {"Procfile": "web: heroku-php-nginx -C nginx.conf public/", "nginx.conf": "location / {"}

    report = audit(ROUTE, middleware=trust("'*'", "FOR", "PROTO"), files=files)

    assert (report.findings, [spot.at.file for spot in report.blind_spots]) == ([], ["nginx.conf"])
    assert limiter_address(report.site.app, report.site.environment).sees is Sees.DEPENDS


def test_a_nixpacks_template_that_leaves_the_headers_alone(on):
    template = "http { include $!{nginx}/conf/mime.types; server { $if(IS_LARAVEL) ( root /app; ) else () } }"

    assert verdicts(on(RAILWAY | {"nginx.template.conf": template}, laravel="11.20.0")) == ["untrusted-proxy warning"]


def test_private_ranges_are_accepted_on_a_platform(on):
    assert on(HEROKU | SAIL, "['10.0.0.0/8', '172.16.0.0/12']") == []


def test_advice_keeps_the_ranges_of_a_proxy_further_out(on):
    [finding] = on(behind_nginx(), f"['172.16.0.0/12', {CLOUDFLARE}]", env={"APP_ENV": "production"})

    assert "In place of 172.16.0.0/12, trust nginx's own address, 172.30.0.10" in finding.advice
    assert "Keep the other entries, among them Cloudflare's ranges." in finding.advice
    assert on(behind_nginx(), f"['172.30.0.10', {CLOUDFLARE}]", env={"APP_ENV": "production"}) == []


@pytest.mark.parametrize(
    ("front", "files", "proxies", "expected"),
    [
        ("'heroku'", {}, "'*'", []),
        ("'heroku'", HEROKU, "'*'", []),
        ("'appending'", HEROKU, "'*'", []),
        ("'appending 10.0.0.0/8'", HEROKU, "'*'", []),
        ("'appending'", RAILWAY, "'*'", []),
        ("'replacing'", fly_nginx(), "'*'", []),
        ("'aws-alb'", bref(event="alb: {}"), "'*'", []),
        ("'cloudflare', 'appending'", HEROKU, f"['REMOTE_ADDR', {CLOUDFLARE}]", []),
        ("'appending 198.51.100.7'", HEROKU, "'*'", ["untrusted-proxy error"]),
        ("'appending', 'heroku'", HEROKU, "'*'", ["untrusted-proxy error"]),
        ("'fly'", {}, "'*'", ["untrusted-proxy error"]),
        ("'cloudflare'", HEROKU, "'*'", ["untrusted-proxy error"]),
        ("'cloudflare', 'heroku'", HEROKU, f"['REMOTE_ADDR', {CLOUDFLARE}]", []),
        ("'laravel-cloud'", UNSET, None, []),
        ("'laravel-cloud'", {}, "'*'", []),
    ],
)
def test_a_platform_can_be_declared(on, front, files, proxies, expected):
    assert verdicts(on(files | {"laraudit.toml": f"front = [{front}]"}, proxies)) == expected


@pytest.mark.parametrize("files", [HEROKU, fly(), render(), RAILWAY, CAPROVER])
def test_an_app_with_no_limit_by_address_gets_a_note(audit, files):
    findings = audit("Route::get('/', fn () => 'ok');", files=files, env=LOCAL).findings

    assert verdicts(findings) == ["untrusted-proxy note"]
    assert "by address alone." in findings[0].message


@pytest.mark.parametrize(
    ("files", "name", "laravel", "expected"),
    [
        (HEROKU, "DYNO", OLD, []),
        (RAILWAY, "RAILWAY_ENVIRONMENT", OLD, []),
        (fly(), "FLY_APP_NAME", NEW, ["wildcard-proxy-trust warning"]),
        (render(), "RENDER", NEW, ["wildcard-proxy-trust warning"]),
    ],
)
def test_code_can_ask_which_platform_it_is_on(audit, files, name, laravel, expected):
    middleware = f"if (getenv('{name}')) {{ {trust(repr('*'), 'FOR', 'PROTO')} }}"

    report = audit(ROUTE, middleware=middleware, files=files, env=LOCAL, laravel=laravel)

    assert (verdicts(each for each in report.findings if str(each.severity) != "note")) == expected
    assert not report.blind_spots


@pytest.mark.parametrize(
    ("files", "header", "is_forged"),
    [
        (fly(), "Fly-Client-IP", False),
        (render(), "True-Client-IP", False),
        (vapor(), "x-vapor-source-ip", False),
        (HEROKU, "X-Real-IP", True),
        (fly(), "X-Forwarded-For", True),
        (fly() | HEROKU, "Fly-Client-IP", True),
        (fly() | {".env.staging": "APP_ENV=staging"}, "Fly-Client-IP", True),
    ],
)
def test_a_limiter_can_count_by_a_header_that_the_platform_sets(audit, files, header, is_forged):
    boot = f"RateLimiter::for('a', fn ($request) => Limit::perMinute(5)->by($request->header('{header}')));"

    report = audit("Route::get('/a', fn () => 1)->middleware('throttle:a');", boot=boot, files=files, env=LOCAL)

    assert any(each.rule == "spoofable-limiter-key" for each in report.findings) is is_forged


@pytest.mark.parametrize(("listed", "severity"), [("", "warning"), ("192.0.2.1,192.0.2.2", "note")])
def test_an_examples_addresses_are_not_taken_for_the_dashboards(on, listed, severity):
    files = HEROKU | PROXIES_FROM_ENV | {"app.json": '{"buildpacks": [], "env": {"LOG_CHANNEL": "errorlog"}}'}

    found = on(files, env=LOCAL | {"TRUSTED_PROXIES": listed})

    assert f"untrusted-proxy {severity}" in verdicts(found)


def test_the_answer_on_a_platform_holds_unless_a_cdn_stands_in_front(audit):
    site = audit(ROUTE, middleware=trust(CALLER), files=HEROKU).site

    assert address_answer(limiter_address(site.app, site.environment)).endswith("address, if no CDN stands in front.")


def test_a_manifest_that_cannot_be_deployed_excuses_no_wildcard(on):
    example = {".env.production.example": "APP_ENV=production"}
    without_runtime = {"vapor.yml": vapor()["vapor.yml"]}

    assert "wildcard-proxy-trust warning" in verdicts(on(without_runtime | example, "'*'"))
    assert "wildcard-proxy-trust warning" not in verdicts(on(vapor() | example, "'*'"))
