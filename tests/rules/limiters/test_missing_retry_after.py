import pytest

from tests.judge import Request
from tests.support.limiter_rules import BY_IP, OPEN, TWO_BY_IP
from tests.support.limiter_snippets import limiter, php_class, route, verdicts
from tests.support.replay import apply_fix
from tests.support.witnesses import real_app, shown

THROTTLED = "\\Illuminate\\Http\\Exceptions\\ThrottleRequestsException"


@pytest.mark.parametrize(
    "callback",
    [
        "fn ($request, $h) => response('Wait', 429)->withHeaders($h)",
        "fn ($request, $h) => response('Wait', 429, ['retry-after' => $h['Retry-After']])",
        "fn ($request, $h) => response('Wait', 429, [...$h, 'X-Why' => 'quota'])",
        "function () { $a = response('Wait', 429); $a->headers->set('Retry-After', 9); return $a; }",
        "fn () => \\Vendor\\Api::wrap(response('Wait', 429))",
        "fn () => back()->withErrors('Wait')",
        "fn () => throw new \\Symfony\\Component\\HttpKernel\\Exception\\TooManyRequestsHttpException(60)",
    ],
)
def test_a_refusal_that_has_or_may_have_its_header_is_quiet(audit, callback):
    assert verdicts(audit(OPEN, boot=limiter(f"{BY_IP}->response({callback})"))) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("fn () => response('Wait', 429)", "fn ($request, array $headers) => response('Wait', 429, $headers)"),
        ("fn ($q) => abort(429, 'Wait',\n)", "fn ($q, array $headers) => abort(429, 'Wait', $headers,\n)"),
        ("fn ($q, $h) => response()->view('wait', [], 429)", "fn ($q, $h) => response()->view('wait', [], 429, $h)"),
        (
            "fn () => response()->json(status: 429)",
            "fn ($request, array $headers) => response()->json(status: 429)->withHeaders($headers)",
        ),
        (
            "function () use ($request) { return new Reply([], Reply::HTTP_TOO_MANY_REQUESTS); }",
            "function ($refusedRequest, array $headers) use ($request) "
            "{ return new Reply([], Reply::HTTP_TOO_MANY_REQUESTS, $headers); }",
        ),
        ("fn () => abort(429)", None),
        ("fn () => \\App\\Api::busy()", None),
    ],
)
def test_the_fix_passes_the_headers_on(audit, make_app, before, after):
    def app(callback):
        body = f"$request = $r; return {BY_IP}->response({callback});".replace(
            "Reply", "\\Illuminate\\Http\\JsonResponse"
        )
        helper = php_class("Api", "static function busy() { return response('Wait')->setStatusCode(429); }")
        return make_app(OPEN, boot=limiter(body), files=helper)

    root, provider = app(before), "app/Providers/AppServiceProvider.php"
    [finding] = audit(root).findings

    assert (finding.rule, bool(finding.fix)) == ("missing-retry-after", bool(after))
    if after:
        apply_fix(type("App", (), {"root": root}), [finding])
        assert (root / provider).read_text() == (app(after) / provider).read_text()
        assert audit(root).summary == []


@pytest.mark.parametrize(
    ("renderer", "expected"),
    [
        (f"fn ({THROTTLED} $e) => response()->json([], 429)", ["warning missing-retry-after"]),
        (
            f"fn (\\Throwable $e) => $e instanceof {THROTTLED} ? response('', 429) : null",
            ["warning missing-retry-after"],
        ),
        (f"fn ({THROTTLED} $e) => response()->json([], 429, $e->getHeaders())", []),
        ("fn (\\Throwable $e) => $e instanceof \\Stripe\\RateLimited ? response('', 429) : null", []),
        ("fn (\\App\\QuotaSpent $e) => response('', 429)", []),
    ],
)
def test_an_exception_handler_can_lose_the_header(audit, make_app, renderer, expected):
    root = make_app(route("throttle:5,1"))
    start = root / "bootstrap/app.php"
    setup = f"->withExceptions(function ($exceptions) {{ $exceptions->render({renderer}); }})->create()"
    start.write_text(start.read_text().replace("->create()", setup))

    assert verdicts(audit(root)) == expected


@pytest.mark.parametrize(
    "member",
    [
        f"function register() {{ $this->renderable(fn ({THROTTLED} $e) => response('', 429)); }}",
        f"function render($r, $e) {{ if ($e instanceof {THROTTLED}) return response('', 429); parent::render(); }}",
    ],
)
def test_so_can_a_handler_class(audit, make_app, member):
    handler = php_class("Handler", member, "extends \\Illuminate\\Foundation\\Exceptions\\Handler")
    root = make_app(route("throttle:5,1"), laravel="9.52.0", files=handler)
    start = root / "bootstrap/app.php"
    binding = "$app->singleton(Illuminate\\Contracts\\Debug\\ExceptionHandler::class, App\\Handler::class);"
    start.write_text(start.read_text().replace("return $app;", f"{binding} return $app;"))

    assert verdicts(audit(root)) == ["warning missing-retry-after"]


@pytest.mark.parametrize("callback", ["fn () => response('Wait', 429)", "fn ($r) => response()->json(status: 429)"])
def test_missing_retry_after(audit, tmp_path, callback):
    app = real_app(tmp_path, web=OPEN, boot=limiter(f"{TWO_BY_IP}->response({callback})"))
    finding = shown(audit, app, "missing-retry-after")
    assert "retry-after" not in app.send([Request("/a", peer="198.51.100.1")])[0].headers

    apply_fix(app, [finding])

    assert app.send([Request("/a", peer="198.51.100.1")])[0].headers["retry-after"] == "60"
    assert audit(app.root).summary == []
