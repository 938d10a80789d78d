"""A file that cannot be read is named, and nothing that it decides is claimed."""

import pytest

from auditor.errors import AuditError
from auditor.source.tree import Tree, Unreadable

SITE = "server {\n location / {\n proxy_pass http://127.0.0.1:8000;\n %s\n }\n}\n"
REPLACE = "proxy_set_header X-Forwarded-For $remote_addr;\n"
CADDY = "shop.example {\n reverse_proxy localhost:8000 {\n %s\n }\n}\n"
APACHE = "<VirtualHost *:80>\nProxyPass / http://localhost:8000/\n%s\n</VirtualHost>\n"
CLEAR = "RequestHeader unset X-Forwarded-For\n"
HOSTS = {
    "nginx": {"deploy/site.conf": SITE % ""},
    "nginx-neighbour": {"deploy/site.conf": SITE % "", "deploy/headers.conf": REPLACE},
    "nginx-include": {"deploy/site.conf": SITE % "include /etc/nginx/parts/headers;", "deploy/parts/headers": REPLACE},
    "nginx-pattern": {"deploy/sites/a.conf": SITE % "include parts/*.inc;", "deploy/parts/a.inc": REPLACE},
    "nginx-only-include": {"deploy/a.conf": "include site;", "deploy/site": SITE % REPLACE},
    "caddy": {"Caddyfile": CADDY % ""},
    "caddy-import": {"Caddyfile": CADDY % "import parts/*", "parts/a": "header_up -X-Forwarded-For\n"},
    "apache": {"deploy/site.conf": APACHE % ""},
    "apache-include": {"deploy/site.conf": APACHE % "Include conf/headers.inc", "deploy/conf/headers.inc": CLEAR},
    "haproxy": {"haproxy.cfg": "backend php\n server one 127.0.0.1:8000\n"},
}
PROJECT = {
    "compose.yaml": """
        include: [more.yml]
        services:
          edge: {image: nginx, ports: [80], volumes: ["./docker/site.conf:/etc/nginx/conf.d/site.conf"]}
          app: {build: ., ports: [8000], extends: {file: common.yml, service: base}}
    """,
    "compose.override.yaml": "services: {app: {command: php-fpm}}\n",
    "more.yml": "services: {cache: {image: redis}}\n",
    "common.yml": "services: {base: {restart: always}}\n",
    "Dockerfile": "FROM php\n",
    "docker/site.conf": SITE.replace("127.0.0.1", "app") % "",
}
DAMAGE = {
    "merge conflict": lambda text: f"<<<<<<< HEAD\n{text}\n=======\n{text}\n>>>>>>> main\n",
    "UTF-16": lambda text: text.encode("utf-16"),
    "binary": lambda text: b"\x1f\x8b\x08\x00\x00",
    "no-break space": lambda text: f"\N{NO-BREAK SPACE}{text}",
    "cannot be read: is a pointer": lambda text: "pointer",
}


@pytest.fixture(autouse=True)
def pointers_are_unreadable(monkeypatch):
    def read(tree, path, original=Tree.read):
        if (content := original(tree, path)) == b"pointer":
            raise Unreadable(path, "is a pointer")
        return content

    monkeypatch.setattr(Tree, "read", read)


def assert_only_blind_spot(found, path, cause):
    [spot] = found.blind_spots
    assert spot.at.file == path
    assert cause in spot.reason
    assert [name for name in found.names if found[name].ways_in] == []


def handlings(environment):
    return [hop.forwarded_for.name for way in environment.ways_in for hop in way.hops]


@pytest.mark.parametrize(
    ("host", "expected"),
    list(zip(HOSTS, ["PASS", *["REPLACE"] * 5, "REMOVE", "APPEND", "REPLACE", "PASS"], strict=True)),
)
def test_the_whole_files_show_the_way_in(deploy, host, expected):
    found = deploy(HOSTS[host])

    assert (handlings(found["defaults"]), found.blind_spots) == ([expected], ())


@pytest.mark.parametrize("cause", DAMAGE)
@pytest.mark.parametrize("host", HOSTS)
def test_damaged_config_on_a_host(deploy, host, cause):
    *_, (path, text) = HOSTS[host].items()

    assert_only_blind_spot(deploy(HOSTS[host] | {path: DAMAGE[cause](text)}), path, cause)


def test_the_whole_project_shows_its_ways_in(deploy):
    found = deploy(PROJECT)

    assert (len(found["compose.yaml:app"].ways_in), found.blind_spots) == (2, ())


@pytest.mark.parametrize("cause", DAMAGE)
@pytest.mark.parametrize("path", PROJECT)
def test_a_damaged_file_of_a_compose_project(deploy, path, cause):
    found = deploy(PROJECT | {path: DAMAGE[cause](PROJECT[path])})

    assert any(spot.at.file == path and cause in spot.reason for spot in found.blind_spots)
    assert [name for name in found.names if found[name].ways_in] == []


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        ("nginx.conf", "server {\n listen 80;\n location / {\n", "ends inside a block"),
        ("nginx.conf", SITE % f"gzip on\n{REPLACE}", 'lacks its ";"'),
        ("nginx.conf", SITE % f"=======\n{REPLACE}" + "=======\n", "merge conflict"),
        ("Caddyfile", "shop.example {\n root * /srv\n", "ends inside a block"),
        ("apache.conf", APACHE[:-15], "ends inside a block"),
        ("apache.conf", "RemoteIPHeader X-Real-IP\nRemoteIPTrustedProxyList proxies.lst\n", "is not read"),
        ("haproxy.cfg", "backend php\n" + " server one 127.0.0.1\n" * 201, "more than 200"),
        ("compose.yaml", "include: [gone.yml]\nservices: {app: {build: ., ports: [80]}}", "not in the repository"),
    ],
)
def test_a_file_that_is_cut_short_or_refused(deploy, path, text, cause):
    assert_only_blind_spot(deploy({path: text}), path, cause)


def test_a_dockerfile_that_is_cut_short(deploy):
    found = deploy(PROJECT | {"Dockerfile": "ARG VERSION=8\n"})

    assert_only_blind_spot(found, "Dockerfile", "no FROM")
    assert not found["compose.yaml:app"].complete


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_default_does_not_stand_in_for_an_unread_project_env_file(deploy, cause):
    compose = "services: {app: {build: .., environment: ['PROXIES=${PROXIES:-10.0.0.1}']}}"

    found = deploy({"docker/compose.yaml": compose, "docker/.env": DAMAGE[cause]("PROXIES=*")})

    assert_only_blind_spot(found, "docker/.env", cause)
    assert found["docker/compose.yaml:app"].process["PROXIES"].value is None


@pytest.mark.parametrize("cause", ["merge conflict", "UTF-16"])
def test_a_damaged_env_file(deploy, cause):
    found = deploy({".env": DAMAGE[cause]("A=1")})

    assert_only_blind_spot(found, ".env", cause)
    with pytest.raises(AuditError, match=cause):
        deploy({}, env_file=str(found.root / ".env"))


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"Caddyfile": CADDY % "import /etc/elsewhere"}, "UNKNOWN"),
        ({"Caddyfile": "a {\n respond `{\n}` 200\n respond <<END\n}\nEND 200\n}\n" + CADDY % ""}, "REPLACE"),
        ({"apache.conf": APACHE % "RequestHeader \\\r\n  unset X-Forwarded-For"}, "REPLACE"),
        ({"nginx.conf": SITE % f"# =======\n# <<<<<<< old\n{REPLACE}"}, "REPLACE"),
    ],
)
def test_whole_files_are_no_blind_spot(deploy, files, expected):
    found = deploy(files)

    assert (handlings(found["defaults"]), found.blind_spots) == ([expected], ())


@pytest.mark.parametrize(
    "files",
    [
        {"compose.yaml": "services: {app: {build: .}}\n---\nservices: {app: {command: artisan horizon}}"},
        {"compose.yaml": "services: {app: {build: .}}", "compose.override.yaml": "services: {app: {command: cron}}"},
    ],
)
def test_every_part_of_a_compose_project_counts(deploy, files):
    assert deploy(files).services == []


def test_data_and_leftovers_beside_config_are_not_read(deploy):
    others = [".DS_Store", "._shop", "shop.orig", "countries.mmdb"]
    files = {f"docker/sites-enabled/{name}": b"\0" for name in others}
    compose = """
        services:
          edge:
            image: nginx
            volumes: ["./docker:/etc/nginx", "./docker/sites-enabled/countries.mmdb:/etc/nginx/countries.mmdb"]
          app: {build: .}
    """

    found = deploy(files | {"compose.yaml": compose, "docker/site.conf": PROJECT["docker/site.conf"]})

    assert (handlings(found["compose.yaml:app"]), found.blind_spots) == (["PASS"], ())
