import shutil
from pathlib import Path

import pytest

from tests.support.components import SPELLINGS, component, livewire, spellings
from tests.support.limiter_snippets import middleware, php_class, route, verdicts
from tests.support.replay import replay
from tests.support.witnesses import real_app, shown

ATTEMPT = "Auth::attempt($r->only('email', 'password'));"
LIVEWIRE_ATTEMPT = "Auth::attempt(['email' => $this->email, 'password' => $this->password]);"
COUNTS = "if (RateLimiter::tooManyAttempts($r->ip(), 5)) return back(); RateLimiter::hit($r->ip());"


def login(audit, body, *middleware, **parts):
    controller = php_class("LoginController", f"public function store(Request $r) {{ {body} }}")
    routes = f"Route::post('/login', [App\\LoginController::class, 'store'])->middleware({list(middleware)});"
    return audit(routes, files=controller, **parts)


@pytest.mark.parametrize(
    ("body", "names", "expected"),
    [
        (ATTEMPT, [], ["warning unthrottled-login"]),
        ("Hash::check($r->password, User::first()->password);", [], ["warning unthrottled-login"]),
        ("Hash::check($r->password, $r->user()->password);", ["auth"], ["note unthrottled-login"]),
        (ATTEMPT, ["throttle:5,1,login"], []),
        (COUNTS + ATTEMPT, [], []),
        ("Hash::make($r->password);", [], []),
        ("[$id, $password] = explode('@', decrypt($r->t)); Hash::check($password, User::first()->password);", [], []),
        ("dd($r->all());" + ATTEMPT, [], []),
        ("Auth::validate(['email' => $r->user()->email, 'password' => $r->password]);", [], ["note unthrottled-login"]),
        ("abort_unless(Auth::check(), 401);" + ATTEMPT, [], ["note unthrottled-login"]),
        ("abort_if(Auth::check(), 403);" + ATTEMPT, [], ["warning unthrottled-login"]),
    ],
)
def test_the_fault_and_its_near_misses(audit, body, names, expected):
    assert verdicts(login(audit, body, *names)) == expected


@pytest.mark.parametrize(("laravel", "words"), [("12.67.0", "throttle:5,1,login"), ("5.8.38", "ThrottlesLogins")])
def test_the_advice_fits_the_release(audit, laravel, words):
    [finding] = login(audit, ATTEMPT, laravel=laravel).of("unthrottled-login")

    assert finding.subject == "POST /login"
    assert words in finding.advice


def test_unthrottled_login(audit, tmp_path):
    action = "function open(Request $r) { return (string) password_verify((string) $r->password, 'x'); }"
    login, files = "Route::post('/enter', [App\\Door::class, 'open'])", php_class("Door", action)
    finding = shown(audit, real_app(tmp_path / "bad", web=f"{login};", files=files), "unthrottled-login")

    fixed = real_app(tmp_path / "good", web=f"{login}->middleware('throttle:5,1,login');", files=files)

    assert replay(fixed, finding.witness) == [((200, 5), (429, 95))]
    assert audit(fixed.root).summary == []


SITE = {"config/site.php": "<?php\n\nreturn ['password' => env('SITE_PASSWORD'), 'gated' => env('GATED', true)];\n"}
WARNING, NOTE = ["warning unthrottled-login"], ["note unthrottled-login"]


def posted(audit, body, *middleware, members="", files=None, **parts):
    controller = php_class("Door", f"{members} public function open(Request $r) {{ {body} }}")
    routes = f"Route::post('/enter', [App\\Door::class, 'open'])->middleware({list(middleware)});"
    return audit(routes, files=controller | SITE | (files or {}), **parts)


@pytest.mark.parametrize(
    "body",
    [
        "if ($r->input('password') !== config('site.password')) abort(401);",
        "return config('site.password') == request('pass') ? 'in' : 'out';",
        "abort_unless(hash_equals((string) config('site.password'), (string) $r->secret), 403);",
        "if (strcmp(trim($r->password), env('SITE_PASSWORD')) === 0) session(['in' => true]);",
        "if ($r->string('password')->toString() === 'open sesame') return 'in';",
        "$data = $r->validate(['password' => 'required']); return $data['password'] === config('site.password');",
        "if (app(Settings::class)->password !== $r->input('password')) return back();",
        "$album = Album::find($r->id); if ($album->password !== md5($r->password)) abort(403);",
        "return User::where('email', $r->email)->where('password', sha1($r->password))->first();",
        "return match ($r->password) { config('site.password') => 'in', default => abort(401) };",
        "switch ($r->password) { case config('site.password'): return 'in'; }",
        "return in_array($r->password, config('site.passwords'), true);",
        "return hash('sha256', $r->password) === config('site.hash');",
        "return $r->password === config('site.preview_key');",
        "return $_POST['password'] == getenv('SITE_PASSWORD');",
        "$r->validate(['password' => 'required|in:'.config('site.password')]);",
        "$r->validate(['password' => [\\Illuminate\\Validation\\Rule::in([config('site.password')])]]);",
        "$kept = Album::first()->password; $given = trim($r->password); return $kept === $given;",
        "$kept = Setting::where('key', 'site_password')->value('value'); return $r->password === $kept;",
        "return DB::table('staff')->where(['name' => $r->name, 'pwd' => $r->pwd])->exists();",
        f"DB::transaction(function () use ($r) {{ {ATTEMPT} }});",
        f"DB::connection('a')->transaction(function () use ($r) {{ {ATTEMPT} }}, 3);",
        f"DB::beginTransaction(); try {{ {ATTEMPT} DB::commit(); }} catch (\\Throwable $e) {{ DB::rollBack(); }}",
        f"if (session()->increment('login_attempts') > 5) abort(429, '', ['Retry-After' => 9]); {ATTEMPT}",
    ],
)
def test_a_password_is_checked_in_many_ways(audit, body):
    assert verdicts(posted(audit, body)) == WARNING


@pytest.mark.parametrize(
    "body",
    [
        "if ($r->password !== $r->password_confirmation) return back();",
        "if ($r->password == '' || $r->password === null || strlen($r->password) == 3) return back();",
        "$db = Database::first(); $changed = $r->mysqlPassword !== $db->mysql_password; $db->save();",
        "if ($r->password !== session('signup.password')) return back();",
        "Auth::attempt(['email' => $r->email, 'password' => config('site.password')]);",
        "if ($r->password === '********') return back();",
        "if ($r->password === 'password') return back(); User::create(['password' => Hash::make($r->password)]);",
        "if ($r->passport === Trip::first()->passport) return back();",
        "abort_unless(hash_equals(config('services.hook.secret'), $r->header('X-Secret')), 403); $r->password;",
        "abort_unless($r->api_key === config('services.api.key'), 403); $r->password;",
        COUNTS + "if ($r->password !== config('site.password')) abort(401);",
    ],
)
def test_other_comparisons_are_no_check(audit, body):
    assert verdicts(posted(audit, body)) == []


def test_a_limiter_that_is_asked_only_afterwards_leaves_a_doubt(audit):
    assert "note unthrottled-login" in verdicts(posted(audit, ATTEMPT + COUNTS))


def test_a_long_site_password_cannot_be_guessed(audit):
    body = "if ($r->password !== config('site.password')) abort(401);"

    config = {"config/site.php": "<?php return ['password' => 'q8Zr4LmW2vXc9TbN5yHd7KfG3sJp'];"}

    assert posted(audit, body, files=config).of("unthrottled-login") == []


@pytest.mark.parametrize(
    "body",
    [
        "$r->validate(['secret' => ['required', 'current_password']]);",
        "$r->validateWithBag('a', ['secret' => 'required|current_password:web']);",
        "validator($r->all(), ['secret' => 'current_password'])->validate();",
        "app(Change::class)->apply($r->all());",
    ],
)
def test_the_rule_for_the_current_password_checks_it(audit, body):
    rules = "\\Illuminate\\Support\\Facades\\Validator::make($input, ['a' => 'current_password'])->validate();"
    files = php_class("Change", f"public function apply($input) {{ {rules} }}")
    named = "$r->current_password;" if "Change" in body else ""

    assert verdicts(posted(audit, named + body, "auth", files=files)) == NOTE


def test_the_routes_whose_form_request_has_that_rule_share_one_note(audit):
    rules = "public function rules() { return ['secret' => 'required|current_password']; }"
    files = php_class("Sure", rules, "extends \\Illuminate\\Foundation\\Http\\FormRequest")
    files |= php_class("Account", "function update(Sure $r) {} function destroy(Sure $r) {}")
    files["app/Account.php"] = files["app/Account.php"].replace("class Account", "use App\\Sure;\nclass Account")
    routes = "Route::resource('accounts', App\\Account::class)->only('update', 'destroy')->middleware('auth');"

    [finding] = audit(routes, files=files).of("unthrottled-login")

    assert "(with 1 more route) checks a password" in finding.message


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize(("guard", "expected"), [("", WARNING), (COUNTS.replace("$r->", "request()->"), [])])
def test_a_livewire_action_checks_a_password(audit, spelling, guard, expected):
    routes, files = spellings(guard + LIVEWIRE_ATTEMPT)[spelling]

    report = audit(routes, files=files)

    assert verdicts(report) == expected
    assert not any(finding.witness for finding in report.of("unthrottled-login"))


@pytest.mark.parametrize(
    ("page", "boot", "expected"),
    [
        ("->middleware('throttle:5,1,in')", "", WARNING),
        ("->middleware('auth')", "", NOTE),
        (
            "->middleware('throttle:5,1,in')",
            "\\Livewire\\Livewire::addPersistentMiddleware([\\Illuminate\\Routing\\Middleware\\ThrottleRequests::class]);",
            [],
        ),
        (
            "",
            "\\Livewire\\Livewire::setUpdateRoute(fn ($to) => Route::post('/up', $to)->middleware('throttle:9,1,up'));",
            [],
        ),
    ],
)
def test_only_what_runs_for_an_update_limits_a_livewire_action(audit, page, boot, expected):
    routes = f"Route::get('/in', App\\Livewire\\SignIn::class){page};"

    found = audit(routes, boot=boot, files=livewire() | component(LIVEWIRE_ATTEMPT)).of("unthrottled-login")

    assert [f"{finding.severity} {finding.rule}" for finding in found] == expected


@pytest.mark.parametrize(
    ("view", "expected"), [("<livewire:sign-in />", WARNING), ("{{-- <livewire:sign-in /> --}}", NOTE)]
)
def test_a_component_that_nothing_shows_is_a_note(audit, view, expected):
    files = livewire() | component(LIVEWIRE_ATTEMPT) | {"resources/views/layout.blade.php": view}

    assert verdicts(audit(files=files)) == expected


def test_the_rules_of_a_component_are_applied(audit):
    files = livewire() | component(
        "$this->validate();", "#[\\Livewire\\Attributes\\Validate('current_password')] public $a;"
    )

    assert verdicts(audit("Route::get('/in', App\\Livewire\\SignIn::class)->middleware('auth');", files=files)) == NOTE


GATE = "if (! session('in') && $r->input('password') !== config('site.password')) abort(401);"


@pytest.mark.parametrize(
    ("body", "env", "expected"),
    [
        (GATE, {}, WARNING),
        ("abort_unless(hash_equals(config('site.password'), $r->header('X-Site-Password', '')), 401);", {}, WARNING),
        ("if (! Auth::once(['email' => $r->getUser(), 'password' => $r->getPassword()])) abort(401);", {}, WARNING),
        ("if ($r->getPassword() !== config('site.password')) abort(401);", {}, NOTE),
        (f"if (config('site.gated')) {{ {GATE} }}", {"GATED": "false"}, NOTE),
        (f"if ($r->is('gate')) {{ {GATE} }}", {}, []),
        ("if ($r->header('X-Preview') !== config('site.password')) abort(401);", {}, NOTE),
        ("if ($refusal = Auth::onceBasic()) return $refusal;", {}, WARNING),
        (COUNTS + GATE, {}, []),
    ],
)
def test_middleware_that_checks_a_password_is_reported_once(audit, body, env, expected):
    routes = route("Gate") + route("Gate", uri="/b") + route("throttle:5,1,gate", "Gate", uri="/gate")

    report = audit(routes, files=middleware(body) | SITE, env=env)

    assert verdicts(report) == expected
    assert {finding.primary.at.file for finding in report.of("unthrottled-login")} <= {"app/Gate.php"}


def test_a_throttle_that_is_switched_off_is_to_be_switched_on(audit):
    handle = (
        "function handle($r, $next, ...$rest) { return config('app.limits') ? parent::handle($r, $next) : $next($r); }"
    )
    files = php_class("Brake", handle, "extends \\Illuminate\\Routing\\Middleware\\ThrottleRequests")

    [finding] = posted(audit, ATTEMPT, "App\\Brake", files=files).of("unthrottled-login")

    assert "Brake is switched off here" in finding.message
    assert finding.advice.startswith("Switch Brake on")


def test_the_witness_sends_the_fields_that_the_action_reads(audit):
    body = "$r->validate(['mail' => 'required|email']); Hash::check($r->pass, User::first()->password);"

    [finding] = posted(audit, body).of("unthrottled-login")

    assert finding.witness[0].fields == (("mail", "someone@example.com"), ("pass", "wrong-guess-{i}"))


@pytest.mark.parametrize(
    ("body", "others", "field"),
    [
        ("Auth::once($r->only('user.password')['user']);", {"user[email]": "someone@example.com"}, "user[password]"),
        (
            "$r->validate(['id' => 'required|email', 'phone' => 'required|digits:4', 'as' => 'required|in:a,b']);"
            "Auth::attempt(['email' => $r->id, 'password' => $r->secret], $r->remember);",
            {"id": "someone@example.com", "phone": "1111", "as": "a"},
            "secret",
        ),
    ],
)
def test_the_witness_passes_validation(audit, body, others, field):
    [finding] = posted(audit, body).of("unthrottled-login")

    assert dict(finding.witness[0].fields) == others | {field: "wrong-guess-{i}"}


def test_no_form_is_shown_for_a_password_in_a_header(audit):
    body = "Auth::once(['email' => $r->getUser(), 'password' => $r->getPassword()]);"

    [finding] = posted(audit, body).of("unthrottled-login")

    assert finding.witness == ()


WRONG = "$u = User::first(); if (! Hash::check($r->password, $u->password)) {{ {} abort(401); }} $u->save();"
ZONE = "limit_req_zone $binary_remote_addr zone=a:10m rate={};"


@pytest.mark.parametrize(
    ("body", "names", "nginx", "expected"),
    [
        (WRONG.format("$u->increment('intentos');"), [], None, NOTE),
        (WRONG.format("$u->strikes += 1; $u->save();"), [], None, NOTE),
        (WRONG.format("Visit::create(['ip' => $r->ip()]);"), [], None, WARNING),
        ("abort_if(Cache::has('banned:'.$r->ip()), 403);" + ATTEMPT, [], None, NOTE),
        ("\\Http::post('https://example.com/recaptcha/siteverify', [$r->token]);" + ATTEMPT, [], None, NOTE),
        ("\\Illuminate\\Support\\Facades\\Password::reset($r->all(), fn () => 1);" + ATTEMPT, [], None, NOTE),
        (ATTEMPT, ["signed"], None, NOTE),
        (ATTEMPT, [], ZONE.format("5r/m"), NOTE),
        (ATTEMPT, [], ZONE.format("10r/s"), WARNING),
        (ATTEMPT, [], "# " + ZONE.format("5r/m"), WARNING),
    ],
)
def test_what_may_stop_a_guesser_makes_a_note(audit, body, names, nginx, expected):
    assert verdicts(posted(audit, body, *names, files={"docker/nginx.conf": nginx})) == expected


def test_a_new_password_that_must_differ_from_the_old_is_no_guess(audit):
    body = "if (Hash::check($r->password, User::first()->password)) return back(); Hash::make($r->password);"

    assert verdicts(audit(f"Route::post('/new-password', function (Request $r) {{ {body} }});")) == []


def test_a_page_may_take_its_password_from_the_query(audit):
    files = php_class("Door", "function show(Request $r) { return $r->query('password') === config('site.password'); }")

    assert verdicts(audit("Route::get('/in', [App\\Door::class, 'show']);", files=files | SITE)) == WARNING


def test_basic_authentication_on_the_home_page_takes_a_typed_password(audit):
    files = middleware("abort_unless($r->getPassword() === config('site.password'), 401);") | SITE

    assert verdicts(audit(route("Gate", uri="/"), files=files)) == WARNING


def test_middleware_hands_the_password_to_a_helper_that_it_names_in_full(audit):
    files = middleware("abort_unless(app(\\App\\Keeper::class)->accepts($r->password), 401);") | SITE
    files |= php_class("Keeper", "function accepts($given) { return hash_equals(config('site.password'), $given); }")

    assert verdicts(audit(route("Gate"), files=files)) == WARNING


SWITCHED = {"config/firewall.php": "<?php return ['enabled' => env('FIREWALL_ON', false)];"}
OWN_LOCKOUT = middleware("if (config('app.ban_enabled')) { app('bans')->vet(); }", name="Lockout")


@pytest.mark.parametrize(
    ("name", "parts", "switch"),
    [
        (r"Acme\Firewall\All", {"files": SWITCHED}, "FIREWALL_ON"),
        (r"App\Lockout", {"files": OWN_LOCKOUT, "boot": "config(['app.ban_enabled' => false]);"}, "app.ban_enabled"),
    ],
)
def test_a_firewall_that_a_setting_switches_is_a_note_that_names_it(audit, name, parts, switch):
    files = parts["files"] | php_class("LoginController", f"function store(Request $r) {{ {ATTEMPT} }}")
    routes = f"Route::post('/login', [App\\LoginController::class, 'store'])->middleware('{name}');"

    [finding] = audit(routes, **parts | {"files": files}).of("unthrottled-login")

    assert str(finding.severity) == "note"
    assert f"That takes {switch} to be on" in finding.message


def test_a_firewall_of_the_app_that_counts_nothing_is_no_excuse(audit):
    files = middleware("", name="Firewall") | php_class("Door", f"function store(Request $r) {{ {ATTEMPT} }}")
    routes = r"Route::post('/login', [App\Door::class, 'store'])->middleware(App\Firewall::class);"

    assert verdicts(audit(routes, files=files)) == ["warning unthrottled-login"]


@pytest.mark.parametrize(
    ("uri", "gate", "who"),
    [
        ("account", "if (!session('username')) abort(404);", "whoever has a session"),
        ("account", "if (!$r->session()->has('user_id')) return back();", "whoever has a session"),
        ("account", "if (session('username')) return back();", "anyone"),
        ("account", "if (!session('cart')) abort(404);", "anyone"),
        ("login/step", "if (!session('username')) abort(404);", "anyone"),
    ],
)
def test_an_action_may_ask_for_a_session_by_hand(audit, uri, gate, who):
    check = "Hash::check($r->password, User::first()->password);"
    files = php_class("Door", f"function store(Request $r) {{ {gate} {check} }}")

    [finding] = audit(f"Route::post('/{uri}', [App\\Door::class, 'store']);", files=files).findings

    assert f"so {who} can guess" in finding.message
    assert str(finding.severity) == ("warning" if who == "anyone" else "note")


def test_a_guard_before_the_middleware_that_checks_is_not_called_a_session(audit):
    files = middleware("Hash::check($r->password, User::first()->password);")

    [finding] = audit(route("admin.exists", "Gate"), files=files).of("unthrottled-login")

    assert "whoever its middleware lets in" in finding.message


def test_the_advice_fits_lumen(audit, tmp_path):
    root = shutil.copytree(Path(__file__).parents[3] / "fixtures/lumen", tmp_path / "lumen")
    [routes] = root.glob("routes/*.php")
    action = r"fn (Illuminate\Http\Request $r) => password_verify($r->input('password'), App\User::first()->password)"
    routes.write_text(f"{routes.read_text()}\n$router->post('login', {action});")

    [finding] = audit(root).of("unthrottled-login")

    assert finding.advice.startswith("Lumen has no throttle")


@pytest.mark.parametrize(
    ("body", "severity"),
    [
        ("if ($r->filled('password') && $r->password !== '[hidden]') { $row['p'] = $r->password; $n = 1; }", "note"),
        ("if ($r->password == 'unchanged') { $row = []; } else { $row['p'] = $r->password; }", "note"),
        ("$row['p'] = $r->password !== 'unchanged' ? $r->password : null;", "note"),
        ("if ($r->password !== 'open sesame') { $old = $r->password; abort(401); }", "warning"),
        ("if ($r->password === 'open sesame') { $_SESSION['p'] = $r->password; }", "warning"),
        ("$in = true; if ($r->password !== 'open sesame') { $in = false; } return view('a', [$in]);", "warning"),
    ],
)
def test_a_comparison_with_a_placeholder_is_a_note(audit, body, severity):
    assert verdicts(posted(audit, body)) == [f"{severity} unthrottled-login"]


def test_the_advice_registers_a_missing_alias_first(audit):
    kernel = r"""<?php namespace App\Http; class Kernel extends \Illuminate\Foundation\Http\Kernel {
        protected $middlewareGroups = ['web' => [], 'api' => []];
        protected $routeMiddleware = [%s]; }"""
    alias = r"'throttle' => \Illuminate\Routing\Middleware\ThrottleRequests::class"
    routes = f"Route::post('/login', function () {{ $r = request(); {ATTEMPT} }})"
    routes = routes.replace("Auth::", "auth()->")

    [finding] = audit(f"{routes};", laravel="8.83.27", files={"app/Http/Kernel.php": kernel % ""}).of(
        "unthrottled-login"
    )
    followed = audit(
        f"{routes}->middleware('throttle:5,1,login');", laravel="8.83.27", files={"app/Http/Kernel.php": kernel % alias}
    )

    assert alias in finding.advice
    assert not followed.findings
    assert "alias" not in login(audit, ATTEMPT, laravel="8.83.27").of("unthrottled-login")[0].advice


@pytest.mark.parametrize(
    ("before", "severity"),
    [
        ("$name = Auth::user()->name;", "note"),
        ("$name = Auth::user()?->name;", "warning"),
        ("$name = Auth::user()->name ?? $r->name;", "warning"),
        ("$name = optional(Auth::user())->name;", "warning"),
        ("$name = $r->own ? Auth::user()->name : $r->name;", "warning"),
        ("Auth::loginUsingId($r->id); $name = Auth::user()->name;", "warning"),
        ("Auth::login(User::first()); $name = $r->user()->name;", "warning"),
    ],
)
def test_a_guest_who_crashes_on_the_missing_user_guesses_nothing(audit, before, severity):
    body = f"{before} Hash::check($r->password, User::where('name', $name)->first()->password);"

    assert verdicts(login(audit, body)) == [f"{severity} unthrottled-login"]
