"""Names for models: one model under several class names, and sets of method names."""

from auditor.php.values.objects import Object


def also_named(model: type[Object], *names: str) -> list[type[Object]]:
    """The model, and a twin of it for each contract or class that behaves the same as far as we look."""
    return [model, *(type(model.__name__, (model,), {"NAME": name}) for name in names)]


def names(text: str) -> frozenset[str]:
    """Methods as PHP compares them."""
    return frozenset(text.lower().split())
