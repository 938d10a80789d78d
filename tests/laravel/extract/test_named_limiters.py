"""What the callback of a named limiter answers."""

import pytest

from tests.support.limiter_snippets import limiter, php_class, route, spelled


def outcomes(answer):
    return [[spelled(limit) for limit in outcome] for outcome in answer.outcomes]


def answers(audit, body, **parts):
    report = audit(route("throttle:quota"), boot=limiter(body), **parts)
    assert not report.blind_spots
    return report.site.app.limiters["quota"]


@pytest.mark.parametrize(
    ("laravel", "limit", "expected"),
    [
        ("12.67.0", "Limit::perSecond(3, 5)", "3/5"),
        ("12.67.0", "Limit::PERMINUTE('7')", "7/60"),
        ("11.4.0", "Limit::perMinute(7, 10)", "7/600"),
        ("11.3.1", "Limit::perMinute(7, 10)", "7/60"),
        ("9.52.0", "Limit::perMinutes(10, 7)", "7/600"),
        ("12.67.0", "Limit::perMinutes(maxAttempts: 7, decayMinutes: 0.5)", "7/30"),
        ("8.83.27", "Limit::perHour(7, 2)", "7/7200"),
        ("12.67.0", "Limit::perDay(decayDays: 7, maxAttempts: 2)", "2/604800"),
        ("10.48.0", "new Limit('k', 7, 5)", "7/300 'k'"),
        ("11.0.0", "new Limit('k', 7, 5)", "7/5 'k'"),
        ("10.48.0", "new Limit", "60/60"),
        ("12.67.0", "Limit::perMinute(\\App\\Plan::find(1)->rate)", "None/60"),
        ("12.67.0", "tap(Limit::perMinute(1), function ($l) { $l->maxAttempts = 4; $l->key = 'k'; })", "4/60 'k'"),
    ],
)
def test_limit_is_read_as_its_release_reads_it(audit, laravel, limit, expected):
    assert outcomes(answers(audit, limit, laravel=laravel).guest) == [[expected]]


@pytest.mark.parametrize(
    ("key", "guest", "user"),
    [
        ("optional($r->user())->getKey() ?? $r->getClientIp()", ["address"], ["user"]),
        ("auth()->check() ? 'u'.auth()->id() : 'g'.request()->ip()", ["'g' address"], ["'u' user"]),
        ("$r->user()->id ?? $_SERVER['REMOTE_ADDR']", ["peer"], ["user"]),
        ("sha1(strtolower(trim($r->email)).'|'.$r->ip())", ["input '|' address '#'"], None),
        ("$r->string('email')->lower()->toString()", ["input '#'"], None),
        ("implode(':', [$r->route('team'), session('cart')])", ["':' route_parameter session"], None),
        ("$r->headers->get('X-Id', $r->ip())", ["header", "address"], None),
        ('"{$r->getHost()}/{$r->route()->uri()}"', ["tenant '/' route"], None),
        ("$r->user()?->tenant_id", [""], ["tenant"]),
        ("date('Y-m-d').$r->cookie('seen')", ["time cookie"], None),
    ],
)
def test_key_parts_survive(audit, key, guest, user):
    found = answers(audit, f"Limit::perMinute(5)->by({key})")

    for answer, keys in ((found.guest, guest), (found.user, user or guest)):
        words = [sorted(spelled(limit).split()[1:]) for (limit,) in answer.outcomes]
        assert words == [sorted(key.split()) for key in keys]


@pytest.mark.parametrize(
    ("body", "guest", "user"),
    [
        ("$r->user()?->isPro() ? Limit::none() : Limit::perHour(2)->by('k')", [["2/3600 'k'"]], [[], ["2/3600 'k'"]]),
        ("[Limit::none(), Limit::perMinute(2)->by('k')]", [["2/60 'k'"]], None),
        ("collect([1, 2])->map(fn ($n) => Limit::perHour($n)->by($n))", [["1/3600 '1'", "2/3600 '2'"]], None),
        ("$r->user() ? Limit::perMinute(2)->by('k') : response('No', 403)", [], [["2/60 'k'"]]),
        ("Limit::perMinute($r->user() instanceof \\App\\User ? 9 : 3)->by('k')", [["3/60 'k'"]], [["9/60 'k'"]]),
    ],
)
def test_each_way_through_is_an_outcome(audit, body, guest, user):
    config = "<?php return ['providers' => ['users' => ['model' => App\\User::class]]];"
    found = answers(audit, body, files={"config/auth.php": config, **php_class("User", "")})

    assert (outcomes(found.guest), outcomes(found.user)) == (guest, user or guest)


def test_what_one_client_leaves_in_a_static_is_not_seen_by_the_next(audit):
    who = php_class("Who", "static $id; static function id($r) { return self::$id ??= $r->user()?->id ?? $r->ip(); }")
    found = answers(audit, "Limit::perMinute(5)->by(\\App\\Who::id($r))", files=who)

    assert (outcomes(found.guest), outcomes(found.user)) == ([["5/60 address"]], [["5/60 user"]])


@pytest.mark.parametrize(
    "test",
    [
        "$r->is('reports/*')",
        "$r->routeIs('reports.*')",
        "$r->isMethod('post')",
        "$r->segment(1) === 'reports'",
        "str_starts_with(\\Illuminate\\Support\\Facades\\Route::currentRouteName() ?? '', 'reports')",
    ],
)
def test_a_callback_that_asks_for_the_route_is_run_for_each(audit, test):
    routes = """Route::middleware('throttle:quota')->group(function () {
        Route::get('/a', fn () => 1);
        Route::post('/reports/{id}', fn () => 1)->name('reports.run');
        Route::get('/b/{id}', fn () => 1);
    });"""
    site = audit(routes, boot=limiter(f"Limit::perMinute({test} ? 2 : 50)->by($r->ip())")).site

    assert [site.counters.quotas(each)[0].real.attempts for each in site.app.routes] == [50, 2, 50]


@pytest.mark.parametrize(
    ("laravel", "body", "reason"),
    [
        ("12.67.0", "\\Vendor\\Plans::limitFor($r)", "comes from Plans::limitFor()"),
        ("10.48.0", "Limit::perSecond(1)", "comes from Limit::perSecond(), which Laravel 10.48.0 does not have"),
    ],
)
def test_an_unreadable_limiter_is_a_blind_spot_only_if_a_route_uses_it(audit, laravel, body, reason):
    used = audit(route("throttle:quota"), boot=limiter(body), laravel=laravel)

    assert [spot.reason for spot in used.blind_spots] == [f"We cannot tell the limit of 'quota': it {reason}."]
    assert used.summary == []
    assert not audit(boot=limiter(body), laravel=laravel).blind_spots


def test_a_callback_that_never_ends_is_a_blind_spot(audit):
    report = audit(route("throttle:quota"), boot=limiter("while (true) { $n = 1; }"))

    assert "loops more than" in report.blind_spots[0].reason
    assert report.summary == []
