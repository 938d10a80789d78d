import pytest

from tests.support.limiter_rules import by_hand, refuse_if
from tests.support.limiter_snippets import REFUSE, verdicts
from tests.support.witnesses import LIMITED, statuses


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (refuse_if("Redis::incr($k) > 5"), "refused for good"),
        (refuse_if("Cache::increment($k) > 5"), "Cache::add($key, 0, $seconds)"),
        ("Redis::zadd($k, time(), uniqid());" + refuse_if("Redis::zcard($k) > 5"), "leaves a key behind"),
    ],
)
def test_the_fault(audit, body, words):
    report = by_hand(audit, body)

    assert verdicts(report) == ["warning limiter-key-no-expiry"]
    assert words in report.findings[0].message + report.findings[0].advice


@pytest.mark.parametrize(
    "body",
    [
        refuse_if("Redis::incr($k) > 5") + "Redis::expire($k, 60);",
        "Cache::add($k, 0, 60);" + refuse_if("Cache::increment($k) > 5"),
        "Redis::incr($k);",
    ],
)
def test_a_near_miss_is_quiet(audit, body):
    assert verdicts(by_hand(audit, body)) == []


def test_key_without_expiry(audit, limited_app):
    body = f"if (Redis::incr($k) > 2) {{ {REFUSE} }}"
    broken, fixed = limited_app("bad", body), limited_app("good", f"{body} Redis::expire($k, 60);")
    lifetime = "echo Illuminate\\Support\\Facades\\Redis::ttl('198.51.100.7');"

    assert [finding.rule for finding in audit(broken.root).findings] == ["limiter-key-no-expiry"]
    assert (statuses(broken, 3), broken.run(lifetime)) == (LIMITED, "-1")
    assert (audit(fixed.root).summary, statuses(fixed, 3)) == ([], LIMITED)
    assert 0 < int(fixed.run(lifetime)) <= 60
