"""References, generators, magic and the like: each gives what PHP gives, or something unknown."""

import random

import pytest

from tests.php.respelling import respelt
from tests.php.running import SEED, UNKNOWN, Run, disagreements, evaluate, readable
from tests.php.test_language import CONSTRUCTS

EXACT = {
    "a by-reference parameter that is bound anew": (
        "function f(&$a) { $a = &$a['x']; $a = 1; } $b = []; f($b); return $b;",
        {"x": 1},
    ),
    "a by-reference parameter that outlives its call": (
        "function f(&$a) { return function () use (&$a) { $a++; }; } $b = 1; f($b)(); return $b;",
        2,
    ),
    "a write by reference before a throw": (
        r"function f(&$a) { $a = 2; throw new \Exception; } $b = 1; try { f($b); } catch (\Exception) {} return $b;",
        2,
    ),
    "a named argument by reference": ("function f($x = 0, &$a = 0) { $a = 2; } $b = 1; f(a: $b); return $b;", 2),
    "variadic references": ("function f(&...$a) { $a[1] = 5; } $b = $c = 1; f($b, $c); return [$b, $c];", [1, 5]),
    "one variable for two parameters": ("function f(&$a, &$b) { $a = 2; return $b; } $c = 1; return f($c, $c);", 2),
    "a reference that is returned": (
        "class A { public $m = [1]; function &m() { return $this->m; } } $a = new A; $r = &$a->m(); $r[] = 2;"
        "$copy = $a->m(); $copy[] = 3; return $a->m;",
        [1, 2],
    ),
    "an old-style callback": (
        "class A { function m() { return 1; } } $a = new A; return call_user_func([&$a, 'm']);",
        1,
    ),
    "a generator that is never asked": (
        r"function g($o) { $o->a = 2; yield 1; } $o = new \stdClass; $o->a = 1; $g = g($o); return $o->a;",
        1,
    ),
    "a generator takes turns with its loop": (
        "$n = 1; $g = function () use (&$n) { yield $n; yield $n; }; foreach ($g() as $v) { $r[] = $v; $n = 9; }"
        "return $r;",
        [1, 9],
    ),
    "an endless generator that is left": (
        "function g() { for ($i = 0; ; $i++) yield $i; } foreach (g() as $v) if ($v == 3) break; return $v;",
        3,
    ),
    "a generator's keys": (
        "function h() { yield 1; return 7; } function g() { yield 'a' => 1; yield 'a' => 2; yield (yield from h()); }"
        'foreach (g() as $k => $v) $r[] = "$k$v"; return $r;',
        ["a1", "a2", "01", "07"],
    ),
    "a generator does not catch what its loop throws": (
        r"function g() { try { yield 1; } catch (\Exception) {} }"
        r"try { foreach (g() as $v) throw new \Exception; } catch (\Exception) { return 1; } return 2;",
        1,
    ),
    "a generator with no values": ("function g() { return; yield; } return [...g()];", []),
    "an object that is dropped at once": (
        "class A { static $n = 0; function m() { return $this; } function __destruct() { self::$n++; } }"
        "(new A)->m(); $kept = new A; $kept->m(); return A::$n;",
        1,
    ),
    "magic inside the class": (
        "class A { private $d = []; function __set($k, $v) { $this->d[$k] = $v * 2; }"
        "function __get($k) { return $this->d[$k]; } function m() { $this->a = 1; return $this->a; } }"
        "return (new A)->m();",
        2,
    ),
    "magic for a private property": (
        "class A { private $a = 1; function __get($k) { return $this->$k + 1; }"
        "function __set($k, $v) { $this->$k = $v * 10; } } $o = new A; $o->a = 2; return $o->a;",
        21,
    ),
    "__isset and __unset": (
        "class A { public $d = ['a' => 1]; function __isset($k) { return isset($this->d[$k]); }"
        "function __get($k) { return 5; } function __unset($k) { unset($this->d[$k]); } }"
        "$o = new A; $r = [isset($o->a), $o->b ?? 0]; unset($o->a); return [...$r, isset($o->a)];",
        [True, 0, False],
    ),
    "__get without __isset": (
        "class A { function __get($k) { return 5; } } $o = new A; return [isset($o->a), empty($o->a), $o->a ?? 0];",
        [False, True, 5],
    ),
    "an unset property is gone": ("$o = (object) ['a' => 1, 'b' => 2]; unset($o->a); return (array) $o;", {"b": 2}),
    "each closure has its own static variables": (
        "function f() { return function () { static $n = 0; return ++$n; }; } $a = f(); $a(); return [$a(), f()()];",
        [2, 1],
    ),
    "computed names": (
        "class A { static $a = 1; } $n = 'a'; A::$$n = 2; $$n = 3; unset($$n); return [A::$$n, isset($a)];",
        [2, False],
    ),
    "the reference that a loop leaves behind": ("$a = [1, 2]; foreach ($a as &$v) {} $v = 9; return $a;", [1, 9]),
    "a reference into an array that is replaced": (
        "$a = [1]; $r = &$a[0]; $a[1] = 3; $r++; $a = [5]; $r++; return [$a[0], $r];",
        [5, 3],
    ),
    "a reference through f(...)": ("function f(&$x) { $x = 2; } $a = 1; $g = f(...); $g($a); return $a;", 2),
    "a generator's finally when its loop is left": (
        "$a = 0; $g = function () use (&$a) { try { yield 1; } finally { $a = 1; } };"
        "foreach ($g() as $v) break; return $a;",
        1,
    ),
    "private methods": (
        "class A { private function m() { return 1; } function a() { return $this->m(); }"
        "function __call($name, $given) { return 3; } } class B extends A { function m() { return 2; } }"
        "return [(new B)->a(), (new A)->m()];",
        [1, 3],
    ),
    "a return type converts": ("function f(): ?int { return '5'; } return f() === 5;", True),
    "keys with side effects": (
        "$i = 0; $a = [0, [0]]; $a[$i++] += 5; $a[$i++][0] = 6; $a[$i++] = $i; return $a;",
        [5, [6], 3],
    ),
    "a trait's static variables": (
        "trait T { static function m() { static $n = 0; return ++$n; } } class A { use T; } class B { use T; }"
        "A::m(); return B::m();",
        1,
    ),
    "print and casts": ("return [print '', ((object) 5)->scalar];", [1, 5]),
    "a declare block": ("$a = 1; declare(ticks=1) { $a = 2; } return $a;", 2),
    "a function that a condition picks": (
        "if (0) { function f() { return 1; } } else { function f() { return 2; } } return f();",
        2,
    ),
}

# From PHP 8.4 on.
HOOKS = {
    "get": ("class A { public $a { get => 5; } } class B extends A {} return (new B)->a;", 5),
    "set": ("class A { public $a { set => $value * 2; } } $o = new A; $o->a = 2; return $o->a;", 4),
    "both, with bodies": (
        "class A { public $a = 1 { get { return $this->a + 1; } set(int $n) { $this->a = $n * 10; } } }"
        "$o = new A; $first = $o->a; $o->a = 2; return [$first, $o->a];",
        [2, 21],
    ),
    "promoted": ("class A { function __construct(public $a { set => $value + 1; }) {} } return (new A(1))->a;", 2),
}

DOUBTFUL = {
    "a reference in an array": ("$a = 1; $b = [&$a]; $a = 2; $b[0] = 3; return [$a, $b[0]];", [UNKNOWN] * 2),
    "a reference in a list": ("$a = [1]; [&$b] = $a; $b = 2; return $a[0];", UNKNOWN),
    "a reference in a property": ("$o = new stdClass; $a = 1; $o->a = &$a; $o->a = 2; $a = 3; return $o->a;", UNKNOWN),
    "a spread by reference": ("function f(&$a) { $a = 2; } $b = [1]; f(...$b); return $b;", UNKNOWN),
    "a computed variable": ("$a = 1; ${mystery()} = 2; return $a;", {1, UNKNOWN}),
    "a computed global": ("$a = 1; $GLOBALS[mystery()] = 2; return $a;", {1, UNKNOWN}),
    "a computed property": ("$o = (object) ['a' => 1]; $o->{mystery()} = 2; return $o->a;", {1, UNKNOWN}),
    "an array that foreign code may fill": ("$a = [1]; Foreign::fill($a); return $a;", {(1,), UNKNOWN}),
    "but not one that it is asked about": ("$a = [1]; $b = Foreign::size($a); return $a;", [1]),
    "an object that gets away": (
        "class A { private $a = 1; function __construct(readonly int $b) {} function a() { return $this->a; } }"
        "mystery($o = new A(2)); return [$o->a(), $o->b];",
        [{1, UNKNOWN}, 2],
    ),
    "a callback that gets away": ("$a = 1; new Foreign(function () use (&$a) { $a = 2; }); return $a;", {1, UNKNOWN}),
    "a generator that is stepped by hand": (
        "function g($o) { $o->a = 2; yield 1; } $o = (object) ['a' => 1]; return [g($o)->current(), $o->a];",
        [UNKNOWN, {1, 2}],
    ),
    "a yield that may not happen": (
        "function g() { yield 1; if (mystery()) yield 2; } foreach (g() as $v) $a = $v; return $a;",
        {1, 2},
    ),
    "a generator's loop that may be left": (
        "function g() { yield 1; yield 2; } foreach (g() as $v) if (mystery()) return $v; return 3;",
        {1, 2, 3},
    ),
    "an assignment that a throw may skip": (
        "$a = $b = 0; try { $a = 1; mystery(); $b = 1; } catch (Exception) {} return [$a, $b];",
        [1, {0, 1}],
    ),
    "arithmetic that throws": ("try { $a = 1 % 0; } catch (Error) { return 1; } return 2;", {1, 2}),
    "finally after early returns": (
        "function f($o) { try { if (mystery()) return 1; else return 2; } finally { $o->a = 2; } }"
        "f($o = (object) ['a' => 1]); return $o->a;",
        2,
    ),
    "finally after one early return": (
        "function f($o) { try { if (mystery()) return 1; } finally { $o->a = 2; } $o->b = 2; }"
        "f($o = (object) ['a' => 1, 'b' => 1]); return [$o->a, $o->b];",
        [2, {1, 2}],
    ),
    "an object as an array": ("class A { public $a = 1; } return (array) new A;", UNKNOWN),
    "a property that counts unknown rounds": (
        "$o = (object) ['n' => 0]; foreach (mystery() as $item) $o->n++; return $o->n;",
        UNKNOWN,
    ),
    "rival functions": (
        "if (mystery()) { function f() { return 1; } } else { function f() { return 2; } } return f();",
        {1, 2},
    ),
}
ALL = EXACT | HOOKS | DOUBTFUL


@pytest.mark.parametrize("name", ALL)
def test_feature(name):
    code, expected = ALL[name]
    assert evaluate(code) == expected


def test_real_php_agrees():
    assert disagreements([code for code, _ in EXACT.values()]) == []


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("class A { function __destruct() { Route::view('a', 'v'); } } $a = new A;", "destructor"),
        (
            "class A { function __destruct() { Route::view('a', 'v'); } } $f = fn () => new A; $b = [$f()];",
            "destructor",
        ),
        ("goto end; $a = 1; end:", "goto"),
        ("class A { static $a; } A::${mystery()} = 1;", "computed name"),
        ("if (mystery()) { class A {} } else { class A {} }", "which declaration"),
    ],
)
def test_what_is_not_followed_is_a_blind_spot(code, reason):
    (problem,) = Run(code).problems

    assert reason in problem


@pytest.mark.parametrize("name", ALL | CONSTRUCTS)
def test_gaps_and_the_case_of_keywords_decide_nothing(name):
    code, expected = (ALL | CONSTRUCTS)[name]
    dice = random.Random(SEED)
    for _ in range(8):
        run = Run(respelt(f"<?php {code}".encode(), dice))

        assert (readable(run.value), run.problems) == (expected, []), run.source.decode()
