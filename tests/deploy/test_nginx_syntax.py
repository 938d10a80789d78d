import random
import re
import shutil
import subprocess

import pytest

from auditor.deploy.files import Malformed
from auditor.deploy.webservers.nginx_syntax import parse

NGINX = shutil.which("nginx")
WORDS = [
    ("a#b c}d e'f", ["a#b", "c}d", "e'f"]),
    ('"a;{ #" \'b"\'', ["a;{ #", 'b"']),
    (r'a\;b "c\"d" e\\f \tg', [r"a\;b", 'c"d', "e\\f", "\tg"]),
    ("a # b;\n c", ["a", "c"]),
    ('("a")', ['("a")']),
    ('"a")', ["a", ")"]),
    ('""', [""]),
]
REFUSED = ['a "b"c;', 'a "b;', "a b }", ";", "{ }", "a { b; ", "}", "a b", "a b\\;"]


def words(text):
    [directive] = parse(f"name {text};".encode(), "a.conf", {})
    return list(directive.arguments)


@pytest.mark.parametrize(("text", "expected"), WORDS)
def test_words(text, expected):
    assert words(text) == expected


@pytest.mark.parametrize("text", REFUSED)
def test_what_nginx_refuses(text):
    with pytest.raises(Malformed):
        parse(text.encode(), "a.conf", {})


def test_lua_is_passed_over():
    config = b"access_by_lua_block { t = {'}'} -- it's }\n s = [=[ } ]=]; n = #t } listen 80;"

    assert [directive.name for directive in parse(config, "a.conf", {})] == ["access_by_lua_block", "listen"]


@pytest.mark.skipif(NGINX is None, reason="needs nginx")
def test_nginx_splits_words_alike(tmp_path):
    """`daemon` takes one word, and nginx repeats that word in its complaint."""
    chance = random.Random(5)
    config = tmp_path / "nginx.conf"
    accepted = 0
    for _ in range(300):
        text = "".join(chance.choices("aatn \n\"\"''\\\\#${});", k=chance.randint(1, 5)))
        if re.search(r"\$\{.*\}|\{\{|\{# ", text):
            continue  # a template's placeholder
        content = f"daemon {text};"
        config.write_text(content)
        command = [NGINX, "-t", "-p", tmp_path, "-c", config, "-e", "stderr"]
        complaint = subprocess.run(command, capture_output=True, text=True).stderr
        if value := re.search(r'(?s)invalid value "(.*)" in "daemon"', complaint):
            # nginx stops at its first complaint, so what follows the first directive is left out.
            prefixes = (content[: end + 1] for end, character in enumerate(content) if character == ";")
            assert next(filter(None, map(first_arguments, prefixes))) == (value[1],), text
            accepted += 1
        else:
            assert len(first_arguments(content)) != 1, text

    assert accepted > 50


def first_arguments(content):
    try:
        return parse(content.encode(), "a.conf", {})[0].arguments
    except Malformed:
        return ()
