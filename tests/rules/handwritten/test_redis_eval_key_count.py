import pytest

from tests.support.limiter_rules import by_hand, window
from tests.support.limiter_snippets import verdicts
from tests.support.witnesses import statuses


@pytest.mark.parametrize(
    ("declared", "words"),
    [(0, "reads KEYS[1]"), (2, "ARGV[3] is nil"), (9, "passes only 4 values")],
)
def test_the_fault(audit, declared, words):
    report = by_hand(audit, window(declared, 2))

    assert verdicts(report) == ["error redis-eval-key-count"]
    assert words in report.findings[0].message


def test_a_number_taken_for_a_key_is_a_warning_while_the_script_still_runs(audit):
    body = window(2, 2).replace("uniqid(), 4", "time(), uniqid(), 4")

    assert verdicts(by_hand(audit, body)) == ["warning redis-eval-key-count"]


@pytest.mark.parametrize("body", [window(1, 2), window(2, 2).replace("$k, ", "$k, 'spare', ")])
def test_a_near_miss_is_quiet(audit, body):
    assert verdicts(by_hand(audit, body)) == []


def test_on_real_laravel(audit, limited_app):
    broken, fixed = limited_app("bad", window(2, 2)), limited_app("good", window(1, 2))

    assert ([finding.rule for finding in audit(broken.root).findings], statuses(broken, 5)) == (
        ["redis-eval-key-count"],
        ((429, 5),),
    )
    assert (audit(fixed.root).summary, statuses(fixed, 5)) == ([], ((200, 4), (429, 1)))
