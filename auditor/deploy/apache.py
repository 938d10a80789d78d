"""Apache's mod_remoteip, and its mod_proxy, which appends to X-Forwarded-For and X-Forwarded-Host."""

from auditor.deploy.lines import lines
from auditor.deploy.text import Files
from auditor.deploy.web_config import EVERYONE, Directive, Forward, WebConfig, named, real_address, split_upstream
from auditor.model.way_in import Handling, Hop, RealAddress


def read(files: Files, paths: list[str]) -> WebConfig:
    directives = [
        Directive(words[0].lower(), tuple(words[1:]), at)
        for path in paths
        for words, at in lines(files.read(path) or b"", path)
        if len(words) > 1
    ]
    rewrite = _remote_ip(directives)
    # RequestHeader runs before mod_proxy adds its own entry.
    cleared = {
        directive.arguments[1].lower()
        for directive in named(directives, "requestheader")
        if len(directive.arguments) > 1 and directive.arguments[0].lower() in ("set", "unset")
    }
    forwarded_for, host, prefix = (
        Handling.REPLACE if f"x-forwarded-{name}" in cleared else default
        for name, default in (("for", Handling.APPEND), ("host", Handling.APPEND), ("prefix", Handling.PASS))
    )
    forwards = tuple(
        Forward(Hop("Apache", proxy.at, forwarded_for, host, prefix, real_address=rewrite), *split_upstream(url), path)
        for proxy in named(directives, "proxypass")
        for path, url in [("/", *proxy.arguments)[:2] if "://" in proxy.arguments[0] else (*proxy.arguments, "")[:2]]
        if url.startswith("http")
    )
    return WebConfig(forwards, (rewrite,) if rewrite else ())


def _remote_ip(directives: list[Directive]) -> RealAddress | None:
    """With no list of proxies, every caller is believed."""
    if not (headers := named(directives, "remoteipheader")):
        return None
    header = headers[-1]
    if sources := named(directives, "remoteiptrustedproxy") + named(directives, "remoteipinternalproxy"):
        return real_address(header.arguments[0], sources, recursive=True)
    if named(directives, "remoteiptrustedproxylist") + named(directives, "remoteipinternalproxylist"):
        return None
    return RealAddress(header.arguments[0], EVERYONE, header.at, recursive=True)
