"""Whoever is signed in."""

from __future__ import annotations

from auditor.laravel.framework.auth.passwords import holds_secret
from auditor.laravel.runtime.context import Component, Context
from auditor.laravel.runtime.symbols import Symbol, named_value
from auditor.laravel.runtime.unmodelled import has_callback
from auditor.laravel.runtime.vocabulary import Vocabulary
from auditor.model.keys import Part
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.classes import PhpClass
from auditor.php.evaluation.functions import Method
from auditor.php.values import Array, Unknown, Value, either
from auditor.php.values.objects import Object
from auditor.source.span import Span

_USUAL_MODEL = "App\\Models\\User"
_LIMIT = Vocabulary("limit")


def user_model(laravel: Context) -> PhpClass | None:
    name = laravel.config.get("auth.providers.users.model", laravel.vm.at)
    cls = laravel.vm.classes.get(name if isinstance(name, str) else _USUAL_MODEL)
    return cls if cls.has_source else None


class User(Component):
    """The app's own model is opened only for `instanceof`, for what names a Limit, and for a secret."""

    NAME = "Illuminate\\Contracts\\Auth\\Authenticatable"

    def php_get_auth_identifier(self, call: Call) -> Value:
        return self.missing_property("id", call.at)

    def php_get_attribute(self, call: Call) -> Value:
        return self.element(call.arg(0, "key"), call.at)

    php_get_key = php_get_id = php_get_route_key = php_get_auth_identifier

    def missing_property(self, name: str, at: Span) -> Value:
        if name in ("id", "uuid", "ulid", "email"):
            return Symbol(Part.USER, "" if name == "id" else name, at, truthy=True)
        value, cases = named_value(name, Part.USER, at), self._limiting_cases(name, at)
        return either(cases, value) if cases else value

    def element(self, key: Value, at: Span) -> Value:
        return self.missing_property(key if isinstance(key, str) else "attribute", at)

    def missing_method(self, call: Call) -> Value:
        is_tried = self.laravel.visit.guessing and any(map(holds_secret, call.all_arguments()))
        if model := user_model(self.laravel) if is_tried else self._opened():
            name = call.name.lower()
            method = model.method(name) if is_tried or _LIMIT.may_be_in(model) else None
            if isinstance(method, Method) and (is_tried or _LIMIT.place_in(method.function)):
                return method.invoke(call, self, model)
        if has_callback(call):
            return call.unfollowed("User")
        return named_value(f"{call.name}()", Part.USER, call.at)

    def as_text(self) -> Value:
        return Symbol(Part.USER, "as JSON", self.vm.at, truthy=True)

    def real(self) -> Value:
        model = user_model(self.laravel)
        return Object(self.vm, model) if model else Unknown("is the user", self.vm.at, truthy=True)

    def _opened(self) -> PhpClass | None:
        return user_model(self.laravel) if self.laravel.visit.opens_user else None

    def _limiting_cases(self, attribute: str, at: Span) -> list[Object]:
        """Those of the enum that an attribute is cast to."""
        model = self._opened()
        if model is None or not Vocabulary(attribute.lower()).may_be_in(model):
            return []
        method = model.method("casts")
        casts = method.invoke(Call(self.vm, "casts", at, []), self, model) if method else model.default("casts")
        cast = casts.get(attribute) if isinstance(casts, Array) else None
        enum = self.vm.classes.get(cast) if isinstance(cast, str) else None
        return list(enum.cases.values()) if enum and _LIMIT.place_in_class(enum) else []
