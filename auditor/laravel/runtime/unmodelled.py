"""What becomes of a call that a model of the request's surroundings does not know."""

from collections.abc import Container

from auditor.php.evaluation.call import Call
from auditor.php.evaluation.functions import Invokable
from auditor.php.values import Value, options


def unmodelled(call: Call, owner: str, harmless: Container[str] = ()) -> Value:
    """It is code that we do not have, unless it is known to change nothing that we keep and is given no callback."""
    is_harmless = call.name.lower() in harmless and not has_callback(call)
    return call.unknown(owner) if is_harmless else call.unfollowed(owner)


def has_callback(call: Call) -> bool:
    return any(isinstance(option, Invokable) for value in call.all_arguments() for option in options(value))
