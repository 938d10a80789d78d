"""Trying fixes on a copy in memory, and keeping those that a second audit bears out."""

import os
import re
from collections.abc import Iterator
from itertools import cycle

from msgspec import Struct

from auditor.audit.quoted_diff import safe_diff
from auditor.audit.route_table import route_tables
from auditor.audit.run import Audit, is_broken
from auditor.errors import AuditError
from auditor.findings.causes import causes
from auditor.findings.edits import Patch
from auditor.findings.finding import Edit, Severity
from auditor.findings.result import Reported, Result
from auditor.php.syntax import parse
from auditor.source.paths import is_php, join
from auditor.source.tree import Tree, read_file
from auditor.source.writing import refuse_escape, write_file

MAX_TRIALS = 50
_LINE_END = re.compile(rb"\r?\n")

_Place = tuple[str, str, str, int]


class Diff(Struct, frozen=True):
    text: bytes
    starred: tuple[str, ...]  # the files whose part has stars for a secret, and so does not apply


class Fixed(Struct, frozen=True):
    before: Tree
    after: Tree
    files: dict[str, bytes]  # the new content of each file that changes
    result: Result  # of auditing `after`
    count: int  # of the findings that a report calls fixable, those that were fixed
    refused: int  # findings whose fix did not pass

    def diff(self) -> Diff:
        """Paths count from the working folder if the tree is in it, else from the tree's root."""
        folder = self.result.folder
        below = "" if os.path.isabs(folder) or folder.partition("/")[0] == ".." else folder
        environments = (site.environment for app in self.result.apps for site in app.sites)
        variables = (each for found in environments for each in (found.dotenv | found.process).values())
        secrets = {each.at for each in variables if each.secret and each.at}
        parts = {
            path: safe_diff(join(below, path), path, self.before, self.after, secrets) for path in sorted(self.files)
        }
        starred = tuple(path for path, (_, is_exact) in parts.items() if not is_exact)
        return Diff(b"".join(text for text, _ in parts.values()), starred)

    def write(self, staged: bool) -> None:
        """Only over working files that are as they were audited. With `staged`, that was in git's index."""
        root, contents = self.before.root, {}
        for path, new in self.files.items():
            location = os.path.join(root, path)
            refuse_escape(location, root)
            audited, working = self.before.read(path), read_file(location, path)
            if working != audited:
                if not staged:
                    raise AuditError(f"{path}: changed during the audit, so nothing was fixed")
                if _LINE_END.split(working) != _LINE_END.split(audited):
                    raise AuditError(f"{path}: has unstaged changes, so nothing was fixed; stage or stash them")
                new = _with_line_ends_of(working, new)
            if not (os.access(location, os.W_OK) and os.access(os.path.dirname(os.path.realpath(location)), os.W_OK)):
                raise AuditError(f"{path}: is read-only, so nothing was fixed")
            contents[location] = new
        for location, content in contents.items():
            write_file(location, content)


def _with_line_ends_of(working: bytes, new: bytes) -> bytes:
    """Git can stage LF where the working file has CRLF."""
    ends = cycle(_LINE_END.findall(working))
    return _LINE_END.sub(lambda _: next(ends), new)


def fix(audit: Audit, result: Result) -> Fixed:
    """Fix what is neither suppressed nor baselined.

    All fixes are tried at once, which nearly always passes. A batch that fails is tried again in halves.
    """
    tree, trials, promised = audit.tree, 0, len(causes(_fixable(audit, result)))
    files: dict[str, bytes] = {}
    refused: set[str] = set()
    size = len(result.findings)
    tables = route_tables(audit.in_every_environment(result, tree))
    while trials < MAX_TRIALS and (
        waiting := [each for each in _fixable(audit, result) if each.fingerprint not in refused]
    ):
        trials += 1
        patch = Patch()
        batch = [each for each in waiting[:size] if patch.add(each.finding.fix)]
        changed = {tree.real_path(path) or path: new for path, new in patch.apply(tree).items()}
        edited = tree.with_overlay(changed)
        trial = audit.check(edited)
        after = dict(_places(trial, patch))
        if staying := [each for each in batch if _place(each) in after]:
            refused.update(each.fingerprint for each in staying)
        elif (
            all(_parses_as_well(new, tree.read(path)) for path, new in changed.items() if is_php(path))
            and all(_is_lossless(edit, tree) for each in batch for edit in each.finding.fix if not is_php(edit.at.file))
            and _is_harmless(result, trial, after)
            and route_tables(audit.in_every_environment(trial, edited)) == tables
        ):
            files |= changed
            result, tree, size = trial, edited, size * 2
        elif len(batch) > 1:
            size = len(batch) // 2
        else:
            refused.add(batch[0].fingerprint)
    left = len(causes(_fixable(audit, result)))
    return Fixed(audit.tree, tree, files, result, max(promised - left, bool(files)), left)


def _fixable(audit: Audit, result: Result) -> list[Reported]:
    return [each for each in audit.without_baselined(result).findings if each.finding.fix]


def _is_lossless(edit: Edit, tree: Tree) -> bool:
    """Outside PHP, an edit may only rename a variable, and only one that no other line refers to."""
    source = tree.read(edit.at.file)
    name = source[edit.at.start : edit.at.end]
    if not (re.fullmatch(rb"\w+", name) and edit.text.isidentifier()):
        return False
    if edit.at.file.endswith((".yml", ".yaml")):  # `${NAME}` never refers to a line of a Compose file
        return True
    reference = re.compile(rb"""(?m)\$\{?%(name)s\b|^[ \t"'-]*+%(name)s["':]*+[ \t\r]*+$""" % {b"name": name})
    return not any(reference.search(text) for path, text in tree.files_read().items() if not is_php(path))


def _is_harmless(before: Result, trial: Result, after: dict[_Place, Reported]) -> bool:
    """As much can be read, and no finding is new or worse."""
    by_name = {each.fingerprint: each.finding.severity for each in before.findings}
    by_place: dict[_Place, Severity] = {}
    for each in before.findings:
        by_place[_place(each)] = max(each.finding.severity, by_place.get(_place(each), Severity.NOTE))
    return (
        not is_broken(trial)
        and _reads_as_much(trial, before)
        and all(
            each.finding.severity <= max(by_name.get(each.fingerprint, 0), by_place.get(place, 0))
            for place, each in after.items()
        )
    )


def _reads_as_much(trial: Result, before: Result) -> bool:
    """An old blind spot can be reworded, or be told once for each throttle now that they differ."""
    reasons = {spot.reason for spot in before.blind_spots}
    return len(trial.blind_spots) <= len(before.blind_spots) or reasons >= {spot.reason for spot in trial.blind_spots}


def _parses_as_well(new: bytes, old: bytes) -> bool:
    errors = _count_errors(new)
    return not errors or errors <= _count_errors(old)


def _count_errors(source: bytes) -> int:
    count, pending = 0, [parse(source)]
    while pending:
        if (node := pending.pop()).has_error:
            count += node.is_error or node.is_missing
            pending += node.children
    return count


def _place(reported: Reported) -> _Place:
    at = reported.finding.primary.at
    return reported.app, reported.finding.rule, at.file, at.start


def _places(trial: Result, patch: Patch) -> Iterator[tuple[_Place, Reported]]:
    """Each finding by where it would have been before the patch. Of several in one place, the worst comes last."""
    for each in sorted(trial.findings, key=lambda reported: reported.finding.severity):
        app, rule, file, offset = _place(each)
        yield (app, rule, file, patch.origin(file, offset)), each
