"""Start-up code does the same things in the same order here and in real Laravel. Each mark is a route."""

import json
from pathlib import Path

import pytest

from tests.judge import App
from tests.laravel.booting import Booted, php_class

PROVIDER = r"extends \Illuminate\Support\ServiceProvider"
DEFERRED = PROVIDER + r" implements \Illuminate\Contracts\Support\DeferrableProvider"
STEPS = "Illuminate\\Foundation\\Bootstrap\\"
MARK = r"""static $count = 0;
    static function it($text) { app('router')->get(++self::$count.'-'.json_encode($text), fn () => 1); }"""
CLASSES = {
    "app/Named.php": "<?php namespace App; interface Named {}",
    **php_class("Mark", MARK),
    **php_class("One", "public $name = 'one'; function set($other) { Mark::it($other); }", "implements Named"),
    **php_class("Two", "public $name = 'two';", "implements Named"),
    **php_class("Loud", "function __construct() { Mark::it('built'); }"),
    **php_class("Needs", "function __construct(public Named $named, public $size = 1, public ?Loud $loud = null) {}"),
    **php_class("Many", "public $all; function __construct(Named ...$all) { $this->all = $all; }"),
    **php_class("Maybe", "function __construct(public ?Named $named = null) {}"),
    **php_class(
        "Ping",
        r"use \Illuminate\Foundation\Events\Dispatchable; function __construct(public $n = 0) {}",
        "implements Named",
    ),
    **php_class(
        "Job", r"use \Illuminate\Foundation\Bus\Dispatchable; function handle(One $one) { Mark::it($one->name); }"
    ),
    **php_class(
        "Call",
        (
            "function __invoke(Two $two, $n = 0) { Mark::it([$two->name, $n]); "
            "} static function go(One $one) { Mark::it(1); }"
        ),
    ),
    **php_class("Ear", "function handle($event) { Mark::it('handle'); } function other() { Mark::it('other'); }"),
    **php_class(
        "Sub",
        (
            "function subscribe($events) { $events->listen('a', Ear::class); "
            "return ['a' => 'on']; } function on() { Mark::it('on'); }"
        ),
    ),
    **php_class(
        "Plain", "function register() { Mark::it('register'); } function boot() { Mark::it('boot'); }", PROVIDER
    ),
}

# The bodies of a provider's boot(), each below its name. m() makes a mark.
SNIPPETS = dict(part.split("\n", 1) for part in Path(__file__).with_name("snippets.txt").read_text().split("// ")[1:])


def provider(members, heading=PROVIDER):
    return php_class("Extra", members, heading)


def application(members):
    return php_class("Application", members, r"extends \Illuminate\Foundation\Application")


def kernel(members):
    return php_class(
        "Http\\Kernel", members.replace("Mark::", "\\App\\Mark::"), r"extends \Illuminate\Foundation\Http\Kernel"
    )


LAZY = """function register() { Mark::it('register'); $this->app->bind('lazy', fn () => 1); }
    function boot() { Mark::it('boot'); } function provides() { return ['lazy']; }"""
EVENTS = r"extends \Illuminate\Foundation\Support\Providers\EventServiceProvider"
LATE = "$app->booted(function () { m('booted'); %s });"
APPS = {
    "deferred and unused": (provider(LAZY, DEFERRED), "m($app->bound('lazy'));"),
    "deferred and used": (provider(LAZY, DEFERRED), LATE % "m(app('lazy')); app('lazy');"),
    "deferred for an event": (provider(LAZY + "function when() { return ['go']; }", DEFERRED), LATE % "event('go');"),
    "all deferred": (provider(LAZY, DEFERRED), LATE % "app()->loadDeferredProviders();"),
    "the old defer property": (provider(LAZY + "protected $defer = true;"), ""),
    "aggregate": (
        provider("protected $providers = [Plain::class];", r"extends \Illuminate\Support\AggregateServiceProvider"),
        "",
    ),
    "deferred aggregate": (
        php_class("Lazy", LAZY, PROVIDER)
        | provider(
            "protected $providers = [Lazy::class];", DEFERRED.replace("Support\\Service", "Support\\AggregateService")
        ),
        LATE % "app('lazy');",
    ),
    "properties": (provider("public $bindings = [Named::class => Two::class];"), "m(app(Named::class)->name);"),
    "event provider": (
        provider("protected $listen = ['a' => [Ear::class, Ear::class]]; protected $subscribe = [Sub::class];", EVENTS),
        "event('a', 1);" + LATE % "event('a', 1);",
    ),
    "discovery": (
        provider("function shouldDiscoverEvents() { return true; }", EVENTS)
        | php_class("Listeners\\Deep\\Found", r"function handleIt(\App\Ping $ping) { \App\Mark::it('found'); }"),
        LATE % "event(new Ping);",
    ),
    "own boot": (application("function boot() { Mark::it(1); parent::boot(); Mark::it(3); }"), "m(2);"),
    "own providers": (
        application(
            "function registerConfiguredProviders() { parent::registerConfiguredProviders(); "
            "$this->register(Plain::class); }"
        ),
        "m(1);",
    ),
    "own register": (
        provider("")
        | application("""function register($provider, $force = false) {
            return parent::register($provider === Extra::class ? Plain::class : $provider, $force);
        }"""),
        "m(1);",
    ),
    "own base": (
        application(
            "function registerBaseServiceProviders() { parent::registerBaseServiceProviders(); "
            "$this->register(new Plain($this)); }"
        ),
        "m(1);",
    ),
    "own bootstrappers": (
        kernel(r"function bootstrappers() { return [...parent::bootstrappers(), \App\Step::class]; }")
        | php_class("Step", "function bootstrap($app) { Mark::it($app->isBooted()); }"),
        "m(1);",
    ),
    "listed bootstrappers": (
        kernel(
            (
                "protected $bootstrappers = ['%sLoadEnvironmentVariables', 'App\\Step', "
                "'%sRegisterFacades', '%sRegisterProviders', '%sBootProviders'];"
            )
            % ((STEPS,) * 4)
        )
        | php_class(
            "Step",
            "function bootstrap($app) { parent::bootstrap($app); config(['a.b' => 2]); }",
            f"extends \\{STEPS}LoadConfiguration",
        ),
        "m(config('a.b'));",
    ),
    "bootstrapping events": (
        kernel(f"""function bootstrap() {{
            $this->app->beforeBootstrapping('{STEPS}BootProviders', fn () => Mark::it(1));
            $this->app['events']->listen('bootstrapped: *Boot*Boot*', fn () => Mark::it(3));
            parent::bootstrap();
        }}"""),
        "m(2);",
    ),
}
CASES = {name: ({}, code) for name, code in SNIPPETS.items()} | APPS
FACADES = "use Illuminate\\Support\\Facades\\{App, Event, Route}; function m($it) { Mark::it($it); }"


@pytest.mark.parametrize("name", CASES)
def test_the_marks_are_those_of_real_laravel(tmp_path, name):
    files, code = CASES[name]
    script = {"start.php": f"<?php namespace App; {FACADES} {code}"}
    app = App(tmp_path, boot="$app = $this->app; require base_path('start.php');", files=CLASSES | script | files)
    if "app/Extra.php" in files:
        last = "App\\Providers\\RouteServiceProvider::class,"
        app.write("config/app.php", (app.root / "config/app.php").read_text().replace(last, f"{last} 'App\\Extra',"))
    if "app/Application.php" in files:
        usual = (app.root / "bootstrap/app.php").read_text()
        app.write("bootstrap/app.php", usual.replace("Foundation\\Application", "App\\Application"))

    real = json.loads(app.run("echo json_encode(array_column($app['router']->getRoutes()->getRoutes(), 'uri'));"))

    marks = [uri for uri in real if uri[0].isdigit()]
    assert marks
    assert [address.removeprefix("GET /") for address in Booted(app.root).understood if address[5].isdigit()] == marks
