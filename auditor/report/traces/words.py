"""The sentences of a trace that both formats have."""

from collections.abc import Iterator

from auditor.analysis.routing.router import Candidate, Doubt
from auditor.model.application import Store
from auditor.model.effects import Backend
from auditor.model.keys import SAME_FOR_ALL, Key, Part
from auditor.source.secrecy import without_tokens
from auditor.trace.lookup import Lookup, Outcome
from auditor.trace.spending import Brake
from auditor.wording import BACKENDS, PARTS, listed

_CONDITIONS = {
    Doubt.CONDITION: "an undecided condition around it holds",
    Doubt.ORDER: "an undecided condition around an earlier route, whose place it takes, holds",
    Doubt.HOLE: "the unknown part of its path fits",
    Doubt.SECRET: "the path has the value that its mark stands for",
    Doubt.CONSTRAINT: "a constraint that could not be read allows it",
    Doubt.MODEL: "its package, which was read by a model, has no constraint against it",
    Doubt.HOST: "the request is for its host",
    Doubt.SCHEME: "the scheme fits",
    Doubt.RELEASE: "the release is one that does not try routes with a domain first",
    Doubt.CACHE: "routes are cached",
    Doubt.VALUES: "the URL's host and parameters fit it",
}
_NAMED_PARTS = (Part.INPUT, Part.HEADER, Part.COOKIE, Part.ROUTE_PARAMETER, Part.SESSION, Part.DOMAIN)


def conditions(candidate: Candidate) -> str:
    """What it takes for this route to answer, to follow "if"."""
    own = _CONDITIONS | ({Doubt.SCHEME: f"the request comes over {candidate.scheme}"} if candidate.scheme else {})
    return listed(own[doubt] for doubt in candidate.doubts)


def refusal(lookup: Lookup, is_certain: bool) -> str:
    """Why there is no route."""
    if lookup.outcome is Outcome.NO_SUCH_NAME:
        return f"No route {'has' if is_certain else 'is known to have'} this name, or such a path."
    if lookup.outcome is Outcome.NOT_FOUND:
        sure, unsure, answer = "matches", "match", "404"
    else:
        sure, unsure = f"takes {lookup.method} here", f"take {lookup.method} here"
        answer = f"{200 if lookup.outcome is Outcome.OPTIONS else 405} and allows {listed(lookup.allowed)}"
        answer += ", if the routes below match" * lookup.doubts_methods
    if is_certain:
        return f"No route {sure}, so the router answers {answer}."
    return f"No route is known to {unsure}. Unless one does, the router answers {answer}."


def key_words(key: Key) -> str:
    """Such as "tenant + user". Constant text is left out: it tells no clients apart, and may be the key of a hash."""
    parts = list(dict.fromkeys(_parts(key)))
    is_shared = all(part.kind in SAME_FOR_ALL for part in key)
    return " + ".join(parts) + ", " * bool(parts and is_shared) + "the same for all clients" * is_shared


def store_words(brake: Brake, store: Store) -> str:
    if is_in_cache(brake):
        return f"the {store.driver} cache store" if store.driver else "a cache store that is not known"
    return BACKENDS[brake.backend] if brake.backend else "a store that is not known"


def is_in_cache(brake: Brake) -> bool:
    """Whether it counts in the store of Laravel's rate limiter."""
    return brake.backend is Backend.RATE_LIMITER


def _parts(key: Key) -> Iterator[str]:
    for part in key:
        if part.kind is Part.UNKNOWN:
            yield "an unknown value"
        elif part.name and part.kind in _NAMED_PARTS:
            yield f"{PARTS[part.kind]} {without_tokens(part.name)}"
        elif part.kind not in (Part.DOMAIN, Part.CONSTANT):
            yield PARTS[part.kind]
