"""The guards and the checking of passwords."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from msgspec import Struct

from auditor.laravel.framework.auth.user import User
from auditor.laravel.runtime.aliases import also_named
from auditor.laravel.runtime.context import Component, Context
from auditor.laravel.runtime.symbols import Symbol, parts_in
from auditor.model.keys import Part
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.functions import Function
from auditor.php.values import MISSING, Unknown, Value, each_option, either
from auditor.php.values.convert import negate, to_bool
from auditor.source.span import Span

if TYPE_CHECKING:
    pass

_PASSWORD_WORDS = ("pass", "pwd")
_PASSWORD_ARGUMENT = rb"(?i)password(?:_?hash)?['\"\]()]*\s*[,)]"


class PasswordTried(Struct, frozen=True):
    at: Span
    callers: tuple[Function, ...]


class PasswordStored(Struct, frozen=True):
    """A password is hashed, as it is when an account is made."""


def current_user(laravel: Context, call: Call, guard: Value = None) -> Value:
    visit = laravel.visit
    visit.read_user = True
    visit.named_guard |= guard is not None
    if (given := visit.peek("user")) is not MISSING:
        return given
    if visit.signed_in is None:
        return either((User(laravel), None), Unknown("depends on whether a user is signed in", call.at))
    return User(laravel) if visit.signed_in else None


def sign_in(laravel: Context, call: Call) -> None:
    if laravel.visit.serving:
        call.vm.paths.store(laravel.visit, "user", User(laravel))


class Auth(Component):
    """The manager and each of its guards."""

    NAME = "Illuminate\\Auth\\AuthManager"
    INTERFACES = ("Illuminate\\Contracts\\Auth\\Factory", "Illuminate\\Contracts\\Auth\\Guard")
    guard: Value = None

    def php_guard(self, call: Call) -> Value:
        named = Auth(self.laravel)
        named.guard = call.arg(0, "name")
        return named

    def php_user(self, call: Call) -> Value:
        return current_user(self.laravel, call, self.guard)

    def php_id(self, call: Call) -> Value:
        return each_option(self.php_user(call), lambda user: user and Symbol(Part.USER, "", call.at, truthy=True))

    def php_check(self, call: Call) -> Value:
        return to_bool(self.php_user(call))

    def php_guest(self, call: Call) -> Value:
        return negate(self.php_user(call))

    def php_authenticate(self, call: Call) -> Value:
        user = self.php_user(call)
        return self.vm.throw(call.unknown("Auth"), call.at) if user is None else user

    def php_login(self, call: Call) -> Value:
        sign_in(self.laravel, call)
        return call.unknown("Auth")

    def php_validate(self, call: Call) -> Value:
        credentials = call.arg(0, "credentials")
        return try_password(self.laravel, call) if parts_in(credentials) else call.unknown("Auth")

    def php_attempt(self, call: Call) -> Value:
        right = self.php_validate(call)
        if right is not False:
            sign_in(self.laravel, call)
        return right

    def php_validate_credentials(self, call: Call) -> Value:
        return try_password(self.laravel, call)

    def php_get_provider(self, call: Call) -> Value:
        return self

    php_has_user = php_check
    php_set_user = php_login_using_id = php_once_using_id = php_login
    php_attempt_when = php_once = php_attempt
    php_create_user_provider = php_get_provider

    def missing_method(self, call: Call) -> Value:
        return call.unknown("Auth")


class Hasher(Component):
    NAME = "Illuminate\\Hashing\\HashManager"

    def php_check(self, call: Call) -> Value:
        return php_password_verify(self.laravel, call)

    def php_make(self, call: Call) -> Value:
        return php_password_hash(self.laravel, call)

    def php_driver(self, call: Call) -> Value:
        return self

    def missing_method(self, call: Call) -> Value:
        return call.unknown("Hash")


def php_auth(laravel: Context, call: Call) -> Value:
    return Auth(laravel).php_guard(call)


def try_password(laravel: Context, call: Call) -> Value:
    laravel.visit.events.append(PasswordTried(call.at, tuple(call.vm.active)))
    if laravel.visit.guessing:
        return False
    return Unknown("depends on whether the password is right", call.at, nullable=False)


def php_password_verify(laravel: Context, call: Call) -> Value:
    """Hashes also guard tokens and keys, which nobody can guess. Only what is called a password counts."""
    return try_password(laravel, call) if _takes_password(call) else call.unknown()


def php_password_hash(laravel: Context, call: Call) -> Value:
    if _takes_password(call):
        laravel.visit.events.append(PasswordStored())
    return call.unknown()


php_bcrypt = php_password_hash


def _takes_password(call: Call) -> bool:
    """By the name of the input, or where that says nothing, by the words in the call."""
    parts = [part for part in parts_in(call.arg(0, "value")) if part.kind in (Part.INPUT, Part.UNKNOWN)]
    if any(word in part.name.lower() for part in parts if part.kind is Part.INPUT for word in _PASSWORD_WORDS):
        return True
    written = call.vm.files.tree.read(call.at.file)[call.at.start : call.at.end]
    return bool(parts) and re.search(_PASSWORD_ARGUMENT, written) is not None


MODELS = [
    *also_named(Auth, *(f"Illuminate\\Contracts\\Auth\\{name}" for name in ("Factory", "Guard", "StatefulGuard"))),
    *also_named(Hasher, "Illuminate\\Contracts\\Hashing\\Hasher"),
]
