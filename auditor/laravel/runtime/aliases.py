"""One model under several class names."""

from auditor.php.values.objects import Object


def also_named(model: type[Object], *names: str) -> list[type[Object]]:
    """The model, and a twin of it for each contract or class that behaves the same as far as we look."""
    return [model, *(type(model.__name__, (model,), {"NAME": name}) for name in names)]
