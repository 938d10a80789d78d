"""A secret that is handed to something whose class we were not told, such as the record that a query gave."""

from __future__ import annotations

from auditor.laravel.framework.auth.passwords import PasswordHandedOver, holds_password, holds_secret
from auditor.laravel.framework.auth.user import user_model
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.symbols import ForeignValue, is_input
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
    arguments = call.all_arguments()
    sends = call.name in _SENDS
    if not (sends or any(map(is_input, arguments))):
        return result
    queried = first.cls if first.cls and first.cls.has_source else None
    has_password = any(map(holds_password, arguments))
    may_be_user = sends or any(map(holds_secret, arguments))
    if call.cls is None and (model := queried or (user_model(laravel) if may_be_user else None)):
        name = call.name.lower()
        if isinstance(method := model.method(name), Method) and not (sends and method.owner.package):
            return method.invoke(call, call.vm.host.instance(model), model)
    if has_password and call.name in _NAMED_LIKE_CHECK:
        laravel.visit.events.append(PasswordHandedOver(call.at))
    return result
