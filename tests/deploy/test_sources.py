"""A made-up platform, plugged in through the table of sources."""

import json
import subprocess
import sys

import pytest

from auditor.deploy import environments
from auditor.deploy.secrets import variable
from auditor.deploy.source import Claims, SourceKind
from auditor.model.environment import Environment, Replicas
from auditor.model.way_in import Handling, Hop, WayIn

MANIFEST = json.dumps({"env_file": ".env.cloud", "copies": 3, "config": "deploy/site.conf"})
FILES = {
    "deploy/balloon.json": MANIFEST,
    "deploy/site.conf": "server { location / { proxy_pass http://127.0.0.1:8000; } }",
    ".env.cloud": "CACHE_STORE=file",
}


class Balloon:
    on_host = False

    def __init__(self, app, paths):
        self.app = app
        self.manifests = {path: found for path in paths if (found := app.files.parse(path, json.loads))}
        configs = frozenset(manifest["config"] for manifest in self.manifests.values())
        self.claims = Claims(configs, complete=len(self.manifests) == len(paths))

    def environments(self, host):
        for path, manifest in self.manifests.items():
            process = {"BALLOON": variable("BALLOON", "1", None)} | self.app.process
            loaded = self.app.load_dotenv(manifest["env_file"], process)
            ways = (WayIn((Hop("the Balloon router", None, Handling.APPEND),)),)
            yield Environment(f"{path}:web", loaded, process, ways_in=ways, replicas=Replicas(manifest["copies"]))


@pytest.fixture
def balloon(monkeypatch):
    row = SourceKind(lambda path: path.endswith("balloon.json"), Balloon)
    monkeypatch.setattr(environments, "SOURCES", (*environments.SOURCES, row))


@pytest.mark.usefixtures("balloon")
def test_a_new_source_takes_its_place_beside_the_others(deploy):
    found = deploy(FILES | {"compose.yaml": "services: {app: {build: .}}"}, variables={"A": "b"})

    web = found["deploy/balloon.json:web"]
    assert found.names == [".env.cloud", "compose.yaml:app", web.name, "defaults"]
    assert (web.replicas.count, web.process["A"].value, web.dotenv["CACHE_STORE"].value) == (3, "b", "file")
    assert found[".env.cloud"].loaded_by == (web,)
    assert web in found["defaults"].loaded_by
    assert found[".env.cloud"].ways_in == ()


def test_config_that_no_source_claims_runs_on_the_host(deploy):
    assert [way.hops[0].name for way in deploy(FILES)[".env.cloud"].ways_in] == ["nginx"]


@pytest.mark.usefixtures("balloon")
def test_a_new_source_gets_blind_spots_without_work_of_its_own(deploy):
    found = deploy(FILES | {"deploy/balloon.json": MANIFEST.encode("utf-16")})

    assert [spot.at.file for spot in found.blind_spots] == ["deploy/balloon.json"]
    assert found[".env.cloud"].ways_in == ()


@pytest.mark.parametrize(("compose", "expected"), [(None, "False False"), ("services: {a: {build: .}}", "True True")])
def test_compose_and_yaml_are_imported_only_for_a_compose_file(deploy, compose, expected):
    script = """if True:
        import sys
        from auditor.deploy.environments import Release, Tree, environments
        environments(Tree(sys.argv[1]), "", Release((12, 0, 0), (12, 0, 0), "12"))
        print("yaml" in sys.modules, "auditor.deploy.compose.source" in sys.modules)
    """
    root = deploy(FILES | {"compose.yaml": compose}).root

    assert subprocess.check_output([sys.executable, "-c", script, root], text=True).strip() == expected
