"""The routes that a request which has none may have been meant for."""

from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher, get_close_matches
from functools import cache

from msgspec import Struct

from auditor.analysis.routing.order import Entry
from auditor.analysis.routing.router import Address, Router
from auditor.model.routes import Route
from auditor.source.secrecy import is_secret, without_tokens
from auditor.wording import listed

_SHOWN = 5
_MAX_SEGMENTS, _MAX_WORD = 24, 60
_PARAMETER_COST = 0.3  # a word that agrees says more than a parameter that takes any
_MAX_COST = 0.6  # for each segment


class Near(Struct, frozen=True):
    route: Route
    reason: str = ""  # what keeps it from matching, if that is not plain to see


def nearest_names(name: str, routes: Iterable[Route]) -> tuple[Near, ...]:
    named = {route.name.lower(): route for route in routes if route.name}
    wanted = name.lower()[:_MAX_WORD]
    close = (*get_close_matches(wanted, named, _SHOWN, 0.7), *(each for each in named if wanted in each))
    return tuple(Near(named[each]) for each in list(dict.fromkeys(close))[:_SHOWN])


def nearest_paths(address: Address, router: Router) -> tuple[Near, ...]:
    subject = router.subject(address) or ""
    given = [word[:_MAX_WORD] for word in subject.lower().split("/")[:_MAX_SEGMENTS] if word]
    unlike = cache(_unlike)
    ranked: dict[int, tuple[float, Near]] = {}
    for entry in router.entries:
        declared = entry.declared
        if not declared.answers or declared.fallback:
            continue
        own = [word[:_MAX_WORD] for word in entry.path.text.lower().split("/")[:_MAX_SEGMENTS] if word]
        cost = _distance(given, own, unlike) / max(len(given), len(own), 1)
        shares_word = any(unlike(one, other) < _PARAMETER_COST for one in given for other in own)
        reason = _reason(entry, subject, address)
        if reason or (shares_word and cost <= _MAX_COST):
            ranked.setdefault(id(declared.route), (cost - bool(reason and shares_word), Near(declared.route, reason)))
    return tuple(near for _, near in sorted(ranked.values(), key=lambda each: each[0])[:_SHOWN])


def _reason(entry: Entry, subject: str, address: Address) -> str:
    if entry.path.matches(subject):
        if entry.host and address.host and entry.host.fits(address.host) is False:
            return "it is for another host"
        return f"it answers over {entry.declared.scheme} only" if entry.declared.scheme else ""
    if not entry.path.is_static and (names := entry.path.misfits(subject)):
        return listed((_constraint(name, entry.path.constraints[name] or "") for name in names), "or")
    return "a path's case counts" if subject != subject.lower() and entry.path.matches(subject.lower()) else ""


def _constraint(name: str, pattern: str) -> str:
    """One that lists the tokens which it takes is a secret."""
    is_hidden = is_secret(name, pattern) or without_tokens(pattern) != pattern or len(pattern) > _MAX_WORD * 2
    return f"{{{name}}} must match {'its constraint' if is_hidden else pattern}"


def _unlike(given: str, own: str) -> float:
    return _PARAMETER_COST if own.startswith("{") else 1 - SequenceMatcher(None, given, own).ratio()


def _distance(given: Sequence[str], own: Sequence[str], unlike: Callable[[str, str], float]) -> float:
    """The edit distance, with whole segments for letters."""
    row = [float(count) for count in range(len(given) + 1)]
    for word in own:
        missing = 0 if word.endswith("?}") else 1
        above, row = row, [row[0] + missing]
        for index, other in enumerate(given):
            row.append(min(above[index] + unlike(other, word), above[index + 1] + missing, row[index] + 1))
    return row[-1]
