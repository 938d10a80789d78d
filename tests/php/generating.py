"""Random PHP."""

import random

INTEGERS = ["0", "1", "2", "3", "-1", "-2", "7", "10", "-60"]
FLOATS = ["0.0", "1.5", "-2.5", "0.1", "2.675", "1234567.891", "3.0", "0.5"]
WORDS = ["''", "'a'", "'0'", "'api'", "'Api/V1'", "'a,b,,c'", "' 10.0.0.1, ::1 '", "'throttle:60,1'", "'user_id-x y'"]
NUMERALS = ["'1'", "'60'", "'1.5'", "' 7'", "'7 '", "'1e2'", "'007'", "'true'", "'Off'", "'5 apples'"]
SCALARS = [*INTEGERS, *FLOATS, *WORDS, *NUMERALS, "true", "false", "null"]
LISTS = ["[]", "['a']", "['b', 'a', 'b']", "['api', 1, '1']", "[',', 'a']", "[3 => 'a', 'k' => 'api']"]
ARRAYS = [*LISTS, "['a' => 1, 'b' => [1, 2], 5 => null]", "['b' => ['a' => 0, 3], 'a' => 'x']", "[[1], [2, [3]], 0]"]

KINDS = {
    "a": ARRAYS,
    "b": ["true", "false"],
    "c": ["','", "'a'", "'/'", "' '", "'a..c'", "'API'", "'0.'"],
    "f": INTEGERS + FLOATS,
    "i": INTEGERS,
    "k": ["'a'", "'b'", "'k'", "0", "'3'", "5", "'id'"],
    "l": LISTS,
    "m": ["['a' => 'b', 'b' => 'a']", "['a' => '1', 'api' => '2']", "[]"],
    "n": ["0", "1", "2"],
    "p": ["1", "2", "3", "12"],
    "s": [*WORDS, *NUMERALS[:3], "'Über café'", "'a%20b+c'"],
    "v": SCALARS,
    "w": WORDS,
    "x": SCALARS + ARRAYS,
    "A": ["'10.0.0.1'", "'8.8.8.8'", "'127.0.0.1'", "'::1'", "'2606:4700::1'", "'10.0.0.0/8'", "'*'", "'01.2.3.4'"],
    "D": ["''", "'/'", "'a'", "'/a'", "'/a/b.php'", "'a/b/'", "'a//b.tar.gz'", "'.env'", "'../a.'"],
    "F": ["'%s:%s'", "'%d,%5s|'", "'%05d %-6s|'", "'%2$s %1$.2f%%'", "'%+d %.2s'", "'%x'", '"%\'*8.1f"', "'%08.3f'"],
    "I": ["FILTER_VALIDATE_IP"],
    "J": ['\'{"a": [1, 2.5, null], "0": "x"}\', true', "'[1,'", "'\"a\"'", "''", "'true'", "'{}'", "' 12 '"],
    "O": ["FILTER_NULL_ON_FAILURE", "['options' => ['min_range' => 1]]"],
    "P": ["FILTER_FLAG_IPV4", "FILTER_FLAG_IPV6", "FILTER_FLAG_NO_PRIV_RANGE | FILTER_FLAG_NO_RES_RANGE"],
    "R": ["[['id' => 2, 'a' => 'x'], ['id' => 1, 'a' => 'y', 'b' => 0], ['a' => 'x', 'id' => 3]]", "[]"],
    "T": ["FILTER_VALIDATE_BOOLEAN", "FILTER_VALIDATE_INT", "FILTER_VALIDATE_FLOAT"],
    "U": [
        *("'https://u:p@example.test:8443/a?b=1#c'", "'http://localhost'", "'localhost'", "'localhost:8000'", "''"),
        *("'//cdn.test/a'", "'http://'", "'/a?'", "'http://[::1]:80/'", "'mailto:a@b'", "'http://a:b'", "'a.test/b'"),
    ],
    "V": ["'8.2.1'", "'8.10'", "'8.2'", "'8.2.0'", "'11.0.0-rc1'", "'11.0.0'", "'11.0.0-beta'", "'11.x-dev'"],
    "W": [
        "['b', 'a', 'c']",
        "[3, 1, 2, 1]",
        "['b' => 1, 'a' => 2, 'c' => 1]",
        "['10', '9', '1e1']",
        "['v10', 'V9', 'v2']",
    ],
    "X": [
        *(r"'/\s*,\s*/'", r"'#^(\w+):(\d+)(,x)?#'", r"'/(?<n>A)(z)?(p)/i'", r"'~[^a-z$]+~'", r"'/\p{Lu}/u'"),
        *(r"'{\d\z}'", r"'/[[:space:]]|(b)$/D'", r"'/(?<!^)[A-Z]/'"),
    ],
    "Y": ["''", "'-'", "'<$0>'", r"'\1${1}1'", "'$9'"],
}

OPERATORS = "+ - * / % . . == != === !== < <= > >= <=> && || and or xor ?? ?: & | ^ << >> **"
CASTS = ["!", "-", "+", "(int)", "(float)", "(string)", "(bool)", "(array)"]


def calls(signatures, seed, each=12):
    """Names with arguments that fit their signatures."""
    rng = random.Random(seed)
    for signature, names in signatures.items():
        required, _, optional = signature.partition(" ")
        for name in names.split():
            for _ in range(each):
                kinds = required + optional[: rng.randint(0, len(optional))]
                yield name, [rng.choice(KINDS[kind]) for kind in kinds]


class Programs:
    """`conditions` are extra expressions for programs to branch on."""

    def __init__(self, rng, conditions=(), *, exceptions=True):
        self.rng = rng
        self.conditions = conditions
        self.exceptions = exceptions

    def expression(self, depth):
        pick, inner = self.rng.choice, lambda: self.expression(depth - 1)
        if depth == 0:
            return f"({pick([*SCALARS, *SCALARS, *ARRAYS, 'PHP_INT_MAX', '1e25', '1.0e-7'])})"
        forms = [
            *[lambda: f"({inner()} {pick(OPERATORS.split())} {inner()})"] * 4,
            lambda: f"({pick(CASTS)} {inner()})",
            lambda: f"({inner()} ? {inner()} : {inner()})",
            lambda: f"[{pick([key for key in SCALARS if key[0] != '-'])} => {inner()}, {inner()}]",
            lambda: f"(((array) {inner()})[{self.expression(0)}] ?? 'none')",
            lambda: f"({pick(WORDS)}[{pick(INTEGERS)}] ?? 'none')",
            lambda: f"(match ({inner()}) {{ {inner()}, {inner()} => 1, default => {inner()} }})",
            lambda: f"({' '.join(f'{pick(INTEGERS[:4])} {pick(OPERATORS.split())}' for _ in range(3))} 2)",
            *[lambda: self.expression(0)] * 3,
        ]
        return pick(forms)()

    def program(self):
        start = "$a = 1; $b = 2; $list = [1, 2]; $o = new \\stdClass; $o->n = 0; $o->list = [];"
        return f"{start} {self._block(3, 0)} return [$a, $b, $list, $o->n, $o->list];"

    def _block(self, depth, loops):
        return " ".join(self._statement(depth, loops) for _ in range(self.rng.randint(1, 3)))

    def _number(self):
        return self.rng.choice(["$a", "$b", "$o->n", "count($list)", "($list[1] ?? 4)", "1", "2", "3"])

    def _condition(self):
        known = f"{self._number()} {self.rng.choice(['<', '==', '>='])} {self._number()}"
        return self.rng.choice([known, *self.conditions])

    def _statement(self, depth, loops):
        pick, number, condition = self.rng.choice, self._number, self._condition
        place = pick(["$a", "$b", "$o->n"])
        simple = [
            f"{place} {pick(['=', '+=', '-='])} {number()};",
            f"{place}{pick(['++', '--'])};",
            f"{place} = {condition()} ? {number()} : {number()};",
            f"{condition()} {pick(['&&', '||'])} {place} = {number()};",
            f"{pick(['$list', '$o->list'])}[{pick(['', '0', '1'])}] = {number()};",
            f"[$a, $b] = [{number()}, {number()}];",
            "$o->list = $list;",
            f"$r = &{pick(['$list[0]', '$o->n', '$o->list[1]', '$b'])}; $r = {number()}; unset($r);",
            f"foreach ($list as &$r) {{ $r += {number()}; if ({condition()}) break; }} unset($r);",
            "unset($list[0]);",
            f"if ({condition()}) return [$a, $o->n, $list];",
        ]
        if loops:
            simple += [f"if ({condition()}) {pick(['break', 'continue'])} {self.rng.randint(1, loops)};"] * 2
        if depth == 0 or self.rng.random() < 0.4:
            return pick(simple)

        def block(inner_loops=loops):
            return f"{{ {self._block(depth - 1, inner_loops)} }}"

        counter = f"$i{depth}"
        forms = [
            lambda: f"if ({condition()}) {block()}",
            lambda: f"if ({condition()}) {block()} elseif ({condition()}) {block()} else {block()}",
            lambda: f"for ({counter} = 0; {counter} < 2; {counter}++) {block(loops + 1)}",
            lambda: f"{counter} = 0; do {block(loops + 1)} while (++{counter} < 2);",
            lambda: f"foreach ([1, 2] as $b) {block(loops + 1)}",
            lambda: f"switch ({number()}) {{ case 1: {block(0)} case 2: {block(0)} break; default: {block(0)} }}",
            lambda: f"(function () use (&$a, $b, $list, $o, $u, $v) {block(0)})();",
            lambda: (
                f"try {{ {block()} if ($a > 1) throw new \\Exception; {block()} }} catch (\\Exception) {block()} "
                f"finally {{ $o->n++; }}"
            ),
        ]
        return pick(forms if self.exceptions else forms[:-1])()
