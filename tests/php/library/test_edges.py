"""Whatever a built-in function is given, its result and its arguments are right afterwards, or unknown."""

import json

from auditor.php import library
from auditor.php.library.references import BY_REFERENCE
from tests.judge import run_php
from tests.php.generating import KINDS
from tests.php.library.edges import COMPARISONS, arguments, script, signatures, silently_wrong

# The others depend on the running code or on files, and have tests of their own.
GROUPS = "arrays callbacks cursors encodings filters formatting maths patterns strings urls"
ALSO = """
    basename boolval dirname floatval fnmatch gettype intval is_array is_bool is_countable is_float is_int is_integer
    is_iterable is_null is_numeric is_object is_scalar is_string pathinfo strval
"""
NAMES = [name for name, group in library.CATALOGUE.functions.items() if group in GROUPS.split()] + ALSO.split()
ONLY_THE_SIGN_IS_DEFINED = ("strcasecmp", "strcmp", "strncmp")
POOLS = {
    **dict.fromkeys(["uasort.callback", "uksort.callback", "usort.callback"], COMPARISONS),
    "algo": "'md5'|'SHA256'|'crc32b'|'crc32'|'sha3-256'",
    "encoding": "'UTF-8'|'8bit'|null",
    "filter": "257|258|259|275|516",
    "filter_var.options": "0|1|2|4|8|256|4096|FILTER_NULL_ON_FAILURE|['options' => ['default' => 3, 'max_range' => 5]]",
    "filter_var.value": "'0x1A'|'010'|'-0'|' 1 '|'1,000.5'|'yes'|''|null|true|false|1.0|'1e3'|'::1'|'<a>'|[1]|'7'",
    "flags": "0|1|2|3|4|6|8|10|14|16|32|256|1024",
    "fnmatch.pattern": r"'*'|'a*'|'[!a]*'|'?'|'\\a'|'[a-c]b'|'[[:alpha:]]'",
    "format": "|".join(form.replace("|", "") for form in KINDS["F"]) + "|'%-05d'|'%5.1s'|'%.0f'|'%u %b'|'%05s'|'%c'",
    "ip2long.ip": "|".join(KINDS["A"]),
    "json": """'{"a": {"b": [1]}, "": 1}'|'[[1]]'|'1e2'|'-0'|'12345678901234567890'|'nul'|'TRUE'|''|'"\\u00e9"'""",
    "operator": "'<'|'ge'|'=='|'ne'|null",
    "pattern": r"""'/a/'|'/(a)(x)?/i'|'//'|'/./'|'/./u'|'/\W*/'|'/^/m'|'/(?<n>b)/'|'/\b/'|'/a+?/U'|'/\h/'""",
    "preg_replace_callback.callback": "fn ($m) => count($m) . $m[0]",
    "url": "|".join(KINDS["U"]) + "|'a:1'|'//a:0'|'?a#'|'http:///a'|'/a:80'",
    "version1": "|".join(KINDS["V"]) + "|''|'1'|'v1.0'",
    "version2": "|".join(KINDS["V"]) + "|''|'1.0pl1'",
}


def test_awkward_arguments():
    scripts = [
        script(name, given)
        for name, parameters in signatures(NAMES).items()
        if name not in ONLY_THE_SIGN_IS_DEFINED
        for given in arguments(name, parameters, POOLS)
    ]
    assert silently_wrong(scripts) == []


def test_the_table_of_references_is_that_of_php():
    names = json.loads(run_php("<?php echo json_encode(get_defined_functions()['internal']);"))
    installed = signatures([name for name in names if name in BY_REFERENCE or name in library.CATALOGUE.functions])
    expected = {
        name: ",".join(
            f"{position}{'...' if variadic else parameter}"
            for position, (parameter, _, _, variadic, by_reference) in enumerate(parameters)
            if by_reference
        )
        for name, parameters in installed.items()
        if library.CATALOGUE.functions.get(name) != "cursors" and name != "extract"
    }
    assert {name: BY_REFERENCE.get(name, "") for name in expected} == expected
