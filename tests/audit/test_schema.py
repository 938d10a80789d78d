"""laraudit.schema.json, made from what the settings' reader accepts."""

import json
import tomllib

import jsonschema
import pytest

from auditor.audit import rulebook
from auditor.audit.settings_file import DEPLOYMENT_KEYS, KEYS, RULE_LEVELS, SEVERITIES
from auditor.deploy.declared import FRONTS, NO_FRONT
from auditor.deploy.platforms.table import PLATFORMS
from tests.support.samples import CHECKOUT, documented

FILE = CHECKOUT / "laraudit.schema.json"
TEXT = {"type": "string", "pattern": r"\S"}


def one_or_more(item):
    return {"anyOf": [{"type": "array", "items": item}, item]}


def table(properties):
    return {"type": "object", "properties": properties, "additionalProperties": False}


def schema():
    fronts = [*FRONTS, *PLATFORMS]
    front = {"anyOf": [{"enum": [*fronts, NO_FRONT]}, {"type": "string", "pattern": f"^({'|'.join(fronts)})[ ,]"}]}
    rules = {
        rule: {"description": f"{page.title}. Usual severity: {page.severity}.", "enum": list(RULE_LEVELS)}
        for rule, page in rulebook.all_manuals().items()
    }
    deployment = table({key: {"$ref": f"#/properties/{key}"} for key in DEPLOYMENT_KEYS})
    keys = {
        "baseline": ("The file of accepted findings, counted from this file.", TEXT),
        "fail-on": ("The lowest severity that exits 1.", {"enum": list(SEVERITIES), "default": "warning"}),
        "exclude": ("Files and folders whose apps, findings and blind spots are left out.", one_or_more(TEXT)),
        "environments": ("Audit only these, named as reports name them.", one_or_more(TEXT)),
        "manifests": ("Files or folders of rendered Kubernetes manifests.", one_or_more(TEXT)),
        "front": ("What stands before the app, outermost first. Its addresses can follow a name.", one_or_more(front)),
        "replicas": ("How many copies of the app run.", {"type": "integer", "minimum": 1}),
        "rules": ("Switch a rule off, or set its severity.", table(rules)),
        "environment": ("What holds in one environment.", {"type": "object", "additionalProperties": deployment}),
    }
    properties = {key: {"description": keys[key][0], **keys[key][1]} for key in KEYS}
    return {"$schema": "http://json-schema.org/draft-07/schema#", "title": "laraudit.toml", **table(properties)}


def write():
    FILE.write_text(json.dumps(schema(), indent=2) + "\n", encoding="utf-8", newline="\n")


def is_valid(text):
    return jsonschema.Draft7Validator(schema()).is_valid(tomllib.loads(text))


def test_the_file_is_current_and_is_a_schema():
    jsonschema.Draft7Validator.check_schema(schema())

    assert json.loads(FILE.read_text(encoding="utf-8")) == schema(), "run: python -m tests.rules.test_manuals"


def test_the_documented_settings_meet_it():
    assert {is_valid(text) for text in documented("legacy.md", "toml")} == {True}


@pytest.mark.parametrize(
    ("text", "valid"),
    [
        ("", True),
        ('baseline = "b.json"\nfail-on = "note"', True),
        ('exclude = "a"\nenvironments = ["defaults"]\nmanifests = []', True),
        ('front = ["cloudflare", "appending 10.0.0.5", "heroku"]\nreplicas = 2', True),
        ('front = "none"', True),
        ('[rules]\ndebug-enabled = "off"\n[environment.defaults]\nreplicas = 3', True),
        ('baseline = ["b.json"]', False),
        ('baseline = " "', False),
        ('fail-on = "off"', False),
        ('fail_on = "note"', False),
        ('exclude = [""]', False),
        ('front = ["cloudflair"]', False),
        ("replicas = 0", False),
        ('replicas = "2"', False),
        ('[rules]\ndebug = "off"', False),
        ("[rules]\ndebug-enabled = false", False),
        ('[environment.defaults]\nexclude = ["a"]', False),
    ],
)
def test_it_agrees_with_the_reader(make_app, laraudit, text, valid):
    outcome = laraudit("routes", make_app(files={"laraudit.toml": text}))

    assert (is_valid(text), outcome.code) == (valid, 0 if valid else 2)
