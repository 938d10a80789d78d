"""Routes that spatie/laravel-route-attributes declares."""

import json

import pytest

HEAD = r"<?php namespace App\Http\Controllers; use Spatie\RouteAttributes\Attributes as A;"
POSTS = r"""#[A\Group('v1', where: ['slug' => '[a-z]+']), A\WhereNumber('id')]
    class PostController {
        #[A\Get('{rest}', 'rest'), A\Where('rest', '.*'), A\Fallback] function rest() {}
        #[A\Get('posts/{id}', 'id')] function byId() {}
        #[A\Get('posts/{state}', 'state'), A\WhereIn('state', ['new', 'old'])] function byState() {}
        #[A\Get('posts/{slug}', 'slug')] function bySlug() {}
        #[A\Get('codes/{id}', 'code'), A\WhereAlpha(param: 'id')] function code() {}
        #[A\Get('own/{key}', 'own'), Even('key')] function own() {}
    }"""


@pytest.fixture
def app_with(make_app):
    def build(classes, version="1.25.0", options=""):
        versions = {"laravel/framework": "12.67.0", "spatie/laravel-route-attributes": version}
        files = {f"app/Http/Controllers/{name}.php": f"{HEAD} {code}" for name, code in classes.items()}
        files["composer.lock"] = json.dumps({"packages": [{"name": n, "version": v} for n, v in versions.items()]})
        folders = f"[app_path('Http/Controllers') => [{options}]]"
        files["config/route-attributes.php"] = f"<?php return ['enabled' => true, 'directories' => {folders}];"
        return make_app(files=files)

    return build


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("posts/7", "id"),
        ("posts/old", "state"),
        ("posts/hello", "slug"),
        ("posts/A-1", "rest"),
        ("codes/abc", "code"),
        ("codes/7", "rest"),
    ],
)
def test_constraints_and_fallbacks_choose_the_route(trace, app_with, path, name):
    route = trace(f"GET /v1/{path}", app_with({"PostController": POSTS}))["route"]

    assert (route["name"], route["doubts"]) == (name, [])


def test_a_constraint_of_the_apps_own_making_is_not_known(trace, app_with):
    app = app_with({"PostController": POSTS, "Even": r"class Even extends A\Where {}"})

    assert not trace("GET /v1/own/3", app)["certain"]


@pytest.mark.parametrize(("version", "name"), [("1.25.0", "any"), ("1.26.0", "admin")])
def test_routes_with_a_domain_come_first_from_1_26(trace, app_with, version, name):
    classes = {
        "First": r"class First { #[A\Get('a', 'any')] function a() {} }",
        "Second": r"#[A\Domain('admin.test')] class Second { #[A\Get('a', 'admin')] function a() {} }",
    }

    assert trace("http://admin.test/a", app_with(classes, version))["route"]["name"] == name


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ("'patterns' => ['*Controller.php']", 0),
        ("'patterns' => ['*Action.php']", 1),
        ("'not_patterns' => ['Post*']", 1),
        ("'not_patterns' => ['Controllers/*']", 0),
    ],
)
def test_patterns_choose_files_by_their_names(trace, app_with, options, code):
    assert trace("GET /v1/posts/7", app_with({"PostController": POSTS}, options=options))["code"] == code
