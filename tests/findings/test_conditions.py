import re

import pytest

from tests.support.platform_files import requiring
from tests.support.route_snippets import get

FLAG = {"config/features.php": "<?php return ['beta' => env('BETA', false)];", ".env.production": "A=1"}
SWITCH = "abort_unless(config('features.beta'), 404);"
RIVAL = get("search", "throttle:60,1")


def beta(body):
    return f"Route::get('/beta', function (Request $r) {{ {body} return 1; }})->middleware('throttle:5,1');\n"


@pytest.mark.parametrize("switch", [SWITCH, "if (! config('features.beta')) { abort(403); }"])
def test_a_route_behind_a_flag_blocks_only_where_the_flag_is_on(make_app, check, switch):
    [off] = check(make_app(RIVAL + beta(switch), files=FLAG)).json["findings"]
    [on] = check(make_app(RIVAL + beta(switch), files=FLAG | {".env.production": "BETA=true"})).json["findings"]

    assert (off["severity"], off["only_if"]) == ("note", "GET /beta is called, although a setting has it switched off")
    assert (on["severity"], on["only_if"]) == ("warning", None)


def test_an_abort_that_depends_on_the_request_is_no_switch(make_app, check):
    app = make_app(RIVAL + beta("abort_unless($r->input('key') === config('app.name'), 404);"), files=FLAG)

    assert [(each["severity"], each["only_if"]) for each in check(app).json["findings"]] == [("warning", None)]


def test_an_undecided_route_is_not_said_to_hold_everywhere(make_app, laraudit):
    app = make_app(f"{RIVAL}if (DB::table('flags')->value('beta')) {{ {beta('')} }}", files=FLAG)

    report = " ".join(laraudit("check", app).stdout.split())

    assert "Holds in: every environment, if GET /beta is registered, which depends on" in report


def test_the_story_is_not_told_with_a_rival_that_is_switched_off(make_app, check):
    uploads = {"app/Livewire/Avatar.php": "<?php class Avatar { use \\Livewire\\WithFileUploads; }"}
    files = FLAG | uploads | requiring("livewire/livewire", "12.67.0")

    [finding] = check(make_app(get("callback", "throttle:3,1") + beta(SWITCH), files=files)).json["findings"]

    assert re.search(r"one counter with POST /livewire\S*/upload-file .* Requests to GET /beta ", finding["message"])


def test_an_environment_in_which_it_is_only_a_note_is_told_apart(make_app, laraudit):
    app = make_app(RIVAL + beta(SWITCH), files=FLAG | {".env.production": "BETA=true", ".env.staging": "A=1"})

    assert "Holds in: .env.production (and less severely in the others)" in laraudit("check", app).stdout
