"""Looking up what the formats need of the audited tree, which they cannot read themselves."""

from collections.abc import Iterable, Sequence
from itertools import chain

from msgspec.structs import replace

from auditor.audit import rulebook
from auditor.audit.coverage import own_files
from auditor.findings.places import Needs, Places, Repository
from auditor.findings.prerequisites import with_prerequisites
from auditor.findings.result import AuditedApp, Commit, Result
from auditor.source.git import repository_prefix, repository_root
from auditor.source.position import Positions
from auditor.source.tree import Tree


def present(result: Result, tree: Tree, needs: Sequence[Needs]) -> Result:
    """`tree` is the one that gave the result."""
    positions = Positions(tree)
    quoted = dict.fromkeys(span for each in needs for span in each.quoted)
    spans = chain(
        (reported.finding.primary.at for reported in result.findings),
        (spot.at for spot in result.blind_spots),
        (notice.at for notice in result.notices if notice.at),
        quoted,
        *(each.regions for each in needs),
    )
    regions = {span: positions.region(span) for span in dict.fromkeys(spans)}
    lines = {span: region.line for span, region in regions.items()}
    lines |= {span: positions.line(span) for each in needs for span in each.lines if span not in lines}
    rows = {}
    if quoted:
        from auditor.audit.quoting import quote

        rows = quote(quoted, result, tree, positions)
    result = replace(result, findings=with_prerequisites(result))
    result = replace(result, places=Places(regions, lines, rows), apps=tuple(map(_without_searches, result.apps)))
    if any(each.manuals for each in needs):
        result = replace(result, manuals=rulebook.all_manuals())
    if any(each.repository for each in needs):
        result = replace(result, repository=_repository(tree, {span.file for span in regions}))
    if any(each.commit for each in needs):
        result = replace(result, commit=_commit(tree, result))
    return result


def _commit(tree: Tree, result: Result) -> Commit | None:
    if repository_root(tree.root) is None:
        return None
    from auditor.source.commit import against_head

    paths = (path for path in own_files(tree, result.apps) if "vendor/composer/" not in path)
    found = against_head(tree, paths)
    return found and Commit(found[0], tuple(found[1]), tuple(found[2]))


def _without_searches(app: AuditedApp) -> AuditedApp:
    """They hold the whole tree, and only rules use them."""
    searches = dict.fromkeys(("commands", "env_reads", "jobs", "may_reach_process", "hsts_at", "references"))
    return replace(app, sites=tuple(replace(site, **searches) for site in app.sites))


def _repository(tree: Tree, files: Iterable[str]) -> Repository:
    """A link that leaves the tree keeps its own name."""
    real_paths = {path: tree.real_path(path) or path for path in files}
    committed = tree.committed()
    uncommitted = (path for path, real in real_paths.items() if committed is not None and real not in committed)
    return Repository(repository_prefix(tree.root), real_paths, frozenset(uncommitted))
