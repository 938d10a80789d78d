"""Generated expressions, programs and calls give the same value here and in real PHP."""

import json
import random

from auditor.php import library
from auditor.php.values import Array, OneOf, Unknown
from tests.php.generating import Programs, calls
from tests.php.running import SEED, Run, disagreements, real

# Each letter is a kind of argument in `generating.KINDS`; those after a space are optional.
SIGNATURES = {
    "s": """
        addslashes base64_encode bin2hex crc32 ctype_alnum ctype_alpha ctype_digit lcfirst md5 mb_strlen mb_strtolower
        mb_strtoupper ord rawurldecode rawurlencode sha1 strlen strtolower strtoupper ucfirst ucwords urldecode
        urlencode preg_quote str_getcsv
    """,
    "s c": "chop ltrim rtrim trim ucwords",
    "wc": "addcslashes hash_equals",
    "sc": "mb_strpos str_contains str_ends_with str_starts_with strrchr strrpos strtok substr_count",
    "ww": "0<=>strcasecmp 0<=>strcmp",  # only the sign is defined
    "sc n": "stripos strpos",
    "sc b": "stristr strstr",
    "wi i": "substr",
    "si i": "mb_substr",
    "wwi i": "substr_replace",
    "w": "strrev",
    "w p": "str_split",
    "sn": "str_repeat",
    "sp cn": "str_pad",
    "cs i": "explode",
    "cl": "implode join",
    "ccs": "str_ireplace str_replace",
    "lll": "str_replace",
    "lcs": "str_replace",
    "wcc": "strtr",
    "sm": "strtr",
    "Ffw": "sprintf",
    "VV": "version_compare",
    "f": "abs ceil floor",
    "f n": "number_format round",
    "ip": "fmod intdiv pow",
    "ff f": "max min",
    "ii p": "range",
    "x": """
        boolval gettype is_array is_bool is_countable is_float is_int is_iterable is_null is_numeric is_object is_scalar
        is_string json_encode
    """,
    "v": "floatval intval strval",
    "a": "array_is_list array_key_first array_key_last array_keys array_values count array_filter",
    "a b": "array_change_key_case array_reverse",
    "aa a": "array_diff_key array_intersect_key array_merge array_replace",
    "aa": "array_merge_recursive array_replace_recursive",
    "l": "array_flip array_unique",
    "ll": "array_combine array_diff array_intersect",
    "lv": "array_fill_keys",
    "npv": "array_fill",
    "aiv": "array_pad",
    "ai ib": "array_slice",
    "ap b": "array_chunk",
    "Rk k": "array_column",
    "va b": "array_search in_array",
    "ka": "array_key_exists",
    "vT O": "filter_var",
    "AI P": "filter_var",
    "A": "ip2long",
    "U n": "parse_url",
    "J": "json_decode",
    "Xs": "preg_match preg_match_all",
    "XYs p": "preg_replace",
    "Xs nn": "preg_split",
    "Xl": "preg_grep",
    "D": "basename pathinfo",
    "D p": "dirname",
}
BY_REFERENCE = {
    "a": "array_pop array_shift end reset",
    "av v": "array_push array_unshift",
    "ai il": "array_splice",
    "W": "arsort asort krsort ksort natcasesort natsort rsort sort",
}


def test_expressions():
    programs = Programs(random.Random(SEED))
    assert disagreements([f"return {programs.expression(3)};" for _ in range(1500)], may_be_rejected=True) == []


def test_programs():
    programs = Programs(random.Random(SEED))
    assert disagreements([f"$u = $v = 0; {programs.program()}" for _ in range(300)]) == []


def test_built_in_functions():
    scripts = [f"return {name}({', '.join(given)});" for name, given in calls(SIGNATURES, SEED)]
    scripts += [
        f"$a = {first}; $result = {name}({', '.join(['$a', *others])}); return [$result, $a];"
        for name, (first, *others) in calls(BY_REFERENCE, SEED)
    ]
    scripts += [
        f"{name}({', '.join(given)}, $found); return $found;" for name, given in calls({"Xs": "preg_match"}, SEED, 60)
    ]
    assert disagreements(scripts, may_be_rejected=True) == []


def test_every_listed_member_exists():
    assert all(library.function(name) for name in library.CATALOGUE.functions)
    assert all(library.model(name) for name in library.CATALOGUE.classes)


def test_every_real_outcome_of_unknown_conditions_is_among_our_possibilities():
    programs = Programs(
        random.Random(SEED), conditions=["$u", "$v", "!$u", "($v && $a < 2)", "$a", "(!$b || $u)"], exceptions=False
    )
    bodies = [programs.program() for _ in range(300)]
    settings = ["$u = 0; $v = 0;", "$u = 0; $v = 1;", "$u = 1; $v = 0;", "$u = 1; $v = 1;"]
    outcomes = iter(real([f"{setting} {body}" for body in bodies for setting in settings]))
    missed = []
    for body in bodies:
        run = Run(f"$u = mystery(); $v = mystery(); {body}")
        expected = [json.loads(next(outcomes)) for _ in settings]
        if run.problems or not all(allows(run.value, outcome) for outcome in expected):
            missed.append(body)

    assert min(missed, key=len, default=None) is None


def allows(value, outcome):
    if isinstance(value, OneOf):
        return any(allows(option, outcome) for option in value.inputs)
    if not isinstance(value, Array):
        return isinstance(value, Unknown) or value == outcome
    if value.rest is not None:  # its known entries keep their order, but their indexes may be off
        return isinstance(outcome, list)
    if not isinstance(outcome, list) or len(value.entries) != len(outcome):
        return False
    return all(key in dict(outcome) and allows(item, dict(outcome)[key]) for key, item in value.entries.items())
