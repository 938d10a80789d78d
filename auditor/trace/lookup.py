"""The route that a question is about, in one boot."""

from collections.abc import Container
from enum import Enum

from msgspec import Struct
from msgspec.structs import replace

from auditor.analysis.routing.router import Address, Candidate, Doubt, Match, Router
from auditor.analysis.routing.shadows import Cause, shadows
from auditor.model.application import Application
from auditor.model.marks import HOLE
from auditor.model.release import Feature
from auditor.model.routes import Route
from auditor.model.wiring import DeclaredAs
from auditor.trace.nearest import Near, nearest_names, nearest_paths
from auditor.trace.question import Question, shape
from auditor.wording import route_path


class Outcome(Enum):
    ROUTE = "route"
    NOT_FOUND = "not-found"
    WRONG_METHOD = "method-not-allowed"
    OPTIONS = "options"  # the router answers by itself, with the methods that there are
    NO_SUCH_NAME = "no-such-name"


class Lookup(Struct, frozen=True):
    outcome: Outcome
    method: str | None
    match: Match = Match()
    allowed: tuple[str, ...] = ()  # the methods that have a route at this address
    siblings: tuple[Route, ...] = ()  # the other routes of this address
    nearest: tuple[Near, ...] = ()
    doubts_methods: bool = False  # there is no route, and those of the other methods may not answer either
    namesakes: tuple[Route, ...] = ()  # the other routes of the name that was asked for
    shadowed_by: Route | None = None  # it gets every request for a route that was asked for by its name or in braces


def look_up(question: Question, app: Application, modelled: Container[str] = ()) -> Lookup:
    router, method = Router(app, modelled), question.method
    if meant := _meant(question, app, router):
        return _among(meant, question, app, router)
    if question.is_one_word and not question.address.host and _is_domain(question.written, router):
        question = Question(method, Address("/", question.written), None)
    answering = router.by_method(question.address)
    is_vague = not any(each.is_specific for each in answering.values())
    if question.is_one_word and not question.address.host and is_vague and (not answering or "." in question.written):
        names = nearest_names(question.written, app.routes)
        return Lookup(Outcome.NO_SUCH_NAME, method, nearest=names or nearest_paths(question.address, router))
    method = method or min(answering, key=lambda each: not answering[each].is_specific, default="GET")
    match = router.match(method, question.address)
    route = match.found.route if match.found else None
    others = (each for each in answering.values() if each.route is not route and (each.is_specific or not route))
    siblings = tuple({id(each.route): each.route for each in others}.values())
    if match.found:
        outcome = Outcome.ROUTE
    elif not answering:
        outcome = Outcome.NOT_FOUND
    else:
        outcome = _refusal(method, router)
    is_missed = match.found is None or not match.found.is_specific
    nearest = nearest_paths(question.address, router) if is_missed else ()
    if not is_vague or (match.found and not match.found.is_fallback):  # the path is hardly misspelt
        nearest = tuple(each for each in nearest if each.reason and method in each.route.methods)
    nearest = tuple(each for each in nearest if each.route is not route)
    doubts_methods = route is None and any(each.doubts for each in answering.values())
    return Lookup(outcome, method, match, tuple(answering), siblings, nearest, doubts_methods)


def reached_by(question: Question, app: Application, catch_alls: bool = True) -> list[Route]:
    """The routes that may answer at an address, with any method unless the question has one."""
    router = Router(app)
    if meant := _meant(replace(question, name=None), app, router):
        return [each.route for each in meant if question.method in (None, *each.answers)]
    methods = [question.method] if question.method else router.by_method(question.address)
    matches = (router.match(method, question.address) for method in methods)
    likely = (each for match in matches for each in (match.found, *match.rivals) if each and not each.is_far_fetched)
    return [each.route for each in likely if catch_alls or each.is_specific]


def _meant(question: Question, app: Application, router: Router) -> list[DeclaredAs]:
    """The routes with this name, or else with this path in braces; the likeliest first."""
    declared = app.wiring.declared
    if question.name is not None:
        named = [each for each in declared if (each.listed or each.answers) and each.route.name == question.name]
        if named:
            return named if app.release.newest_has(Feature.FIRST_OF_A_NAME) else named[::-1]
    if question.template is None:
        return []
    spellings, host = {question.written, f"/{question.written}"}, question.address.host
    exact = [each for each in declared if each.answers and route_path(each.route) in spellings]
    alike = (
        each.declared
        for each in router.entries
        if each.declared.answers
        and shape(each.declared.route.uri) == question.template
        and not (host and each.host and each.host.fits(host) is False)
    )
    return sorted(exact or alike, key=lambda each: "GET" not in each.answers)


def _among(meant: list[DeclaredAs], question: Question, app: Application, router: Router) -> Lookup:
    """A form's name is often that of its page alone, so another method leads to another route at that address."""
    method = question.method
    first = next((each for each in meant if method is None or method in each.route.methods), meant[0])
    address = first.route.domain, shape(first.route.uri)
    here = [
        each for each in app.wiring.declared if each.answers and (each.route.domain, shape(each.route.uri)) == address
    ]
    if HOLE in route_path(first.route):  # two paths that are not known need not be the same
        here = [first]
    chosen = next((each for each in (first, *here) if method is None or method in each.answers), None)
    lookup = Lookup(
        Outcome.ROUTE,
        method,
        allowed=tuple(dict.fromkeys(verb for each in (first, *here) for verb in each.route.methods)),
        siblings=tuple(each.route for each in here if each is not chosen),
        namesakes=tuple(each.route for each in meant if each is not first and each.route.name == question.name),
    )
    if chosen is None:
        assert method is not None
        sample = Address("/" + address[1].replace("{}", "1"))
        match = router.match(method, sample)
        rivals = (replace(each, doubts=(*each.doubts, Doubt.VALUES)) for each in (match.found, *match.rivals) if each)
        return replace(lookup, outcome=_refusal(method, router), match=Match(None, tuple(rivals)))
    hiding = (each for each in shadows(app.wiring.declared, app.release) if each.hidden is chosen)
    at_path = router.by_method(question.address).values() if question.name == first.route.name else ()
    others = {id(each.route): each.route for each in at_path if each.is_specific and each.route.uri != first.route.uri}
    candidate = Candidate(chosen.route, (Doubt.CONDITION,) * chosen.route.conditional, chosen.scheme, chosen.fallback)
    return replace(
        lookup,
        match=Match(candidate),
        nearest=tuple(Near(route, "it answers if a path is meant, and not a name") for route in others.values()),
        shadowed_by=next(
            (each.answering.route for each in hiding if each.cause is not Cause.MATCHED_EARLIER_IN_CACHE), None
        ),
    )


def _refusal(method: str, router: Router) -> Outcome:
    """Where only other methods have a route."""
    return Outcome.OPTIONS if method == "OPTIONS" and not router.is_lumen else Outcome.WRONG_METHOD


def _is_domain(word: str, router: Router) -> bool:
    """A domain that is all parameters would take any misspelt name."""
    hosts = (entry.host for entry in router.entries if entry.host and shape(entry.host.text).strip("{}."))
    return any(host.matches(word) for host in hosts)
