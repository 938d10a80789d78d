"""Calls with awkward arguments, made from the real signatures, and the test of being right or unknown."""

import json
import os
import random

from auditor.php.values import Array, OneOf, Unknown
from auditor.php.values.objects import Object, Thrown
from tests.judge import run_php
from tests.php.running import REJECTED, SEED, THROWN, Run, real

ROUNDS = int(os.environ.get("LARAUDIT_ROUNDS", "8"))

STRINGS = r"""
    ''|'a'|'0'|'ab'|'A'|'a,b,,c'|' a b '|'Api/V1'|'user_id-x y'|'é'|'Über café'|'10'|'-1.5'|'1e2'|'a.b'|'aaa'|
    'b.0'|','|'*'|"a\tb\n"|"\0"|'a\\b'|'"a",\'b\''|'<a&b>'|'%zz+%C3%A9'|'YQ=='|'/a/b.c/'|7|null|true
"""
INTEGERS = "0|1|2|3|-1|-2|10|-10|'2'|null"
NUMBERS = "0|1|2|-3|0.0|-0.4|1.5|2.5|-2.5|1.005|1234.5678|'7'|'1.5'|null"
ARRAYS = """
    []|['a']|['b', 'a', 'b']|[3, 1, 2, '1']|[5 => 'a', 'k' => 'b', 2 => 'c']|[null, 0, '', '0', false]|
    [1.5, '1.50', true]|
    ['a' => 1, 'b' => [1, 2], 5 => null]|['b' => ['a' => 0, 3], 'a.b' => 'x', 'B' => []]|
    [[1], [2, [3]], 0]|['x10', 'X9', 'x 1']|
    [['a' => 2, 'b' => 'x'], ['a' => null], ['a' => '2', 'b' => 'y'], ['b' => true]]|[['a' => 'x'], ['a' => 1]]
"""
CALLBACKS = """
    fn ($v = 0) => $v|fn ($v = 0, $k = 1) => $k|fn ($v = 0) => is_string($v)|fn ($a = 0, $b = 0) => $a <=> $b|
    fn (...$all) => $all|fn ($a = 0, $b = 0) => $a > $b|fn () => null
"""
COMPARISONS = "fn ($a, $b) => $b <=> $a|fn ($a, $b) => $a > $b|fn () => 0|fn () => 1"
KEYS = "'a'|'b'|'b.0'|'b.a'|'a.b'|'*'|'*.a'|'b.*'|0|'5'|''|null|['a', 'b']|[]|'z.y'"
ANYTHING = "|".join((STRINGS, NUMBERS, ARRAYS, ARRAYS, "false"))

BY_TYPE = {
    "string": STRINGS,
    "int": INTEGERS,
    "float": NUMBERS,
    "bool": "true|false",
    "array": ARRAYS,
    "iterable": ARRAYS,
    "callable": CALLBACKS,
    "Closure": CALLBACKS,
}


def _options(listed):
    return [option.strip() for option in listed.split("|")]


_SIGNATURES = """<?php
echo json_encode(array_map(function ($name) {
    if (str_contains($name, '::') ? !method_exists(...explode('::', $name)) : !function_exists($name)) return null;
    $function = str_contains($name, '::') ? new ReflectionMethod($name) : new ReflectionFunction($name);
    return array_map(
        fn ($p) => [$p->getName(), (string) $p->getType(), $p->isOptional(), $p->isVariadic(),
            $p->isPassedByReference()],
        $function->getParameters());
}, json_decode(fgets(STDIN))));
"""


def signatures(names, *, laravel=False):
    """For each function or `Class::method` that is installed, its parameters.

    A parameter is its name and type, and whether it is optional, variadic and passed by reference.
    """
    found = json.loads(run_php(_SIGNATURES, stdin=json.dumps(list(names)), laravel=laravel))
    return {name: parameters for name, parameters in zip(names, found, strict=True) if parameters is not None}


def arguments(name, parameters, pools):
    """Lists of arguments. `pools` gives the values for "function.parameter" or for a parameter's name."""
    rng = random.Random(f"{SEED} {name}")
    required = sum(not optional for _, _, optional, *_ in parameters)
    places = parameters + parameters[-1:] * any(variadic for *_, variadic, _ in parameters)
    for _ in range(ROUNDS):
        given = []
        for parameter, kinds, *_ in places[: rng.randint(required, len(places))]:
            typed = "|".join(BY_TYPE[kind] for kind in kinds.lstrip("?").split("|") if kind in BY_TYPE)
            pool = pools.get(f"{name}.{parameter}") or pools.get(parameter) or typed or ANYTHING
            given.append(rng.choice(_options(pool)))
        yield given


def script(callee, given, before="", after="$result"):
    """It gives the result of a call, and the arguments as they are afterwards."""
    variables = ", ".join(f"$v{index}" for index in range(len(given)))
    assignments = "".join(f"$v{index} = {value}; " for index, value in enumerate(given))
    return f"{before}{assignments}$result = {callee}({variables}); return [{after}, {variables}];"


def allows(value, outcome):
    """Whether our value leaves room for the real one, which is in the form that `real` gives."""
    if isinstance(value, OneOf):
        return any(allows(option, outcome) for option in value.inputs)
    if isinstance(value, Unknown):
        return True
    if isinstance(value, Thrown | Object):
        return outcome == (THROWN if isinstance(value, Thrown) else f"<{value.cls.short_name}>")
    if not isinstance(value, Array):
        return json.dumps(value) == json.dumps(outcome)
    if not isinstance(outcome, list):
        return False
    if value.rest is None and list(value.entries) != [key for key, _ in outcome]:
        return False
    entries = {key: item for key, item in value.entries.items() if value.rest is None or isinstance(key, str)}
    return all(key in dict(outcome) and allows(item, dict(outcome)[key]) for key, item in entries.items())


def silently_wrong(scripts, *, laravel=False, secret="null"):
    """Each script that PHP accepts and whose real result we rule out. Only PHP knows that `mystery()` is `secret`."""
    scripts = [f"namespace Script{number}; {script}" for number, script in enumerate(scripts)]
    outcomes = real([script.replace("mystery()", f"({secret})") for script in scripts], laravel=laravel)
    accepted = [(script, outcome) for script, outcome in zip(scripts, outcomes, strict=True) if REJECTED not in outcome]
    assert len(accepted) > len(scripts) / 2
    return [
        f"{script.partition('; ')[2]}\n    PHP: {outcome}"
        for script, outcome in accepted
        if not _holds(Run(script), json.loads(outcome))
    ]


def _holds(run, outcome):
    may_throw = run.vm.unfollowed_calls > 0
    return not run.problems and (allows(run.value, outcome) or (may_throw and outcome == THROWN))
