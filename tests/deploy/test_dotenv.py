import json
import random
import re

import pytest

from auditor.deploy.dotenv.reader import Dialect, load
from auditor.deploy.files import Malformed
from auditor.deploy.secrets import variable
from auditor.model.environment import Variable
from tests.judge import need, run_php

PROCESS = {"OUTER": "outer"}
PHPDOTENV = r"""<?php
use Dotenv\Repository\{Adapter\ArrayAdapter, RepositoryBuilder};

$results = [];
foreach (json_decode(stream_get_contents(STDIN)) as $content) {
    $repository = RepositoryBuilder::createWithNoAdapters()->addAdapter($all = ArrayAdapter::create()->get());
    $all->write('OUTER', 'outer');
    $repository = $repository->immutable()->make();
    try {
        $set = (new Dotenv\Loader\Loader())->load($repository, (new Dotenv\Parser\Parser())->parse($content));
        $results[] = (object) array_filter($set, 'is_string');
    } catch (Dotenv\Exception\InvalidFileException) {
        $results[] = null;
    }
}
echo json_encode($results);
"""
NAMES = ["A", "B", "AB", "A.B", "OUTER", "export AB", "export A", '"A"', "'B'", " A ", "\tB", "A-B", "# A", ""]
PIECES = [
    *("x", "B", "1", "é", " ", "\t", "#", " #", "=", "$", "$B", "${A}", "${B}", "${OUTER}", "${${A}}", "${NONE}"),
    *("${A:-d}", "{", "}", "(", "'", '"', "\\", '\\"', "\\\\", "\\n", "\\$", "\\d", "\n", "\r\n"),
]


def values(content, dialect=Dialect.V5):
    process = {name: Variable(value) for name, value in PROCESS.items()}
    try:
        loaded = load(content if isinstance(content, bytes) else content.encode(), ".env", dialect, process)
    except Malformed:
        return None
    return {name: known.value for name, known in loaded.items()}


def random_file(chance):
    def entry():
        quote = chance.choice(["", "", '"', '"', "'"])
        tame = chance.random() < 0.6
        body = "".join(chance.choices(PIECES[:4] + PIECES[9:19] if tame else PIECES, k=chance.randint(0, 4)))
        name = chance.choice(NAMES[:6] if tame else NAMES)
        if chance.random() < 0.05:
            return name
        return name + chance.choice(["=", "=", " = "]) + quote + body + quote + chance.choice(["", "", " # note"])

    return chance.choice(["\n", "\r\n", "\r", "\n\n"]).join(entry() for _ in range(chance.randint(1, 5)))


def depends_on_the_release(content):
    """Releases of phpdotenv 5 disagree on accents in names, and on a line that opens a quote inside a quote."""
    lines = content.splitlines()
    opening = [line for line in lines if '="' in line and re.sub(r'\\[\\"]', "", line).count('"', 1) < 2]
    return len(opening) > 1 or any("é" in line.partition("=")[0] for line in lines)


def test_generated_files_give_the_variables_that_phpdotenv_gives():
    need("laravel")
    chance = random.Random(7)
    contents = [
        content for content in (random_file(chance) for _ in range(4000)) if not depends_on_the_release(content)
    ]

    real = json.loads(run_php(PHPDOTENV, laravel=True, stdin=json.dumps(contents)))

    assert 1000 < sum(map(bool, real)) < len(real) - 500  # plenty are accepted, and plenty refused
    assert [(c, r) for c, r in zip(contents, real, strict=True) if values(c) != r] == []


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("A=10.0.0.1, 10.0.0.2", None),
        ("A=a#b", {"A": "a"}),
        ('A="C:\\dir"', None),
        ("A='${OUTER}'\nB=\"${OUTER}\"", {"A": "${OUTER}", "B": "outer"}),
        ('A=1\nB="x\nC=2', {"A": "1"}),
        ('KEY="one\ntwo=="\nB=1', {"KEY": "one\ntwo==", "B": "1"}),
        ("A=1\nA=2", {"A": "2"}),
        ("A=1\nA", {}),
        ("OUTER=inner\nA=${OUTER}", {"A": "outer"}),
        ("ÉTÉ=1", {"ÉTÉ": "1"}),
        (b"\xef\xbb\xbfA=1\r\n# caf\xe9\r\nB=2\r\n", {"A": "1", "B": "2"}),
        ("A=1".encode("utf-16"), None),
        ("<<<<<<< HEAD\nA=1\n=======\nA=2\n>>>>>>> theirs\n", None),
    ],
)
def test_current_phpdotenv(content, expected):
    assert values(content) == expected


@pytest.mark.parametrize(
    ("dialect", "content", "expected"),
    [
        (Dialect.V2, "a stray line\nA-B=1", {"A-B": "1"}),
        (Dialect.V2, 'A="C:\\dir"', {"A": "C:\\dir"}),
        (Dialect.V2, "A=a#b\nB=c #d\nC= # nothing here", {"A": "a#b", "B": "c", "C": ""}),
        (Dialect.V2, "A=1\nA=2", {"A": "1"}),
        (Dialect.V2, 'A="x" y', {"A": "x"}),
        (Dialect.V2, "A=x y", None),
        (Dialect.V3, "export A=1", {"A": "1"}),
        (Dialect.V3, "A='it\\'s ${OUTER}'", {"A": "it's outer"}),
        (Dialect.V3, "A-B=1", None),
    ],
)
def test_older_phpdotenv(dialect, content, expected):
    assert values(content, dialect) == expected


def test_a_span_holds_the_assignment_and_nothing_beside_it():
    content = '\ufeff# é\r\nexport NAME = "a b" # hunter2\r\nEMPTY= # hunter2\r\nLAST=x'.encode()

    loaded = load(content, ".env", Dialect.V5, {})

    assert [content[known.at.start : known.at.end] for known in loaded.values()] == [
        b'NAME = "a b"',
        b"EMPTY=",
        b"LAST=x",
    ]


def test_a_refusal_has_the_place_and_not_the_value():
    with pytest.raises(Malformed) as refusal:
        load(b"A=1\nDB_PASSWORD=hunter two\n", ".env", Dialect.V5, {})

    assert refusal.value.offset == 4
    assert "hunter" not in str(refusal.value)


def test_a_value_that_keeps_doubling_becomes_unknown():
    assert values("A=xx\n" + "A=${A}${A}\n" * 100) == {"A": None}


def test_secrecy_follows_interpolation():
    loaded = load(b"DB_PASSWORD=abc\nDB_HOST=db\nFIRST=x${DB_PASSWORD}\nSECOND=x${DB_HOST}", ".env", Dialect.V5, {})

    assert [name for name, known in loaded.items() if known.secret] == ["DB_PASSWORD", "FIRST"]


@pytest.mark.parametrize(
    "assignment",
    [
        "DB_PASSWORD=secret",
        "DB_PASSWORD=19841984",
        "DBPASSWORD=x",
        "AWS_ACCESS_KEY_ID=abc",
        "SLACK_WEBHOOK_URL=https://hooks.example/a",
        "DATABASE_URL=mysql://me:pw@db/shop",
        "FEED=https://feed.example/latest?api_key=abc",
        "ANYTHING=base64:c2VjcmV0c2VjcmV0c2VjcmV0",
        "ANYTHING=sk_live_4eC39HqLyjWDarjtT1zdp7dc",
        "ADMIN_PATH=6f1ed002ab5595859014ebf0951522d9",
        "ANYTHING=123e4567-e89b-12d3-a456-426614174000",
    ],
)
def test_secrets(assignment):
    assert variable(*assignment.split("=", 1), None).secret


@pytest.mark.parametrize(
    "assignment",
    [
        "APP_KEY=",
        "REDIS_PASSWORD=null",
        "PASSWORD_RESET_ATTEMPTS=5",
        "THROTTLE_TOKEN=60,1",
        "THROTTLE_PASSWORD=throttle:5|10,1",
        "PASSWORD_RESET_PATH=/account/reset",
        "TOKEN_LOGIN=true",
        "PRIVATE_NETWORKS=10.0.0.0/8, 172.16.0.0/12",
        "PRIVATE_NETWORKS=2400:cb00::/32,::1",
        "TRUSTED_PROXIES=173.245.48.0/20,103.21.244.0/22,2400:cb00::/32",
        "APP_URL=https://administration-panel.eu-west-1.shop.example/customers",
        "MAIL_FROM_ADDRESS=hello@example.com",
        "MIDDLEWARE=App\\Http\\Middleware\\ThrottleRequestsWithRedis",
        "MAX_BYTES=100000000000000000000",
    ],
)
def test_values_that_are_not_secrets(assignment):
    assert not variable(*assignment.split("=", 1), None).secret
