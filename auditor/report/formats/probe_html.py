"""A probe's result as one page."""

from auditor.probe.result import CheckId, ProbeResult, Reading
from auditor.report.page.rendering import render_page
from auditor.report.probe_wording import agreement, headline, tone, trail
from auditor.wording import plural

_QUESTIONS = {
    CheckId.FORWARDED_FOR: "Does a made-up address get its own allowance?",
    CheckId.COOKIE: "Does another cookie get a fresh allowance?",
    CheckId.SHARED_COUNTER: "Do two routes spend one counter?",
    CheckId.BOUNDARY: "Do exactly as many requests pass as the limit says?",
    CheckId.WINDOW: "Does the allowance return at once, or bit by bit?",
}


def render(result: ProbeResult) -> bytes:
    tones = {tone(check) for check in result.checks}
    return render_page(
        "probe.html",
        styles=("probe.css",),
        title=f"Probe of {result.target}",
        result=result,
        headline=headline(result),
        overall=next((each for each in ("error", "warning") if each in tones), "good"),
        sent=plural(result.requests, "request"),
        questions=_QUESTIONS,
        tone=tone,
        trail=trail,
        agreement=agreement,
        percent_left=_percent_left,
    )


def _percent_left(reading: Reading) -> int:
    return min(100, max(0, 100 * (reading.remaining or 0) // reading.limit)) if reading.limit else 0
