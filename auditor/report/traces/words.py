"""The sentences of a trace that both formats have."""

from collections.abc import Iterator

from auditor.analysis.routing.router import Candidate, Doubt
from auditor.model.application import Store
from auditor.model.effects import Backend
from auditor.model.keys import SAME_FOR_ALL, Key, KeyPart, Part
from auditor.source.secrecy import without_tokens
from auditor.trace.lookup import Lookup, Outcome
from auditor.trace.spending import Brake
from auditor.wording import BACKENDS, PARTS, listed

_CONDITIONS = {
    Doubt.CONDITION: "it is declared, under a condition that could not be decided",
    Doubt.ORDER: "it has the place of an earlier route, which is declared under a condition",
    Doubt.HOLE: "the unknown part of its path fits",
    Doubt.SECRET: "the path has the value that its mark stands for",
    Doubt.CONSTRAINT: "a constraint that could not be read allows it",
    Doubt.MODEL: "its package, which was read by a model, has no constraint against it",
    Doubt.HOST: "the host fits",
    Doubt.SCHEME: "the scheme fits",
    Doubt.RELEASE: "the release is one that does not try routes with a domain first",
    Doubt.CACHE: "routes are cached",
}
_NAMED_PARTS = (Part.INPUT, Part.HEADER, Part.COOKIE, Part.ROUTE_PARAMETER, Part.SESSION, Part.DOMAIN)


def conditions(candidate: Candidate) -> str:
    """What it takes for this route to answer, to follow "if"."""
    own = _CONDITIONS | ({Doubt.SCHEME: f"the request comes over {candidate.scheme}"} if candidate.scheme else {})
    return listed(own[doubt] for doubt in candidate.doubts)


def refusal(lookup: Lookup, is_certain: bool) -> str:
    """Why there is no route."""
    known = "" if is_certain else " that could be read"
    methods = listed(lookup.allowed)
    if lookup.outcome is Outcome.NO_SUCH_NAME:
        return f"No route{known} has this name, and none is meant for such a path."
    if lookup.outcome is Outcome.NOT_FOUND:
        return f"No route{known} matches{'' if is_certain else ' for sure'}. Without one, Laravel answers 404."
    if lookup.outcome is Outcome.OPTIONS:
        return f"No route{known} takes OPTIONS here. Without one, Laravel answers 200 and allows {methods}."
    return f"No route{known} takes {lookup.method} here. Without one, Laravel answers 405 and allows {methods}."


def key_words(key: Key, prefix: str = "") -> str:
    """Such as `"otp:" + user`."""
    parts = [*([f'"{without_tokens(prefix)}"'] if prefix else []), *_parts(key)]
    is_shared = all(part.kind in SAME_FOR_ALL for part in key)
    return " + ".join(parts) + ", " * bool(parts and is_shared) + "one for all clients" * is_shared


def store_words(brake: Brake, store: Store) -> str:
    if is_in_cache(brake):
        return f"the {store.driver} cache store" if store.driver else "a cache store that is not known"
    return BACKENDS[brake.backend] if brake.backend else "a store that is not known"


def is_in_cache(brake: Brake) -> bool:
    """Whether it counts in the store of Laravel's rate limiter."""
    return brake.backend is Backend.RATE_LIMITER


def _parts(key: Key) -> Iterator[str]:
    return (_part(part) for part in key if part.name or part.kind not in (Part.DOMAIN, Part.CONSTANT))


def _part(part: KeyPart) -> str:
    name = without_tokens(part.name)
    if part.kind is Part.CONSTANT:
        return f'"{name}"'
    if part.kind is Part.UNKNOWN:
        return "an unknown value"
    return f"{PARTS[part.kind]} {name}" if name and part.kind in _NAMED_PARTS else PARTS[part.kind]
