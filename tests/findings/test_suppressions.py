import pytest

from auditor.findings import suppressions
from tests.support.samples import (
    CLASH,
    FIRST_LINE,
    NO_CLASH,
    PROXIES_FROM_ENV,
    SHARED,
    WILDCARD,
    blocking,
    clash_at,
    notices,
    of_rule,
)

IGNORE = f"laraudit: ignore[{SHARED}]"
ROUTE = "Route::get('/instant', fn () => 1)"
THROTTLE = "->middleware('throttle:60,1');"
RIVAL_ONLY = [(SHARED, "routes/web.php", FIRST_LINE)]


@pytest.mark.parametrize(
    "code",
    [
        f"{ROUTE}{THROTTLE} // {IGNORE} one budget",
        f"// {IGNORE} one budget\n{ROUTE}{THROTTLE}",
        f"# {IGNORE}: one budget,\n# as agreed\n\n{ROUTE}{THROTTLE}",
        f"/* {IGNORE} one budget */ {ROUTE}{THROTTLE}",
        f"/**\n * {IGNORE} one budget\n */\n{ROUTE}{THROTTLE}",
        f"// {IGNORE} one budget\n{ROUTE}\n    ->name('instant')\n    {THROTTLE}",
        f"// {IGNORE} one budget\nRoute::get('/instant', function () {{\n\treturn 1;\n}}){THROTTLE}",
        f"{ROUTE}\n    // {IGNORE} one budget\n    {THROTTLE}",
        f"{ROUTE}\n    {THROTTLE[:-1]}\n    ->name('instant'); // {IGNORE} one budget",
        f"Route::middleware('throttle:60,1')->get('/instant', function () {{\n\treturn 1;\n}}); // {IGNORE} one budget",
        f"Route::get('/it\\'s#', fn () => \"//\"){THROTTLE} //Laraudit:ignore [ {SHARED} ] one budget\r\n",
    ],
)
def test_a_comment_accepts_its_own_finding_and_not_the_rivals(make_app, check, code):
    outcome = check(make_app(NO_CLASH + code))

    assert (blocking(outcome), notices(outcome)) == (RIVAL_ONLY, [])


@pytest.mark.parametrize(
    ("code", "kinds", "message"),
    [
        (f"// {IGNORE}\n", ["invalid-suppression"], "no reason"),
        (f"/* {IGNORE} */\n", ["invalid-suppression"], "no reason"),
        ("// laraudit: ignore it is fine\n", ["invalid-suppression"], "names no rule"),
        ("// laraudit: ignore[shared-throtle-counter] fine\n", ["invalid-suppression"], f"did you mean '{SHARED}'"),
        ("// laraudit: ignore[stacked-throttle] fine\n", ["unused-suppression"], "no stacked-throttle finding"),
        (f"// {IGNORE} fine\nRoute::get('/other', fn () => 1);\n", ["unused-suppression"], f"no {SHARED} finding"),
        (f"$text = 'see // {IGNORE} fine'; ", [], ""),
    ],
)
def test_a_comment_that_does_not_count_is_reported(make_app, check, code, kinds, message):
    outcome = check(make_app(NO_CLASH + code + ROUTE + THROTTLE))

    assert (outcome.code, outcome.json["summary"]["suppressed"], notices(outcome)) == (1, 0, kinds)
    for notice in outcome.json["notices"]:
        assert (notice["file"], notice["line"]) == ("routes/web.php", FIRST_LINE + 1)
        assert message in notice["message"]


def test_a_comment_above_a_group_does_not_hide_what_is_written_inside(make_app, check):
    app = make_app(f"""
        // {IGNORE} one budget
        Route::middleware('throttle:30,1')->group(function () {{
            Route::get('/a', fn () => 1);
            Route::get('/b', fn () => 1)->withoutMiddleware('throttle:30,1')->middleware('throttle:5,1');
        }});
    """)

    assert blocking(check(app)) == [(SHARED, "routes/web.php", FIRST_LINE + 3)]


@pytest.mark.parametrize(
    "group",
    [
        f"// {IGNORE} old\nRoute::prefix('a')->group(function () {{\n    %s\n}});",
        f"// {IGNORE} old\nRoute::group([\n    'prefix' => 'a',\n], function ()\n{{\n    %s\n}});",
        f"Route::prefix('a')->group(function () {{\n    %s\n}}); // {IGNORE} old",
    ],
)
def test_a_stale_comment_on_a_group_does_not_pass_to_a_route_inside(make_app, check, group):
    outcome = check(make_app(NO_CLASH + group % (ROUTE + THROTTLE)))

    assert (outcome.code, outcome.json["summary"]["suppressed"], notices(outcome)) == (1, 0, ["unused-suppression"])


@pytest.mark.parametrize(
    "accepted",
    [
        {".env.local": f"# laraudit: ignore[{WILDCARD}] laptops only\nTRUSTED_PROXIES=*\n"},
        {".env.local": f"\ufeffTRUSTED_PROXIES=* # laraudit: ignore[{WILDCARD}] laptops only\r\n"},
        {
            "compose.yaml": f"""
                services:
                  app:
                    build: .
                    command: php artisan serve
                    environment:
                      # laraudit: ignore[{WILDCARD}] laptops only
                      TRUSTED_PROXIES: "*"
            """
        },
    ],
)
def test_a_comment_in_a_deployment_file_accepts_that_environment_only(make_app, check, accepted):
    alone = check(make_app(NO_CLASH, files=PROXIES_FROM_ENV | accepted))
    beside = check(make_app(NO_CLASH, files=PROXIES_FROM_ENV | accepted | {".env.production": "TRUSTED_PROXIES=*"}))

    assert (of_rule(alone, WILDCARD), notices(alone)) == ([], [])
    assert [each["environments"] for each in of_rule(beside, WILDCARD)] == [[".env.production"]]


@pytest.mark.parametrize(("comment", "found"), [("", 1), ("# laraudit: ignore[raw-forwarded-header] firewalled", 0)])
def test_a_comment_in_web_server_config(make_app, check, comment, found):
    config = f"""
        server {{
            listen 80;
            root /var/www/public;
            {comment}
            set_real_ip_from 0.0.0.0/0;
            real_ip_header X-Real-IP;
            location ~ \\.php$ {{ include fastcgi_params; fastcgi_pass 127.0.0.1:9000; }}
        }}
    """

    outcome = check(make_app(NO_CLASH, files={"docker/nginx.conf": config}))

    assert (len(of_rule(outcome, "raw-forwarded-header")), notices(outcome)) == (found, [])


def test_too_many_comments_in_one_file_are_refused(make_app, check, monkeypatch):
    monkeypatch.setattr(suppressions, "MAX_PER_FILE", 1)

    outcome = check(make_app(CLASH.replace(";", f"; // {IGNORE} one budget")))

    assert (blocking(outcome), notices(outcome)) == (clash_at(line=FIRST_LINE + 1), ["invalid-suppression"])


def test_an_unused_comment_shows_no_secret_beside_it(make_app, laraudit):
    app = make_app(NO_CLASH, env=f"DB_PASSWORD=hunter2hunter2 # {IGNORE} hunter3\n")

    for name in ("text", "json", "sarif", "html"):
        report = laraudit("check", app, "--format", name).stdout
        assert "to ignore here" in report
        assert "hunter" not in report
