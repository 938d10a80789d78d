import pytest

from auditor.report.formats import CHECK_FORMATS, ROUTES_FORMATS


def test_a_finding_has_its_place_witness_and_counter(laraudit, clash):
    report = laraudit("check", clash, "--format", "json").json

    finding = report["findings"][0]
    assert (finding["rule"], finding["severity"]) == ("shared-throttle-counter", "warning")
    assert finding["environments"] == ["defaults"]
    assert finding["location"] == {
        "file": "routes/web.php",
        "line": 8,
        "column": 52,
        "end_line": 8,
        "end_column": 67,
        "message": "allows 30 a minute",
    }
    assert ("routes/web.php", 9) in [(related["file"], related["line"]) for related in finding["related"]]
    assert [step["statuses"] for step in finding["witness"]] == [
        [{"status": 200, "count": 30}],
        [{"status": 429, "count": 1}],
    ]
    assert [(each["id"], each["ceiling"]) for each in report["apps"][0]["counters"]] == [(finding["counter"], 30)]
    assert report["summary"] == {"errors": 0, "warnings": 1, "notes": 0, "suppressed": 0, "baselined": 0}
    assert (report["complete"], report["blind_spots"]) == (True, [])


@pytest.mark.parametrize(
    ("command", "name"), [*(("check", name) for name in CHECK_FORMATS), *(("routes", name) for name in ROUTES_FORMATS)]
)
def test_a_report_grows_in_step_with_the_routes(laraudit, crowded, command, name):
    small, medium, large = (len(laraudit(command, crowded(n), "--format", name).stdout) for n in (40, 80, 160))

    assert large - medium <= 2.1 * (medium - small) + 20
