"""How each package was read, for a terminal."""

from collections.abc import Iterator, Sequence

from auditor.findings.agreement import Difference
from auditor.findings.places import Needs
from auditor.findings.result import AuditedApp, Result
from auditor.model.coverage import Reading
from auditor.report.coverage import route_counts
from auditor.report.formats.text import TextReport
from auditor.report.terminal import Terminal
from auditor.wording import plural

_HEADINGS = {Reading.SOURCE: "Read from source", Reading.MODEL: "Read by a model", Reading.NO: "Not read"}


def needs(result: Result) -> Needs:
    return Needs()


def render(result: Result, differences: Sequence[Difference] | None, terminal: Terminal) -> bytes:
    lines = [line for app in result.apps for line in _listing(app, terminal)]
    if differences is not None:
        lines += _comparison(differences, terminal)
    return terminal.encode([*lines, *TextReport(result, terminal).caveats()])


def _listing(app: AuditedApp, terminal: Terminal) -> Iterator[str]:
    site, counts = app.sites[0], route_counts(app)
    title = f"Laravel {site.app.release.text}, in {site.environment.name}"
    yield from terminal.wrap(f"{app.root}: {title}" if app.root else title, "", "  ")
    listed = [each for each in app.coverage.packages if not each.is_framework]
    yield from () if listed else ("", "No package with a provider was found.")
    for read, heading in _HEADINGS.items():
        packages = [each for each in listed if each.read is read]
        yield from ("", terminal.paint(heading, "bold")) if packages else ()
        for each in packages:
            facts = [plural(counts[each.name], "route")] * (each.name in counts)
            facts += ["for development only"] * each.development_only
            yield from terminal.wrap(f"{each.name}: {', '.join(facts)}" if facts else each.name, "  ", "    ")
            yield from terminal.wrap(each.caveat, "    ") if each.caveat else ()
    yield ""


def _comparison(differences: Sequence[Difference], terminal: Terminal) -> Iterator[str]:
    count = plural(len(differences), "difference") if differences else "No difference"
    yield terminal.paint(f"{count} between the source in vendor/ and the models.", "bold")
    for each in differences:
        yield from terminal.wrap(f"{each.app + ': ' if each.app else ''}{each.subject}: {each.aspect}", "  ", "    ")
        for side, value in (("source: ", each.from_source), ("model:  ", each.from_model)):
            yield from terminal.wrap("absent" if value is None else value or "none", f"    {side}")
    yield ""
