"""The guards and the checking of passwords."""

from __future__ import annotations

from msgspec import Struct

from auditor.laravel.framework.auth.passwords import PasswordHashed, takes_password, try_password
from auditor.laravel.framework.auth.user import User
from auditor.laravel.runtime.aliases import also_named
from auditor.laravel.runtime.context import Component, Context
from auditor.laravel.runtime.symbols import Claim, Symbol, ingredients, parts_in
from auditor.laravel.runtime.unmodelled import unmodelled
from auditor.laravel.runtime.vocabulary import Vocabulary
from auditor.model.keys import KeyPart, Part
from auditor.php.evaluation.call import Call
from auditor.php.values import MISSING, Array, Unknown, Value, each_option, either
from auditor.php.values.convert import negate, to_bool
from auditor.php.values.secrets import Named

_HARMLESS = Vocabulary("get* viaremember logout logoutcurrentdevice")


class GuardAsked(Struct, frozen=True):
    name: str | None  # None is the default guard
    sure: bool


class GuardChosen(Struct, frozen=True):
    """A guard is made the default."""

    name: str


def current_user(laravel: Context, call: Call, guard: Value = None) -> Value:
    visit = laravel.visit
    visit.read_user = True
    visit.named_guard |= guard is not None
    if visit.serving and isinstance(guard, str | None):
        visit.events.append(GuardAsked(guard or None, not call.vm.paths.guards))
    if (given := visit.peek("user")) is not MISSING:
        return given
    if visit.signed_in is None:
        return either((User(laravel), None), Unknown("depends on whether a user is signed in", call.at))
    return User(laravel) if visit.signed_in else None


def use_guard(laravel: Context, guard: Value) -> None:
    if laravel.visit.serving and isinstance(guard, str) and not laravel.vm.paths.guards:
        laravel.visit.events.append(GuardChosen(guard))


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

    def php_should_use(self, call: Call) -> Value:
        use_guard(self.laravel, call.first_argument())
        return None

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

    def php_basic(self, call: Call) -> Value:
        if self.laravel.visit.guessing:
            try_password(self.laravel, call, {KeyPart(Part.HEADER, "Authorization")})
        self.php_authenticate(call)
        return None

    def php_login(self, call: Call) -> Value:
        sign_in(self.laravel, call)
        return call.unknown("Auth")

    def php_validate(self, call: Call) -> Value:
        credentials = call.arg(0, "credentials")
        if not (sent := parts_in(credentials)):
            return call.unknown("Auth")
        if isinstance(credentials, Array):
            password = credentials.entries.get("password", credentials)
            if all(isinstance(each, Named) for each in ingredients(password)):  # the app's own, as for a demo
                return call.unknown("Auth")
            sent = parts_in(credentials.get("password"))
        elif isinstance(credentials, Claim) and credentials.part.name:
            sent = {KeyPart(Part.INPUT, f"{credentials.part.name}.password")}
        return try_password(self.laravel, call, sent)

    def php_attempt(self, call: Call) -> Value:
        right = self.php_validate(call)
        if right is not False:
            sign_in(self.laravel, call)
        return right

    def php_validate_credentials(self, call: Call) -> Value:
        return try_password(self.laravel, call)

    def php_get_provider(self, call: Call) -> Value:
        return self

    php_set_default_driver = php_should_use
    php_has_user = php_check
    php_once_basic = php_basic
    php_set_user = php_login_using_id = php_once_using_id = php_login
    php_attempt_when = php_once = php_attempt
    php_create_user_provider = php_get_provider

    def missing_method(self, call: Call) -> Value:
        return unmodelled(call, "Auth", _HARMLESS)


class Hasher(Component):
    NAME = "Illuminate\\Hashing\\HashManager"

    def php_check(self, call: Call) -> Value:
        return php_password_verify(self.laravel, call)

    def php_make(self, call: Call) -> Value:
        return php_password_hash(self.laravel, call)

    def php_driver(self, call: Call) -> Value:
        return self

    def missing_method(self, call: Call) -> Value:
        return unmodelled(call, "Hash", ("needsrehash", "info", "ishashed"))


def php_auth(laravel: Context, call: Call) -> Value:
    return Auth(laravel).php_guard(call)


def php_password_verify(laravel: Context, call: Call) -> Value:
    """Hashes also guard tokens and keys, which nobody can guess. Only what is called a password counts."""
    if takes_password(call):
        return try_password(laravel, call, parts_in(call.arg(0, "value")))
    return False if laravel.visit.compare(call.arg(0, "value"), call.arg(1, "hashedValue"), call.at) else call.unknown()


def php_password_hash(laravel: Context, call: Call) -> Value:
    if takes_password(call):
        laravel.visit.events.append(PasswordHashed(call.at, parts_in(call.first_argument())))
    return call.unknown()


php_bcrypt = php_password_hash


MODELS = [
    *also_named(Auth, *(f"Illuminate\\Contracts\\Auth\\{name}" for name in ("Factory", "Guard", "StatefulGuard"))),
    *also_named(Hasher, "Illuminate\\Contracts\\Hashing\\Hasher"),
]
