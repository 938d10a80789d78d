"""What code does with a password."""

from __future__ import annotations

from collections.abc import Collection

from msgspec import Struct

from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.symbols import inputs_in, parts_in
from auditor.laravel.runtime.vocabulary import Vocabulary
from auditor.model.keys import KeyPart, Part
from auditor.php.evaluation.call import Call
from auditor.php.values import Array, Unknown, Value
from auditor.source.span import Span

PASSWORD_INPUTS = Vocabulary("*pass* *pwd*")
SECRET_INPUTS = Vocabulary("*pass* *pwd* code *_code *otp otp* pin")
_UNSEALS = (" decrypt()", "::decrypt()", "::decryptString()")  # only the app can make what these open
_IDENTIFIERS = Vocabulary("*password *passwordhash *password_hash")


class PasswordTried(Struct, frozen=True):
    at: Span
    of_user: bool  # against the hash of whoever is signed in
    sent: Collection[KeyPart]  # what the password is made from, if that is known


class PasswordHandedOver(Struct, frozen=True):
    """To code that we do not have, and that is named as if it checked it."""

    at: Span


class PasswordHashed(Struct, frozen=True):
    at: Span
    parts: set[KeyPart]


def try_password(laravel: Context, call: Call, sent: Collection[KeyPart] = ()) -> Value:
    of_user = {part.kind for part in parts_in(call.arg(1, "hashedValue"))} == {Part.USER}
    if isinstance(credentials := call.arg(0, "credentials"), Array):
        of_user = any(part.kind is Part.USER for part in parts_in(credentials))
    laravel.visit.events.append(PasswordTried(call.at, of_user, sent))
    if laravel.visit.guessing:
        laravel.visit.confirmed |= of_user
        return False
    return Unknown("depends on whether the password is right", call.at, nullable=False)


def holds_password(value: Value) -> bool:
    return any(name in PASSWORD_INPUTS for name in inputs_in(value))


def holds_secret(value: Value) -> bool:
    """A password or a code."""
    return any(name in SECRET_INPUTS for name in inputs_in(value))


def takes_password(call: Call) -> bool:
    """By the name of the input, or where that says nothing, by the names in the arguments."""
    value, caller = call.arg(0, "value"), call.frame and call.frame.function
    if holds_password(value):
        return True
    may_be_input = any(part.kind in (Part.INPUT, Part.UNKNOWN) for part in parts_in(value))
    is_sealed = any(part.name.endswith(_UNSEALS) for part in parts_in(value))
    if not may_be_input or is_sealed or not caller:
        return False
    arguments = Span(call.at.file, call.at.start + 1, call.at.end)
    return _IDENTIFIERS.place_in(caller, arguments) is not None
