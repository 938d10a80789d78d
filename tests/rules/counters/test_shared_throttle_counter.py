import json
import random

import pytest

from auditor.findings.finding import Severity
from tests.support.access import LOGIN
from tests.support.replay import apply_fix, predicted, replay
from tests.support.route_snippets import get, group
from tests.support.witnesses import PASSES, assert_the_fix_ends_the_fault, real_app

RULE = "shared-throttle-counter"
REDIS = r"Illuminate\Routing\Middleware\ThrottleRequestsWithRedis"


def severities(report):
    assert not report.blind_spots
    assert {finding.rule for finding in report.findings} <= {RULE}
    return [str(finding.severity) for finding in report.findings]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        pytest.param("throttle:5,1", "throttle:60,1", ["warning", "warning"], id="limits-differ"),
        pytest.param("throttle:5", "throttle", ["warning", "warning"], id="defaults"),
        pytest.param("throttle:5,60", "throttle:60,1", ["error", "warning"], id="short-window-resets-long"),
        pytest.param("throttle:5,60", "throttle:5,1", ["error", "warning"], id="only-windows-differ"),
        pytest.param("throttle:1,60", "throttle:60,1", ["warning", "warning"], id="a-limit-of-one-cannot-be-reset"),
        pytest.param("throttle:6,1", "throttle:6", ["note", "note"], id="equal"),
        pytest.param("throttle:5,1,x", "throttle:60,1,x", ["warning", "warning"], id="equal-prefixes"),
        pytest.param("throttle:5,1,", "throttle:60,1", ["warning", "warning"], id="empty-prefix"),
        pytest.param("throttle:5,1,x", "throttle:60,1", [], id="own-prefix"),
        pytest.param("throttle:5,1,x", "throttle:60,1, x", [], id="prefixes-are-not-trimmed"),
        pytest.param("throttle:5,1", f"{REDIS}:60,1", [], id="redis-counts-apart"),
        pytest.param(f"{REDIS}:5,1", f"{REDIS}:60,1", ["warning", "warning"], id="both-in-redis"),
    ],
)
def test_two_routes(audit, first, second, expected):
    assert severities(audit(get("a", first) + get("b", second))) == expected


def test_one_declaration_is_a_deliberate_shared_allowance(audit):
    assert severities(audit(group("throttle:5,1", get("a"), get("b")))) == []


def test_a_guest_page_and_a_signed_in_page_never_meet(audit):
    assert severities(audit(get("login", "guest", "throttle:5,1") + get("b", "auth", "throttle:60,1"))) == []


def test_a_limit_from_the_users_record_still_clashes(audit):
    report = audit(get("a", "auth", "throttle:rate_limit,1") + get("b", "auth", "throttle:6,1"))

    assert severities(report) == ["warning", "warning"]


def test_a_misread_throttle_is_left_to_its_own_rule(audit):
    report = audit(get("a", "throttle:3:60") + get("b", "throttle:60,1"), laravel="10.48.0")

    assert [finding.rule for finding in report.findings] == ["invalid-throttle"]


def test_messages_about_windows(audit):
    slow, fast = audit(get("slow", "throttle:5,60") + get("fast", "throttle:60,1")).findings

    assert "a client that calls GET /fast first gets 4 a minute from GET /slow" in slow.message
    assert "after one call to GET /slow, GET /fast allows 59 requests in an hour" in fast.message
    assert "throttle:5,60,slow" in slow.advice


@pytest.mark.parametrize(
    ("laravel", "count", "words"),
    [("5.4.36", 0, ""), ("5.8.38", 2, "Laravel 5 ignores the third parameter"), ("^5.4", 2, "each route counts apart")],
)
def test_laravel_5(audit, laravel, count, words):
    findings = audit(get("a", "throttle:5,1,a") + get("b", "throttle:60,1,b"), laravel=laravel).of(RULE)

    assert [(words in finding.message, finding.fix) for finding in findings] == [(True, ())] * count


@pytest.mark.parametrize(("body", "expected"), [("", ["note"]), ("use \\Livewire\\WithFileUploads;", ["note", "note"])])
def test_livewire_uploads_are_a_note_and_spend_the_counter_only_when_used(audit, body, expected):
    packages = [
        {"name": "laravel/framework", "version": "v12.67.0"},
        {"name": "livewire/livewire", "version": "v3.5.0"},
    ]
    component = f"<?php namespace App\\Livewire; class Avatar {{ {body} }}"
    files = {"composer.lock": json.dumps({"packages": packages}), "app/Livewire/Avatar.php": component}

    assert severities(audit(get("a", "auth", "throttle:6,1"), files=files)) == expected


def test_a_finding_stays_small_on_a_crowded_counter(audit):
    findings = audit("".join(get(f"r{number}", f"throttle:{number + 1},1") for number in range(300))).findings

    assert len(findings) == len({finding.fix[0].text for finding in findings}) == 300
    assert max(len(finding.related) for finding in findings) <= 4


def test_subjects_survive_moves_and_new_rivals(audit):
    before = audit(get("a", "throttle:5,1") + group("throttle:60,1", get("b")))
    after = audit(
        group("throttle:60,1", get("d"), get("b"), get("c")) + get("e", "throttle:5,1") + get("a", "throttle:5,1")
    )
    old, new = ({each.fingerprint for each in report.reported} for report in (before, after))

    assert old < new
    assert [each.finding.subject for each in after.reported if each.fingerprint not in old] == [
        "throttle:5,1 on GET /e"
    ]


@pytest.mark.parametrize(
    ("uri", "throttle", "addition"),
    [
        ("a", "throttle", ":60,1,a"),
        ("a", "throttle:5", ",1,a"),
        ("a", "throttle:5,1,", "a"),
        ("Users/{user}/photo.png", "throttle:5,1", ",users-photo-png"),
        ("", "throttle:5,1", ",web"),
        ("taken", "throttle:5,1", ",taken-2"),
    ],
)
def test_the_fix_adds_a_prefix_that_nothing_else_has(audit, uri, throttle, addition):
    report = audit(get(uri, throttle) + get("b", "throttle:9,1") + get("c", "throttle:9,1,taken"))
    finding = report.findings[0]

    assert [(edit.at.start, edit.at.end, edit.text) for edit in finding.fix] == [
        (finding.primary.at.end - 1, finding.primary.at.end - 1, addition)
    ]


def test_a_computed_throttle_has_advice_and_no_fix(audit):
    routes = "Route::get('/a', fn () => 1)->middleware('throttle:'.(2 + 3).',1');\n" + get("b", "throttle:9,1")
    computed, literal = audit(routes).findings

    assert (computed.fix, len(literal.fix)) == ((), 1)
    assert "throttle:5,1,a" in computed.advice


def test_the_rival_named_first_has_the_same_callers(audit):
    routes = get("hook", "throttle:1000,1") + get("a", "auth", "throttle:5,1") + get("b", "auth", "throttle:20,1")

    assert "shares one counter with GET /b (20 a minute) and 1 more throttle." in audit(routes).findings[1].message


@pytest.mark.parametrize(("account", "severity"), [("", "note"), (get("account", "auth"), "warning")])
def test_two_domains_share_only_for_users_and_so_only_where_there_are_any(audit, account, severity):
    routes = """
        Route::domain('a.example')->get('/', fn () => 'a')->middleware('throttle:5,1');
        Route::domain('b.example')->get('/', fn () => 'b')->middleware('throttle:50,1');
    """
    findings = audit(routes + account).findings

    assert [str(finding.severity) for finding in findings] == [severity] * 2
    assert "That holds for signed-in users" in findings[0].message


def test_a_range_that_spans_laravel_6_says_where_a_prefix_works(audit):
    plain = audit(get("a", "throttle:5,1") + get("b", "throttle:50,1"), laravel="^5.8|^6.0").findings[0]
    prefixed = audit(get("a", "throttle:5,1,a") + get("b", "throttle:50,1,b"), laravel="^5.8|^6.0").findings[0]

    assert (str(plain.severity), plain.fix) == ("warning", ())
    assert "throttle:5,1,a. That works from Laravel 6; Laravel 5" in plain.advice
    assert str(prefixed.severity) == "note"
    assert "Laravel 5 ignores the third parameter. ^5.8|^6.0 also allows Laravel 6" in prefixed.message


@pytest.mark.parametrize(
    ("routes", "last_step_after_fix"),
    [
        pytest.param(get("a", "throttle:3,1") + get("b", "throttle:6,1"), [PASSES, PASSES], id="locked"),
        pytest.param(
            get("a", "auth", "throttle:3,1") + get("b/{id}", "throttle") + LOGIN, [PASSES, PASSES], id="by-user"
        ),
        pytest.param(
            get("a", "throttle:3,60") + get("b", "throttle:6,1"), [((200, 1), (429, 1)), PASSES], id="windows-differ"
        ),
    ],
)
def test_a_prefix_ends_the_fault_on_real_laravel(audit, tmp_path, routes, last_step_after_fix):
    assert_the_fix_ends_the_fault(audit, tmp_path, routes, last_step_after_fix)


@pytest.mark.parametrize("seed", range(4))
def test_generated_apps_have_true_witnesses_and_one_fix_settles_them(audit, tmp_path, seed):
    chance = random.Random(seed)
    limits = iter(chance.sample(range(1, 14), 13))

    def throttle():
        return f"throttle:{next(limits)},{chance.choice([1, 1, 10])}{chance.choice(['', '', '', ',p'])}"

    def route(number):
        return get(f"r{number}", *chance.choice([[], ["auth"]]), *(throttle() for _ in range(chance.randint(0, 2))))

    app = real_app(
        tmp_path, web=route(0) + route(1) + group(throttle(), route(2), route(3)) + get("last", throttle()) + LOGIN
    )
    findings = audit(app.root).findings
    witnesses = {finding.witness for finding in findings if finding.witness}
    assert witnesses
    for witness in witnesses:
        assert replay(app, witness) == predicted(witness)

    apply_fix(app, findings)

    assert [finding for finding in audit(app.root).findings if finding.severity > Severity.NOTE] == []


def with_package(name, version, files=None):
    packages = [{"name": "laravel/framework", "version": "v12.67.0"}, {"name": name, "version": version}]
    return {"composer.lock": json.dumps({"packages": packages})} | (files or {})


UPLOADS = with_package(
    "livewire/livewire", "v3.5.0", {"app/Livewire/A.php": "<?php class A { use \\Livewire\\WithFileUploads; }"}
)


@pytest.mark.parametrize(("count", "severity"), [(5, "note"), (7, "warning")])
def test_equal_limits_block_when_they_leave_no_request_for_each_and_the_own_rival_is_named(audit, count, severity):
    report = audit("".join(get(f"code{number}", "throttle:5,1") for number in range(count)), files=UPLOADS)

    upload, *own = report.findings
    assert (str(upload.severity), {str(each.severity) for each in own}) == ("note", {severity})
    assert "shares one counter with GET /code1 (5 a minute)" in own[0].message
    assert own[0].message.endswith("Requests to POST /livewire/upload-file (60 a minute) spend it too.")


def test_limits_that_are_nearly_equal_are_a_note(audit):
    assert severities(audit(get("a", "throttle:5,1") + get("b", "throttle:6,1"))) == ["note", "note"]


@pytest.mark.parametrize(("rate", "severity"), [("5,1", "note"), ("5,60", "note"), ("600,1", "warning")])
def test_passports_token_route_blocks_only_if_the_apps_api_can_starve_it(audit, rate, severity):
    report = audit(api=get("a", f"throttle:{rate}"), files=with_package("laravel/passport", "v12.4.0"))

    assert [str(each.severity) for each in report.of(RULE)] == ["note", severity]


@pytest.mark.parametrize(
    ("code", "severity"),
    [
        ("", "note"),
        ("Auth::guard('admin')->login($user);", "note"),
        ("Auth::login($user);", "warning"),
        ("auth()->loginUsingId(1);", "warning"),
        ("Auth::guard('web')\n->attempt($given);", "warning"),
    ],
)
def test_tokens_meet_a_route_for_guests_only_through_a_session(audit, code, severity):
    files = with_package("laravel/sanctum", "v4.0.0", {"app/SignIn.php": f"<?php function f() {{ {code} }}"})
    api = get("sign-up", "throttle:3,1") + get("orders", "auth:sanctum", "throttle:60,1")

    report = audit(LOGIN, api=api, middleware="$middleware->statefulApi();", files=files)

    assert [str(each.severity) for each in report.of(RULE)] == [severity] * 2


@pytest.mark.parametrize(
    ("guard", "severity"), [("auth:admin", "note"), ("auth:web", "warning"), ("auth:api", "warning")]
)
def test_the_users_of_two_session_guards_are_different_people(audit, guard, severity):
    guards = "'web' => ['driver' => 'session'], 'admin' => ['driver' => 'session'], 'api' => ['driver' => 'token']"
    files = {"config/auth.php": f"<?php return ['defaults' => ['guard' => 'web'], 'guards' => [{guards}]];"}

    report = audit(get("a", "auth", "throttle:5,1") + get("b", guard, "throttle:60,1") + LOGIN, files=files)

    assert [str(each.severity) for each in report.of(RULE)] == [severity] * 2


def test_routes_with_no_path_in_common_get_the_name_of_their_method(audit):
    routes = "".join(f"Route::post('/{uri}', 'App\\Account@reissueCode');" for uri in ("web/code", "app/code"))
    account = "<?php namespace App; class Account { function reissueCode() {} }"
    routes = f"Route::middleware('throttle:3,1')->group(function () {{ {routes} }});" + get("b", "throttle:60,1")

    assert "to throttle:3,1,reissue-code." in audit(routes, files={"app/Account.php": account}).findings[0].advice


def form(uri, limit):
    return f"Route::post('/{uri}', fn () => 1)->middleware(['auth', 'throttle:{limit}']);"


VERIFY = "Route::get('/verify/{id}', fn () => 1)->middleware(['auth', 'throttle:6,1'])->name('verification.verify');"


@pytest.mark.parametrize(
    ("routes", "worst"),
    [
        pytest.param(VERIFY + get("admin", "auth", "throttle:20,1"), "note", id="verification"),
        pytest.param(VERIFY + form("pay", "1,0.2"), "note", id="verification-reset"),
        pytest.param(VERIFY + get("poll", "auth", "throttle:60,1"), "warning", id="verification-beside-an-api"),
        pytest.param(VERIFY + get("poll", "auth", "throttle:60,0.5"), "warning", id="no-bypass-of-verification"),
        pytest.param(VERIFY + form("pin", "5,60"), "error", id="verification-resets-another"),
        pytest.param(form("a", "6,1") + form("b", "10,1"), "note", id="forms"),
        pytest.param(form("a", "1,1") + form("b", "10,1"), "warning", id="one-form-is-enough"),
        pytest.param(form("a", "6,1") + get("b", "auth", "throttle:10,1"), "warning", id="form-and-page"),
        pytest.param((form("a", "6,1") + form("b", "10,1")).replace("'auth', ", ""), "warning", id="forms-of-guests"),
    ],
)
def test_a_clash_blocks_only_if_some_client_is_likely_to_meet_it(audit, routes, worst):
    assert str(max(finding.severity for finding in audit(routes).findings)) == worst


def test_a_prefix_that_a_subclass_drops_sets_nothing_apart(audit):
    subclass = r"""<?php namespace App; class Mine extends \Illuminate\Routing\Middleware\ThrottleRequests {
        function handle($request, \Closure $next, $most = 60, $minutes = 1, $prefix = '') {
            return parent::handle($request, $next, $most, $minutes);
        } }"""

    report = audit(get("a", r"App\Mine:5,1,a") + get("b", r"App\Mine:60,1,b"), files={"app/Mine.php": subclass})

    assert {(each.advice, each.fix) for each in report.findings} == {
        ("Mine leaves the prefix out of its key. Pass it on in handle().", ())
    }


@pytest.mark.parametrize(
    ("tight", "uri", "loose", "severity"),
    [
        (5, "password/reset/{token}", 10, "note"),
        (5, "auth/github/callback", 10, "note"),
        (5, "join/{token}", 10, "note"),
        (5, "login", 10, "warning"),
        (3, "password/reset/{token}", 10, "warning"),
        (5, "password/reset/{token}", 60, "warning"),
    ],
)
def test_a_step_that_a_user_takes_once_drains_no_limit(audit, tight, uri, loose, severity):
    report = audit(get("contact", f"throttle:{tight},1") + get(uri, f"throttle:{loose},1"))

    assert severities(report) == [severity] * 2


@pytest.mark.parametrize(("passed", "is_fixable"), [("", False), (", $prefix", True), (", md5($prefix)", True)])
def test_a_prefix_is_added_only_where_the_subclass_would_use_it(audit, passed, is_fixable):
    subclass = rf"""<?php namespace App; class Mine extends \Illuminate\Routing\Middleware\ThrottleRequests {{
        function handle($request, \Closure $next, $most = 60, $minutes = 1, $prefix = '') {{
            return parent::handle($request, $next, $most, $minutes{passed});
        }} }}"""
    login = "Route::post('/login', fn () => auth()->attempt(request()->only('email', 'password')));"

    report = audit(
        get("a", "throttle:5,1") + get("b", "throttle:60,1") + login,
        middleware=r"$middleware->alias(['throttle' => App\Mine::class]);",
        files={"app/Mine.php": subclass},
    )

    assert {bool(each.fix) for each in report.of(RULE)} == {is_fixable}
    assert [each.advice.startswith("Mine leaves the prefix out") for each in report.findings] == [not is_fixable] * 3


def test_the_advice_keeps_the_class_that_is_written(audit):
    report = audit(get("a", f"{REDIS}:5,1") + get("b", f"{REDIS}:60,1"))

    assert f"change {REDIS}:5,1 to {REDIS}:5,1,a." in report.findings[0].advice


@pytest.mark.parametrize(
    ("others", "worst"),
    [
        pytest.param(get("c", "throttle:30,1"), "note", id="alone-after-that"),
        pytest.param(get("c", "throttle:30,1") + get("d", "throttle:90,1"), "warning", id="a-clash-is-left"),
        pytest.param(get("c", "throttle:30,60"), "warning", id="a-longer-window"),
    ],
)
def test_a_clash_that_ends_with_the_stacks_does_not_block_again(audit, others, worst):
    report = audit(group("throttle:60,1", get("a", "throttle:8,1"), get("b", "throttle:10,1")) + others)

    assert str(max(finding.severity for finding in report.of(RULE))) == worst
    assert {finding.severity for finding in report.of("stacked-throttle")} == {Severity.WARNING}
