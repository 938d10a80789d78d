import pytest

from tests.support.components import SPELLINGS, spellings
from tests.support.limiter_snippets import php_class, verdicts

NOTE = ["note unthrottled-mail-route"]
FACADES = "\\Illuminate\\Support\\Facades\\"
SENDS = f"{FACADES}Mail::to($r->email)->send(new Welcome);"
HELPERS = (
    php_class("Link", "function toMail() {}")
    | php_class("Ping", "function toSlack() {}")
    | php_class("Greet", f"use \\Illuminate\\Foundation\\Bus\\Dispatchable; function handle() {{ {SENDS} }}")
    | php_class("Postman", f"function deliver($r) {{ {SENDS} }}")
    | php_class("Member", "function sendLink() { $this->notify(new Link); }", "extends \\Eloquent")
)


def posted(audit, body, *middleware, uri="/ask"):
    controller = php_class("Ask", f"public function store(Request $r) {{ {body} }}")
    routes = f"Route::post('{uri}', [App\\Ask::class, 'store'])->middleware({list(middleware)});"
    return verdicts(audit(routes, files=controller | HELPERS))


@pytest.mark.parametrize(
    "body",
    [
        SENDS,
        f"{FACADES}Mail::to('a@example.com')->cc($r->email)->queue(new Welcome);",
        f"{FACADES}Mail::raw('Hello', fn ($message) => $message->to($r->email));",
        "app(\\Illuminate\\Contracts\\Mail\\Mailer::class)->to($r->email)->later(9, new Welcome);",
        "mail($r->email, 'Hello', 'Hello');",
        f"{FACADES}Password::sendResetLink($r->only('email'));",
        f"{FACADES}Password::broker('staff')->sendResetLink(['email' => $r->email]);",
        "User::firstWhere('email', $r->email)?->sendEmailVerificationNotification();",
        "User::firstWhere('email', $r->email)->notify(new Link);",
        f"{FACADES}Notification::route('mail', $r->email)->notify(new Link);",
        f"{FACADES}Notification::send(User::all(), new Link);",
        "Greet::dispatch($r->email);",
        "dispatch(new Greet);",
        "app(Postman::class)->deliver($r);",
        "Member::firstWhere('email', $r->email)->sendLink();",
    ],
)
def test_mail_is_sent_in_many_ways(audit, body):
    assert posted(audit, body) == NOTE


@pytest.mark.parametrize(
    ("body", "middleware", "uri"),
    [
        (SENDS, ["throttle:5,1,ask"], "/ask"),
        (SENDS, ["auth"], "/ask"),
        (SENDS, ["signed"], "/ask"),
        (SENDS, [], "/webhooks/shop"),
        ("abort_unless(Auth::check(), 401);" + SENDS, [], "/ask"),
        ("$r->validate(['cf-turnstile-response' => 'required']);" + SENDS, [], "/ask"),
        ("if (! Cache::add('sent:'.$r->ip(), 1, 60)) return; " + SENDS, [], "/ask"),
        ("RateLimiter::attempt($r->ip(), 5, function () use ($r) { " + SENDS + " });", [], "/ask"),
        ("User::first()->notify(new Ping);", [], "/ask"),
        ("$r->mail; \\Http::send('POST', 'a');", [], "/ask"),
    ],
)
def test_what_is_limited_or_sends_no_mail_is_left_alone(audit, body, middleware, uri):
    assert posted(audit, body, *middleware, uri=uri) == []


def test_the_trait_for_a_forgotten_password_sends_mail(audit):
    files = php_class("Forgot", "use \\Illuminate\\Foundation\\Auth\\SendsPasswordResetEmails;")

    assert verdicts(audit("Route::post('/email', [App\\Forgot::class, 'sendResetLinkEmail']);", files=files)) == NOTE


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_livewire_action_sends_mail(audit, spelling):
    routes, files = spellings(f"{FACADES}Password::sendResetLink($this->only('email'));")[spelling]

    assert verdicts(audit(routes, files=files)) == NOTE
