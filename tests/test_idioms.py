"""Each recorded idiom is read as Laravel read it, or the report says that something was left unread."""

import json

import pytest

from tests.support.idioms import IDIOMS, write_idiom

# These are too rare to be worth a model.
DISCLOSED = frozenset(
    {"cache_put", "env_from", "env_path", "goto", "own_router", "pv_cbmw", "r_shortopen", "trycatch2"}
    | {"ref10", "ref11", "ref16", "ref17", "ref19", "ref_default"}
)


def row(route):
    named = any(throttle[:1].isalpha() for throttle in route["throttles"])
    declared = route["limits"][0]["declared"] if named and route["limits"] else []
    return {
        "methods": "|".join(method for method in route["methods"] if method != "HEAD"),
        **{key: route[key] for key in ("domain", "uri", "throttles")},
        "limits": [[limit["attempts"], limit["seconds"]] for limit in declared],
    }


@pytest.mark.parametrize("name", IDIOMS)
def test_an_idiom_is_right_or_disclosed(laraudit, tmp_path, name):
    report = laraudit("routes", write_idiom(tmp_path, name), "--format", "json").json
    app, real = report["apps"][0], IDIOMS[name]

    if name in DISCLOSED:
        assert report["blind_spots"] or any(route["conditional"] for route in app["routes"])
    else:
        assert sorted(map(row, app["routes"]), key=json.dumps) == sorted(real["routes"], key=json.dumps)
        assert app["proxy_trust"] == real["proxy_trust"]
