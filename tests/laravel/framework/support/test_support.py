"""Our helpers give what Laravel's give."""

import itertools
import json

from auditor.laravel.framework import support
from auditor.laravel.framework.support import inflect
from tests.judge import run_php
from tests.php.generating import KINDS, calls
from tests.php.running import SEED, disagreements

KINDS |= {
    "C": ["fn ($v) => $v", "fn ($v, $k) => $k", "fn ($v) => is_string($v)", "fn ($v, $k) => $v === 'b' || $k === 0"],
    "G": ["'-'", "' '", "'.'"],
    "K": ["'a'", "'b.0'", "'b.a'", "'b.x.y'", "0", "'1.1.0'", "5"],
    "M": ["fn ($v, $k) => [$k => 1, 'all' => $v]", "fn ($v) => [$v, $v]"],
    "N": ["'UserProfile'", "'user_profile'", "'user-profile photo'", "'HTTPClient2'", "'a@b.c d'", "'it\\'s'", "''"],
    "Q": ["'a*'", "'*'", "'*/*1'", "'api'", "['x', '*,*,*']", "''"],
    "S": ["'*.id'", "'*.*'", "'0.a'", "'9.a'", "[1, 'b']", "null"],
}
STR = {
    "N": "camel kebab length lower slug snake studly title ucfirst upper",
    "NG": "snake",
    "sc": "after afterLast before beforeLast contains endsWith finish start startsWith substrCount",
    "sl": "contains endsWith startsWith",
    "scc": "between",
    "wp c": "limit",
    "si i": "substr",
}
STR_WITH_SUBJECT_LAST = {"Qs": "is", "ccs": "replace replaceFirst replaceLast", "cs": "remove"}
ARR = {
    "x": "accessible wrap",
    "a": "collapse dot isAssoc isList whereNotNull",
    "a p": "flatten",
    "a Cv": "first last",
    "aC": "where",
    "aK v": "get",
    "aK": "except has",
    "ak": "exists only",
    "al": "except has hasAny only",
    "aKv": "add",
    "av k": "prepend",
    "Rk k": "pluck",
}
COLLECTION = {
    "a": "all collapse count filter first flatten isEmpty isNotEmpty keys last pop reverse shift toArray values",
    "aC": "contains each every filter first last map reject transform",
    "aM": "flatMap mapWithKeys",
    "aa": "concat diffKeys intersectByKeys merge mergeRecursive replace union",
    "ll": "diff except intersect only",
    "lv": "add contains prepend push reject search",
    "ak": "except forget get has only pull",
    "akv": "get put",
    "ai": "skip slice take",
    "lc": "implode join",
    "W": "flip max min sort sortDesc sortKeys",
    "l": "unique",
    "Rk": "firstWhere groupBy keyBy max pluck sortBy sortByDesc where whereNotNull",
    "Rkn": "contains firstWhere where",
    "Rkl": "whereIn whereNotIn",
    "abC": "when",
}
FUNCTIONS = {
    "x": "blank filled value with",
    "a": "head last",
    "s": "class_basename e",
    "RS v": "data_get",
    "aK v": "data_get",
}


def agree(scripts):
    return disagreements(
        [f"use Illuminate\\Support\\{{Arr, Str}}; {s}" for s in scripts], laravel=True, may_be_rejected=True
    )


def test_strings():
    scripts = [f"return Str::{name}({', '.join(given)});" for name, given in calls(STR | STR_WITH_SUBJECT_LAST, SEED)]
    chained = [(name, given[0], given[1:]) for name, given in calls(STR, SEED, 3)]
    chained += [(name, given[-1], given[:-1]) for name, given in calls(STR_WITH_SUBJECT_LAST, SEED, 3)]
    scripts += [f"return (string) Str::of({subject})->{name}({', '.join(rest)});" for name, subject, rest in chained]
    assert agree(scripts) == []


def test_arrays_and_functions():
    scripts = [f"return Arr::{name}({', '.join(given)});" for name, given in calls(ARR, SEED)]
    scripts += [f"return {name}({', '.join(given)});" for name, given in calls(FUNCTIONS, SEED)]
    scripts += [
        f"$a = {array}; $result = Arr::{name}($a, {', '.join(rest)}); return $a;"
        for name, (array, *rest) in calls({"aKv": "set", "aK": "forget pull"}, SEED)
    ]
    assert agree(scripts) == []


def test_collections():
    scripts = [
        f"$c = collect({items}); $r = $c->{name}({', '.join(rest)}); "
        "return [$r instanceof \\Illuminate\\Support\\Collection ? $r->toArray() : $r, $c->all()];"
        for name, (items, *rest) in calls(COLLECTION, SEED, 8)
    ]
    assert agree(scripts) == []


def test_fluent_helpers():
    scripts = [
        "return tap(collect([1]))->push(2)->all();",
        "return tap(5, fn () => 6);",
        "return [optional(null)->id, optional(null)->id()];",
        "return [optional((object) ['id' => 3])->id, optional(['a' => 1])['a']];",
        "return [optional(null, fn () => 1), optional(2, fn ($v) => $v + 1)];",
        "return [transform('', fn () => 1, 2), transform('a', fn ($v) => $v . 'b')];",
        "return rescue(fn () => throw new \\Exception('x'), fn ($e) => $e->getMessage(), false);",
        "return retry(3, fn ($attempt) => $attempt);",
        "try { throw_if(true, 'LogicException', 'no'); } catch (\\LogicException $e) { return $e->getMessage(); }",
        "return throw_unless(0, 'a message');",
        "return collect([['a' => 1], ['a' => 0]])->filter->a->map->a->all();",
        "return collect([collect([1, 2])])->map->count()->all();",
        "$n = 0; collect([1, 2, 3])->each(function ($v) use (&$n) { $n += $v; return $v < 2; }); return $n;",
        "return collect([1, 2])->reduce(fn ($sum, $v) => $sum + $v, 10) + collect([1, 2])->sum();",
        "return collect([[1, 2]])->mapSpread(fn ($a, $b) => $a + $b)->pipe(fn ($c) => $c->first());",
        "return collect([])->whenEmpty(fn ($c) => $c->push(1))->whenNotEmpty(fn ($c) => $c->push(2))->all();",
        "$c = collect(); $c[] = 1; $c['a'] = 2; foreach ($c as $k => $v) $r[] = $k; return [$r, count($c), [...$c]];",
        "return Str::of(' a, b ')->trim()->explode(',')->map(fn ($v) => trim($v))->all();",
        "return 'x' . Str::of('b')->prepend('a')->append('c', 'd')->when(true, fn ($s) => $s->upper());",
        "Str::macro('twice', fn ($s) => $s . $s); return Str::twice('a');",
        "collect()::macro('second', function () { return $this->get(1); }); return collect([1, 2])->second();",
        "$c = collect(['a' => 1, 'b' => 2]); unset($c['a']); return $c->all();",
        "return [Str::containsAll('a b', ['a', 'b']), Str::containsAll('a b', ['a', 'c'])];",
        "trait T {} class A { use T; } class B extends A {} return count(class_uses_recursive(B::class));",
    ]
    assert disagreements([f"use Illuminate\\Support\\Str; {script}" for script in scripts], laravel=True) == []


def test_word_forms():
    rules = (*inflect._TO_SINGULAR, *inflect._TO_PLURAL)
    stems = {form for _, *forms in rules for form in forms} | {
        *inflect._SINGULARS,
        *inflect._PLURALS,
        *inflect._UNCHANGED,
    }
    stems |= {"user", "addresses", "causes", "buses", "media", "oxen", "syntaxes", "menus", "heroes", "monies", "waxes"}
    words = [
        shape(f"{before}{stem}{after}")
        for stem, before, after in itertools.product(sorted(stems), ("", "a", "o", "r", "user_", "my-"), ("", "s"))
        for shape in (str, str.upper, str.capitalize)
    ]
    script = r"""<?php use Illuminate\Support\Str;
        echo json_encode(array_map(fn ($w) => [Str::singular($w), Str::plural($w), Str::snake($w)],
            json_decode(fgets(STDIN))));"""
    expected = json.loads(run_php(script, stdin=json.dumps(words), laravel=True))

    found = [[inflect.singular(word), inflect.plural(word), inflect.snake(word)] for word in words]

    assert [(word, a, b) for word, a, b in zip(words, found, expected, strict=True) if a != b] == []


def test_every_listed_member_exists():
    assert all(support.function(name) for name in support.CATALOGUE.functions)
    assert all(support.model(name) for name in support.CATALOGUE.classes)
