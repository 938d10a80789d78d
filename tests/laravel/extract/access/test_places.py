"""The lines that decide what a route runs."""

from auditor.audit.request import Request
from auditor.audit.run import Audit

ROUTES = """
Route::middleware('auth')->group(function () {
    Route::post('/a', fn () => 1)->middleware('throttle:5,1')->withoutMiddleware('signed');
});
"""


def test_each_middleware_has_the_text_that_names_it(make_app):
    audit = Audit(Request(str(make_app(ROUTES)), callers=True))
    app = audit.check(audit.tree).apps[0].sites[0].app
    places = app.checks.places[[route.uri for route in app.routes].index("a")]

    def texts(written):
        return {each.label: audit.tree.read(each.at.file)[each.at.start : each.at.end].decode() for each in written}

    assert texts(places.running).items() >= {("Authenticate", "'auth'"), ("ThrottleRequests:5,1", "'throttle:5,1'")}
    assert list(texts(places.given)) == ["web", "auth", "throttle:5,1"]
    assert texts(places.excluded) == {"signed": "'signed'"}
