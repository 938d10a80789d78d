"""Subclasses of ThrottleRequests that make their own key or limit."""

import pytest

from auditor.wording import CLIENTS
from tests.support.limiter_snippets import limiter, php_class, route, verdicts

TWO_ROUTES = route("Own:3,1") + route("Own:9,1", uri="/b")
SHARED = ["warning shared-throttle-counter"] * 2


def subclass(members):
    return php_class("Own", members, "extends \\Illuminate\\Routing\\Middleware\\ThrottleRequests")


def signature(expression):
    return subclass(f"protected function resolveRequestSignature($r) {{ return {expression}; }}")


def handle(body):
    return subclass(f"function handle($r, $next, $max = 60, $minutes = 1, $prefix = '') {{ {body} }}")


def rates(report):
    quotas = (quota for each in report.site.app.routes for quota in report.site.counters.quotas(each))
    return [f"{CLIENTS[quota.signed_in]}: {quota.real or quota.verdict.name}" for quota in quotas]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (signature("parent::resolveRequestSignature($r)"), SHARED),
        (signature("md5($r->ip())"), SHARED),
        (signature("$r->fingerprint()"), []),
        (signature("$r->path().'|'.($r->user()?->id ?? $r->ip())"), []),
        (signature("$r->is('a') ? 'a'.$r->ip() : $r->ip()"), []),
        (signature("$r->path().$r->header('X-Client')"), ["warning spoofable-limiter-key"]),
        (handle('return parent::handle($r, $next, $max, $minutes, "$max/$minutes");'), []),
        (handle("return parent::handle($r, $next, $max, $minutes, 'web');"), SHARED),
        (handle("return parent::handle(...func_get_args());"), SHARED),
    ],
)
def test_the_key_decides_who_shares(audit, files, expected):
    assert verdicts(audit(TWO_ROUTES, files=files)) == expected


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (subclass("function resolveMaxAttempts($r, $max) { return $max * 2; }"), ["everyone: 6 a minute"]),
        (
            subclass("function resolveMaxAttempts($r, $max) { return $r->user() ? $max : 1; }"),
            ["guests: 1 a minute", "signed-in users: 3 a minute"],
        ),
        (handle("return parent::handle($r, $next, 7, 60);"), ["everyone: 7 an hour"]),
        (handle("return app()->isLocal() ? parent::handle($r, $next) : $next($r);"), ["everyone: UNLIMITED"]),
        (
            handle("abort_if($this->limiter->tooManyAttempts($r->ip(), 4), 429); $this->limiter->hit($r->ip(), 30);"),
            ["everyone: 4 every 30 seconds"],
        ),
    ],
)
def test_the_limit_is_the_one_that_the_subclass_sets(audit, files, expected):
    assert rates(audit(route("Own:3,1"), files=files)) == expected


def test_a_named_limiter_still_runs_through_a_subclass(audit):
    report = audit(route("Own:quota"), boot=limiter("Limit::perMinute(2)->by($r->ip())"), files=signature("'k'"))

    assert (rates(report), verdicts(report)) == (["everyone: 2 a minute"], [])


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        (signature("\\Vendor\\Device::id()"), "We cannot tell whom Own counts."),
        (
            subclass("function resolveMaxAttempts() { return \\DB::scalar('q'); }"),
            "We cannot tell what limit Own sets.",
        ),
        (handle("return \\Vendor\\Bucket::take($r, $next);"), "We cannot tell how Own counts requests."),
    ],
)
def test_what_cannot_be_evaluated_is_a_blind_spot_and_no_shared_counter(audit, files, reason):
    report = audit(TWO_ROUTES, files=files)

    assert ([spot.reason for spot in report.blind_spots], report.summary) == ([reason], [])


def refusing(body, method="buildException"):
    return subclass(f"protected function {method}($r, $key, $max = 1) {{ {body} }}")


THROWN = "return new \\Illuminate\\Http\\Exceptions\\HttpResponseException(response('', 429, %s));"
CAUGHT = "try { return parent::handle($r, $next, $max); } catch (\\Exception $e) { return response('', 429, %s); }"
NO_WAIT = ["warning missing-retry-after"]


@pytest.mark.parametrize(
    ("files", "laravel", "expected"),
    [
        (signature("sha1($r->user()->id)"), "12.67.0", ["error limiter-null-user"]),
        (signature("sha1($r->user()?->id)"), "12.67.0", ["warning unkeyed-limiter"]),
        (signature("$this->formatIdentifier($r->server('SERVER_NAME').$r->ip())"), "12.67.0", []),
        (signature("$r->path().\\Vendor\\Client::of($r)"), "12.67.0", []),
        (refusing(THROWN % "[]"), "12.67.0", NO_WAIT),
        (refusing(THROWN % "$this->getHeaders($max, 0, $this->getTimeUntilNextRetry($key))"), "12.67.0", []),
        (refusing("return response('', 429);", "buildResponse"), "5.4.36", NO_WAIT),
        (refusing("return $this->addHeaders(response('', 429), $max, 0, 60);", "buildResponse"), "5.4.36", []),
        (handle(CAUGHT % "[]"), "12.67.0", NO_WAIT),
        (handle(CAUGHT % "$e->getHeaders()"), "12.67.0", []),
    ],
)
def test_it_can_have_the_faults_of_any_limiter(audit, files, laravel, expected):
    assert verdicts(audit(route("Own:3,1"), files=files, laravel=laravel)) == expected


def test_its_refusal_replaces_that_of_a_named_limiter_too(audit):
    boot = limiter("Limit::perMinute(5)->by($r->ip())")

    assert verdicts(audit(route("Own:quota"), boot=boot, files=refusing(THROWN % "[]"))) == NO_WAIT


@pytest.mark.parametrize(
    ("files", "laravel"),
    [(signature("sha1($r->ip())"), "12.67.0"), (handle("return parent::handle($r, $next, 7);"), "5.4.36")],
)
def test_signed_in_users_counted_by_address_get_a_note(audit, files, laravel):
    assert verdicts(audit(route("auth", "Own:3,1"), files=files, laravel=laravel)) == ["note address-keyed-limit"]
