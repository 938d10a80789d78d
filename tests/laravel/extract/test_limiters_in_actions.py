"""Limiters that actions, services and components keep themselves."""

import pytest

from tests.judge import Request
from tests.support.components import spellings
from tests.support.limiter_snippets import REFUSE, middleware, php_class, route, verdicts
from tests.support.replay import runs
from tests.support.witnesses import real_app, shown

POST = "Route::post('/a', [App\\Actions::class, 'store']);\n"
UNKEYED, LOST = ["warning unkeyed-limiter"], ["warning ineffective-limiter"]
MINE = "$k = 'invite:'.$r->ip();"


def action(body, others=""):
    return php_class("Actions", f"public function store(Request $r) {{ {body} return 'ok'; }}\n{others}")


def check(key="$k", limit=3):
    return f"if (RateLimiter::tooManyAttempts({key}, {limit})) {{ {REFUSE} }}"


def counted(key, limit=3, seconds=60):
    return f"{check(key, limit)} RateLimiter::hit({key}, {seconds});"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (counted("'contact'"), UNKEYED),
        (counted("self::KEY", 20, 3600), UNKEYED),
        ("if (! RateLimiter::attempt('send', 5, fn () => 1)) { return back(); }", UNKEYED),
        (counted("'send:'.$this->nobody"), ["note unkeyed-limiter"]),
        (counted("'geocode'", 1, 1), ["note unkeyed-limiter"]),
        (counted("'chat'") + "\\OpenAI\\Laravel\\Facades\\OpenAI::chat();", ["note unkeyed-limiter"]),
        ("RateLimiter::attempt('alert', 1, fn () => logger('Full'), 3600);", ["note unkeyed-limiter"]),
        (
            "if (! RateLimiter::tooManyAttempts('alert', 1)) { RateLimiter::hit('alert'); logger('Full'); }",
            ["note unkeyed-limiter"],
        ),
        (f"Cache::add('sent', 0, 60); if (Cache::increment('sent') > 5) {{ {REFUSE} }}", UNKEYED),
        (counted("'contact'", 500), ["note unkeyed-limiter"]),
        (counted("'contact:global'"), ["note unkeyed-limiter"]),
        (
            counted("'maps'") + "\\Illuminate\\Support\\Facades\\Http::get('https://a.example');",
            ["note unkeyed-limiter"],
        ),
        (f"if (! Cache::add('syncing', 1, 60)) {{ {REFUSE} }}", ["note unkeyed-limiter"]),
        (counted("'contact'") + counted("'contact:'.$r->ip()"), []),
        (counted("'contact:'.$r->ip()"), []),
        (counted("'contact:'.\\Vendor\\Who::is()"), []),
    ],
)
def test_a_constant_key(audit, body, expected):
    assert verdicts(audit(POST, files=action(body, "const KEY = 'contact'; private $nobody;"))) == expected


def test_a_service_that_two_actions_call_has_one_finding(audit):
    service = php_class("MailLimiter", f"static function attempt() {{ {counted(repr('mail'))} }}")
    files = action("MailLimiter::attempt();", "function update() { MailLimiter::attempt(); }") | service

    assert verdicts(audit(POST + POST.replace("/a", "/b").replace("store", "update"), files=files)) == UNKEYED


def test_a_constant_key_before_a_helper_that_calls_out(audit):
    maps = php_class("Maps", "function find() { \\Illuminate\\Support\\Facades\\Http::get('https://a.example'); }")

    report = audit(POST, files=action(counted("'maps'") + "(new Maps)->find();") | maps)

    assert verdicts(report) == ["note unkeyed-limiter"]


def test_another_class_admits_only_issued_keys(audit):
    insists = "static function insist($t) { abort_unless(DB::table('tickets')->where('code', $t)->exists(), 401); }"
    files = action("Tickets::insist($r->ticket);" + counted("'seats:'.$r->ticket")) | php_class("Tickets", insists)

    assert verdicts(audit(POST, files=files)) == ["note spoofable-limiter-key"]


def test_a_constant_key_for_admins_is_a_note(audit):
    report = audit(POST.replace("/a", "/admin/test-mail"), files=action(counted("'test-mail'")))

    assert verdicts(report) == ["note unkeyed-limiter"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [(counted("'vote'"), UNKEYED), (check("'vote:'.request()->ip()"), LOST), (counted("'vote:'.request()->ip()"), [])],
)
def test_in_each_kind_of_component(audit, body, expected):
    for name, (routes, files) in spellings(body).items():
        report = audit(routes, files=files)

        assert verdicts(report) == expected, name
        assert not any(finding.witness for finding in report.findings)


@pytest.mark.parametrize(
    ("body", "others", "expected"),
    [
        (MINE + check(), "", LOST),
        (MINE + "if (RateLimiter::remaining($k, 3) < 1) { return back(); }", "", LOST),
        (MINE + f"if (RateLimiter::attempts($k) >= 3) {{ {REFUSE} }}", "", LOST),
        (MINE + check() + "RateLimiter::hit('invites:'.$r->ip());", "", LOST),
        (MINE + check() + "RateLimiter::hit('invite:sent:'.$r->ip());", "", LOST),
        (MINE + check() + "RateLimiter::clear($k);", "", LOST),
        (MINE + check() + counted("'daily:'.$r->ip()"), "", LOST),
        (check("$r->ip()"), "", LOST),
        (check("strtolower($r->email).'|'.$r->ip()"), "", LOST),
        (MINE + check(), 'function other($r) { $k = "resend:{$r->ip()}"; RateLimiter::hit($k); }', LOST),
        (MINE + check() + "RateLimiter::hit($k);", "", []),
        (MINE + check() + "RateLimiter::increment(key: $k);", "", []),
        (MINE + check() + "\\Vendor\\Counter::add($k);", "", []),
        (MINE + check(), "function failed($r) { RateLimiter::hit('invite:'.$r->ip()); }", []),
        (MINE + check(), "function add($key) { RateLimiter::hit($key); } function b($k) { $this->add($k); }", []),
        (MINE + check(), "function nobodyCalls($key) { RateLimiter::hit($key); }", LOST),
        (MINE + f"if (RateLimiter::tooManyAttempts($k, 3)) {{ RateLimiter::hit($k); {REFUSE} }}", "", LOST),
        (MINE + f"if (RateLimiter::remaining($k, 3)) {{ RateLimiter::hit($k); }} else {{ {REFUSE} }}", "", []),
        (MINE + "return RateLimiter::tooManyAttempts($k, 3) ? back() : 'sent';", "", LOST),
        (MINE + "return ['left' => RateLimiter::remaining($k, 3)];", "", []),
        (check("sha1('|'.$r->ip())"), "", []),
    ],
)
def test_a_check_that_never_counts(audit, body, others, expected):
    assert verdicts(audit(POST, files=action(body, others))) == expected


@pytest.mark.parametrize(
    ("elsewhere", "expected"),
    [
        ("RateLimiter::hit('invite:'.$event->ip);", []),
        ("RateLimiter::hit(Actions::key($event));", []),
        ("$this->limiter->hit(sprintf('invite:%s', $event->ip));", []),
        ("RateLimiter::hit($this->throttleKey());", LOST),
        ("/* RateLimiter::hit('invite:'.$event->ip); */", LOST),
    ],
)
def test_another_class_may_count(audit, elsewhere, expected):
    listener = php_class("Listener", f"function handle($event) {{ {elsewhere} }}")

    assert verdicts(audit(POST, files=action(MINE + check()) | listener)) == expected


def test_middleware_that_never_counts(audit):
    assert verdicts(audit(route("Gate"), files=middleware(MINE + check()))) == LOST


def test_a_login_that_never_counts_has_one_finding(audit):
    body = MINE + check() + "Auth::attempt($r->only('email', 'password'));"

    assert verdicts(audit(POST, files=action(body))) == ["warning unthrottled-login"]


@pytest.mark.parametrize(
    ("stores", "expected"),
    [
        ("Cache::put($k, ['a'], 600);", LOST),
        ("Cache::forever('invite:'.$r->ip(), 'sent');", LOST),
        ("Cache::remember($k, 600, fn () => \\App\\Rates::fetch());", LOST),
        ("cache([$k => 'sent'], 600);", LOST),
        ("cache()->put($k, 'sent');", LOST),
        ("Cache::put($k.':answer', 'sent', 600);", []),
        ("Cache::put(md5($k), 'sent', 600);", []),
        ("Cache::store('file')->put($k, 'sent', 600);", []),
        ("Cache::tags('a')->put($k, 'sent', 600);", []),
        ("if ($r->has('x')) { Cache::put($k, 0, 600); }", []),
        ("Cache::get($k);", []),
    ],
)
def test_a_key_that_is_also_a_cache_key(audit, stores, expected):
    assert verdicts(audit(POST, files=action(MINE + counted("$k") + stores))) == expected


def test_a_key_that_is_worked_out_twice(audit):
    key = "'code:'.strtolower($r->email)"

    assert verdicts(audit(POST, files=action(counted(key) + f"Cache::put({key}, 1234, 300);"))) == LOST


def test_a_lockout_in_a_helper_with_any_name(audit):
    members = """
        static function full($ip) { return Cache::get("f:$ip", 0) >= 5; }
        static function note($ip) { Cache::put("f:$ip", Cache::get("f:$ip", 0) + 1, 900); }
    """
    body = "abort_if(Door::full($r->ip()), 403); if (! Auth::attempt($r->all())) { Door::note($r->ip()); }"

    assert verdicts(audit(POST, files=action(body) | php_class("Door", members))) == ["warning non-atomic-limiter"]


def test_a_pause_that_is_kept_for_a_user_is_a_note(audit):
    body = f"$k = 'wait:'.auth()->user()->team(); if (Cache::has($k)) {{ {REFUSE} }} Cache::put($k, true, 1);"

    assert verdicts(audit(POST, files=action(body))) == ["note non-atomic-limiter"]


def test_a_cached_answer_is_no_count(audit):
    asks = f"$rate = \\Vendor\\Rates::get(); if ($rate->failed()) {{ {REFUSE} }}"
    body = MINE + f"if ($kept = Cache::get($k)) {{ return $kept; }} {asks} Cache::put($k, $rate, 60);"

    assert verdicts(audit(POST, files=action(body))) == []


def test_a_constant_key_that_another_class_stores_under(audit):
    job = php_class("Refresh", "function handle() { Cache::put('rates', [1.25], 600); }")

    report = audit(POST, files=action(counted("'rates'")) | job)

    assert report.summary == [("ineffective-limiter", "warning", "Cache::put('rates', [1.25], 600)")]


def test_a_limiter_with_a_store_of_its_own_is_not_overwritten(audit):
    config = {"config/cache.php": "<?php return ['default' => 'database', 'limiter' => 'redis'];"}

    assert verdicts(audit(POST, files=action(MINE + counted("$k") + "Cache::put($k, 'a');") | config)) == []


TRY = "if (! password_verify($password, 'hash')) { Cache::put($k, $n + 1, 900); return [401]; } return [200];"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"$n = Cache::get($k, 0); if ($n >= 5) {{ return [429, 'Locked']; }} {TRY}", "warning non-atomic-limiter"),
        (f"$n = Cache::get($k, 0); if ($n >= 5) {{ return false; }} {TRY}", "warning non-atomic-limiter"),
        (f"$n = cache($k); if ($n > 4) {{ throw new \\RuntimeException; }} {TRY}", "warning non-atomic-limiter"),
        (
            f"if (setting('on')) {{ $n = Cache::get($k); if ($n >= setting('n')) {{ return [false, [429]]; }} }} {TRY}",
            "warning non-atomic-limiter",
        ),
        (f"$n = Cache::get($k, 0); if ($n < 5) {{ {TRY} }}", "warning non-atomic-limiter"),
        (f"$n = Cache::get($k)['n']; if ($n >= 5) {{ return null; }} {TRY}", "warning non-atomic-limiter"),
        (f"$n = Cache::get($k, 0); $this->warn($n); {TRY}", "note unthrottled-login"),
        (
            "Cache::add($k, 0, 900); if (Cache::increment($k) > 5) { return [429]; } password_verify($password, 'h');",
            "",
        ),
    ],
)
def test_a_lockout_in_a_service(audit, body, expected):
    members = f"function login($email, $password) {{ $k = 'failures:'.strtolower($email); {body} }}"
    service = php_class("Accounts", members + "function warn($n) { if ($n < 5) { return; } logger('Many'); }")
    files = action("(new Accounts)->login($r->email, $r->password);") | service

    assert " ".join(verdicts(audit(POST.replace("/a", "/login"), files=files))) == expected


@pytest.mark.parametrize("refuses", [REFUSE, "return back();"])
@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ("$n = Cache::get($k, 0) + 1; Cache::put($k, $n, 900);", ["Cache::get($k, 0)"]),
        ("Cache::add($k, 0, 900); $n = Cache::increment($k);", []),
    ],
)
def test_a_ban_is_judged_by_the_count_that_leads_to_it(audit, refuses, counts, expected):
    failed = f"{counts} if ($n >= 5) {{ Cache::put($k.':ban', true, 900); }}"
    body = MINE + f"if (Cache::has($k.':ban')) {{ {refuses} }} if (! Auth::attempt($r->all())) {{ {failed} }}"

    report = audit(POST, files=action(body))

    assert [report.text(each.primary.at) for each in report.of("non-atomic-limiter")] == expected


@pytest.mark.parametrize(("throttle", "severity"), [("5,1", "note"), ("60,1", "warning")])
@pytest.mark.parametrize(
    ("rule", "body"),
    [
        ("non-atomic-limiter", MINE + f"$n = Cache::get($k); if ($n > 3) {{ {REFUSE} }} Cache::put($k, $n + 1, 60);"),
        ("spoofable-limiter-key", "$k = 'vote:'.session()->getId();" + counted("$k")),
    ],
)
def test_a_strict_throttle_makes_up_for_a_weak_limiter(audit, throttle, severity, rule, body):
    report = audit(POST.replace(");", f")->middleware('throttle:{throttle}');"), files=action(body))

    assert verdicts(report) == [f"{severity} {rule}"]


def test_a_session_that_must_hold_something_cannot_be_renewed(audit):
    body = "abort_unless(session()->has('pending'), 403); $k = 'code:'.session()->getId();" + counted("$k")

    assert verdicts(audit(POST, files=action(body))) == ["note spoofable-limiter-key"]


@pytest.mark.parametrize(("email", "expected"), [("$e", ["warning spoofable-limiter-key"]), ("strtolower($e)", [])])
def test_a_component_keeps_the_letter_case(audit, email, expected):
    tries = "Auth::attempt(['email' => strtolower($e), 'password' => request('password')]);"
    body = f"$e = request('email'); $k = 'login:'.{email};" + counted("$k") + tries
    for name, (routes, files) in spellings(body).items():
        assert verdicts(audit(routes, files=files)) == expected, name


@pytest.mark.parametrize(
    "thrown",
    [
        "new \\RuntimeException('No', 429)",
        "\\Illuminate\\Validation\\ValidationException::withMessages([])->status(429)",
    ],
)
def test_a_service_refuses_by_an_exception(audit, thrown):
    body = f"$k = 'attempts:'.$ip; $n = Cache::get($k); if ($n >= 3) {{ throw {thrown}; }} Cache::put($k, $n + 1, 60);"
    files = action("Signups::admit($r->ip());") | php_class("Signups", f"static function admit($ip) {{ {body} }}")

    assert verdicts(audit(POST, files=files)) == ["warning non-atomic-limiter"]


def test_a_form_request_admits_only_issued_keys(audit):
    members = "function authorize() { return Cache::has('ticket:'.$this->ticket); }"
    form = php_class("Form", members, "extends \\Illuminate\\Foundation\\Http\\FormRequest")
    files = php_class("Actions", f"function store(Form $r) {{ $k = 'seats:'.$r->ticket; {counted('$k')} }}") | form

    assert verdicts(audit(POST, files=files)) == ["note spoofable-limiter-key"]


@pytest.mark.parametrize(("auth", "severity"), [("", "warning"), ("->middleware('auth')", "note")])
def test_a_pause_between_two_requests(audit, auth, severity):
    body = f"$k = 'wait:'.(auth()->id() ?? $r->ip()); if (Cache::has($k)) {{ {REFUSE} }} Cache::put($k, true, 30);"

    report = audit(POST.replace(");", f"){auth};"), files=action(body))

    assert verdicts(report) == [f"{severity} non-atomic-limiter"]
    assert "Cache::add()" in report.findings[0].advice


@pytest.mark.parametrize(
    ("reads", "checks", "severity"),
    [
        ("$r->validate(['ticket' => 'required'])['ticket']", "", "warning"),
        ("$r->validate(['ticket' => 'required'])['ticket']", "if (! $this->issued($t)) { return 'no'; }", "note"),
        ("$r->all()['ticket']", "$this->insist($t);", "note"),
        ("$r->validate(['ticket' => 'required|exists:tickets,code'])['ticket']", "", "note"),
        ("$r->validate(['ticket' => [\\Illuminate\\Validation\\Rule::exists('tickets')]])['ticket']", "", "note"),
        ("$r->ticket", "if (Cache::get('ticket:'.$t) === null) { abort(401); }", "note"),
        ("$r->ticket", "decrypt($t);", "note"),
        ("$r->ticket", "abort_unless(hash_equals(session('ticket'), $t), 401);", "note"),
        ("$r->ticket", "$this->insistOnRow(trim($t));", "note"),
        ("$r->ticket", "if (Cache::get('banned:'.$t)) { abort(403); }", "warning"),
    ],
)
def test_a_key_that_the_server_must_have_issued(audit, reads, checks, severity):
    helpers = """
        function issued($t) { return Cache::has('ticket:'.$t); }
        function insist($t) { throw_unless(Cache::get("ticket:$t"), new \\RuntimeException); }
        function insistOnRow($t) { abort_unless(DB::table('tickets')->where('code', $t)->exists(), 401); }
    """
    body = f"$t = {reads}; {checks} $k = 'seats:'.$t; {counted('$k')}"

    assert verdicts(audit(POST, files=action(body, helpers))) == [f"{severity} spoofable-limiter-key"]


@pytest.mark.parametrize(
    ("lifetime", "allowance"),
    [
        ("now()->addMinutes(15)", "20 every 15 minutes."),
        ("\\Carbon\\Carbon::now()->addHour()->addMinutes(30)", "20 every 90 minutes."),
        ("now()->endOfDay()", "20."),
    ],
)
def test_the_window_of_a_moment(audit, lifetime, allowance):
    body = f"$k = $r->header('X-Device'); Cache::add($k, 0, {lifetime}); if (Cache::increment($k) > 20) {{ {REFUSE} }}"

    [finding] = audit(POST, files=action(body)).findings

    assert finding.message.endswith(f"a fresh allowance of {allowance}")


def closure(body):
    return f"Route::get('/a', function (Request $r) {{ {body} return 'ok'; }});"


@pytest.mark.parametrize(
    ("rule", "body"), [("unkeyed-limiter", counted("'contact'")), ("ineffective-limiter", MINE + check())]
)
def test_on_real_laravel(audit, tmp_path, rule, body):
    assert shown(audit, real_app(tmp_path, web=closure(body)), rule).witness


@pytest.mark.parametrize(("key", "statuses"), [("$k", ((200, 5),)), ("$k.':rate'", ((200, 3), (429, 2)))])
def test_a_stored_value_takes_the_place_of_a_real_count(tmp_path, key, statuses):
    app = real_app(tmp_path, web=closure(MINE + counted("$k") + f"Cache::put({key}, 1.25, 600);"))

    assert runs(reply.status for reply in app.send([Request("/a")] * 5)) == statuses
