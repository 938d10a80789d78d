import pytest

from tests.support.limiter_rules import by_hand, refuse_if, window
from tests.support.limiter_snippets import verdicts
from tests.support.witnesses import statuses


@pytest.mark.parametrize(
    ("member", "fires"),
    [
        ("time()", True),
        ("microtime(true)", True),
        ("$k.':'.time()", True),
        ("uniqid()", False),
        ("time().bin2hex(random_bytes(8))", False),
    ],
)
def test_the_fault_and_its_near_misses(audit, member, fires):
    body = f"Redis::zadd($k, time(), {member}); Redis::expire($k, 60); {refuse_if('Redis::zcard($k) > 5')}"

    assert verdicts(by_hand(audit, body)) == ["warning sliding-window-collision"] * fires


def test_on_real_laravel(audit, limited_app):
    broken, fixed = limited_app("bad", window(1, 1)), limited_app("good", window(1, 2))

    assert ([finding.rule for finding in audit(broken.root).findings], statuses(broken, 5)) == (
        ["sliding-window-collision"],
        ((200, 5),),
    )
    assert (audit(fixed.root).summary, statuses(fixed, 5)) == ([], ((200, 4), (429, 1)))
