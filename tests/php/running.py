"""Running PHP in our evaluator and in real PHP, with results in one comparable form."""

import json
import os

from auditor.laravel.framework import support
from auditor.php.evaluation.autoload import Autoload
from auditor.php.evaluation.files import Codebase
from auditor.php.evaluation.host import Host
from auditor.php.evaluation.machine import Machine
from auditor.php.syntax.source_file import SourceFile
from auditor.php.values import Array, OneOf, Text, Unknown
from auditor.php.values.objects import Object, Thrown
from auditor.source.span import Span
from auditor.source.tree import Tree
from tests.judge import run_php

SEED = int(os.environ.get("LARAUDIT_SEED", "1"))
UNKNOWN = "<unknown>"
THROWN = "<thrown>"
REJECTED = "<rejected>"  # PHP raised an Error or a warning, which no working app does

_JUDGE = r"""<?php
function plain($value) {
    if (is_float($value)) return ['float' => var_export($value, true)];
    if (is_object($value)) return '<' . (new ReflectionClass($value))->getShortName() . '>';
    if (!is_array($value)) return $value;
    return array_map(fn ($key, $item) => [$key, plain($item)], array_keys($value), $value);
}
set_error_handler(fn ($level, $text) => $level === E_DEPRECATED || !(error_reporting() & $level)
    ?: throw new Error($text));
foreach (json_decode(stream_get_contents(STDIN)) as $source) {
    try { $result = plain((fn () => eval(func_get_arg(0)))($source)); }
    catch (Error $error) { $result = '<rejected>'; }
    catch (Exception $exception) { $result = '<thrown>'; }
    echo json_encode($result, JSON_INVALID_UTF8_SUBSTITUTE), "\n";
}
"""


class SupportHost(Host):
    """Laravel's helpers and nothing else. Any other function, such as mystery(), gives an unknown value."""

    def function(self, name):
        return support.function(name)

    def model(self, name):
        return support.model(name.lower())


class Run:
    """One script, as `main.php` in a folder whose `App` namespace is in `app/`."""

    def __init__(self, code, root="/nonexistent"):
        self.source = code if isinstance(code, bytes) else f"<?php {code}".encode()
        tree = Tree(str(root), {"main.php": self.source}, None if root != "/nonexistent" else frozenset())
        autoload = Autoload(tree)
        autoload.psr4["App\\"] = ["app"]
        at = Span("main.php", 0, 0)
        self.vm = vm = Machine(Codebase(tree, autoload), SupportHost(), at)
        self.value = vm.attempt(lambda: vm.files.run(SourceFile("main.php", self.source), vm.globals), at)
        self.problems = [problem.reason for problem in vm.problems.values()]

    def text(self, span):
        return self.vm.files.tree.read(span.file)[span.start : span.end].decode()


def evaluate(code, root="/nonexistent"):
    """What a script returns, as Python data. Alternatives are a set, and a string's holes are `?`."""
    run = Run(code, root)
    assert run.problems == []
    return readable(run.value)


def readable(value):
    if isinstance(value, OneOf):
        return {tuple(o) if isinstance(o := readable(option), list) else o for option in value.inputs}
    if isinstance(value, Text):
        return "".join(piece if isinstance(piece, str) else "?" for piece in value.inputs)
    if not isinstance(value, Array):
        return _comparable(value) if isinstance(value, Unknown | Object | Thrown) else value
    if list(value.entries) == list(range(len(value.entries))):
        return [readable(item) for item in value.entries.values()] + [...] * (value.rest is not None)
    return {key: readable(item) for key, item in value.entries.items()} | ({} if value.rest is None else {...: ...})


def _comparable(value):
    if isinstance(value, Thrown):
        return THROWN
    if isinstance(value, Unknown) or (isinstance(value, Array) and value.rest is not None):
        return UNKNOWN
    if isinstance(value, Object):
        return f"<{value.cls.short_name}>"
    if isinstance(value, Array):
        return [[key, _comparable(item)] for key, item in value.entries.items()]
    return value


def ours(code):
    run = Run(code)
    return json.dumps(run.problems or _comparable(run.value))


def real(scripts, *, laravel=False):
    """What each script returns in real PHP, all in one process."""
    output = run_php(_JUDGE, stdin=json.dumps(scripts), laravel=laravel)
    return [json.dumps(json.loads(line, object_hook=lambda f: float(f["float"]))) for line in output.split("\n")[:-1]]


def disagreements(scripts, *, laravel=False, may_be_rejected=False):
    """Each script that gives another result here than in PHP, with both results."""
    scripts = [f"namespace Script{number}; {script}" for number, script in enumerate(scripts)]
    judged = list(zip(scripts, real(scripts, laravel=laravel), strict=True))
    accepted = [(script, expected) for script, expected in judged if not may_be_rejected or REJECTED not in expected]
    assert len(accepted) > len(scripts) / 4
    return [
        f"{script.partition('; ')[2]}\n    PHP: {expected}\n    we:  {found}"
        for script, expected in accepted
        if (found := ours(script)) != expected
    ]
