"""The report that an auditor hands to a client. This module gathers what `page/templates/report` lays out."""

import os
import time
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from auditor.findings.places import Needs
from auditor.findings.result import AuditedApp, Result
from auditor.report import coverage, digest, setting_rows, witness
from auditor.report.page import markup
from auditor.report.page.counters import SharedCounter, shared_counters
from auditor.report.page.findings import Findings, quoted_spans
from auditor.report.page.rendering import render_page
from auditor.report.page.routes import RouteTable, route_table
from auditor.report.page.settings import SettingTable, setting_table
from auditor.report.page.verdict import verdict
from auditor.report.page.way_in import AddressDiagram, diagrams
from auditor.wording import plural

_MAX_NAMED = 200
_STYLES = ("layout", "verdict", "findings", "pictures", "tables")
_SCRIPTS = ("filters", "sorting", "folding", "copying")


class _App(Struct, frozen=True):
    audited: AuditedApp
    title: str  # empty for a lone app
    counters: list[SharedCounter]
    diagrams: list[AddressDiagram]
    routes: RouteTable
    settings: SettingTable


def needs(result: Result) -> Needs:
    return Needs(
        regions=digest.parts(result.findings),
        lines=setting_rows.needs(result).lines,
        quoted=tuple(quoted_spans(result)),
        manuals=True,
        commit=True,
    )


def render(result: Result) -> bytes:
    result = _without_local_paths(result)
    findings = Findings(result)
    apps = list(_apps(result, findings.groups))
    name = os.path.basename(result.root) if apps[1:] else result.apps[0].name
    return render_page(
        "report/page.html",
        styles=(f"report/{each}.css" for each in _STYLES),
        scripts=(f"report/{each}.js" for each in _SCRIPTS),
        title=f"{name}: configuration audit",
        name=name,
        date=time.strftime("%Y-%m-%d"),
        result=result,
        verdict=verdict(result, findings.groups),
        findings=findings,
        apps=apps,
        counter_numbers={each.counter: each.number for app in apps for each in app.counters},
        max_named=_MAX_NAMED,
        files_by_name=_files_by_name(result),
        coverage=coverage,
        digest=digest,
        witness=witness,
        purpose=setting_rows.purpose,
        plural=plural,
        sentence=markup.sentence,
        with_code=markup.with_code,
    )


def _without_local_paths(result: Result) -> Result:
    """The page is read on another machine."""

    def portable(text: str) -> str:
        for typed, command in result.portable.items():
            text = text.replace(typed, command)
        return text

    findings = (
        replace(each, finding=replace(each.finding, advice=portable(each.finding.advice))) for each in result.findings
    )
    notices = (replace(each, message=portable(each.message)) for each in result.notices)
    return replace(result, findings=tuple(findings), notices=tuple(notices))


def _files_by_name(result: Result) -> str:
    """The rules that are off have a list of their own."""
    apps = [replace(app, coverage=replace(app.coverage, rules_off=())) for app in result.apps]
    return coverage.coverage_line(apps, _MAX_NAMED)


def _apps(result: Result, groups: list[digest.FindingGroup]) -> Iterator[_App]:
    numbered = 0
    for app in result.apps:
        counters = shared_counters(app, groups, numbered + 1)
        numbered += len(counters)
        yield _App(
            app,
            (app.root or app.name) if result.apps[1:] else "",
            counters,
            diagrams(app),
            route_table(app.sites[0], {each.counter: each.number for each in counters}),
            setting_table(result, app),
        )
