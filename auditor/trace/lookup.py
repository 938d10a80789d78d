"""The route that a question is about, in one boot."""

from collections.abc import Container
from enum import Enum

from msgspec import Struct

from auditor.analysis.routing.router import Candidate, Doubt, Match, Router
from auditor.model.application import Application
from auditor.model.release import Feature
from auditor.model.routes import Route
from auditor.trace.nearest import Near, nearest_names, nearest_paths
from auditor.trace.question import Question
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
    by_name: bool = False
    allowed: tuple[str, ...] = ()  # the methods that have a route at this address
    siblings: tuple[Route, ...] = ()  # the other routes of this address or name
    nearest: tuple[Near, ...] = ()
    doubts_methods: bool = False  # there is no route, and those of the other methods may not answer either


def look_up(question: Question, app: Application, modelled: Container[str] = ()) -> Lookup:
    router, method = Router(app, modelled), question.method
    if named := _named(question, app):
        return named
    answering = router.by_method(question.address)
    is_vague = not any(each.is_specific for each in answering.values())
    if question.is_one_word and is_vague and (not answering or "." in question.written):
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
        outcome = Outcome.OPTIONS if method == "OPTIONS" and not router.is_lumen else Outcome.WRONG_METHOD
    is_missed = match.found is None or not match.found.is_specific
    nearest = nearest_paths(question.address, router) if is_missed else ()
    if not is_vague or (match.found and not match.found.is_fallback):  # the path is hardly misspelt
        nearest = tuple(each for each in nearest if each.reason and method in each.route.methods)
    nearest = tuple(each for each in nearest if each.route is not route)
    doubts_methods = route is None and any(each.doubts for each in answering.values())
    return Lookup(outcome, method, match, False, tuple(answering), siblings, nearest, doubts_methods)


def reached_by(question: Question, app: Application) -> list[Route]:
    """The routes that may answer at an address, with any method unless the question has one."""
    router = Router(app)
    methods = [question.method] if question.method else router.by_method(question.address)
    matches = (router.match(method, question.address) for method in methods)
    return [
        each.route for match in matches for each in (match.found, *match.rivals) if each and not each.is_far_fetched
    ]


def _named(question: Question, app: Application) -> Lookup | None:
    """By its name, or by its path as the route table shows it, with the braces."""
    listed = [each for each in app.wiring.declared if each.listed or each.answers]
    found = [each for each in listed if question.name is not None and each.route.name == question.name]
    by_name = bool(found)
    if by_name and not app.release.newest_has(Feature.FIRST_OF_A_NAME):
        found.reverse()
    if not by_name and "{" in question.written:
        spellings = {question.written, f"/{question.written}"}
        found = [each for each in listed if each.answers and route_path(each.route) in spellings]
    if not found:
        return None
    method = question.method
    first = next((each for each in found if method is None or method in each.route.methods), None)
    allowed = tuple(dict.fromkeys(verb for each in found for verb in each.route.methods))
    siblings = tuple(each.route for each in found if each is not first)
    if first is None:
        return Lookup(Outcome.WRONG_METHOD, method, Match(), by_name, allowed, siblings)
    candidate = Candidate(first.route, (Doubt.CONDITION,) * first.route.conditional, first.scheme, first.fallback)
    return Lookup(Outcome.ROUTE, method, Match(candidate), by_name, allowed, siblings)
