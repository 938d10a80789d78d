"""PHP for the tests of limiters."""

FACADES = ["Auth", "Cache", "DB", "Hash", "RateLimiter", "Redis"]
IMPORTS = "use Illuminate\\Http\\Request;\n" + "".join(f"use Illuminate\\Support\\Facades\\{f};\n" for f in FACADES)
REFUSE = "abort(429, 'Wait.', ['Retry-After' => 60]);"


def limiter(body, name="quota"):
    """A named limiter, from an expression or from statements."""
    statements = body if body.rstrip().endswith((";", "}")) else f"return {body};"
    return f"RateLimiter::for('{name}', function (Request $r) {{ {statements} }});\n"


def route(*middleware, uri="/a", verb="get"):
    """A name with a capital letter is a class in App."""
    listed = ", ".join(f"'App\\{name}'" if name[0].isupper() else f"'{name}'" for name in middleware)
    return f"Route::{verb}('{uri}', fn () => 'ok')->middleware([{listed}]);\n"


def php_class(name, members, heading=""):
    return {f"app/{name}.php": f"<?php\n\nnamespace App;\n\n{IMPORTS}\nclass {name} {heading}\n{{\n{members}\n}}\n"}


def middleware(body, members="", name="Gate", parameters=""):
    handle = f"public function handle($r, $next{parameters})\n{{\n{body}\nreturn $next($r);\n}}"
    return php_class(name, f"{members}\n{handle}")


def verdicts(report):
    assert not report.blind_spots
    return [f"{severity} {rule}" for rule, severity, _ in report.summary]


def spelled(limit):
    """For example "5/60 'user:' user"."""
    words = (repr(part.name) if part.kind.name == "CONSTANT" else part.kind.name.lower() for part in limit.key)
    return " ".join((f"{limit.attempts}/{limit.seconds}", *words))
