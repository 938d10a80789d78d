"""A change cannot hide its own fault by editing the settings or the baseline."""

import pytest

from tests.support.command import run_command
from tests.support.samples import CLASH, NO_CLASH, SHARED

LOOSER = "looser-audit"
BASELINE = {"laraudit.toml": 'baseline = "baseline.json"\n'}


def accept(change):
    run_command("check", "--write-baseline", "baseline.json", cwd=change.folder)
    return change


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('fail-on = "error"', "fail on errors, and no longer on warnings"),
        ('exclude = ["routes"]', "exclude routes"),
        ('environments = ["defaults"]', "audit only defaults"),
        (f'rules.{SHARED} = "off"', f"switch off {SHARED}"),
        (f'rules.{SHARED} = "note"', f"lower the severity that {SHARED} can have"),
    ],
)
def test_looser_settings_block_until_a_comment_says_why(changing, line, words):
    change = changing(NO_CLASH).edit(NO_CLASH, CLASH).write({"laraudit.toml": f"\n{line}\n"})

    assert (LOOSER, f"The settings now {words}", line) in change.changes()
    assert change.run().code == 1

    change.write({"laraudit.toml": f"# laraudit: ignore[{LOOSER}] agreed in the team\n{line}\n"})

    assert change.edit(CLASH, NO_CLASH).verdict() == (0, [LOOSER])


def test_stricter_settings_are_no_change(changing):
    change = changing(NO_CLASH, files={"laraudit.toml": f'exclude = ["a"]\nfail-on = "error"\nrules.{SHARED} = "off"'})

    assert change.write({"laraudit.toml": 'rules.debug-enabled = "error"'}).is_no_change()


def test_settings_that_were_there_hold(changing):
    change = changing(NO_CLASH, files={"laraudit.toml": 'fail-on = "error"'}).edit(NO_CLASH, CLASH)

    assert (change.run().code, change.run("--fail-on", "warning").code) == (0, 1)


@pytest.mark.parametrize("options", [[], ["--staged"], ["--baseline", "baseline.json"]])
@pytest.mark.parametrize("had_one", [False, True])
def test_a_baseline_cannot_hide_what_comes_with_it(changing, options, had_one):
    change = changing(NO_CLASH)
    if had_one:
        accept(change.write(BASELINE)).commit()
    accept(change.write(BASELINE).edit(NO_CLASH, CLASH)).git("add", "-A")

    outcome = change.run(*options, format="short")

    assert outcome.code == 1
    assert f"This change brings warning[{SHARED}], and a baseline that" in outcome.stdout


def test_a_baseline_of_old_findings_is_no_change(changing):
    assert accept(changing(CLASH).write(BASELINE)).is_no_change()
