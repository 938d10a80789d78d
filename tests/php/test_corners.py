"""Corners of the language, judged by real PHP. `mystery()` gives back its argument, which we cannot tell."""

import json

from auditor.php.values import Array, OneOf, Unknown
from tests.php.running import Run, disagreements, real

USES = r"use Illuminate\Support\{LazyCollection, Str}; use Closure, Error, Exception, Throwable, TypeError, ValueError;"

EXACT = [
    "function g() { yield 1; return 2; } $g = g(); foreach ($g as $v) {} return $g->getReturn();",
    (
        "class A { public int $n = 0; public ?string $s = null; static float $f = 1; } $a = new A; $a->n = '5'; $a->s"
        " = 5; return [$a->n, $a->s, A::$f];"
    ),
    "class A { static int $n = 0; } A::$n = '5'; return A::$n;",
    (
        "class A { private $p = 'a'; function a() { return $this->p; } } class B extends A { private $p = 'b'; "
        "function b() { return $this->p; } } $b = new B; return [$b->a(), $b->b()];"
    ),
    (
        "enum E: string { case A = 'a'; } try { try { E::from('z'); } catch (Exception) { return 1; } } catch "
        "(ValueError) { return 2; }"
    ),
    (
        "try { match (1) { 2 => 3 }; } catch (\\RuntimeException) { return 1; } catch (\\UnhandledMatchError) { return "
        "2; }"
    ),
    (
        "try { throw new \\LogicException; } catch (\\Illuminate\\Database\\QueryException) { return 1; } catch "
        "(Exception) { return 2; }"
    ),
    "$a = [1]; $o = []; foreach ($a as &$v) { $o[] = $v; if ($v < 3) $a[] = $v + 1; } return $o;",
    "$a = [1, 2, 3]; $o = []; foreach ($a as &$v) { $o[] = $v; unset($a[1]); } return $o;",
    "$a = [1, 2, 3]; foreach ($a as &$v) {} foreach ($a as $v) {} return $a;",
    "$a = [1, 2, 3]; foreach ($a as &$v) {} $o = []; foreach ($a as $v) { $o[] = $v; } return $o;",
    "function f(&$x) {} $a = []; f($a['k']); return $a;",
    "$n = 0; LazyCollection::make([1])->map(function () use (&$n) { $n = 1; }); return $n;",
    "$n = 0; LazyCollection::make(function () use (&$n) { $n = 1; yield 1; }); return $n;",
    (
        "return LazyCollection::make(function () { yield 1; yield 2; })->map(fn ($x) => $x * 2)->filter(fn ($x) => $x"
        " > 2)->values()->all();"
    ),
    "$n = 0; collect([1, 2, 3])->contains(function ($x) use (&$n) { $n++; return $x == 1; }); return $n;",
    "$n = 0; collect([1, 2, 3])->every(function ($x) use (&$n) { $n++; return $x == 2; }); return $n;",
    "trait T { const X = 'a'; const Y = self::Z; } class A { use T; const Z = 'z'; } return [A::X, A::Y];",
    "trait T { public $p = self::Z; } class A { use T; const Z = 'z'; } return (new A)->p;",
    ("trait T { function a() { return 't'; } } trait U { use T { a as b; } } class A { use U; } return (new A)->b();"),
    (
        "trait T { function a() { return 't'; } } trait U { function a() { return 'u'; } } trait V { use T, U { U::a "
        "insteadof T; } } class A { use V; } return (new A)->a();"
    ),
    (
        "trait T { function a() { return 't'; } } trait U { function a() { return 'u'; } } class A { use T, U { U::a "
        "insteadof T; T::a as protected; } } return (new A)->a();"
    ),
    "function f() { return __FUNCTION__ . '|' . __METHOD__; } return f();",
    (
        "class A { const X = 'a'; private static $p = 'p'; } class B { const X = 'b'; function f() { return "
        "Closure::bind(static fn () => self::X, null, A::class)(); } } return (new B)->f();"
    ),
    (
        "class A { const X = 'a'; } class B { const X = 'b'; function f() { return (fn () => self::X)->bindTo(new "
        "A)(); } } return (new B)->f();"
    ),
    (
        "class A { function __call($n, $a) { return 'magic'; } protected function p() { return 'own'; } } return (new"
        " A)->p();"
    ),
    (
        "class A { static function __callStatic($n, $a) { return 'magic'; } protected static function p() { return "
        "'own'; } } return A::p();"
    ),
    (
        "class A { function __call($n, $a) { return 'call'; } static function __callStatic($n, $a) { return 'static';"
        " } function f() { return A::x(); } } return (new A)->f();"
    ),
    "enum E: string { case A = '1'; case B = '01'; } return E::from('01')->name;",
    "class A { private $p = 1; public int $q; } return [isset((new A)->p), (new A)->p ?? 'd', (new A)->q ?? 'e'];",
    (
        "class A implements \\Countable { function count(): int { return 3; } function __toString() { return 's'; } } "
        "return [count(new A), new A instanceof \\Stringable, (new A) . 'x'];"
    ),
    "function f($a, $b = 2, $c = 3) { return func_get_args(); } return f(1, c: 5);",
    "function f(int|float $a, string|array $b, int|null $c) { return [$a, $b, $c]; } return f('5', 5, '7');",
    "function f(int ...$a) { return $a; } return f('1', '2');",
    "function f(string $a) { return is_string($a); } return f(Str::of('a'));",
    (
        "class A { public $n = 0; public $v = 'a'; function me() { $this->n++; return $this; } } $a = new A; "
        "$a->me()->v .= 'b'; $a->me()->l[] = 1; return $a->n;"
    ),
    (
        "class A { public $n = 0; function __set($k, $v) { $this->n++; } function __get($k) { return 1; } function "
        "__isset($k) { return true; } } $a = new A; $a->x ??= 2; return $a->n;"
    ),
    (
        "class A { function __invoke($x) { return $x + 1; } } return [array_map(new A, [1]), collect([1])->map(new "
        "A)->all(), collect([1, -1])->filter(new A)->all(), collect([1, 2])->reject(new A)->all(), value(fn () => 1),"
        " with(1, new A)];"
    ),
    (
        "class A { static function n($x) { return -$x; } } return [collect([1, 2])->sortBy(A::n(...))->all(), "
        "collect([1, 2])->sum([A::class, 'n'])];"
    ),
    "class A { static function n($x) { return $x > 1; } } return [collect([1, 2])->contains([A::class, 'n'])];",
    (
        "class A { static function n($x) { return $x > 1; } } return [collect([1, 2])->every([A::class, 'n']), "
        "collect([1, 2])->keyBy([A::class, 'n'])->all(), collect([1, 2])->first([A::class, 'n'])];"
    ),
    (
        "$o = []; for ($i = 0, $j = 3; $i < $j; $i++, $j--): $o[] = $i; endfor; while (true): break; endwhile; do { "
        "$o[] = 'd'; continue; } while (false); if (0): elseif (1): $o[] = 'e'; else: endif; switch (1): case 1: $o[]"
        " = 's'; endswitch; return $o;"
    ),
    "return [Closure::fromCallable('trim') instanceof Closure, (fn () => 1) instanceof Closure];",
    "return \"\\xc3\\xa9\" === 'é';",
]

IN_DOUBT = [
    "function f(int $n) { return 1; } try { f('x'); return 'a'; } catch (TypeError) { return 'b'; }",
    "function f(array $n) { return 1; } try { f(null); return 'a'; } catch (TypeError) { return 'b'; }",
    "try { str_repeat('a', -1); return 'a'; } catch (ValueError) { return 'b'; }",
    "try { count(null); return 'a'; } catch (Throwable) { return 'b'; }",
    "function f(int $n) { return 1; } try { f([]); return 'a'; } catch (Throwable) { return 'b'; }",
    (
        "class A { function __construct(public readonly int $n) {} } $a = new A(1); try { $a->n = 2; } catch (Error) "
        "{} return $a->n;"
    ),
    "$a = ['k' => 1]; $a[mystery('k')] = 2; return $a['k'];",
    "$a = ['k' => 1]; unset($a[mystery('k')]); return $a['k'] ?? 2;",
    "return ['k' => 1, ...mystery(['k' => 2])]['k'];",
    "return ['k' => 1, mystery('k') => 2]['k'];",
    "return collect(['k' => 1])->put(mystery('k'), 2)->get('k');",
    "return [...mystery(['a']), 'b'][0];",
    "$a = mystery(['a']); $a[] = 'b'; return $a[0];",
    "return array_merge(mystery(['a']), ['b'])[0];",
    "$a = []; array_map(function ($x) use (&$a) { $a[] = 'x'; }, mystery([1, 2])); return count($a);",
    "$a = []; foreach (mystery([1, 2]) as $x) $a[] = 'x'; return count($a);",
    "$c = collect(); foreach (mystery([1, 2]) as $x) $c->push('x'); return $c->count();",
    "$s = null; foreach (mystery([1, 2]) as $x) $s .= 'x'; return $s;",
    "foreach (mystery([1, 2]) as $x) $s = ($s ?? 0) + 1; return $s;",
    (
        "$first = true; $r = 0; foreach (mystery([1, 2]) as $x) { if (!$first) $r = 'later'; $first = false; } return"
        " $r;"
    ),
    ("$seen = null; $r = null; foreach (mystery([1, 2]) as $x) { if ($seen) $r = 'later'; $seen = 'y'; } return $r;"),
    "class A { static $n = 0; } foreach (mystery([1, 2]) as $x) A::$n++; return A::$n;",
    ("$n = 0; preg_replace_callback_array(['/a/' => function () use (&$n) { $n = 1; return ''; }], 'a'); return $n;"),
    "$n = 0; LazyCollection::make([1, 2, 3])->map(function () use (&$n) { $n++; })->take(1)->all(); return $n;",
    (
        "class A { public $n = 1; } return [new A == new A, new A != new A, in_array(new A, [new A]), (object) ['a' "
        "=> 1] == (object) ['a' => 1]];"
    ),
    "function f(bool $a, int $b) { return [$a, $b]; } $u = mystery(1); return f($u ? '1' : '0', $u ? '5' : '6');",
    (
        "class A { public $n = 1; } $a = new A; try { mystery(1); (new \\DateTime('bad')); $a->n = 2; } catch "
        "(Exception) {} return $a->n;"
    ),
    "try { $v = 1; new \\DateTime('bad'); $v = 2; } catch (Exception) {} return $v;",
    "if (mystery(false)) define('QQ', 1); return defined('QQ');",
    "if (mystery(false)) { function zz() { return 1; } } return function_exists(__NAMESPACE__ . '\\zz');",
    "class A { public $p = 1; function __get($n) { return 'magic'; } } $a = new A; unset($a->p); return $a->p;",
    (
        "$first = true; $r = 0; collect(mystery([1, 2]))->each(function () use (&$first, &$r) { if (!$first) $r = "
        "'later'; $first = false; }); return $r;"
    ),
    "$a = ['n' => 0]; foreach (mystery([1, 1]) as $x) $a['n']++; return $a['n'];",
    "$a = ['l' => []]; foreach (mystery([1, 1]) as $x) $a['l'][] = 1; return count($a['l']);",
    "$i = 0; while (mystery($i < 3)) $i++; return $i;",
    "$i = 0; while ($i++ < mystery(3)) {} return $i;",
    "$a = [1, 2, 3]; while (mystery(count($a) > 1)) array_pop($a); return count($a);",
    "function f(...$a) { return count($a); } return f(...mystery([1, 2]));",
    "function f($a, $b = 'd') { return $b; } return f(...mystery([1, 2]));",
    "[$a, $b] = array_reverse(['x', ...mystery(['y'])]); return $a;",
    "return implode(',', [...mystery(['a']), 'b']);",
    "return collect(mystery(['a']))->push('b')->map(fn ($x) => $x)->get(0);",
    "return collect(mystery(['a']))->push('b')->all()[0];",
    "return array_map('trim', [...mystery(['a']), 'b'])[0];",
    (
        "$m = mystery('b'); class A { public $n = 0; function b() { $this->n = 1; } } $a = new A; $a->$m(); return "
        "$a->n;"
    ),
    (
        "$m = mystery(true) ? 'a' : 'b'; class A { public $n = 0; function a() { $this->n = 1; } function b() { "
        "$this->n = 2; } } $a = new A; $a->$m(); return $a->n;"
    ),
    (
        "class A { static $n = 0; static function b() { self::$n = 1; } } $m = mystery(true) ? 'b' : 'c'; A::$m(); "
        "return A::$n;"
    ),
    (
        "class A { static $n = 0; static function b() { self::$n = 1; } } class B { static function b() {} } $c = "
        "mystery(true) ? A::class : B::class; $c::b(); return A::$n;"
    ),
    (
        "class A { static $n = 0; function __construct() { self::$n = 1; } } class B {} $c = mystery(true) ? A::class"
        " : B::class; new $c; return A::$n;"
    ),
    (
        "class A { static $n = 0; } class B { static $n = 0; } $c = mystery(true) ? A::class : B::class; $c::$n = 1; "
        "return A::$n;"
    ),
    ("$a = new \\ArrayObject; $b = new \\ArrayObject; $c = mystery(true) ? $a : $b; $c['k'] = 1; return $a['k'] ?? 0;"),
    "$a = collect(); $c = mystery(true) ? $a : collect(); $c[] = 1; return $a->count();",
    "$a = 1; $b = 2; if (mystery(false)) $r = &$a; else $r = &$b; $r = 5; return [$a, $b];",
    "$a = [1]; $r = 0; if (mystery(true)) $r = &$a[0]; $r = 5; return $a;",
    "$a = 1; if (mystery(false)) $r = &$a; $r = 5; return $a;",
    "$a = 1; try { if (mystery(true)) { $a = 2; throw new Exception; } } catch (Exception) {} return $a;",
    (
        "class A { static $n = 1; } try { if (mystery(true)) { A::$n = 2; throw new Exception; } } catch (Exception) "
        "{} return A::$n;"
    ),
    "$a = 1; try { $a = 2; mystery(1); $a = 3; new \\DateTime('bad'); $a = 4; } catch (Exception) {} return $a;",
    "try { new \\DateTime('bad'); $z = 4; } catch (Exception) {} return $z ?? 0;",
    (
        "class A { public $first = true; public $r = null; } $a = new A; foreach (mystery([1, 2]) as $x) { if "
        "(!$a->first) $a->r = 'later'; $a->first = false; } return $a->r;"
    ),
]


def allows(value, actual):
    if isinstance(value, OneOf):
        return any(allows(option, actual) for option in value.inputs)
    if isinstance(value, Array):
        entries = dict(actual)
        complete = value.rest is not None or list(entries) == list(value.entries)
        return complete and all(allows(item, entries[key]) for key, item in value.entries.items())
    return isinstance(value, Unknown) or value == actual


def test_what_is_modelled_is_exact():
    assert disagreements([USES + script for script in EXACT], laravel=True) == []


def test_what_is_in_doubt_allows_the_real_result():
    scripts = [f"namespace Script{number}; {USES} {script}" for number, script in enumerate(IN_DOUBT)]
    _, *results = real(["function mystery($value) { return $value; }", *scripts], laravel=True)

    judged = zip(scripts, map(json.loads, results), strict=True)
    assert [script for script, actual in judged if not allows(Run(script).value, actual)] == []
