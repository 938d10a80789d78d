"""Named limiters that no route uses: they are for queued jobs, for code that asks for them, or for nothing."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from auditor.laravel.extract.limiters.key_uses import KeyUses
from auditor.laravel.extract.limiters.named import NamedLimiter
from auditor.laravel.framework.cache.limiters import Definition
from auditor.laravel.runtime.context import Context
from auditor.model.application import Layout
from auditor.model.limiters import Limiter
from auditor.model.routes import DroppedThrottle, Loss, Route
from auditor.php.syntax.blocks import bare
from auditor.source.paths import join
from auditor.source.span import Span
from auditor.wording import class_basename

_TAKES_NAMES = re.compile(rb"(?i)ratelimited|limiter\s*\(|::\s*using\s*\(|throttleapi|throttle[\w.-]*:['\"{$%]")
_FOR_JOBS = rb"RateLimited(?:WithRedis)?\s*(?:\(|::\s*class)"
_SKELETONS = (60, 60)  # the attempts and the seconds of its `api` limiter


def unattached(
    laravel: Context, definition: Definition, routes: Sequence[Route]
) -> tuple[Limiter | None, DroppedThrottle | None]:
    """What the limiter answers, if that matters, and the fault if nothing uses it and a route is named for it."""
    mentions = list(_mentions(laravel, definition))
    if job_at := next(filter(None, mentions), None):
        return NamedLimiter(laravel, definition, job_at).anywhere, None
    meant = [] if mentions else [route for route in routes if _is_meant_for(definition.name, route)]
    if not meant:
        return None, None
    limiter = NamedLimiter(laravel, definition).anywhere
    route = min(meant, key=lambda each: ("{" in each.uri, not each.guests, "GET" not in each.methods))
    rates = {(limit.attempts, limit.seconds) for outcome in limiter.guest.outcomes for limit in outcome}
    is_stock = definition.name == "api" and rates == {_SKELETONS} and laravel.layout is Layout.KERNEL
    written = f"throttle:{definition.name}"
    return limiter, DroppedThrottle(written, definition.at, Loss.NEVER_ATTACHED, route=route, doubtful=is_stock)


def _is_meant_for(name: str, route: Route) -> bool:
    """A route of the app's that has no limit, and whose path, name or action has the words of the limiter's name."""
    if route.origin != "app" or route.throttles or route.hand_limiters:
        return False
    if name == "api" and route.at.file.endswith("/api.php"):
        return True
    return bool(_stems(name)) and _stems(name) <= _stems(
        f"{route.uri} {route.name or ''} {class_basename(route.action)}"
    )


def _stems(text: str) -> set[str]:
    return {word.lower().removesuffix("s") for word in re.findall("[A-Za-z][a-z0-9]*", text)}


def _mentions(laravel: Context, definition: Definition) -> Iterator[Span | None]:
    """For each file that may use the limiter, the place where job middleware is given its name, if there is one."""
    tree, name, at = laravel.vm.files.tree, definition.name.encode(), definition.at
    written = tree.read(at.file)[at.start : at.end]
    constant = re.search(rb"::\s*(\w+)", (written.partition(b"for(")[2] or written).partition(b",")[0])
    if constant is None and written[1:-1] != name:
        yield None  # a name that is computed may be computed again
    named = rb"""(?:['"]%s['"]%s)""" % (re.escape(name), rb"|::\s*%s\b" % constant[1] if constant else b"")
    attached = rb"""(?i:throttle)[\w.-]*(?::|::class\s*\.\s*['"]:)%s(?![\w.-])""" % re.escape(name)
    attached += rb"|throttleApi\s*\(\s*\)" * (name == b"api")
    configured = rb"(?is:limit|throttl)(?s:.{0,300}?)(?:=>|,)\s*%s\s*[,)\]]" % named
    folder = laravel.config.folder
    settings = [
        path for file in tree.names(folder) if file.endswith(".php") and tree.is_file(path := join(folder, file))
    ]
    for path, source in (laravel.shared(KeyUses).sources | {path: tree.read(path) for path in settings}).items():
        if not (name in source or b"throttleApi" in source or (constant and constant[1] in source)):
            continue
        given = next((use for use in _in_code(named, path, source) if not use.starts_in(at)), None)
        if given and (job := next(_in_code(_FOR_JOBS, path, source), None)):
            yield given if given.start > job.start else job
        elif (given and _TAKES_NAMES.search(source)) or any(
            _in_code(configured if path in settings else attached, path, source)
        ):
            yield None


def _in_code(pattern: bytes, path: str, source: bytes) -> Iterator[Span]:
    """The matches that do not end in a comment."""
    code = b""
    for match in re.finditer(pattern, source):
        code = code or (source if path.endswith(".blade.php") else bare(source))
        if code[match.end() - 1 : match.end()] != b" ":
            yield Span(path, *match.span())
