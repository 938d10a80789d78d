"""Route files, and requests that come close to their routes."""

import re

CONSTRAINTS = (
    *("[0-9]+", "[a-z]+", "a|b", "(a|7)", ".*", ".+", "^(?!a).*$", "\\d{2}", "[^.]+", "\\w+", "[\\pL-]+"),
    *("(?i)zz|a", "^[a-z0-9.]+$", "[[:upper:]_z]+", "a(/b)?"),
)
WORDS = ("a", "b", "7", "a.b", "zz", "42", "z.9", "ZZ", "a-7", "%61", "%C3%A9", "a%20b", "a%2Fb", "a+b", "%FF", "%", "")
HOSTS = ("a.test", "A.Test:8443", "b.test", "7.test", "x.a.test", "other.example")
METHODS = ("GET", "GET", "GET", "POST", "POST", "HEAD", "OPTIONS", "DELETE")
_SHAPES = ("a", "a", "b", "7", "a.b", "é", "{p#}", "{p#}", "{p#:slug}", "{p#}.b", "{p#}-{q#}", "z{p#}")
_VERBS = ("get(", "get(", "post(", "options(", "any(", "match(['get', 'post'], ", "match(['delete', 'post'], ")
_DOMAINS = ("", "", "", "", "domain('a.test')->", "domain('{sub}.test')->")


def routes(chance, count=20):
    """The PHP, and the paths in it. A route's name is its number."""
    lines, paths = [], []
    for number in range(count):
        paths.append(chance.choice(paths) if paths and chance.random() < 0.2 else _path(chance))
        if chance.random() < 0.06:
            lines.append(f"Route::pattern('{chance.choice(('p0', 'p1', 'q1'))}', '{chance.choice(CONSTRAINTS)}');")
        lines.append(_grouped(chance, _route(chance, paths[-1], number)))
    if chance.random() < 0.25:
        lines.insert(chance.randrange(count), "Route::fallback(fn () => 1)->name('fallback');")
    return "\n".join(lines), paths


def url(chance, paths):
    path = re.sub(r"\{[^}]*\}", lambda _: chance.choice(WORDS), chance.choice(paths)).replace("é", "%c3%a9")
    if chance.random() < 0.2:
        path = chance.choice((path.rpartition("/")[0], f"{path}/{chance.choice(WORDS)}", f"a/{path}", path.upper()))
    start = chance.choice(("/",) * 10 + ("//", "/index.php/"))
    end = chance.choice(("",) * 8 + ("/", "//", "?a=/b", "?_method=delete"))
    return f"{chance.choice(('http', 'https'))}://{chance.choice(HOSTS)}{start}{path}{end}"


def _path(chance):
    segments = [chance.choice(_SHAPES).replace("#", str(index)) for index in range(chance.choice((0, 1, 1, 2, 2, 3)))]
    if segments and chance.random() < 0.3:
        segments[-1] = segments[-1].replace("}", "?}") if segments[-1].endswith("}") else "{p8?}/{p9?}"
    return "/".join(segments)


def _route(chance, path, number):
    action = chance.choice(("fn () => 1",) * 10 + ("['https', fn () => 1]", "['http', 'uses' => fn () => 1]"))
    given = (("p0", CONSTRAINTS), ("p1", CONSTRAINTS), ("sub", CONSTRAINTS[:8]))
    rest = "".join(f"->where('{name}', '{chance.choice(some)}')" for name, some in given if chance.random() < 0.25)
    rest += chance.choice(("",) * 16 + ("->fallback()", "->domain('b.test')", "->whereNumber('p0')"))
    return f"Route::{chance.choice(_DOMAINS)}{chance.choice(_VERBS)}'/{path}', {action})->name('r{number}'){rest};"


def _grouped(chance, code):
    attributes = ("['https']", "['scheme' => 'http']", "['prefix' => 'a']", "['where' => ['p0' => '[a-z]+']]")
    return f"Route::group({chance.choice(attributes)}, function () {{ {code} }});" if chance.random() < 0.15 else code
