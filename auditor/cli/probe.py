"""`laraudit probe`."""

import math
import os
import sys
from contextlib import closing
from typing import TYPE_CHECKING, Any

import click

from auditor.cli.console import CLEAN, COULD_NOT_AUDIT, FINDINGS, tell
from auditor.cli.outputs import choose_outputs, deliver, output_options, tell_if_incomplete
from auditor.cli.overwriting import refuse_overwrite, refuse_overwrites
from auditor.errors import AuditError
from auditor.report.terminal import Terminal

if TYPE_CHECKING:
    from auditor.findings.result import Result
    from auditor.probe.client import Caps
    from auditor.probe.result import ProbeResult
    from auditor.probe.target import Target

_FORMATS = ("text", "json", "html")
_METHOD = click.Choice(["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"], case_sensitive=False)


# Extra arguments are refused below, because click would quote them, and they are often half of an unquoted token.
@click.command(context_settings={"allow_extra_args": True, "show_default": True})
@click.argument("url")
@click.option("--other", metavar="URL", help="A second route, to see whether the two share a counter.")
@click.option("--header", "-H", "headers", metavar="'NAME: VALUE'", multiple=True, help="Sent, and never printed.")
@click.option("--method", type=_METHOD, metavar="METHOD", default="GET", help="Requests have no body.")
@click.option("--other-method", type=_METHOD, metavar="METHOD", help="For --other, if it is not --method.")
@click.option("--ca-file", type=click.Path(exists=True, dir_okay=False), help="Also trust this CA (PEM).")
@click.option("--timeout", type=click.FloatRange(0.01, 600), metavar="SECONDS", default=10, help="For each request.")
@click.option("--exhaust", is_flag=True, help="Use up the allowance, to check the boundary and the window.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask before --exhaust.")
@click.option("--max-requests", type=click.IntRange(1, 10_000), metavar="N", default=300, help="Cap with --exhaust.")
@click.option("--max-seconds", type=click.IntRange(1, 7200), metavar="N", default=120, help="Cap with --exhaust.")
@click.option("--project", metavar="PATH", help="Take routes and predictions from this app; URL is its base.")
@click.option("--route", metavar="PATH", help="With --project, probe this path.")
@click.option("--environment", "environments", metavar="NAME", multiple=True, help="With --project, use only this.")
@click.option("--env-file", metavar="FILE", help="With --project, use FILE as .env.")
@output_options(_FORMATS)
def probe(formats: tuple[str, ...], files: tuple[str, ...], **asked: Any) -> None:
    """Test the limits of a running app that you own.

    Sends about a dozen requests to URL and reads their X-RateLimit headers. It follows no redirect, and leaves some of
    the allowance unless --exhaust is given.

    Exits 1 for a bypass or a shared counter, and 2 when the server cannot be reached or no check concludes.
    """
    if click.get_current_context().args:
        raise click.UsageError("expected one URL; put each header in quotes, as in --header 'Name: value'")
    outputs = choose_outputs(formats, files, _FORMATS)
    reports = [output.file for output in outputs if output.file]
    for file in reports:
        refuse_overwrite(file, os.path.realpath(os.curdir), [asked["ca_file"]])
    result = _probe(reports=reports, **asked)
    deliver(outputs, lambda name, terminal: _render(result, name, terminal))
    if all(output.file for output in outputs):
        from auditor.report.probe_wording import headline

        tell(f"{headline(result)} Wrote {', '.join(str(output.file) for output in outputs)}")
    sys.exit(FINDINGS if result.faulty else COULD_NOT_AUDIT if result.incomplete else CLEAN)


def _probe(
    *,
    reports: list[str],
    url: str,
    other: str | None,
    headers: tuple[str, ...],
    method: str,
    other_method: str | None,
    ca_file: str | None,
    timeout: float,
    exhaust: bool,
    yes: bool,
    max_requests: int,
    max_seconds: int,
    project: str | None,
    route: str | None,
    environments: tuple[str, ...],
    env_file: str | None,
) -> "ProbeResult":
    from auditor.probe.client import Caps, Client
    from auditor.probe.run import run_probe
    from auditor.probe.target import Target, parse_headers, parse_url

    if project is None and (route or environments or env_file):
        raise click.UsageError("--route, --environment and --env-file go with --project")
    if math.isnan(timeout):
        raise click.UsageError("--timeout needs a number of seconds")
    target = Target(parse_url(url, "URL"), method)
    second = None if other is None else Target(parse_url(other, "--other"), other_method or method)
    with closing(Client(parse_headers(headers), timeout, ca_file)) as client:
        deployment = None
        if project is not None:
            from auditor.probe.project import Deployment

            deployment = Deployment(client, target, _audited(project, environments, env_file, reports))
            target, second = deployment.targets(route, method, second)
        if second == target:
            raise click.UsageError("--other must be another route than the one probed")
        caps = Caps(max_requests, max_seconds) if exhaust else None
        if caps and not (yes or target.is_loopback):
            _confirm(target, caps)
        result = run_probe(client, target, second, caps, tell)
    return deployment.compared(result, target, second) if deployment else result


def _audited(project: str, environments: tuple[str, ...], env_file: str | None, reports: list[str]) -> "Result":
    from auditor.audit.presenting import present
    from auditor.audit.request import Request
    from auditor.audit.run import Audit

    audit = Audit(Request(project, environments=environments, env_file=env_file))
    audited = audit.check(audit.tree)
    refuse_overwrites(audit, reports)
    tell_if_incomplete(present(audited, audit.tree, []))
    if len(audited.apps) != 1:
        roots = ", ".join(app.root or "." for app in audited.apps) or "none"
        raise AuditError(f"{project}: --project needs exactly one app that can be read; found {roots}")
    return audited


def _confirm(target: "Target", caps: "Caps") -> None:
    tell(f"--exhaust uses up the allowance of {target}, which locks out everyone who shares your counter")
    try:
        agreed = click.confirm(f"It takes at most {caps}. Go on?", err=True)
    except click.Abort:
        if sys.stdin.isatty():
            raise
        agreed = False
    if not agreed:
        raise AuditError("nothing was sent: --exhaust needs confirmation, or --yes, for any host but loopback")


def _render(result: "ProbeResult", name: str, terminal: Terminal) -> bytes:
    from auditor.report.formats import probe_json, probe_text

    if name == "html":
        from auditor.report.formats import probe_html

        return probe_html.render(result)
    return probe_json.render(result) if name == "json" else probe_text.render(result, terminal)
