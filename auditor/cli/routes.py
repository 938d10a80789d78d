"""`laraudit routes`."""

import sys
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any

import click

from auditor.cli.console import CLEAN, COULD_NOT_AUDIT
from auditor.cli.options import app_options
from auditor.cli.outputs import choose_outputs, deliver, output_options, tell_if_incomplete
from auditor.errors import AuditError
from auditor.report.formats import ROUTES_FORMATS, render_routes, routes_needs

if TYPE_CHECKING:
    from auditor.model.application import Application
    from auditor.model.routes import Route


@click.command()
@app_options
@output_options(ROUTES_FORMATS)
@click.option(
    "--path", "uri", metavar="TEXT", help="Only routes whose path holds TEXT (* is anything), or that answer the URL."
)
@click.option("--throttled/--unthrottled", default=None, help="Only routes with a limit, or only those without.")
@click.option("--public", is_flag=True, help="Only routes that a guest can reach, and those where we cannot tell.")
def routes(
    formats: tuple[str, ...],
    files: tuple[str, ...],
    uri: str | None,
    throttled: bool | None,
    public: bool,
    **asked: Any,
) -> None:
    """List routes with who can call them, their real limits and shared counters.

    It shows one environment and names it: the most production-like one, unless you choose.
    """
    from auditor.audit.presenting import present
    from auditor.audit.request import Request
    from auditor.audit.run import Audit
    from auditor.cli.overwriting import refuse_overwrites
    from auditor.model.access import Caller
    from auditor.report.sharing import is_limited

    outputs = choose_outputs(formats, files, ROUTES_FORMATS)
    audit = Audit(Request(**asked, callers=True))
    result = audit.routes()
    refuse_overwrites(audit, (output.file for output in outputs))
    shown = (app.sites[0] for app in result.apps)
    limited = {id(route) for site in shown for route in site.app.routes if is_limited(route, site.counters)}

    wanted = None if uri is None else {id(route) for app in result.apps for route in _at(uri, app.sites[0].app)}

    def keep(route: "Route") -> bool:
        matches = wanted is None or id(route) in wanted
        is_closed = public and route.access.caller is Caller.SIGNED_IN
        return matches and not is_closed and throttled in (None, id(route) in limited)

    result = present(result, audit.tree, [routes_needs(result, output.format) for output in outputs])
    deliver(outputs, lambda name, terminal: render_routes(result, name, terminal, keep))
    tell_if_incomplete(result)
    sys.exit(COULD_NOT_AUDIT if result.incomplete else CLEAN)


def _at(text: str, app: "Application") -> "list[Route]":
    """Those whose path holds the text, and those that answer it, unless it is plainly a part of a path."""
    holding = [route for route in app.routes if fnmatchcase(f"/{route.uri}".lower(), f"*{text.lower()}*")]
    is_part = bool(holding) and (not text.startswith("/") or any(f"/{each.uri}" == text for each in holding))
    if is_part or "/" not in text or "*" in text.partition("?")[0]:
        return holding
    from auditor.trace.lookup import reached_by
    from auditor.trace.question import parse_question

    try:
        question = parse_question(text)
    except AuditError:
        if "://" in text:
            raise
        return holding
    return holding + reached_by(question, app, catch_alls=not holding)
