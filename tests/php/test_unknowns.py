"""What becomes of values and conditions that cannot be told. `$u` and `$v` are unknown."""

import pytest

from auditor.php.values import Unknown
from tests.php.running import THROWN, UNKNOWN, Run, evaluate

GIVEN = "use Illuminate\\Support\\{Arr, Str}; $u = mystery(); $v = mystery(); "

CASES = {
    "both arms": ("if ($u) { $a = 1; } else { $a = 2; } return $a;", {1, 2}),
    "arms that agree": ("if ($u) { $a = 1; } else { $a = 1; } return $a;", 1),
    "an early return": ("function f($u) { if ($u) return 1; return 2; } return f($u);", {1, 2}),
    "a write after an early return": (
        "function f($u, $o) { $o->a = 1; if ($u) return; $o->a = 2; } f($u, $o = new stdClass); return $o->a;",
        {1, 2},
    ),
    "one arm does not see the other's writes": (
        "$o = new stdClass; $o->a = 0; if ($u) { $o->a = 1; $b = 0; } else { $b = $o->a; } return $b;",
        0,
    ),
    "an object that one arm makes": (
        "class A { public $n = 0; } if ($u) { $o = new A; $o->n = 1; return $o->n; } return 1;",
        1,
    ),
    "a static property": ("class A { static $n = 0; } if ($u) A::$n = 1; return A::$n;", {0, 1}),
    "a variable that one arm shares": (
        "$a = 0; if ($u) { $r = &$a; $r = 1; } else { $a = 2; } return $a;",
        {0, 1, 2},
    ),
    "the same condition again": ("if ($u) { return $u ? 1 : 2; } return !$u ? 1 : 3;", 1),
    "a test rules alternatives out": ("$a = $u ? 'a' : null; if ($a && $v) return $a; return 1;", {"a", 1}),
    "so does an early return": ("$a = $u ? 0 : null; if ($a === null || $v) return 1; return $a;", {0, 1}),
    "so does isset": ("$a = $u ? 0 : null; return isset($a) ? $a : [$a][0] ?? 1;", {0, 1}),
    "but not after a test that says nothing": ("$a = $u ? 1 : 0; if ($a && $v) return 1; return $a;", {0, 1}),
    "an arm that throws": ("$a = 1; if ($u) { $a = 2; throw new Exception; } return $a;", 1),
    "all arms throw": ("if ($u) { throw new Exception; } else { exit; } return 1;", THROWN),
    "a throw that may be caught": (
        "try { if ($u) throw new Exception; } catch (Exception) { return 2; } return 1;",
        {1, 2},
    ),
    "unfollowed code may throw": ("try { mystery(); return 1; } catch (Exception) { return 2; }", {1, 2}),
    "followed code does not": ("try { strlen('a'); return 1; } catch (Exception) { return 2; }", 1),
    "match": ("return match ($u) { 1 => 'a', 2 => 'b' };", {"a", "b"}),
    "switch": ("switch ($u) { case 1: $a = 1; break; default: $a = 2; } return $a;", {1, 2}),
    "a loop over something unknown": ("$n = 0; foreach ($u as $item) $n++; return $n;", UNKNOWN),
    "a loop that may stop": ("foreach ([1, 2] as $n) { if ($u) break; } return $n;", {1, 2}),
    "a yield that may not happen": ("function g($u) { yield 1; if ($u) yield 2; } return [...g($u)];", [1, ...]),
    "short circuits": ("return [$u && false, $u || true, false && $u];", [False, True, False]),
    "a string with holes": ("return 'throttle:' . $u . \",$v\";", "throttle:?,?"),
    "a string with holes is not null": ('return "a$u" ?? 1;', "a?"),
    "alternatives are joined": ("return 'n' . ($u ? 1 : 2) . ($v ? 'a' : 'b');", {"n1a", "n1b", "n2a", "n2b"}),
    "many alternatives stay holes": ("$a = $u ? 1 : 2; return implode('', array_fill(0, 30, $a));", "?" * 30),
    "spreading": ("return ['a', ...$u];", ["a", ...]),
    "a function of alternatives": ("return strtoupper($u ? 'a' : 'b');", {"A", "B"}),
    "a by-reference argument with alternatives": (
        "$a = $u ? [1] : [2]; array_push($a, 3); return $a;",
        {(1, 3), (2, 3)},
    ),
    "sprintf": ("return sprintf('%s|%d|%s', 'a', $u, $v);", "a|?|?"),
    "implode": ("return implode(':', ['login', $u]);", "login:?"),
    "merging": ("return array_merge(['a'], $u);", ["a", ...]),
    "mapping": ("return array_map('strtoupper', ['a', ...$u]);", ["A", ...]),
    "filtering": ("return array_values(array_filter(['a', $u ? 'b' : null]));", {("a", "b"), ("a",)}),
    "finding": ("return [in_array('a', ['a', $u]), in_array('b', ['a', $u]), count([$u])];", [True, UNKNOWN, 1]),
    "popping": ("$a = ['a', ...$u]; array_pop($a); return $a;", UNKNOWN),
    "sorting": ("$a = [2, $u]; sort($a); return $a;", [...]),
    "an argument that is written by reference": ("$a = []; parse_str($u, $a); return $a;", UNKNOWN),
    "captures": ("preg_match('/a/', $u, $found); return $found[0] ?? 1;", {UNKNOWN, 1}),
    "a part of an unknown URL may be null": ("return parse_url($u, PHP_URL_HOST) ?? 'a';", {UNKNOWN, "a"}),
    "an argument that is not modelled": ("return array_keys(['a' => 1], 2);", UNKNOWN),
    "a member that a foreign parent may have": (
        "class A extends Foreign { function m() {} } return [method_exists('A', 'm'), method_exists('A', 'x')];",
        [True, UNKNOWN],
    ),
    "a web request": ("return [PHP_SAPI === 'cli', php_sapi_name() === 'cli', defined('STDIN')];", [False] * 3),
    "each over something unknown": (
        "$a = 1; collect($u)->filter()->each(function () use (&$a) { $a = 2; }); return $a;",
        {UNKNOWN, 2},
    ),
    "a collection of alternatives": (
        "foreach (collect($u ? ['a'] : ['b'])->map(fn ($s) => \"$s!\") as $s) return $s;",
        {"a!", "b!"},
    ),
    "when": ("return collect([1])->when($u, fn ($c) => $c->push(2))->all();", {(1, 2), (1,)}),
    "rescue": ("return rescue(fn () => mystery() ? 1 : 1, 2);", {1, 2}),
    "a method that is not modelled": ("return [collect([1])->shuffle(), Str::random()];", [UNKNOWN, UNKNOWN]),
    "a fluent string": ("return (string) Str::of($u)->prepend('a:');", "a:?"),
}


@pytest.mark.parametrize("name", CASES)
def test_unknown(name):
    code, expected = CASES[name]
    assert evaluate(GIVEN + code) == expected


@pytest.mark.parametrize(
    "key",
    [
        "sha1($u)",
        "hash('xxh128', 'login' . strtolower(trim($u)))",
        "md5(json_encode(['a' => $u]))",
        "Str::transliterate(Str::lower($u) . '|')",
        "Str::of($u)->lower()->slug()->value()",
        "implode('|', array_map('trim', [$u]))",
        "bin2hex(substr(inet_pton($u), 0, 8))",
        "sprintf('%05d', $u)",
        "current(explode(',', $u))",
        "optional($u, fn ($x) => crc32($x))",
    ],
)
def test_a_key_keeps_its_unknown_parts(key):
    part, value = Run(f"{GIVEN} return [$u, {key}];").value.values()

    def holds(whole):
        inner = whole.inputs if isinstance(whole, Unknown) else getattr(whole, "values", tuple)()
        return whole is part or any(map(holds, inner))

    assert holds(value)


def test_a_string_keeps_the_places_it_came_from():
    run = Run("$listed = '10.0.0.1, 10.0.0.2'; return array_map('trim', explode(',', $listed))[1] . '/32';")

    assert run.value == "10.0.0.2/32"
    assert run.text(run.value.origin[0]) == "'10.0.0.1, 10.0.0.2'"
    assert "explode(',', $listed)" in map(run.text, run.value.origin)
