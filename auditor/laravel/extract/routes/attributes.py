"""The middleware that attributes put on controllers, from Laravel 13."""

from __future__ import annotations

from collections.abc import Iterator

from auditor.laravel.framework.routing.controller import ControllerMiddleware, WithoutMiddlewareAttribute
from auditor.laravel.runtime.context import Context
from auditor.model.release import Feature
from auditor.model.routes import Loss
from auditor.php.evaluation.attributes import attributes_of
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.classes import PhpClass

# An attribute, and why this release ignores it, if it does.
Marked = tuple[ControllerMiddleware, Loss | None]


def attributes_for(laravel: Context, cls: PhpClass, method: str, *, has_list: bool) -> Iterator[Marked]:
    """`has_list` says that the controller has getMiddleware() or implements HasMiddleware."""
    has = laravel.release.newest_has
    inherited = [call for parent in reversed(cls.ancestry[1:]) for call in attributes_of(parent)]
    own = [*attributes_of(cls), *attributes_of(cls, method.lower())]
    if not (inherited or own) or (cls.method(method.lower()) is None and not cls.partly_foreign):
        return  # reflection fails on an action that only __call() provides
    loss = Loss.ATTRIBUTE_BESIDE_LIST if has_list and not has(Feature.ATTRIBUTES_BESIDE_METHODS) else None
    inherited_loss = loss or (None if has(Feature.INHERITED_ATTRIBUTES) else Loss.INHERITED_ATTRIBUTE)
    yield from ((attribute, inherited_loss) for attribute in _made(laravel, inherited))
    yield from ((attribute, loss) for attribute in _made(laravel, own))


def _made(laravel: Context, calls: list[Call]) -> Iterator[ControllerMiddleware]:
    vm, excludes = laravel.vm, laravel.release.newest_has(Feature.EXCLUDING_ATTRIBUTE)
    for call in calls:
        cls = vm.classes.get(call.name)
        model = cls.instance_type
        if issubclass(model, ControllerMiddleware) and (excludes or model is not WithoutMiddlewareAttribute):
            made = vm.instantiate(cls, call)
            assert isinstance(made, ControllerMiddleware)
            yield made
