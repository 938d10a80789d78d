import os

import pytest

from auditor.errors import AuditError
from auditor.model.release import Release

APP = "services:\n  app:\n    build: .\n"


def values(variables):
    return {name: known.value for name, known in variables.items()}


def test_env_files_for_tests_and_copies_are_no_environments(deploy):
    names = [".env", ".env.example", ".env.production", ".env-sail", "staging.env", ".env.citest.example"]
    others = [".envrc", ".env.testing", ".env.ci", ".env.dusk.local", ".env.backup", ".env.production.encrypted"]

    found = deploy(dict.fromkeys(names + others, "A=1") | {".env.unit": "APP_ENV=testing", ".env.d/x": ""})

    assert found.names == [*sorted(names), "defaults"]
    assert found.blind_spots == ()


def test_a_refused_env_file_is_a_blind_spot_and_the_others_remain(deploy):
    found = deploy({".env.example": "A=1", ".env.production": "A=1\r\nPROXIES=10.0.0.1, 10.0.0.2\r\n"})

    assert found.names == [".env.example", "defaults"]
    [spot] = found.blind_spots
    assert found.line(spot.at) == (".env.production", 2)
    assert "needs quotes" in spot.reason


def test_an_old_release_reads_its_env_file_as_its_own_phpdotenv_does(deploy):
    found = deploy({".env": "A-B=1"}, release=Release((5, 5, 0), (5, 5, 0), "5.5.0"))

    assert values(found[".env"].dotenv) == {"A-B": "1"}


@pytest.mark.parametrize(("content", "expected"), [("A=${B}\nB=2", {"A": "1"}), ("", {})])
def test_a_given_env_file_may_lie_anywhere_and_stands_alone(deploy, tmp_path, content, expected):
    (tmp_path / "outside.env").write_text(content)

    found = deploy({".env": "C=3", "compose.yaml": APP}, env_file=str(tmp_path / "outside.env"), variables={"B": "1"})

    assert found.names == ["outside.env"]
    assert values(found["outside.env"].dotenv) == expected
    assert values(found["outside.env"].process) == {"B": "1"}
    assert not any(known.at for known in found["outside.env"].dotenv.values())


def test_a_given_env_file_that_laravel_refuses_is_an_error_with_its_line(deploy, tmp_path):
    (tmp_path / "bad.env").write_text("A=1\nB=hunter two\n")

    with pytest.raises(AuditError, match=r"bad\.env:2: Laravel refuses") as error:
        deploy({}, env_file=str(tmp_path / "bad.env"))

    assert "hunter" not in str(error.value)


def test_only_services_that_serve_this_app_are_environments(deploy):
    found = deploy(
        {
            "Dockerfile": "FROM php:8.3-fpm AS base\nFROM nginx AS front\nFROM base\n",
            "docker/node.dockerfile": "FROM node:22\n",
            "compose.yaml": """
                services:
                  shop: {build: .}
                  released: {image: "ghcr.io/acme/shop-api:1"}
                  mounted: {image: "serversideup/php:8.3", volumes: [".:/var/www/html"]}
                  starts-slowly: {build: ., command: sh -c "php artisan migrate && php artisan octane:start"}
                  web: {build: {context: ., target: front}}
                  bundler: {build: {context: ., dockerfile: docker/node.dockerfile}}
                  mails: {build: ., command: [php, artisan, "queue:work"]}
                  pruner: {build: ., command: "php artisan model:prune"}
                  horizon: {build: .}
                  second: {build: ., environment: {CONTAINER_ROLE: scheduler}}
                  browser: {build: ., environment: {APP_ENV: testing}}
                  search: {image: acme/shop-search, env_file: .env}
                  db: {image: "mysql:8", env_file: .env, volumes: [".:/backup"]}
                  wiki: {image: other/wiki, environment: {APP_KEY: x, TRUSTED_PROXIES: "*"}}
            """,
            "templates/compose/compose.yaml": "services: {app: {build: ../..}}",
            "compose.ci.yaml": APP,
        }
    )

    assert found.services == [f"compose.yaml:{name}" for name in ("shop", "released", "mounted", "starts-slowly")]


def test_compose_above_two_apps_gives_each_its_own_service(deploy):
    files = {
        "compose.yaml": "services: {one: {build: ./api, env_file: api/.env}, two: {build: ./admin}}",
        "deploy/compose.yaml": "services: {three: {build: {context: .., dockerfile: deploy/Dockerfile}}}",
        "deploy/Dockerfile": "FROM php:8.3\nCOPY --chown=www-data \\\n  api/ /srv\n",
        "api/.env.example": "A=1",
    }

    assert deploy(files, "api").names == [
        "api/.env.example",
        "compose.yaml:one",
        "deploy/compose.yaml:three",
        "defaults",
    ]
    assert deploy(files, "admin").services == ["compose.yaml:two"]


def test_variables_follow_composes_precedence_and_interpolation(deploy):
    found = deploy(
        {
            ".env": "SET=yes\nBLANK=\nDB_PASSWORD=abc\nONLY_LARAVEL=1",
            "first.list": "A=first\nB=first\nHASH=a#b # note\nQUOTED='it\\'s $SET'\nNESTED=\"${HASH}\\n\"",
            "second.list": "B=second\nC=second",
            "compose.yaml": """
                x-shared: &shared
                  C: own
                  PORT: 22:22
                services:
                  app:
                    build: .
                    env_file: [first.list, {path: second.list}, {path: absent.list, required: false}]
                    environment:
                      <<: *shared
                      SWITCH: no
                      D: ${SET} $SET $$SET ${BLANK:-x}${BLANK-y} ${NONE:-${SET:+z}}
                      FROM_SHELL: ${NONE}
                      SET:
                      NONE:
                      URL: x${DB_PASSWORD}
            """,
        }
    )

    app = found["compose.yaml:app"]
    assert values(app.process) == {
        "A": "first",
        "B": "second",
        "C": "own",
        "HASH": "a#b",
        "QUOTED": "it's $SET",
        "NESTED": "a#b\n",
        "PORT": "22:22",
        "SWITCH": "no",
        "D": "yes yes $SET x z",
        "FROM_SHELL": None,
        "SET": "yes",
        "NONE": None,
        "URL": "xabc",
    }
    assert app.complete
    assert app.process["URL"].secret
    assert app.dotenv["ONLY_LARAVEL"].value == "1"
    assert [found.text(app.process[name].at) for name in ("C", "HASH")] == ["C: own", "HASH=a#b"]


@pytest.mark.parametrize(("example", "expected", "complete"), [("A=1", {"A": "1"}, True), (None, {}, False)])
def test_an_absent_env_file_is_read_from_its_example_or_else_unknown(deploy, example, expected, complete):
    app = deploy({"compose.yaml": APP + "    env_file: docker/app.env", "docker/app.env.example": example})[
        "compose.yaml:app"
    ]

    assert (values(app.process), app.complete) == (expected, complete)


@pytest.mark.parametrize(
    ("service", "files", "expected"),
    [
        ("build: .", {}, "example"),
        ("build: .", {".dockerignore": "vendor\r\n.env\r\n"}, None),
        ("image: acme/shop, ports: [80]", {}, None),
        ("build: ., environment: [APP_ENV=staging]", {}, "staging"),
        ("image: acme/shop, volumes: ['./.env.staging:/srv/.env:ro']", {}, "staging"),
        ("build: .", {"Dockerfile": "FROM php\nRUN cp .env.staging .env"}, "staging"),
    ],
)
def test_the_env_file_that_laravel_loads_in_the_container(deploy, service, files, expected):
    compose = {"compose.yaml": f"services: {{app: {{{service}}}}}"}

    found = deploy({".env.example": "FILE=example", ".env.staging": "FILE=staging"} | compose | files)

    assert values(found["compose.yaml:app"].dotenv).get("FILE") == expected


def test_the_first_compose_format(deploy):
    assert deploy({"docker-compose.yml": "app: {build: .}\ndb: {image: mysql}"}).services == ["docker-compose.yml:app"]


def test_override_files_overlays_extends_and_includes(deploy):
    found = deploy(
        {
            "common.yml": "services: {base: {build: ., environment: [A=common, B=common]}}",
            "more.yml": "services: {api: {build: .}}",
            "docker-compose.yml": """
                include: [more.yml]
                services:
                  app:
                    extends: {file: common.yml, service: base}
                    environment: [B=base, C=base]
                    ports: ["80:80"]
                    volumes: [/anonymous, "files:/srv/storage/"]
            """,
            "docker-compose.override.yml": "services: {app: {environment: {C: override}, ports: ['127.0.0.1:81:80']}}",
            "docker-compose.prod.yml": """
                services:
                  app:
                    ports: !reset []
                    deploy: {replicas: "${COUNT:-3}"}
            """,
        }
    )

    local, production = found["docker-compose.yml:app"], found["docker-compose.prod.yml:app"]
    assert "docker-compose.yml:api" in found.services
    assert values(local.process) == {"A": "common", "B": "base", "C": "override"}
    assert [way.public for way in local.ways_in] == [True]
    assert (values(production.process)["C"], production.ways_in) == ("base", ())
    assert (production.replicas.count, production.replicas.shared) == (3, ("/srv/storage",))
    assert found.text(production.replicas.at) == 'replicas: "${COUNT:-3}"'


@pytest.mark.parametrize(
    "save",
    [
        pytest.param(lambda text: text.replace("\n", "\r\n").encode(), id="crlf"),
        pytest.param(lambda text: text.encode("utf-8-sig"), id="bom"),
        pytest.param(lambda text: b"# caf\xe9\n" + text.encode(), id="latin-1"),
        pytest.param(lambda text: f"---\n# 🚀 é\n{text}".encode(), id="emoji"),
    ],
)
def test_compose_files_as_people_save_them(deploy, save):
    found = deploy({"compose.yaml": save(APP + "    environment:\n      NAME: Café\n      PROXIES: '*'\n")})

    process = found["compose.yaml:app"].process
    assert values(process) == {"NAME": "Café", "PROXIES": "*"}
    assert found.text(process["PROXIES"].at) == "PROXIES: '*'"


ALIAS_BOMB = "a0: &a0 [build]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 30))


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        pytest.param(ALIAS_BOMB, "expands to more than", id="alias-bomb"),
        pytest.param("build:\n" + "- " * 100_000, "nests more than", id="deep"),
        pytest.param("build: &a [*a]", "no finished anchor", id="circular-alias"),
        pytest.param(APP + "<<<<<<< HEAD\n  a: b\n=======\n", "merge conflict", id="conflict"),
        pytest.param("services: [build]", "does not map names to services", id="list"),
        pytest.param(APP.encode("utf-16"), "UTF-16", id="utf-16"),
        pytest.param(APP.replace("  app", "\tapp"), "indented with a tab", id="tab"),
        pytest.param(APP + "#" * 600_000, "larger than", id="huge"),
        pytest.param(APP + "    extends: {file: ../outside.yml, service: x}", "not found", id="leaves-the-tree"),
    ],
)
def test_a_bad_compose_file_is_a_blind_spot(deploy, content, reason):
    found = deploy({"compose.yaml": content, ".env": "A=1"})

    [spot] = found.blind_spots
    assert spot.at.file == "compose.yaml"
    assert reason in spot.reason
    assert ".env" in found.names


def test_files_that_multiply_each_other_are_cut_short(deploy):
    found = deploy({"compose.yaml": APP + f"    env_file: [{'big,' * 1000}]", "big": f"# {'x' * 400_000}"})

    assert [spot.reason for spot in found.blind_spots] == ["the deployment files add up to more than 2 MiB"]
    assert not found["compose.yaml:app"].complete


def test_circular_extends_and_includes_end(deploy):
    found = deploy({"compose.yaml": "include: [compose.yaml]\nservices: {app: {build: ., extends: app}}"})

    assert found.services == ["compose.yaml:app"]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs FIFOs and links")
def test_fifos_and_links_are_blind_spots_or_ignored(deploy, tmp_path):
    def prepare(root):
        (tmp_path / "outside").write_text("A=1")
        os.mkfifo(root / ".env")
        os.mkfifo(root / "compose.yaml")
        (root / ".env.production").symlink_to(tmp_path / "outside")
        (root / ".env.staging").symlink_to(".env.staging")
        (root / "docker/again").symlink_to(root / "docker")
        (root / "deploy").symlink_to(tmp_path)

    found = deploy({"docker/readme": ""}, prepare=prepare)

    assert found.names == ["defaults"]
    assert {spot.at.file for spot in found.blind_spots} == {
        ".env",
        ".env.production",
        ".env.staging",
        "compose.yaml",
        "deploy",
    }


def test_only_deployment_folders_are_listed(deploy, monkeypatch):
    listed, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: listed.append(os.path.basename(path)) or scandir(path))
    folders = ("vendor/a", "node_modules/a", "app/Http", "docker/node_modules/a", "docker/php")

    deploy({f"{folder}/compose.yaml": APP for folder in folders})

    assert sorted(listed) == ["", "docker", "php"]


@pytest.mark.parametrize(("docker", "expected"), [(None, "example"), ("FILE=docker", "docker")])
def test_an_absent_dotenv_is_made_from_the_apps_own_template(deploy, docker, expected):
    compose = "services: {app: {build: .., env_file: .env}}"
    found = deploy({"docker/compose.yaml": compose, ".env.example": "FILE=example", ".env.docker": docker})

    app = found["docker/compose.yaml:app"]
    assert (values(app.process), app.complete) == ({"FILE": expected}, True)


def test_a_dockerfile_sets_process_variables_that_compose_can_replace(deploy):
    dockerfile = """
        FROM php AS tools
        ENV OTHER_STAGE=1
        FROM php
        ARG STORE=file
        ARG STAGE=local
        ARG GIVEN_LATER
        ENV PROXIES="10.0.0.1, 10.0.0.2" CACHE_STORE=$STORE \\
            APP_ENV=${STAGE} LATE=$GIVEN_LATER B=image
        ENV OLD_FORM two words
    """
    compose = "services: {app: {build: {context: ., args: [STAGE=staging]}, environment: [B=compose]}}"
    found = deploy({"compose.yaml": compose, "Dockerfile": dockerfile})

    process = found["compose.yaml:app"].process
    assert values(process) == {
        "PROXIES": "10.0.0.1, 10.0.0.2",
        "CACHE_STORE": "file",
        "APP_ENV": "staging",
        "LATE": None,
        "B": "compose",
        "OLD_FORM": "two words",
    }
    assert found.text(process["CACHE_STORE"].at) == "CACHE_STORE=$STORE"


def test_a_web_servers_image_that_only_mentions_php_does_not_serve_the_app(deploy):
    dockerfile = "FROM nginx\nENV UPSTREAM=php-fpm:9000\nCOPY . /srv\nRUN rm index.php .env"

    assert deploy({"compose.yaml": "services: {front: {build: .}}", "Dockerfile": dockerfile}).services == []


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("APP_ENV=local", {"compose.yaml:app": False, "compose.override.yaml:app": True}),
        ("APP_DEBUG=false", {"compose.yaml:app": False}),
    ],
)
def test_an_override_for_development_does_not_hide_the_base_file(deploy, setting, expected):
    found = deploy({"compose.yaml": APP, "compose.override.yaml": f"services: {{app: {{environment: [{setting}]}}}}"})

    assert {name: found[name].development for name in found.services} == expected


@pytest.mark.parametrize(
    ("more", "serves"),
    [
        ("env_file: .env, scale: 2", True),
        ("env_file: .env, environment: [APP_ENV=production]", True),
        ("env_file: .env", False),
        ("environment: [APP_ENV=production]", False),
    ],
)
def test_an_image_of_any_name_that_loads_the_apps_env_file(deploy, more, serves):
    found = deploy({"compose.yaml": f"services: {{storefront: {{image: team/tills, {more}}}}}", ".env.example": "A=1"})

    assert found.services == ["compose.yaml:storefront"] * serves


def test_a_companion_that_shares_the_env_file_of_a_built_app_is_not_the_app(deploy):
    compose = "services: {app: {build: .}, push: {image: team/push, env_file: .env, environment: [APP_KEY=]}}"

    assert deploy({"compose.yaml": compose, ".env.example": "A=1"}).services == ["compose.yaml:app"]


def test_a_service_called_app_that_is_built_from_above_the_apps_folder(deploy):
    found = deploy({"compose.yaml": "services: {app: {build: .}, docs: {build: .}}"}, folder="src")

    assert found.services == ["compose.yaml:app"]
