"""Manual pages, read from the rules' source so that showing one imports neither a rule nor the model.

A page is a module's raw docstring, in Markdown: a one-line title, a paragraph of `Name: value` fields, then the
sections in `SECTIONS`. In the two examples each fenced block is a whole file, named in backticks on a line above it,
and laid over a stock app of the release in the field `Examples run on`. The severity is that of the line
`SEVERITY = Severity.WARNING` in the code, which the findings use too.
"""

import re
from typing import NamedTuple

from .catalogue import families, source_file

SECTIONS = ("What happens", "Why", "How to fix", "Bad example", "Good example")
# In the order in which they are listed. A family that is not here comes last, under its folder's name.
FAMILY_NAMES = {
    "counters": "Throttles and their counters",
    "limiters": "Named limiters and logins",
    "handwritten": "Hand-written limiters",
    "stores": "Where counters are kept",
    "proxies": "Proxy trust",
    "exposure": "Exposure",
    "sessions": "Sessions",
    "cross_site": "Requests from other sites",
    "wiring": "Wiring",
    "caching": "Caching",
    "queues": "Queues",
}
_HARM_WITHOUT_ATTACKER = {"error": 6.0, "warning": 4.0, "note": 2.0}


class Manual(NamedTuple):
    id: str
    family: str
    title: str  # one sentence, without its full stop
    severity: str  # the usual one: "note", "warning" or "error"
    security_severity: float | None  # 0.1 to 10, as code scanning ranks alerts; None when no attacker gains
    tags: tuple[str, ...]
    example_release: str
    body: str  # Markdown: every section, under `##` headings

    @property
    def family_id(self) -> str:
        return family_id(self.family)

    @property
    def family_name(self) -> str:
        return FAMILY_NAMES.get(self.family, self.family)

    @property
    def harm(self) -> float:
        """What such a fault can cost, on the scale of the security severity."""
        return self.security_severity or _HARM_WITHOUT_ATTACKER[self.severity]

    @property
    def sections(self) -> dict[str, str]:
        """Markdown by heading."""
        parts = (section.partition("\n") for section in f"\n{self.body}".split("\n## ")[1:])
        return {heading: text.strip() for heading, _, text in parts}


def family_id(folder: str) -> str:
    """As `--rule` takes it."""
    return folder.replace("_", "-")


def rules_by_family() -> dict[str, list[str]]:
    """In the order in which they are listed."""
    found: dict[str, list[str]] = {family: [] for family in FAMILY_NAMES}
    for rule, family in families().items():
        found.setdefault(family, []).append(rule)
    return found


def all_manuals() -> dict[str, Manual]:
    return {rule: _read(rule, family) for family, rules in rules_by_family().items() for rule in rules}


def manual(rule: str) -> Manual | None:
    family = families().get(rule)
    return None if family is None else _read(rule, family)


def _read(rule: str, family: str) -> Manual:
    with open(source_file(rule, family), encoding="utf-8") as file:
        _, page, code = file.read().split('"""', 2)
    title, header, body = page.split("\n\n", 2)
    fields = dict(line.split(": ", 1) for line in header.splitlines())
    if (severity := re.search(r"(?m)^SEVERITY = Severity\.(\w+)", code)) is None:
        raise ValueError(f"{file.name} needs a line such as SEVERITY = Severity.WARNING")
    security_severity = fields.get("Security severity")
    return Manual(
        id=rule,
        family=family,
        title=title.removesuffix("."),
        severity=severity[1].lower(),
        security_severity=None if security_severity is None else float(security_severity),
        tags=tuple(fields["Tags"].split(", ")),
        example_release=fields["Examples run on"].removeprefix("Laravel "),
        body=body.strip(),
    )
