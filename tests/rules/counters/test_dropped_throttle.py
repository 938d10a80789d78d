import pytest

from tests.laravel.booting import composer
from tests.support.route_snippets import get
from tests.support.witnesses import assert_other_routes_end_the_fault

TWO_CALLS = "Route::middleware('throttle:3,1')->middleware('auth')"


@pytest.mark.parametrize(
    ("routes", "words"),
    [
        (f"{TWO_CALLS}->group(function () {{ {get('a')} }});", "same group"),
        (get("a", "throttle:3,1") + get("a"), "a later route"),
    ],
)
def test_a_replaced_throttle(audit, routes, words):
    report = audit(routes)

    assert report.summary == [("dropped-throttle", "warning", "'throttle:3,1'")]
    assert words in report.findings[0].message


def test_calls_on_a_route_add_up(audit):
    assert audit("Route::get('/a', fn () => 1)->middleware('throttle:3,1')->middleware('auth');").summary == []


@pytest.mark.parametrize(
    ("on_route", "severity"), [("api", "warning"), ("throttle:3,1", "note")], ids=["alone", "also-on-the-route"]
)
def test_a_throttle_inside_an_action(audit, on_route, severity):
    controller = r"""
        <?php
        namespace App;
        class Export extends \Illuminate\Routing\Controller {
            public function __invoke() { $this->middleware('throttle:3,1'); return 1; }
        }
    """
    route = rf"Route::get('/a', App\Export::class)->middleware('{on_route}');"
    report = audit(route, files={"app/Export.php": controller})

    assert [(rule, level) for rule, level, _ in report.summary] == [("dropped-throttle", severity)]


@pytest.mark.parametrize(
    ("bad", "good", "before", "after"),
    [
        (
            "Route::middleware('throttle:3,1')->middleware('api')->group(fn () => Route::get('/a', fn () => 1));",
            "Route::middleware(['throttle:3,1', 'api'])->group(fn () => Route::get('/a', fn () => 1));",
            ((200, 4),),
            ((200, 3), (429, 1)),
        ),
    ],
)
def test_on_real_laravel(audit, tmp_path, bad, good, before, after):
    assert_other_routes_end_the_fault(audit, tmp_path, "dropped-throttle", bad, good, before, after)


@pytest.mark.parametrize(("switch", "found"), [("false", ("dropped-throttle", "note")), ("true", None)])
def test_a_subclass_that_a_setting_switches_off_is_disclosed(audit, switch, found):
    subclass = """<?php namespace App; class Limit extends \\Illuminate\\Routing\\Middleware\\ThrottleRequests {
        function handle($request, \\Closure $next, $most = 60, $minutes = 1, $prefix = '') {
            return config('features.limits') ? parent::handle($request, $next, $most, $minutes) : $next($request);
        } }"""
    files = {"app/Limit.php": subclass, "config/features.php": "<?php return ['limits' => env('LIMITS', true)];"}
    routes = "".join(f"Route::get('/r{most}', fn () => 1)->middleware('App\\Limit:{most},1');" for most in (5, 60))

    report = audit(routes, files=files | {".env.production": f"LIMITS={switch}"})

    notes = report.of("dropped-throttle")
    assert [(each.rule, str(each.severity)) for each in notes] == [found] * bool(found)
    assert all("2 throttles with no prefix may share one counter" in each.message for each in notes)


@pytest.mark.parametrize(("parameters", "is_respelt"), [("60,1", False), ("60:1", True)])
def test_a_group_that_a_package_has_set_again_is_mended_in_the_kernel(audit, parameters, is_respelt):
    provider = f"""<?php namespace App\\Providers;
        class AppServiceProvider extends \\Illuminate\\Support\\ServiceProvider {{
            function register() {{ $this->app['router']->middlewareGroup('api', ['throttle:{parameters}']); }}
        }}"""
    files = composer("laravel/sanctum") | {"app/Providers/AppServiceProvider.php": provider}

    [finding] = audit(api=get("a"), files=files).of("dropped-throttle")

    assert finding.advice.startswith("Move the throttle to withMiddleware() in bootstrap/app.php")
    assert ("Write it as throttle:60,1" in finding.advice) is is_respelt
    assert audit(api=get("a"), api_group="'throttle:60,1'", files=composer("laravel/sanctum")).summary == []


def test_the_advice_leaves_no_shared_counter(audit):
    live = get("search", "throttle:60,1")
    report = audit(live + "".join(get(uri, "throttle:4,1") + get(uri) for uri in ("a", "b")))

    advised = [finding.advice.partition("Write it as ")[2].partition(", since")[0] for finding in report.findings]

    assert advised == ["throttle:4,1,a", "throttle:4,1,b"]
    assert audit(live + get("a", advised[0]) + get("b", advised[1])).summary == []


@pytest.mark.parametrize(
    ("provider", "other", "severity"),
    [("Route", "throttle:5,1", "note"), ("Route", "api", "warning"), ("Limit", "throttle:5,1", "warning")],
)
def test_the_old_skeletons_limiter_in_an_api_with_limits_of_its_own(audit, provider, other, severity):
    files = {
        "bootstrap/providers.php": rf"<?php return [App\Providers\{provider}ServiceProvider::class];",
        f"app/Providers/{provider}ServiceProvider.php": rf"""<?php
            namespace App\Providers;
            use Illuminate\Cache\RateLimiting\Limit;
            class {provider}ServiceProvider extends \Illuminate\Support\ServiceProvider {{
                function boot() {{ \RateLimiter::for('api', fn ($r) => Limit::perMinute(60)->by($r->ip())); }}
            }}
        """,
    }

    report = audit(api=get("a") + get("b", other), files=files)

    assert [row[:2] for row in report.summary] == [("dropped-throttle", severity)]
