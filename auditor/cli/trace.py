"""`laraudit trace`."""

import os
import sys
from typing import Any

import click

from auditor.cli.console import CLEAN, COULD_NOT_AUDIT, FINDINGS
from auditor.cli.options import app_options
from auditor.cli.outputs import choose_outputs, deliver, output_options, tell_if_incomplete
from auditor.errors import AuditError

_FORMATS = ("text", "json")


@click.command()
@click.argument("request", metavar='"[METHOD ]URL|PATH|NAME"')
@app_options
@output_options(_FORMATS)
def trace(request: str, formats: tuple[str, ...], files: tuple[str, ...], **asked: Any) -> None:
    """Follow one request through the app: its route, middleware, callers, limits and findings.

    Give a URL, a path or a route's name, as in "POST /api/accounts/42/otp". Nothing is sent.

    Exits 0 when a route answers it, 1 when none does, and 2 when the audit is incomplete.
    """
    from auditor.analysis.routing.router import VERBS
    from auditor.audit.presenting import present
    from auditor.audit.request import Request
    from auditor.audit.run import Audit
    from auditor.cli.overwriting import refuse_overwrites
    from auditor.report.traces import json, text
    from auditor.report.traces.places import needs
    from auditor.trace.follow import follow
    from auditor.trace.question import ONE_ARGUMENT, parse_question

    folder = asked["path"]
    is_misplaced = request.upper() in VERBS or os.path.isdir(request) or any(each in folder for each in ("://", "?"))
    if is_misplaced and not os.path.exists(folder):  # the usual error would quote a URL
        raise AuditError(ONE_ARGUMENT)
    question = parse_question(request)
    outputs = choose_outputs(formats, files, _FORMATS)
    audit = Audit(Request(**asked, callers=True))
    result = audit.check(audit.tree)
    refuse_overwrites(audit, (output.file for output in outputs))
    apps = follow(question, result)
    result = present(result, audit.tree, [needs(apps)])
    deliver(
        outputs,
        lambda name, terminal: json.render(result, apps) if name == "json" else text.render(result, apps, terminal),
    )
    tell_if_incomplete(result)
    sys.exit(COULD_NOT_AUDIT if result.incomplete else CLEAN if any(app.has_route for app in apps) else FINDINGS)
