"""What the Laravel that judges the other tests is too old or too new to show, and what is bound only perhaps."""

import pytest

from auditor.deploy.environments import environments
from auditor.laravel.boot.host import LaravelHost
from auditor.laravel.boot.start_up import start_up
from auditor.laravel.project.project import Project
from auditor.source.tree import Tree
from tests.laravel.booting import Booted, php_class

ATTRIBUTES = "\\Illuminate\\Container\\Attributes\\"
MAYBE = r"\Acme\Flags::on()"
NAMED = {
    **php_class("One", "public $name = 'one';"),
    **php_class("Two", "public $name = 'two';"),
}


def paths(app):
    return [address.removeprefix("GET /") for address in Booted(app).understood]


def show(value):
    return f"Route::view({value}, 'v');"


def bootstrap(calls):
    start = r"<?php return Illuminate\Foundation\Application::configure(dirname(__DIR__))"
    return {"bootstrap/app.php": f"{start}->withRouting(web: __DIR__.'/../routes/web.php'){calls}->create();"}


@pytest.mark.parametrize(
    ("parameter", "value", "expected"),
    [
        (f"#[{ATTRIBUTES}Config('a.b')] $it", "$it", "set"),
        (f"#[{ATTRIBUTES}Config(default: 'usual', key: 'a.c')] $it", "$it", "usual"),
        (f"#[{ATTRIBUTES}Config('a.c')] $it = 'own'", "$it", "own"),
        (rf"#[{ATTRIBUTES}Give(App\Two::class)] $it", "$it->name", "two"),
        (f"#[{ATTRIBUTES}Tag('t')] $it", "collect($it)->first()->name", "one"),
        (r"#[App\Own('mine')] $it", "$it", "mine"),
        (r"#[App\Handled] $it", "$it", "handled"),
        (r"?App\One $it = null", "$it->name ?? 'none'", "none"),
    ],
)
def test_an_attribute_says_what_to_inject(make_app, parameter, value, expected):
    contextual = r"implements \Illuminate\Contracts\Container\ContextualAttribute"
    own = "function __construct(public $text) {} static function resolve($self) { return $self->text; }"
    boot = r"""config(['a.b' => 'set']); app()->tag(\App\One::class, 't');
        app()->whenHasAttribute(\App\Handled::class, fn () => 'handled');"""
    files = NAMED | php_class("Own", own, contextual) | php_class("Handled", "", contextual)

    assert paths(make_app(f"app()->call(function ({parameter}) {{ {show(value)} }});", boot=boot, files=files)) == [
        expected
    ]


@pytest.mark.parametrize(("environment", "expected"), [("production", "one"), ("local", "two")])
def test_an_interface_can_name_its_own_class(make_app, environment, expected):
    attributes = f"#[{ATTRIBUTES}Bind(One::class)] #[{ATTRIBUTES}Bind(Two::class, environments: ['local'])]"
    files = NAMED | {
        "app/Named.php": f"<?php namespace App; {attributes} #[{ATTRIBUTES}Singleton] interface Named {{}}"
    }
    files["config/app.php"] = f"<?php return ['env' => '{environment}'];"
    routes = r"app(App\Named::class)->name .= '!';" + show(r"app(App\Named::class)->name")

    assert paths(make_app(routes, files=files)) == [f"{expected}!"]


@pytest.mark.parametrize(
    ("routes", "expected"),
    [
        (r"app()->bind(fn (): App\One => new App\Two); " + show(r"app(App\One::class)->name"), ["two"]),
        (f"app()::macro('mine', fn () => 'a'); {show('app()->mine()')}", ["a"]),
        (show("app()->joinPaths('a', 'b')"), ["a/b"]),
        (show("basename(app()->getNamespace(), '\\\\').app()->version()"), ["App12.67.0"]),
        (f"Event::defer(function () {{ {show(1)} }});", ["1"]),
        (
            f"app()->instance('a', 'one'); if ({MAYBE}) app()->instance('a', 'two'); " + show("app('a')"),
            ["two?", "one?"],
        ),
        (
            f"app()->bind('a', fn () => 'one'); if ({MAYBE}) app()->extend('a', fn () => 'two'); " + show("app('a')"),
            ["two?", "one?"],
        ),
        (f"if ({MAYBE}) Event::listen('a', function () {{ {show(1)} }}); event('a');", ["1?"]),
        (
            rf"if ({MAYBE}) app()->tag(App\One::class, 't'); foreach (app()->tagged('t') as $it) {show('$it->name')}",
            ["one?"],
        ),
    ],
)
def test_newer_and_conditional_uses(make_app, routes, expected):
    assert sorted(paths(make_app(routes, files=NAMED))) == sorted(expected)


def test_the_builder_s_bindings_win_over_a_provider_s(make_app):
    provider = r"function register() { $this->app->bind('a', One::class); }"
    calls = r"->withProviders([App\Extra::class])->withBindings(['a' => App\Two::class])->booted(fn () => 1)"
    files = NAMED | bootstrap(calls) | php_class("Extra", provider, r"extends \Illuminate\Support\ServiceProvider")

    assert paths(make_app(show("app('a')->name"), files=files)) == ["two"]


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        ("", ["usual"]),
        ("->withEvents(false)", []),
        ("->withEvents([app_path('*/Ears')])", ["own"]),
        ("->booting(fn () => {}::disableEventDiscovery())", []),
        ("->booting(fn () => {}::addEventDiscoveryPaths(app_path('Shop/Ears')))", ["own"]),
    ],
)
def test_listeners_are_discovered_where_the_builder_says(make_app, calls, expected):
    files = bootstrap(calls.format(r"Illuminate\Foundation\Support\Providers\EventServiceProvider")) | NAMED
    for name, path in (("Listeners\\Ear", "usual"), ("Shop\\Ears\\Ear", "own")):
        files |= php_class(name, rf"function __invoke(\App\One|\App\Two $event) {{ \{show(repr(path))} }}")

    assert paths(make_app(r"event(new App\Two);", files=files)) == expected


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        (r"->merge([App\B::class])->replace(['Illuminate\View\ViewServiceProvider' => App\A::class])", ["A", "B"]),
        (r"->merge([App\B::class])->replace([App\B::class => App\A::class])", ["A"]),
        (r"->replace([App\B::class => App\A::class])", []),
        (r"->merge([App\A::class, App\B::class])->except([App\A::class])", ["B"]),
    ],
)
def test_the_default_providers_can_be_changed(make_app, calls, expected):
    listed = rf"Illuminate\Support\ServiceProvider::defaultProviders(){calls}->toArray()"
    files = {"config/app.php": f"<?php return ['providers' => {listed}];"}
    for name in "AB":
        files |= php_class(
            name, f"function boot() {{ \\{show(repr(name))} }}", r"extends \Illuminate\Support\ServiceProvider"
        )

    assert paths(make_app(files=files)) == expected


@pytest.mark.parametrize(
    ("handle", "stack"),
    [
        ("$this->add('first'); $response = parent::handle($request); $this->add('late');", ["first"]),
        ("if ($request->is('x')) { return null; } parent::handle($request);", []),
    ],
)
def test_the_kernel_s_own_handle_counts_up_to_the_request(make_app, handle, stack):
    members = f"""protected $middlewareGroups = ['web' => [], 'api' => []];
        function add($it) {{ $this->appendMiddlewareToGroup('web', $it); }} function handle($request) {{ {handle} }}"""
    files = php_class("Http\\Kernel", members, r"extends \Illuminate\Foundation\Http\Kernel")
    booted = Booted(make_app(show("'a'"), laravel="10.50.3", files=files))

    assert (booted.understood, booted.stack("a")) == ({"GET /a": []}, stack)


@pytest.mark.parametrize(
    ("boot", "expected"),
    [
        ("", False),
        (r"app()->bind(\App\Two::class); app()->resolving(\App\Two::class, fn () => 1);", False),
        (r"app()->singleton(\App\One::class);", True),
        (r"app()->extend(\App\One::class, fn ($it) => $it);", True),
        (r"app()->when(\App\One::class)->needs('$a')->give(1);", True),
        ("app()->afterResolving(fn () => 1);", True),
    ],
)
def test_the_container_says_whether_it_has_a_hand_in_a_class(make_app, boot, expected):
    tree = Tree(str(make_app(boot=boot, files=NAMED)))
    project = Project(tree, "")
    laravel = LaravelHost(project, environments(tree, "", project.release, None, {}).environments[0]).laravel
    start_up(laravel)

    assert laravel.container.customises("App\\One") is expected
