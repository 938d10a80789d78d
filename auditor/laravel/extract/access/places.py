"""Where the middleware of each route is written."""

from collections.abc import Sequence
from functools import cache

from auditor.laravel.extract.access.steps import Steps, place_of
from auditor.laravel.extract.routes.stack import Stack
from auditor.laravel.extract.routes.table import Served
from auditor.model.access import MiddlewarePlaces, Written
from auditor.source.secrecy import without_tokens


def middleware_places(steps: Steps, served: Sequence[Served]) -> tuple[MiddlewarePlaces, ...]:
    @cache
    def written(stack: Stack) -> tuple[Written, ...]:
        names = (entry.name.rpartition("\\")[2] + entry.text.removeprefix(entry.name) for entry in stack)
        return tuple(Written(without_tokens(name), place_of(entry)) for name, entry in zip(names, stack, strict=True))

    @cache
    def running(stack: Stack) -> tuple[Written, ...]:
        found = ((entry, steps.of(entry)) for entry in (*steps.everywhere, *stack))
        return tuple(Written(step.label, place_of(entry), step.file) for entry, step in found)

    return tuple(
        MiddlewarePlaces(
            running(each.stack),
            written(each.route.attributes.middleware),
            written(each.route.attributes.excluded),
        )
        for each in served
    )
