"""Named limiters that no route uses: they are for queued jobs, for code that asks for them, or for nothing."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

from auditor.laravel.extract.limiters.key_uses import KeyUses, key_uses
from auditor.laravel.extract.limiters.named import NamedLimiter
from auditor.laravel.framework.cache.limiters import Definition, Limiters
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.vocabulary import Vocabulary
from auditor.model.application import Layout
from auditor.model.keys import is_shared
from auditor.model.limiters import Limiter
from auditor.model.routes import DroppedThrottle, Loss, Route
from auditor.php.evaluation.functions import Closure
from auditor.php.syntax.blocks import bare
from auditor.source.paths import join
from auditor.source.span import Span
from auditor.source.tree import Tree
from auditor.wording import class_basename

_TAKES_NAMES = re.compile(rb"(?i)ratelimited|limiter\s*\(|::\s*using\s*\(|throttleapi|throttle[\w.-]*:['\"{$%]")
# A setting about limits, up to its value or to one of its list.
_SETTING = rb"""(?i:limit|throttl)[\w-]*['"]\s*=>\s*(?:\[[^\]]{0,600}?)?(?:env\([^,)]*,\s*)?"""
_CONSTANT = rb"\b(?:const(?:\s+string)?|case)\s+(\w+)\s*=\s*"
_FOR_JOBS = rb"RateLimited(?:WithRedis)?\s*(?:\(|::\s*class|\{)"
_OF_KITS = ("api", "login", "two-factor", "passkeys")  # defined by a skeleton, whether or not the app needs them
_OF_FORMS = Vocabulary("auth* *login* *regist* *signup* *password* *contact* *otp* *factor* *form")
_PROBES = Vocabulary("health* ping up status version")
_FILLERS = "form limit limiter rate request throttle attempt public guest per strict"
_SKELETONS = (60, 60)  # the attempts and the seconds of its `api` limiter


def unattached(
    laravel: Context, definition: Definition, routes: Sequence[Route]
) -> tuple[Limiter | None, DroppedThrottle | None]:
    """What the limiter answers, if that matters, and the fault if nothing uses it and a route may need it."""
    once, tree = laravel.vm.files.codebase.once, laravel.vm.files.tree
    mentions = once(_mentions, tree, key_uses(laravel), laravel.config.folder, definition.name.encode(), definition.at)
    if job_at := next(filter(None, mentions), None):
        return NamedLimiter(laravel, definition, job_at).anywhere, None
    if mentions or _takes_job(definition) or definition.name.isdigit():
        return None, None
    name, own = definition.name, [route for route in routes if route.origin == "app"]
    named = [route for route in own if _is_meant_for(name, route)]
    meant = [route for route in named if not (route.throttles or route.hand_limiters)]
    if not meant and (not own or name in _OF_KITS or definition.in_route_file or _has_misspelling(laravel, routes)):
        return None, None
    limiter = NamedLimiter(laravel, definition).anywhere
    is_form = name in _OF_FORMS
    route = min(meant, key=partial(_how_telling, is_form), default=None)
    rates = {(limit.attempts, limit.seconds) for outcome in limiter.guest.outcomes for limit in outcome}
    is_superseded = definition.at.file.endswith("/RouteServiceProvider.php") and len(meant) < len(named)
    is_stock = name == "api" and rates == {_SKELETONS} and (laravel.layout is Layout.KERNEL or is_superseded)
    is_page = is_form and route is not None and "GET" in route.methods  # its form is sent elsewhere
    is_spare = route is None and any(each.throttles or each.hand_limiters for each in own)
    is_spare |= route is None and all(is_shared(limit.key) for outcome in limiter.user.outcomes for limit in outcome)
    doubtful = is_stock or is_page or is_spare
    return limiter, DroppedThrottle(
        f"throttle:{name}", definition.at, Loss.NEVER_ATTACHED, route=route, doubtful=doubtful
    )


def _how_telling(is_form: bool, route: Route) -> tuple[bool, ...]:
    """The lowest is the best example: one that needs a limit, and that is easy to try."""
    is_probe = any(segment in _PROBES for segment in route.uri.split("/"))
    return is_probe, ("GET" in route.methods) is is_form, "{" in route.uri, not route.guests


def _has_misspelling(laravel: Context, routes: Sequence[Route]) -> bool:
    """A throttle that names no limiter may mean this one, and is reported itself."""
    written = {throttle.parameters for route in routes for throttle in route.throttles}
    return any(name[:1].isalpha() for name in written.difference(laravel.shared(Limiters).defined))


def _takes_job(definition: Definition) -> bool:
    callback = definition.callback
    given = callback.function.parameters[:1] if isinstance(callback, Closure) else ()
    return any("job" in f"{each.name} {each.class_name}".lower() for each in given)


def _is_meant_for(name: str, route: Route) -> bool:
    """Whether its path, name or action has the words of the limiter's name."""
    words = _stems(name) - _stems(_FILLERS)
    found = (
        f"{route.uri} {route.name or ''} {class_basename(route.action)} {'api' * route.at.file.endswith('/api.php')}"
    )
    return bool(words) and words <= _stems(found)


def _stems(text: str) -> set[str]:
    return {word.lower().removesuffix("s") for word in re.findall("[A-Za-z][a-z0-9]*", text)}


def _mentions(tree: Tree, uses: KeyUses, folder: str, name: bytes, at: Span) -> list[Span | None]:
    """For each file that may use the limiter, the place where job middleware is given its name, if there is one.

    The config files are in `folder`.
    """
    found: list[Span | None] = []
    written = tree.read(at.file)[at.start : at.end]
    constant = re.search(rb"::\s*(\w+)", (written.partition(b"for(")[2] or written).partition(b",")[0])
    if constant is None and written[1:-1] != name:
        found.append(None)  # a name that is computed may be computed again
    sources, quoted = uses.sources, rb"""['"]%s['"]""" % re.escape(name)
    declared = (re.findall(_CONSTANT + quoted, each) for each in sources.values() if name in each)
    constants = sorted({*chain.from_iterable(declared), *(constant.groups() if constant else ())})
    named = rb"(?:%s)" % b"|".join((quoted, *(rb"::\s*%s\b" % each for each in constants)))
    attached = rb"""(?i:throttle)[\w.-]*(?::|::class\s*\.\s*['"]:)%s(?![\w.-])""" % re.escape(name)
    attached += rb"|throttleApi\s*\(\s*\)" * (name == b"api")
    configured = _SETTING + named
    settings = [
        path for file in tree.names(folder) if file.endswith(".php") and tree.is_file(path := join(folder, file))
    ]
    for path, source in (sources | {path: tree.read(path) for path in settings}).items():
        if not any(word in source for word in (name, b"throttleApi", *constants)):
            continue
        given = next((use for use in _in_code(named, path, source) if not use.starts_in(at)), None)
        if given and (job := next(_in_code(_FOR_JOBS, path, source), None)):
            found.append(given if given.start > job.start else job)
        elif (given and _TAKES_NAMES.search(source)) or any(
            _in_code(configured if path in settings else attached, path, source)
        ):
            found.append(None)
    return found


def _in_code(pattern: bytes, path: str, source: bytes) -> Iterator[Span]:
    """The matches that do not end in a comment."""
    code = b""
    for match in re.finditer(pattern, source):
        code = code or (source if path.endswith(".blade.php") else bare(source))
        if code[match.end() - 1 : match.end()] != b" ":
            yield Span(path, *match.span())
