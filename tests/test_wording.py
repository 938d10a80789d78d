import pytest

from auditor import wording


@pytest.mark.parametrize(
    ("seconds", "long", "short"),
    [
        (1, "5 a second", "5/s"),
        (90, "5 every 90 seconds", "5/90s"),
        (600, "5 every 10 minutes", "5/10min"),
        (3600, "5 an hour", "5/h"),
        (86400, "5 a day", "5/day"),
        (0, "5 every 0 seconds", "5/0s"),
        (None, "5 per unknown window", "5/?"),
    ],
)
def test_rates(seconds, long, short):
    assert (wording.rate(5, seconds), wording.short_rate(5, seconds)) == (long, short)


@pytest.mark.parametrize(("words", "expected"), [("", ""), ("a", "a"), ("ab", "a or b"), ("abc", "a, b or c")])
def test_lists(words, expected):
    assert wording.listed(words, "or") == expected
