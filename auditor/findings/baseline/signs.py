"""How a finding is known again after its file or its class has been renamed."""

import re
from collections.abc import Callable, Iterable, Iterator
from hashlib import blake2b
from posixpath import basename, splitext

from auditor.findings.finding import Finding
from auditor.findings.result import AuditedApp, Reported
from auditor.model.routes import Route
from auditor.source.paths import is_php
from auditor.source.span import Span
from auditor.wording import class_basename, route_title

_STRING = r"""'[^'\n]*'|"[^"\n]*\""""


class Signs:
    """A sign is a digest of the subject without those names, and of one thing that a rename leaves as it was.

    That is a route which has the fault; the whole class, if the subject names it; or else the faulty line.
    """

    def __init__(self, apps: Iterable[AuditedApp], read: Callable[[str], bytes]) -> None:
        self._read = read
        self._routes: dict[Span, list[Route]] = {}
        for booted in {id(site.app): site.app for app in apps for site in app.sites}.values():
            for route in booted.routes:
                for at in _places(route):
                    self._routes.setdefault(at, []).append(route)

    def of(self, reported: Reported) -> list[str]:
        finding = reported.finding
        places = (label.at for label in (finding.primary, *finding.related))
        routes = next(filter(None, map(self._routes.get, places)), [])
        file = finding.primary.at.file
        own = splitext(basename(file))[0]
        classes = {own, *(class_basename(route.action.partition("@")[0]) for route in routes)}
        classes |= {splitext(basename(label.at.file))[0] for label in finding.related}
        names = _names(file, classes)
        evidence = sorted({route_title(route) for route in routes})
        if own[:1].isupper() and re.search(rf"\b{re.escape(own)}\b", finding.subject):
            evidence.insert(0, self._code(finding, names, whole=True))
        subject = names.sub("", finding.subject)
        return [_digest(subject, each) for each in evidence or [self._code(finding, names, whole=False)]]

    def _code(self, finding: Finding, names: re.Pattern[str], whole: bool) -> str:
        """Nothing that may be a secret: no line outside PHP, and no string that the report does not show."""
        at = finding.primary.at
        source = self._read(at.file) if is_php(at.file) else b""
        if not whole:
            source = source[source.rfind(b"\n", 0, at.start) + 1 : at.end] + source[at.end :].partition(b"\n")[0]
        code = re.sub(r"(?m)^[ \t]*(namespace|use) .*", "", source.decode("utf-8", "replace"))
        code = re.sub(_STRING, lambda found: found[0][1:-1] * (found[0][1:-1] in finding.message), code)
        return "".join(names.sub("", code).split())


def _places(route: Route) -> Iterator[Span]:
    yield route.at
    yield from (throttle.at for throttle in route.throttles)
    yield from (exposure.handler_at for exposure in route.exposures if exposure.handler_at)


def _names(file: str, classes: Iterable[str]) -> re.Pattern[str]:
    """Matches a path to the file, and each class with or without its namespace."""
    words = [basename(file), *sorted(name for name in classes if name[:1].isupper())]
    return re.compile(rf"(?<![\w\\/.-])(?:[\w\\/.-]*[\\/])?(?:{'|'.join(map(re.escape, words))})\b")


def _digest(subject: str, evidence: str) -> str:
    return blake2b(f"{subject}\0{evidence}".encode("utf-8", "backslashreplace"), digest_size=6).hexdigest()
