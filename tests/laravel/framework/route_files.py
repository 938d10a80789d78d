"""Random route files that use the router's public surface."""

import itertools

CONTROLLERS = r"App\Http\Controllers"
AUTHENTICATE = r"Illuminate\Auth\Middleware\Authenticate"
THROTTLE = r"Illuminate\Routing\Middleware\ThrottleRequests"
BINDINGS = r"Illuminate\Routing\Middleware\SubstituteBindings"
CLASSES = [AUTHENTICATE, THROTTLE, BINDINGS, *(rf"App\Http\Middleware\{n}" for n in ("Plain", "Other", "Gate", "Slow"))]
MIDDLEWARE = [
    *CLASSES,
    *("throttle:5,1", "throttle:60,1", "throttle", "throttle:api", "slow:3", "plain", "plain:0", "gate:web"),
    *("inner", "outer", "nobody-defines-this", f"{THROTTLE}:5,1"),
]
WORDS = ["users", "news", "photo-albums", "categories", "people", "statuses", "addresses", "v1", "admin"]
ACTIONS = ["index", "create", "store", "show", "edit", "update", "destroy"]
METHODS = "".join(f"public function {name}() {{}}\n" for name in [*ACTIONS, "__invoke"])


def php(value):
    if isinstance(value, list):
        return f"[{', '.join(map(php, value))}]"
    if isinstance(value, dict):
        return f"[{', '.join(f'{php(key)} => {php(item)}' for key, item in value.items())}]"
    return "'" + value.replace("\\", "\\\\") + "'"


class RouteFile:
    """`major` keeps it to what the Laravel that judges it has."""

    def __init__(self, random, major):
        self.random = random
        self.major = major
        self.numbers = itertools.count()

    def files(self):
        middleware = "<?php namespace App\\Http\\Middleware; class %s {}"
        controller = f"<?php\nnamespace {CONTROLLERS};\nclass %s\n{{\n%s\n{METHODS}}}\n"
        constructor = "".join(
            f"$this->middleware({php(self.some(MIDDLEWARE))}){self.maybe_actions()};\n" for _ in range(3)
        )
        files = {
            "app/Http/Middleware/Plain.php": middleware % "Plain",
            "app/Http/Middleware/Other.php": middleware % "Other extends Plain",
            "app/Http/Middleware/Gate.php": middleware % f"Gate extends \\{AUTHENTICATE}",
            "app/Http/Middleware/Slow.php": middleware % f"Slow extends \\{THROTTLE}",
            "app/Http/Controllers/Bare.php": controller % ("Bare", ""),
            "app/Http/Controllers/Guarded.php": controller
            % (r"Guarded extends \Illuminate\Routing\Controller", f"public function __construct() {{\n{constructor}}}"),
            "app/Http/Controllers/Heir.php": controller % ("Heir extends Guarded", ""),
        }
        if self.major >= 10:
            listed = ", ".join(
                rf"(new \Illuminate\Routing\Controllers\Middleware({php(self.pick(MIDDLEWARE))})){self.maybe_actions()}"
                for _ in range(3)
            )
            files["app/Http/Controllers/Listing.php"] = controller % (
                r"Listing implements \Illuminate\Routing\Controllers\HasMiddleware",
                f"public static function middleware() {{ return [{listed}, 'plain']; }}",
            )
        if self.major >= 13:
            attribute = r"#[\Illuminate\Routing\Attributes\Controllers\%s]"
            marks = [
                attribute % f"Middleware({php(self.pick(MIDDLEWARE))}, only: {php(self.some(ACTIONS))})",
                attribute % f"WithoutMiddleware({php(self.pick(MIDDLEWARE))}, except: {php(self.some(ACTIONS))})",
            ]
            on_method = attribute % "Authorize('view', 'post')"
            source = controller % ("Marked extends Guarded", on_method)
            files["app/Http/Controllers/Marked.php"] = source.replace("class ", "\n".join(marks) + "\nclass ")
        self.controllers = [f"\\{CONTROLLERS}\\{path[21:-4]}" for path in files if "Controllers" in path]
        return files | {"routes/plain.php": self.source()}

    def source(self):
        aliases = {"plain": CLASSES[3], "gate": CLASSES[5], "slow": CLASSES[6]}
        lines = [f"Route::aliasMiddleware({php(name)}, {php(target)});" for name, target in aliases.items()]
        lines.append(f"Route::middlewareGroup('inner', {php(self.some(MIDDLEWARE[:-4]))});")
        lines.append(f"Route::middlewareGroup('outer', {php(['inner', *self.some(MIDDLEWARE[:-4])])});")
        lines.append(f"Route::prependMiddlewareToGroup('outer', {php(self.pick(CLASSES))});")
        if self.chance(0.5):
            lines.append(f"app('router')->middlewarePriority = {php(self.random.sample(CLASSES, 5))};")
        return "<?php\nuse Illuminate\\Support\\Facades\\Route;\n" + "\n".join(lines) + "\n" + self.block(3, 12)

    def pick(self, choices):
        return self.random.choice(choices)

    def some(self, choices):
        return self.random.sample(choices, self.random.randint(1, 3))

    def chance(self, share):
        return self.random.random() < share

    def maybe_actions(self):
        return self.pick(["", f"->only({php(self.some(ACTIONS))})", f"->except({php(self.pick(ACTIONS))})"])

    def block(self, depth, size):
        kinds = [self.route] * 4 + [self.resource] + [lambda: self.group(depth - 1)] * (2 if depth else 0)
        return "\n".join(self.pick(kinds)() for _ in range(size))

    def path(self):
        parts = [self.pick([*WORDS, f"{{p{next(self.numbers)}{self.pick(['', '?', ':slug'])}}}"]) for _ in range(2)]
        return self.pick(["", "/"]) + "/".join(parts[: self.random.randint(0, 2)]) + self.pick(["", "/"])

    def attributes(self):
        offered = {
            "prefix": self.path(),
            "middleware": self.pick([self.some(MIDDLEWARE), self.pick(MIDDLEWARE)]),
            "as": self.pick(WORDS) + ".",
            "domain": self.pick(["shop.test", "https://{team}.shop.test"]),
            "excluded_middleware": self.some(MIDDLEWARE),
        }
        return {key: offered[key] for key in self.some(list(offered))}

    def start(self):
        fluent = {"as": "name", "excluded_middleware": "withoutMiddleware"}
        calls = [*self.attributes().items(), *self.attributes().items()][: self.random.randint(1, 4)]
        return "Route::" + "".join(f"{fluent.get(key, key)}({php(value)})->" for key, value in calls)

    def group(self, depth):
        body = f"function () {{\n{self.block(depth, 3)}\n}}"
        if self.chance(0.5):
            return f"Route::group({php(self.attributes())}, {body});"
        return f"{self.start()}group({body});"

    def route(self):
        controller, method = self.pick(self.controllers), self.pick(ACTIONS)
        uses = f"{controller}@{method}"
        action = self.pick(
            [
                "fn () => 1",
                php(uses),
                php(controller),
                php([controller, method]),
                php({"uses": uses} | self.attributes()),
            ]
        )
        start = self.start() if self.chance(0.2) else "Route::"
        verb = self.pick(["get(", "post(", "put(", "any(", "match(['get', 'post'], ", "match('delete', "])
        offered = [
            f"->middleware({php(self.some(MIDDLEWARE))})",
            f"->middleware({php(self.pick(MIDDLEWARE))}, {php(self.pick(MIDDLEWARE))})",
            f"->withoutMiddleware({php(self.some(MIDDLEWARE))})",
            f"->name({php(self.pick(WORDS))})",
            "->where('x', '.*')",
            "->can('edit', 'post')",
        ]
        return f"{start}{verb}{php(self.path())}, {action}){''.join(self.some(offered))};"

    def resource(self):
        kinds = ["resource", "apiResource"] + ["singleton", "apiSingleton"] * (self.major >= 10)
        kind, words = self.pick(kinds), self.some(WORDS)
        offered = [
            f"->only({php(self.some(ACTIONS))})",
            f"->except({php(self.pick(ACTIONS))})",
            f"->middleware({php(self.some(MIDDLEWARE))})",
            f"->withoutMiddleware({php(self.some(MIDDLEWARE))})",
            f"->parameters({php({words[-1]: 'my-key'})})",
            f"->names({php(self.pick(['renamed', {'show': 'look'}]))})",
            *(["->creatable()", "->destroyable()"] if "ingleton" in kind else ["->shallow()", "->scoped()"]),
        ]
        if self.major >= 12:
            offered.append(f"->middlewareFor({php(self.some(ACTIONS))}, {php(self.some(MIDDLEWARE))})")
            offered.append(f"->withoutMiddlewareFor({php(self.pick(ACTIONS))}, {php(self.some(MIDDLEWARE))})")
        start = self.start() if self.chance(0.3) else "Route::"
        name = self.pick(["", "", "area/"]) + ".".join(words)
        return f"{start}{kind}({php(name)}, {php(self.pick(self.controllers))}){''.join(self.some(offered))};"
