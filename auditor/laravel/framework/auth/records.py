"""A secret that is handed to something whose class we were not told, such as the record that a query gave."""

from __future__ import annotations

from auditor.laravel.framework.auth.passwords import PASSWORD_INPUTS, SECRET_INPUTS, PasswordHandedOver
from auditor.laravel.framework.auth.user import user_model
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.symbols import ForeignValue, inputs_in
from auditor.laravel.runtime.vocabulary import Vocabulary
from auditor.php.evaluation.functions import Method
from auditor.php.values import Value

_NAMED_LIKE_CHECK = Vocabulary("""
    attempt* authenticate* checkpassword* verifypassword* validatepassword* passwordmatches matchespassword
    checkcredentials verifycredentials
""")
_SENDS = Vocabulary("send*")


def given_password(laravel: Context, result: ForeignValue) -> Value:
    """The method is looked for in the model that the query began with, or else in the model of a user."""
    call, first = result.call, result.first
    inputs = {name for argument in call.all_arguments() for name in inputs_in(argument)}
    sends = call.name in _SENDS
    if not (sends or inputs):
        return result
    queried = first.cls if first.cls and first.cls.has_source else None
    has_password = any(name in PASSWORD_INPUTS for name in inputs)
    may_be_user = sends or any(name in SECRET_INPUTS for name in inputs)
    if call.cls is None and (model := queried or (user_model(laravel) if may_be_user else None)):
        name = call.name.lower()
        if isinstance(method := model.method(name), Method) and not (sends and method.owner.package):
            return method.invoke(call, call.vm.host.instance(model), model)
    if has_password and call.name in _NAMED_LIKE_CHECK:
        laravel.visit.events.append(PasswordHandedOver(call.at))
    return result
