"""What the text and HTML reports of a probe both say."""

from collections.abc import Sequence
from itertools import groupby

from auditor.probe.result import Check, CheckId, Comparison, ProbeResult, Reading, Verdict
from auditor.wording import plural

_LONGEST_RUN = 6

_FAULTS = {
    CheckId.FORWARDED_FOR: "a made-up address avoids the limit",
    CheckId.COOKIE: "a new cookie avoids the limit",
    CheckId.SHARED_COUNTER: "the two routes share a counter",
}


def headline(result: ProbeResult) -> str:
    if faults := [_FAULTS[check.id] for check in result.checks if check.conclusion.fault]:
        return f"{', and '.join(faults).capitalize()}."
    if result.incomplete:
        return "The probe could not conclude."
    verdicts = [check.conclusion.verdict for check in result.checks]
    undecided = verdicts.count(Verdict.INCONCLUSIVE)
    all_clear = "No bypass found" if result.unchecked else "No fault found"
    sentences = [
        all_clear if Verdict.OFF not in verdicts else "No bypass found, but the boundary is off",
        "the shared counter that the audit predicts was not checked" if result.unchecked else "",
        f"{plural(undecided, 'check')} could not conclude" if undecided else "",
    ]
    return f"{'; '.join(filter(None, sentences))}."


def tone(check: Check) -> str:
    """One of error, warning, good and neutral."""
    verdict = check.conclusion.verdict
    if check.conclusion.fault:
        return "error"
    if verdict in (Verdict.OFF, Verdict.INCONCLUSIVE):
        return "warning"
    return "neutral" if verdict is Verdict.SKIPPED else "good"


def agreement(comparison: Comparison) -> tuple[str, str]:
    """A word and its tone."""
    return {True: ("agrees", "good"), False: ("differs", "warning"), None: ("settled", "neutral")}[comparison.agrees]


def trail(readings: Sequence[Reading]) -> str:
    """What each reply said was left, such as "plain 29, 28; forged 29, 28; another forged 29"."""
    runs = []
    for label, run in groupby(readings, key=lambda reading: reading.label):
        values = [_value(reading) for reading in run]
        if len(values) > _LONGEST_RUN:
            values = [*values[:2], f"... {len(values) - 5} more ...", *values[-3:]]
        runs.append(f"{label} {', '.join(values)}")
    return "; ".join(runs)


def _value(reading: Reading) -> str:
    if reading.remaining is None or reading.status == 429:
        return f"HTTP {reading.status}"
    return f"{reading.remaining} (cached)" if reading.cached else str(reading.remaining)
