"""Comments that accept a finding: `// laraudit: ignore[rule-id] reason`."""

import re
from bisect import bisect_left
from codecs import BOM_UTF8
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from itertools import accumulate, chain

from msgspec import Struct

from auditor.errors import suggest
from auditor.findings.change_kinds import WEAKENINGS
from auditor.findings.merging import Faults, Occurrence
from auditor.findings.reach import lines_in_reach
from auditor.findings.result import Notice
from auditor.source.paths import is_php
from auditor.source.span import Span

MAX_PER_FILE = 10_000
_MAX_LINE_BYTES = 4096
_FORM = "write laraudit: ignore[rule-id] and then a reason"
# Code with its strings closed, then the start of a comment, then the directive.
_DIRECTIVE = rb"""(?ix)
    (?P<code> (?: \s*+\* (?=\s) | (?: '(?:\\.|[^'\\])*+' | "(?:\\.|[^"\\])*+" | [^'"] )*? (?://|\#|/\*) ) )
    [\s*/\#]*+ (?P<directive> laraudit \s*+:\s*+ ignore \s*+ (?: \[ (?P<rules>[^]]*+) \] )? ) (?P<reason>.*)
"""

# The bytes of each line that a comment can apply to, the likeliest first. Few of them are ever needed.
Reach = Callable[[], Iterator[tuple[int, int]]]


class Suppression(Struct, frozen=True):
    rule: str
    at: Span
    reach: Reach


def read_suppressions(files: Mapping[str, bytes], rules: Collection[str]) -> tuple[list[Suppression], list[Notice]]:
    """The valid ones, and a notice for each that is not. In place of a rule, one can name a kind of weakening."""
    rules = [*rules, *map(str, WEAKENINGS)]
    suppressions, notices = [], []
    for path, content in files.items():
        for number, (at, names, reason, reach) in enumerate(_directives(path, content)):
            if number == MAX_PER_FILE:
                notices.append(Notice("invalid-suppression", f"only {number:,} suppressions count in one file", at))
                break
            suppressions += [Suppression(name, at, reach) for name in dict.fromkeys(names) if reason and name in rules]
            if fault := _fault(names, reason, rules):
                notices.append(Notice("invalid-suppression", f"this suppression {fault}", at))
    return suppressions, notices


def suppress(
    faults: Faults, suppressions: list[Suppression], expected: Callable[[Suppression], bool]
) -> tuple[Faults, list[Notice]]:
    """What is left, and a notice for each suppression that was `expected` to match and did not.

    A suppression takes the first line in its reach that has a finding of its rule, and no other. One that accepts a
    weakening stays behind as the record of it.
    """
    if not suppressions:
        return faults, []
    offsets: dict[tuple[str, str], set[int]] = {}
    for occurrence in chain.from_iterable(faults.values()):
        for rule, file, offset in _places(occurrence):
            offsets.setdefault((rule, file), set()).add(offset)
    in_order = {key: sorted(found) for key, found in offsets.items()}

    accepted: set[tuple[str, str, int]] = set()
    notices = []
    for each in suppressions:
        if taken := _on_first_line(in_order.get((each.rule, each.at.file), []), each.reach):
            accepted.update((each.rule, each.at.file, offset) for offset in taken)
        elif each.rule not in WEAKENINGS and expected(each):
            notices.append(Notice("unused-suppression", f"there is no {each.rule} finding to ignore here", each.at))
    left = {key: [each for each in group if accepted.isdisjoint(_places(each))] for key, group in faults.items()}
    return {key: group for key, group in left.items() if group}, notices


def _fault(names: list[str], reason: bool, rules: Collection[str]) -> str | None:
    if not names:
        return f"names no rule; {_FORM}"
    if unknown := next((name for name in names if name not in rules), None):
        return f"names the unknown rule {unknown!r}; {suggest(unknown, rules, '`laraudit explain` lists the rules')}"
    return None if reason else f"has no reason, so it does not count; {_FORM}"


def _places(occurrence: Occurrence) -> list[tuple[str, str, int]]:
    """A finding can be accepted where it is reported, or at a deployment line that causes it in this environment."""
    finding = occurrence.finding
    spans = [finding.primary.at, *(label.at for label in finding.related if not is_php(label.at.file))]
    if finding.cause and finding.cause.root:
        spans.append(finding.cause.root.label.at)
    return [(finding.rule, span.file, span.start) for span in spans]


def _on_first_line(offsets: list[int], reach: Reach) -> list[int]:
    if not offsets:
        return []
    by_line = (offsets[bisect_left(offsets, start) : bisect_left(offsets, end)] for start, end in reach())
    return next(filter(None, by_line), [])


def _directives(path: str, content: bytes) -> Iterator[tuple[Span, list[str], bool, Reach]]:
    """Each one's place, its rules, whether it gives a reason, and its reach."""
    is_data = path.endswith((".json", ".lock", ".toml")) and not path.endswith("laraudit.toml")
    if is_data or b"laraudit" not in content.lower():
        return
    lines = content.removeprefix(BOM_UTF8).splitlines(keepends=True)
    starts = list(accumulate(map(len, lines), initial=len(BOM_UTF8) * content.startswith(BOM_UTF8)))
    for index, line in enumerate(lines):
        if b"laraudit" in line.lower() and (found := re.match(_DIRECTIVE, line[:_MAX_LINE_BYTES])):
            names = (found["rules"] or b"").decode(errors="replace").replace(",", " ").split()
            reason = found["reason"].partition(b"*/")[0].partition(b"?>")[0].strip(b" \t\r\n:-")
            at = Span(path, starts[index] + found.start("directive"), starts[index] + found.end("directive"))
            yield (
                at,
                names,
                bool(reason),
                partial(_reach, lines, starts, index),
            )


def _reach(lines: list[bytes], starts: list[int], comment: int) -> Iterator[tuple[int, int]]:
    return ((starts[each], starts[each + 1]) for each in lines_in_reach(lines, comment))
