"""The language, construct by construct. Real PHP confirms each expected value that it still can."""

import pytest

from tests.php.running import THROWN, Run, disagreements, evaluate

CONSTRUCTS = {
    "inheritance": (
        """abstract class A { protected $n = 1; function get() { return $this->n . static::tag() . self::tag(); }
               static function tag() { return 'a'; } }
           class B extends A { protected $n = 2; static function tag() { return 'b' . parent::tag(); } }
           return (new B)->get();""",
        "2baa",
    ),
    "late static binding": (
        """class A { const X = 1; static function make() { return new static; } function x() { return static::X; } }
           class B extends A { const X = self::Y + 1; const Y = 4; } return B::make()->x();""",
        5,
    ),
    "promotion and named arguments": (
        "class A { function __construct(public int $a = 1, private ?int $b = 2) {} function b() { return $this->b; } }"
        "$o = new A(b: 5); return [$o->a, $o->b()];",
        [1, 5],
    ),
    "new in a default": ("class A { public $n = 3; } function f($a = new A) { return $a->n; } return f();", 3),
    "static properties": (
        "class A { static $all = []; } class B extends A {} B::$all[] = 1; A::$all['k'] = 2; return B::$all;",
        {0: 1, "k": 2},
    ),
    "interface constants": ("interface I { const N = 7; } class A implements I {} $a = new A; return $a::N;", 7),
    "instanceof": (
        "interface I {} interface J extends I {} class A implements J {} class B {} $name = B::class;"
        "return [new A instanceof I, new A instanceof $name, !new B instanceof A, null instanceof A];",
        [True, False, True, False],
    ),
    "traits": (
        """trait T { public $n = 1; function who() { return 'T'; } static function s() { return self::K; } }
           trait U { function who() { return 'U'; } }
           class A { const K = 9; use T, U { U::who insteadof T; T::who as protected other; }
               function both() { return $this->who() . $this->other() . $this->n; } }
           return [(new A)->both(), A::s()];""",
        ["UT1", 9],
    ),
    "cases that are named before they are listed": (
        """enum E: int { case A = 1; case B = self::C->value + 1; case C = 3; }
           return [E::B->value, E::C === E::cases()[2], array_column(E::cases(), 'name')];""",
        [4, True, ["A", "B", "C"]],
    ),
    "enums": (
        """enum E: string { case A = 'a'; case B = 'b'; const FIRST = self::A;
               function limit(): int { return match ($this) { self::A => 5, self::B => 9 }; } }
           return [E::from('b')->limit(), E::tryFrom('x'), E::FIRST->name, count(E::cases()), E::A === E::FIRST,
               E::A instanceof \\BackedEnum, array_column(E::cases(), 'value')];""",
        [9, None, "A", 2, True, True, ["a", "b"]],
    ),
    "anonymous classes": (
        "class A { function __construct(public $n) {} }"
        "$o = new class(4) extends A { function f() { return $this->n; } };"
        "return $o->f();",
        4,
    ),
    "magic": (
        """class A { function __get($n) { return "get $n"; } function __call($n, $a) { return $n . $a[0]; }
               static function __callStatic($n, $a) { return "static $n"; } function __invoke($x) { return $x + 1; }
               function __toString() { return 'text'; } }
           $a = new A; return [$a->x, $a->go(1), A::run(), $a(1), "<$a>"];""",
        ["get x", "go1", "static run", 2, "<text>"],
    ),
    "a magic setter": (
        "class A { public $all = []; function __set($n, $v) { $this->all[$n] = $v; } } $a = new A; $a->x = 1;"
        "return $a->all;",
        {"x": 1},
    ),
    "named arguments reach magic and variadics": (
        "class A { function __call($n, $a) { return $a; } } function f($a, ...$b) { return $b; }"
        "return [(new A)->go(1, by: 2), f(a: 1, c: 3)];",
        [{0: 1, "by": 2}, {"c": 3}],
    ),
    "scalar parameter types": (
        "function f(int $a, ?string $b, bool $c, float $d) { return [$a, $b, $c, $d]; } return f('60', 1, '0', 2);",
        [60, "1", False, 2.0],
    ),
    "clone": (
        "class A { public $n = 1; public $copies = 0; function __clone() { $this->copies++; } }"
        "$a = new A; $b = clone $a; $b->n = 2; return [$a->n, $b->n, $a->copies, $b->copies];",
        [1, 2, 0, 1],
    ),
    "nullsafe": ("$a = null; return [$a?->b->c(), $a?->b ?? 'none'];", [None, "none"]),
    "closures": (
        "$n = 1; $by = function () use ($n) { return $n; }; $ref = function () use (&$n) { return ++$n; };"
        "$arrow = fn ($x) => fn () => $x + $n; $n = 10; return [$by(), $ref(), $arrow(5)(), $n];",
        [1, 11, 6, 11],
    ),
    "a closure that calls itself": (
        "$f = function ($n) use (&$f) { return $n ? $n * $f($n - 1) : 1; }; return $f(5);",
        120,
    ),
    "binding": (
        "class A { private $n = 3; } $f = function () { return $this->n; };"
        "return [$f->call(new A), \\Closure::bind($f, new A, A::class)()];",
        [3, 3],
    ),
    "callables": (
        """class A { static function s($x) { return "s$x"; } function m($x) { return "m$x"; } }
           $up = strtoupper(...); $m = 'm';
           return [$up('a'), [new A, 'm'](1), (A::class . '::s')(2), A::s(...)(3), (new A)->$m(4), (new A)->{'m'}(5),
               call_user_func([A::class, 's'], 6), call_user_func_array([new A, 'm'], ['x' => 7])];""",
        ["A", "m1", "s2", "s3", "m4", "m5", "s6", "m7"],
    ),
    "variadics": (
        "function f($a, ...$b) { $a++; return [$b, func_get_args(), func_num_args()]; } return f(...[1, 2], ...[3]);",
        [[2, 3], [2, 2, 3], 3],
    ),
    "arrays are copied": (
        "$a = [1]; $a[] = 2; $b = $a; $b[] = 3; function f($x) { $x[0] = 9; } f($a); return [$a, $b];",
        [[1, 2], [1, 2, 3]],
    ),
    "an index is not used twice": (
        "$a = [0 => 'a', 5 => 'b'] + []; unset($a[5]); $a[] = 'c'; return $a;",
        {0: "a", 6: "c"},
    ),
    "by-reference arguments": (
        "function add(array &$list) { $list[] = 1; } $o = new \\stdClass; $o->a = ['k' => []];"
        "add($o->a['k']); return $o->a;",
        {"k": [1]},
    ),
    "references into arrays": (
        "$tree = []; $at = &$tree; foreach (['a', 'b'] as $key) { $at = &$at[$key]; } $at = 1; return $tree;",
        {"a": {"b": 1}},
    ),
    "references to properties": (
        "class A { public $groups = ['api' => ['a']]; static $n = 1; } $o = new A;"
        "$api = &$o->groups['api']; $api[] = 'b'; $n = &A::$n; $n++; return [$o->groups, A::$n];",
        [{"api": ["a", "b"]}, 2],
    ),
    "foreach by reference": (
        "$a = [1, 2, 3]; foreach ($a as &$v) { $v *= 2; if ($v > 2) break; } return $a;",
        [2, 4, 3],
    ),
    "destructuring": (
        "[, $b, [$c]] = [1, 2, [3]]; ['k' => $d] = ['k' => 4]; list($e, list(, $f)) = [5, [0, 6]];"
        "foreach ([['x' => 7]] as $i => ['x' => $g]) {} return [$b, $c, $d, $e, $f, $g];",
        [2, 3, 4, 5, 6, 7],
    ),
    "static variables": ("function f() { static $n = 0, $unused; return ++$n; } f(); return f();", 2),
    "variable variables": ("$name = 'a'; $$name = 1; ${'b'} = 2; return [$a, ${'b'}, $$name];", [1, 2, 1]),
    "compact and extract": ("extract(['a' => 1, 'b' => 2]); return compact('a', ['b']);", {"a": 1, "b": 2}),
    "isset and empty": (
        "$a = ['k' => null, 'z' => 0]; $a['n'] ??= 3;"
        "return [isset($a['k']), isset($a['z'], $a['n']), isset($no['x']), empty($a['z']), empty($no)];",
        [False, True, False, True, True],
    ),
    "alternative syntax": (
        "$n = 0; for ($i = 0; $i < 2; $i++): $n++; $n++; endfor; while ($n < 5): $n++; endwhile;"
        "foreach ([1] as $v): $n += $v; endforeach; switch ($n): case 6: $n++; endswitch;"
        "if ($n < 7): return 'a'; elseif ($n < 8): return 'b'; else: return 'c'; endif;",
        "b",
    ),
    "else if": ("if (0) return 1; else if (0) return 2; else return 3;", 3),
    "switch falls through": (
        "$r = ''; switch ('2') { default: $r .= 'd'; case 1: $r .= '1'; case 2: $r .= '2'; case 3: $r .= '3'; break;"
        "case 4: $r .= '4'; } return $r;",
        "23",
    ),
    "match is strict": ("return match ('1') { 1 => 'number', 'x', '1' => 'text' };", "text"),
    "exceptions": (
        """class Mine extends \\RuntimeException {} $log = [];
           try { try { throw new Mine('why', 4); } catch (\\LogicException) { $log[] = 'no';
           } finally { $log[] = 'f'; } }
           catch (\\TypeError | \\RuntimeException $e) { $log[] = $e->getMessage() . $e->getCode(); } return $log;""",
        ["f", "why4"],
    ),
    "an Error is no Exception": (
        "try { throw new \\TypeError; } catch (\\Exception) { return 1; } catch (\\Throwable) { return 2; }",
        2,
    ),
    "an uncaught exception": ("$a = null ?? throw new \\Exception; return 1;", THROWN),
    "generators": (
        "function g() { yield 1; yield from [2]; yield 'k' => 3; } foreach (g() as $v) $all[] = $v; return $all;",
        [1, 2, 3],
    ),
    "interpolation": (
        """$a = ['k' => 'v', 1 => 'one']; $o = (object) ['p' => 'q']; $s = 's';
           return "$s {$s} ${s} $a[k] $a[1] {$a['k']} $o->p {$o->p}x \\$s \\{$s} \\x41\\101\\u{e9}\\t\\q";""",
        "s s s v one v q qx $s \\{s} AAé\t\\q",
    ),
    "single quotes": (r"return 'a\'b\\c\d$e';", r"a'b\c\d$e"),
    "heredoc": ('$n = 5; return <<<LUA\n    a "{$n}"\n\n      $n\\tb\n    LUA;', 'a "5"\n\n  5\tb'),
    "heredoc with CRLF": ("return <<<A\r\n  x\r\n  y\r\n  A;", "x\r\ny"),
    "nowdoc": ("return [<<<'A'\n  $n\\t\n  A, <<<B\nB];", ["$n\\t", ""]),
    "numbers": (
        "return [0x1F, 0b11, 017, 0o17, 1_000, 1e3, .5, 7 <=> 2, -7 % 3, 2 ** 3 ** 2];",
        [31, 3, 15, 15, 1000, 1e3, 0.5, 1, -1, 512],
    ),
    "precedence": (
        "$a = true and false; $b = !$c = 0;"
        "return [$a, $b, -2 ** 2, 'n' . 1 + 2 . '', null ?? 0 ?: 5, (int) '5' . 'x'];",
        [True, True, -4, "n3", 5, "5x"],
    ),
    "constants": (
        "const A = 2, B = A * 3; define(__NAMESPACE__ . '\\\\C', B + 1); return [B, C, defined('PHP_EOL')];",
        [6, 7, True],
    ),
    "upper case": (
        "CLASS A { STATIC FUNCTION Go() { RETURN ARRAY(TRUE, NULL, (INT) '1');} } IF (!EMPTY(1) AND 1) RETURN a::GO();",
        [True, None, 1],
    ),
    "comments anywhere": (
        "function /* a */ f(/* b */ $x /* c */) { return /* d */ $x; } # e\n"
        "return /* f */ [/* g */ 'k' /* h */ => /* i */ f(/* j */ x: /* k */ 1 /* l */), // m\n ... /* n */ [2]];",
        {"k": 1, 0: 2},
    ),
    "leaving PHP": ("$a = 1 ?><?php return $a ?>", 1),
    "questions about classes": (
        """interface I {} trait T {} class A implements I { use T; public $p; function m() {} } class B extends A {}
           return [class_exists(A::class), class_exists(I::class), interface_exists(I::class), trait_exists(T::class),
               method_exists(B::class, 'M'), method_exists(new B, 'x'), property_exists(B::class, 'p'),
               is_subclass_of(B::class, I::class), is_subclass_of(A::class, A::class), is_a(B::class, A::class, true),
               get_parent_class(new B) === A::class, (new \\ReflectionClass(new B))->getShortName(),
               is_callable([new B, 'm']), class_exists('Nowhere')];""",
        [True, False, True, True, True, False, True, True, False, True, True, "B", True, False],
    ),
    "callbacks": (
        """$a = ['b' => 2, 'a' => 1]; uasort($a, fn ($x, $y) => $x <=> $y);
           array_walk($a, function (&$v, $k) { $v .= $k; });
           return [$a, array_map(null, [1], [2]), array_filter($a, fn ($k) => $k > 'a', ARRAY_FILTER_USE_KEY),
               array_reduce([1, 2],
               fn ($c, $v) => $c + $v), preg_replace_callback('/\\d/', fn ($m) => $m[0] * 2, 'a4')];""",
        [{"a": "1a", "b": "2b"}, [[1, 2]], {"b": "2b"}, 3, "a8"],
    ),
}

# PHP 8.2 cannot confirm these: most are too old or too new for it.
OTHER_RELEASES = {
    "var and braces": (
        "class A { var $s = 'abc'; } $o = new A; $s = $o->s; return array($s{0}, $o->s{1});",
        ["a", "b"],
    ),
    "a class named Enum": ("class Enum { const A = 1; } class B extends Enum {} return Enum::A + B::A;", 2),
    "a class named Match": ("class Match { static function go() { return 1; } } return Match::go();", 1),
    "a backing type in capitals": ("enum A: String { case B = 'b'; } return A::B->value;", "b"),
    "gaps before a group of imports": (r"use App\Models /* all */ \ { User }; return User::class;", r"App\Models\User"),
    "the pipe": ("return ' a ' |> trim(...) |> strtoupper(...);", "A"),
    "typed constants": ("class A { const int N = 1; } $name = 'N'; return [A::N, A::{$name}];", [1, 1]),
    "new without brackets": ("class A { function f() { return 1; } } return new A()->f();", 1),
    "array_any and array_all": (
        "return [array_any([0, 1], fn ($n) => $n), array_all([0, 1], fn ($n) => $n)];",
        [True, False],
    ),
    "globals": (
        "function f() { $GLOBALS['a']['k'] = 1; global $b; $b = 2; } f(); return [$a, $GLOBALS['b'] ?? 0];",
        [{"k": 1}, 2],
    ),
    "implode with the glue last": ("return implode(['a', 'b'], ',');", "a,b"),
}


@pytest.mark.parametrize("name", [*CONSTRUCTS, *OTHER_RELEASES])
def test_construct(name):
    code, expected = (CONSTRUCTS | OTHER_RELEASES)[name]
    assert repr(evaluate(code)) == repr(expected)


def test_real_php_agrees():
    assert disagreements([code for code, _ in CONSTRUCTS.values()]) == []


def test_names_resolve_through_namespaces_and_imports():
    code = r"""
        namespace Lib { const N = 1; function f() { return __FUNCTION__; } class A {} }
        namespace App\Http {
            use Lib\{A, B as Other, function f, const N}; use Lib as L;
            return [A::class, Other::class, L\C::class, D::class, \E::class, namespace\F::class, N, L\N, f() != ''];
        }"""
    assert evaluate(code) == ["Lib\\A", "Lib\\B", "Lib\\C", "App\\Http\\D", "E", "App\\Http\\F", 1, 1, True]


@pytest.mark.parametrize("opening", [b"\xef\xbb\xbf<?php ", b"<? ", b"<?PHP\r\n", b"#!/bin/php\n<?php /* caf\xe9 */"])
def test_a_file_as_editors_save_it(opening):
    run = Run(opening + b"declare(strict_types=1); return 1 + 1; ?>\n")
    assert (run.value, run.problems) == (2, [])


def test_includes_share_variables_and_return_values(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/a.php").write_text("<?php $count++; return [basename(__DIR__), require __DIR__.'/../b.php'];")
    (tmp_path / "b.php").write_text("<?php function declared() { return basename(__FILE__); }")
    code = """$count = 0; $first = require __DIR__ . '/parts/a.php'; require_once 'parts/a.php';
              return [$first, $count, declared(), include 'absent.php'];"""
    assert evaluate(code, tmp_path) == [["parts", 1], 1, "b.php", False]


def test_a_syntax_error_costs_only_its_statement():
    run = Run("$a = 1;\nfunction unused() { $b = = 2; }\n$a += 1;\nreturn $a;")
    assert (run.value, run.problems) == (2, ["This is not PHP that we can parse."])
    assert not any(problem.fatal for problem in run.vm.problems.values())


def test_exit_is_not_caught():
    assert evaluate("try { false or die('stop'); } catch (\\Throwable $e) {} return 1;") == THROWN
