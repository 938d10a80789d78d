"""Config entries as facts: a value or a reason, and the lines that it came from."""

import pytest

from auditor.laravel.boot.boots import Boots
from auditor.laravel.project.project import Project
from auditor.model.environment import Environment, Variable
from auditor.source.span import Span
from auditor.source.tree import Tree
from tests.laravel.booting import Booted


def frozen(folder, key):
    booted = Booted(folder, keys=[key])
    setting = booted.app.settings[key]
    return setting, [booted.text(at) for at in setting.origin]


def own(code):
    return {"config/own.php": f"<?php {code}"}


@pytest.mark.parametrize(
    ("code", "value", "origin"),
    [
        ("return ['a' => (bool) env('ON')];", True, ["ON=true", "env('ON')", "'a' => (bool) env('ON')"]),
        ("return ['a' => env('NONE', 1)];", None, ["NONE=null", "env('NONE', 1)", "'a' => env('NONE', 1)"]),
        (
            "return ['a' => env('UNSET', false), 'b' => env('ON')];",
            False,
            ["env('UNSET', false)", "'a' => env('UNSET', false)"],
        ),
        (
            "return ['a' => env('ON', env('NONE'))];",
            True,
            ["ON=true", "env('ON', env('NONE'))", "'a' => env('ON', env('NONE'))"],
        ),
        ("$x = env('NONE'); $on = env('ON'); return ['a' => !$on];", False, ["ON=true", "env('ON')", "'a' => !$on"]),
        (
            "return array_merge(['b' => env('NONE')], ['a' => env('ON')]);",
            True,
            ["ON=true", "env('ON')", "'a' => env('ON')"],
        ),
        ("return ['a' => [1, 'b' => 2.5]];", {0: 1, "b": 2.5}, ["'a' => [1, 'b' => 2.5]"]),
        ("return ['a' => ['x', 'y']];", ("x", "y"), ["'a' => ['x', 'y']"]),
        ("return [];", None, []),
    ],
)
def test_any_value_has_the_lines_that_it_came_from(make_app, code, value, origin):
    setting, places = frozen(make_app(env={"ON": "true", "NONE": "null"}, files=own(code)), "own.a")

    assert (setting.known, setting.value, places) == (True, value, origin)


def test_the_chain_runs_through_another_file(make_app):
    files = own("return ['a' => config('first.b')];") | {"config/first.php": "<?php return ['b' => env('ON')];"}

    _, places = frozen(make_app(env={"ON": "true"}, files=files), "own.a")

    assert places == ["ON=true", "env('ON')", "'b' => env('ON')", "config('first.b')", "'a' => config('first.b')"]


def test_a_provider_has_the_last_word(make_app):
    setting, places = frozen(make_app(boot="config(['own.a' => false]);", files=own("return ['a' => true];")), "own.a")

    assert (setting.value, places, setting.entry) == (False, ["config(['own.a' => false])"], setting.origin[0])


@pytest.mark.parametrize(
    ("entry", "reason"), [("gethostname()", "comes from gethostname()"), ("fn () => 1", "holds an object")]
)
def test_an_unknown_has_its_reason(make_app, entry, reason):
    setting, _ = frozen(make_app(files=own(f"return ['a' => [{entry}]];")), "own.a")

    assert (setting.known, setting.value, setting.unknown) == (False, None, reason)


def test_a_secret_has_facts_and_no_value(make_app):
    key = "base64:" + "A" * 43 + "="
    app = make_app(env={"APP_KEY": key}, files=own(f"return ['key' => '{key}', 'token' => 'other'];"))

    settings = Booted(app, keys=["app.key", "own.key", "own.token"]).app.settings

    assert "AAAA" not in repr(settings)
    assert (settings["app.key"].secret.length, settings["app.key"].secret.prefix) == (51, "base64:")
    assert settings["app.key"].origin[0].file == ".env.example"
    assert settings["app.key"].secret == settings["own.key"].secret != settings["own.token"].secret


@pytest.mark.parametrize(
    ("laravel", "key", "env", "value"),
    [
        ("12.67.0", "app.debug", {}, False),
        ("12.67.0", "app.debug", {"APP_DEBUG": "off"}, True),
        ("12.67.0", "session.secure", {}, None),
        ("11.35.0", "session.lifetime", {"SESSION_LIFETIME": "30"}, "30"),
        ("11.35.1", "session.lifetime", {"SESSION_LIFETIME": "30"}, 30),
        ("13.0.0", "cors.allowed_origins", {}, ("*",)),
        ("13.0.0", "auth.guards", {}, {"web": {"driver": "session", "provider": "users"}}),
        ("10.48.0", "session.driver", {}, None),
    ],
)
def test_the_framework_has_defaults_for_each_release(make_app, laravel, key, env, value):
    setting, _ = frozen(make_app(laravel=laravel, env=env), key)

    assert (setting.known, setting.value, setting.entry) == (True, value, None)


def test_a_setting_that_nothing_sets_still_has_a_place(make_app):
    setting, _ = frozen(make_app(laravel="10.48.0"), "session.http_only")

    assert (setting.origin, setting.at.file) == ((), "bootstrap/app.php")


def test_a_default_of_the_framework_has_its_env_line(make_app):
    assert frozen(make_app(env={"APP_DEBUG": "true"}), "app.debug")[1] == ["APP_DEBUG=true"]


def test_an_apps_file_replaces_the_frameworks_entries_and_adds_to_its_lists(make_app):
    entries = "'defaults' => ['passwords' => 'x'], 'guards' => ['api' => ['driver' => 'token']]"
    files = {"config/auth.php": f"<?php return [{entries}];"}
    keys = ["auth.defaults.guard", "auth.guards.web.driver", "auth.guards.api.driver", "auth.password_timeout"]

    settings = Booted(make_app(files=files), keys=keys).app.settings

    assert [settings[key].value for key in keys] == [None, "session", "token", 10800]


def test_each_environment_has_its_own_value_and_line(make_app):
    boots = Boots(Project(Tree(str(make_app())), ""), ["app.debug"])

    def debug(file, value):
        environment = Environment(file, {"APP_DEBUG": Variable(value, Span(file, 0, 9))})
        setting = boots.of(environment).settings["app.debug"]
        return setting.value, setting.origin[0].file

    assert [debug("a", "true"), debug("b", "true"), debug("c", "false")] == [(True, "a"), (True, "b"), (False, "c")]
