"""Whatever a helper is given, its result, its arguments and its object are right afterwards, or unknown."""

import random

from auditor.laravel.framework.support import arr, collection, queries, strings, transforms
from auditor.php.library.lifting import native_methods
from tests.judge import run_php
from tests.php.library.edges import (
    ARRAYS,
    CALLBACKS,
    COMPARISONS,
    INTEGERS,
    KEYS,
    STRINGS,
    arguments,
    script,
    signatures,
    silently_wrong,
)
from tests.php.running import SEED

SUPPORT = "\\Illuminate\\Support\\"
TEXTS = STRINGS.removesuffix("|7|null|true\n")  # releases differ in what they make of other types
POOLS = {
    **dict.fromkeys(["array", "arrays", "items", "lists", "source", "target", "values"], ARRAYS),
    "callback": CALLBACKS,
    "sort.callback": COMPARISONS,
    "pluck.value": KEYS,
    **dict.fromkeys(["max.callback", "min.callback", "sum.callback"], "'a'|null|fn ($v) => 2"),
    **dict.fromkeys(["count", "depth", "length", "limit", "offset", "start", "times"], INTEGERS),
    **dict.fromkeys(["groupBy", "key", "keyBy", "keys"], KEYS),
    **dict.fromkeys(["descending", "overwrite", "preserveKeys", "strict"], "true|false"),
    "default": "null|5|fn () => 6",
    "operator": "'='|'!='|'<>'|'>'|'<='|'==='|'!=='|'x'|2|null",
    "options": "0|2",
}
FOR_TEXT = dict.fromkeys(
    [
        "cap",
        "delimiter",
        "end",
        "from",
        "haystack",
        "needle",
        "prefix",
        "replace",
        "search",
        "separator",
        "string",
        "subject",
        "title",
        "to",
        "value",
    ],
    TEXTS,
) | {"needles": f"{TEXTS}|['x', 'a']|[]|['']", "language": "'en'", "pattern": f"{TEXTS}|'a*'|'*b*'|['x', '*']"}
SHOWN = f"$result instanceof {SUPPORT}Collection ? ['collection', $result->toArray()] : $result"


def calls(owner, names, pools):
    found = signatures([f"{owner}::{name}" if owner else name for name in names], laravel=True)
    for full, parameters in found.items():
        name = full.rpartition("::")[2]
        for given in arguments(name, parameters, pools):
            yield name, given


def test_strings():
    found = calls(f"{SUPPORT}Str", native_methods(vars(strings)), POOLS | FOR_TEXT)
    assert silently_wrong([script(f"{SUPPORT}Str::{name}", given) for name, given in found], laravel=True) == []


def test_arrays_and_functions():
    found = calls(f"{SUPPORT}Arr", native_methods(vars(arr)), POOLS)
    scripts = [script(f"{SUPPORT}Arr::{name}", given) for name, given in found]
    functions = "blank class_basename data_fill data_get data_set e filled head last transform value with"
    scripts += [script(name, given) for name, given in calls("", functions.split(), POOLS)]
    assert silently_wrong(scripts, laravel=True) == []


def test_every_method_of_a_collection():
    listing = f"<?php echo implode(' ', get_class_methods('{SUPPORT}Collection'));"
    left_out = "__construct dd dump flushMacros macro mixin proxy"  # they print, or change every later collection
    left_out += " unless unlessEmpty unlessNotEmpty when whenEmpty whenNotEmpty"  # ours are those of later releases
    names = [name for name in run_php(listing, laravel=True).split() if name not in left_out.split()]
    modelled = {*native_methods(vars(queries) | vars(transforms)), *collection.Collection.METHODS}
    assert len(modelled.intersection(map(str.lower, names))) > 60

    rng, items = random.Random(SEED), ARRAYS.split("|")
    scripts = [
        script(f"$c->{name}", given, f"$c = collect({rng.choice(items).strip()}); ", f"{SHOWN}, $c->all()")
        for name, given in calls(f"{SUPPORT}Collection", names, POOLS)
    ]
    assert silently_wrong(scripts, laravel=True) == []
