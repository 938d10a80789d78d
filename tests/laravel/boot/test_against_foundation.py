"""Start-up code does the same things in the same order here and in real Laravel. Each mark is a route."""

import json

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
    **php_class("Ping", r"use \Illuminate\Foundation\Events\Dispatchable; function __construct(public $n = 0) {}", "implements Named"),
    **php_class("Job", r"use \Illuminate\Foundation\Bus\Dispatchable; function handle(One $one) { Mark::it($one->name); }"),
    **php_class("Call", "function __invoke(Two $two, $n = 0) { Mark::it([$two->name, $n]); } static function go(One $one) { Mark::it(1); }"),
    **php_class("Ear", "function handle($event) { Mark::it('handle'); } function other() { Mark::it('other'); }"),
    **php_class("Sub", "function subscribe($events) { $events->listen('a', Ear::class); return ['a' => 'on']; } function on() { Mark::it('on'); }"),
    **php_class("Plain", "function register() { Mark::it('register'); } function boot() { Mark::it('boot'); }", PROVIDER),
}  # fmt: skip

SNIPPETS = {
    "extend": "$app->singleton('a', fn () => [1]); $app->extend('a', fn ($a) => [...$a, 2]); m(app('a')); $app->extend('a', fn ($a) => [...$a, 3]); m(app('a'));",
    "extend first": "$app->extend('a', fn ($a) => $a + 1); $app->bind('a', fn () => 1); m(app('a')); $app->instance('a', 7); m(app('a'));",
    "extend the router": "$app->extend('router', function ($router) { m(1); return $router; });",
    "extend the concrete": "$app->bind(Named::class, One::class); $app->extend(One::class, fn () => new Two); m(app(Named::class)->name);",
    "hooks": "$app->afterResolving(One::class, fn () => m('after')); $app->resolving(Named::class, fn ($it) => m($it->name)); $app->beforeResolving(One::class, fn () => m('before')); app(One::class); app(Two::class);",
    "hooks once": "$app->singleton(Named::class, One::class); $app->resolving(One::class, fn () => m(1)); app(Named::class); app(Named::class);",
    "hook on everything": "$app->resolving(fn ($it) => $it instanceof Two && m(1)); app(Two::class);",
    "hook too late": "$app->afterResolving('router', fn () => m('never')); $this->callAfterResolving('router', fn () => m(1));",
    "call after resolving": "$this->callAfterResolving(One::class, fn () => m(2)); m(1); app(One::class); Route::resolved(fn () => m(3));",
    "rebinding": "$app->bind('a', fn () => 1); m($app->rebinding('a', fn ($app, $a) => m($a))); $app->refresh('a', new One, 'set'); $app->instance('a', 2);",
    "tags": "$app->tag([One::class, Two::class], ['x', 'y']); $app->tag(One::class, 'z', 'y'); foreach ($app->tagged('y') as $it) m($it->name); m(count($app->tagged('none')));",
    "contextual class": "$app->bind(Named::class, One::class); $app->when(Needs::class)->needs(Named::class)->give(Two::class); m(app(Needs::class)->named->name); m(app(Named::class)->name);",
    "contextual value": "$app->when([Needs::class])->needs(Named::class)->give(fn () => new One); $app->when(Needs::class)->needs('$size')->giveConfig('no.key', 4); m(app(Needs::class)->size);",
    "contextual list": "$app->tag([Two::class, One::class], 't'); $app->when(Many::class)->needs(Named::class)->giveTagged('t'); m(array_map(fn ($it) => $it->name, app(Many::class)->all));",
    "contextual names": "$app->when(Many::class)->needs(Named::class)->give([One::class, Two::class]); m(count(app(Many::class)->all));",
    "optional": "m(app(Maybe::class)->named); $app->bind(Named::class, One::class); m(app(Maybe::class)->named->name);",
    "parameters": "$app->singleton('a', fn ($app, $given) => $given); m(app('a', ['x' => 1])); m(app('a')); m($app->makeWith(Needs::class, ['named' => new Two, 'size' => 3, 'loud' => null])->size);",
    "constructor": "$app->call(function (Loud $unused) { m(1); });",
    "array access": "$app['a'] = [1]; $app['b'] = fn () => 2; $app->offsetSet('c', 3); m([$app['a'], $app->b, $app->offsetGet('c'), $app->offsetExists('a')]);",
    "unset": "$app[One::class] = new Two; m($app->bound(One::class)); unset($app[One::class]); m([$app->bound(One::class), app(One::class)->name]);",
    "resolved": "$app->singleton(Loud::class); m($app->resolved(Loud::class)); app(Loud::class); app(Loud::class); m($app->resolved(Loud::class)); $app->forgetInstance(Loud::class); app(Loud::class);",
    "bind if": "$app->bindIf('a', fn () => 1); $app->singletonIf('a', fn () => 2); m(app('a')); $app->bind('b', Loud::class, true); app('b'); app('b');",
    "alias": "$app->bind('a', fn () => 1); $app->alias('a', 'b'); $app->alias('b', 'c'); m([app('c'), $app->getAlias('c')]); $app->bind('b', fn () => 2); m([app('a'), app('c')]);",
    "call": "$app->call(Call::class, ['n' => 1]); $app->call(new Call); $app->call(Call::class.'::go'); $app->call(Job::class, [], 'handle'); $app->call(fn ($a, $b = 2, ?One $c = null) => m([$a, $b]), ['a' => 1]);",
    "wrap": "$app->wrap(fn (One $one) => m($one->name))(); $app->factory(Loud::class)(); $app->build(Loud::class); m(\\Illuminate\\Container\\Container::getInstance() === $app);",
    "listeners": "Event::listen('a', Ear::class); Event::listen(['b', 'a'], Ear::class.'@other'); Event::listen('a', fn ($n) => m($n)); Event::listen('b', [Ear::class, 'handle']); event('a', [5]); Event::dispatch('b', 1);",
    "event objects": "Event::listen(Named::class, fn () => m('interface')); Event::listen('App\\P*', fn ($name, $all) => m($all[0]->n)); Event::listen(fn (Ping $ping) => m($ping->n + 1)); Ping::dispatch(1); Ping::dispatchIf(false); Ping::dispatchUnless(false, 7);",
    "halting": "Event::listen('a', fn () => null); Event::listen('a', fn () => 2); Event::listen('a', fn () => false); Event::listen('a', fn () => m('never')); m(Event::until('a')); m(event('a'));",
    "subscribers": "app('events')->subscribe(Sub::class); event('a', 1); Event::forget('a'); event('a', 1);",
    "pushed": "Event::listen('a', fn ($n) => m($n)); Event::push('a', [2]); m(1); Event::flush('a');",
    "jobs": "dispatch_sync(new Job); Job::dispatchSync(); \\Illuminate\\Support\\Facades\\Bus::dispatchNow(new Job); dispatch(new Job);",
    "environment": "config(['app.env' => 'a']); m($app->environment()); $app->detectEnvironment(fn () => 'b'); m(app('env')); $app['env'] = 'local'; m($app->isLocal());",
    "locale": "$app->setLocale('de'); m([$app->getLocale(), config('app.locale'), $app->isLocale('de')]);",
    "providers": "m($app->providerIsLoaded(Plain::class)); $app->register(Plain::class); $app->register(new Plain($app)); m([$app->getProvider(Plain::class) instanceof Plain, count($app->getProviders(Plain::class)), $app->isBooted()]);",
    "moments": "$app->booted(function () use ($app) { $app->register(Plain::class); m($app->hasBeenBootstrapped()); }); $this->booted(fn () => m(1));",
    "deferred by hand": "$app->addDeferredServices(['a' => Plain::class]); m($app->bound('a')); $app->loadDeferredProvider('a');",
    "facades": "App::swap($app); m(App::getFacadeRoot() === Route::getFacadeApplication()); Route::clearResolvedInstances(); \\Illuminate\\Foundation\\AliasLoader::getInstance()->alias('Short', One::class); m((new \\Short)->name);",
    "kernel": "$k = app(\\Illuminate\\Contracts\\Http\\Kernel::class); $k->pushMiddleware('a'); m([$k->hasMiddleware('a'), $k->getApplication() === $app, array_keys($k->getMiddlewareGroups())]);",
    "abort": "try { $app->abort(404); m('never'); } catch (\\Throwable $e) { m(1); }",
}  # fmt: skip


def provider(members, heading=PROVIDER):
    return php_class("Extra", members, heading)


def application(members):
    return php_class("Application", members, r"extends \Illuminate\Foundation\Application")


def kernel(members):
    return php_class("Http\\Kernel", members.replace("Mark::", "\\App\\Mark::"), r"extends \Illuminate\Foundation\Http\Kernel")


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
    "aggregate": (provider("protected $providers = [Plain::class];", r"extends \Illuminate\Support\AggregateServiceProvider"), ""),
    "deferred aggregate": (
        php_class("Lazy", LAZY, PROVIDER)
        | provider("protected $providers = [Lazy::class];", DEFERRED.replace("Support\\Service", "Support\\AggregateService")),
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
    "own providers": (application("function registerConfiguredProviders() { parent::registerConfiguredProviders(); $this->register(Plain::class); }"), "m(1);"),
    "own register": (application("function register($p, $force = false) { return parent::register($p === Extra::class ? Plain::class : $p, $force); }") | provider(""), "m(1);"),
    "own base": (application("function registerBaseServiceProviders() { parent::registerBaseServiceProviders(); $this->register(new Plain($this)); }"), "m(1);"),
    "own bootstrappers": (
        kernel(r"function bootstrappers() { return [...parent::bootstrappers(), \App\Step::class]; }")
        | php_class("Step", "function bootstrap($app) { Mark::it($app->isBooted()); }"),
        "m(1);",
    ),
    "listed bootstrappers": (
        kernel("protected $bootstrappers = ['%sLoadEnvironmentVariables', 'App\\Step', '%sRegisterFacades', '%sRegisterProviders', '%sBootProviders'];" % ((STEPS,) * 4))
        | php_class("Step", "function bootstrap($app) { parent::bootstrap($app); config(['a.b' => 2]); }", f"extends \\{STEPS}LoadConfiguration"),
        "m(config('a.b'));",
    ),
    "bootstrapping events": (
        kernel(f"function bootstrap() {{ $this->app->beforeBootstrapping('{STEPS}BootProviders', fn () => Mark::it(1)); $this->app['events']->listen('bootstrapped: *Boot*Boot*', fn () => Mark::it(3)); parent::bootstrap(); }}"),
        "m(2);",
    ),
}  # fmt: skip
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
