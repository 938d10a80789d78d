"""Where the middleware of each route is written, and how it goes about its work."""

from collections.abc import Sequence
from functools import cache, partial

from auditor.laravel.extract.access.callers import Callers
from auditor.laravel.extract.access.steps import Step, Steps, place_of
from auditor.laravel.extract.routes.stack import Stack
from auditor.laravel.extract.routes.table import Served
from auditor.laravel.framework.auth.duties import Duty
from auditor.laravel.runtime.vocabulary import Vocabulary
from auditor.model.access import MiddlewarePlaces, Ways, Written
from auditor.source.secrecy import without_tokens

_DENIES = Vocabulary("401 403 *unauthorized* *forbidden* accessdenied* authenticationexception authorizationexception")
_COUNTS = Vocabulary("429 *toomany* *too_many* *ratelimit* *throttle*")
_ONE_OF = Vocabulary("in_array hasany* contains wherein *intersect")


def middleware_places(steps: Steps, callers: Callers, served: Sequence[Served]) -> tuple[MiddlewarePlaces, ...]:
    @cache
    def written(stack: Stack) -> tuple[Written, ...]:
        names = (entry.name.rpartition("\\")[2] + entry.text.removeprefix(entry.name) for entry in stack)
        return tuple(Written(without_tokens(name), place_of(entry)) for name, entry in zip(names, stack, strict=True))

    ways = cache(partial(_ways, callers))

    @cache
    def running(stack: Stack) -> tuple[Written, ...]:
        found = ((entry, steps.of(entry)) for entry in (*steps.everywhere, *stack))
        return tuple(Written(step.label, place_of(entry), step.file, ways(step)) for entry, step in found)

    return tuple(
        MiddlewarePlaces(
            running(each.stack),
            written(each.route.attributes.middleware),
            written(each.route.attributes.excluded),
        )
        for each in served
    )


def _ways(callers: Callers, step: Step) -> Ways:
    admission = callers.anywhere(step)
    if admission is None:
        return Ways.UNREAD
    needs_all = step.known.needs_all if step.known else None
    tests = admission.tests_caller or admission.ability or bool(admission.signature)
    facts = {
        Ways.TESTS_CALLER: tests,
        Ways.DENIES: tests and step.uses(_DENIES),
        Ways.ASKS_ROUTE: admission.asks_route,
        Ways.COUNTS: admission.may_refuse and step.uses(_COUNTS),
        Ways.CSRF: Duty.CSRF in step.duties,
        Ways.ANY_LISTED: needs_all is False or (tests and bool(step.parameters) and _takes_any(step)),
        Ways.ALL_LISTED: needs_all is True,
    }
    return Ways(sum(way.value for way, holds in facts.items() if holds))


def _takes_any(step: Step) -> bool:
    """Whether its own code takes a list. Of roles, one is enough; else it must look for something in the list."""
    parts = [part for part in step.cls.lineage if part.has_source] if step.cls and step.has_code else []
    if not any(part.mentions(b"...", b"func_get_args") for part in parts):
        return False
    return "role" in step.label.partition(":")[0].lower() or (
        step.uses(_ONE_OF) and not any(part.mentions(b"foreach") for part in parts)
    )
