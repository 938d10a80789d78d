"""The trusted hosts, and what else the app does about its host and scheme."""

from __future__ import annotations

import re

from auditor.laravel.framework.http.url_log import HostsSet, UrlLog
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.entries import flatten
from auditor.model.proxies import CacheGate, HostList, HostPattern, Urls
from auditor.php.values import Unknown, options, origin_of
from auditor.source.paths import join

_SETS_HTTPS = rb"(?im)^[ \t]*+(?:SetEnv\w*+[ \t].*[ \t]HTTPS[ \t=]|RewriteRule[ \t].*=HTTPS:)"


def urls(laravel: Context) -> Urls:
    """To be asked once a request has passed the middleware."""
    log = laravel.shared(UrlLog)
    hosts = _host_list(log.hosts, log.gate) if log.hosts else None
    return Urls(hosts, log.forced_https, log.forced_root, log.sets_scheme or _htaccess_sets_scheme(laravel))


def _host_list(call: HostsSet, gate: CacheGate | None) -> HostList:
    lists = options(call.patterns)
    members = [member for listed in lists for member in flatten(listed)]
    texts = (text for member in members for text in options(member) if isinstance(text, str) and text not in ("", "0"))
    patterns = tuple(dict.fromkeys(HostPattern(str(text), origin_of(text)) for text in texts))
    is_sure = len(lists) == 1 and not call.conditional and not any(isinstance(each, Unknown) for each in members)
    return HostList(patterns, call.at, is_sure, call.enforced, call.conditional, gate)


def _htaccess_sets_scheme(laravel: Context) -> bool:
    tree, path = laravel.vm.files.tree, join(laravel.folder, "public/.htaccess")
    return tree.is_file(path) and tree.parsed(path, _sets_https)


def _sets_https(path: str, content: bytes) -> bool:
    return b"https" in content.lower() and re.search(_SETS_HTTPS, content) is not None
