"""Validation, as far as it runs the app's own code: closures, rule objects and the hooks of a form request."""

from __future__ import annotations

import re

from msgspec import Struct

from auditor.laravel.framework.http import bags
from auditor.laravel.runtime.context import Component, Context
from auditor.laravel.runtime.symbols import ForeignValue
from auditor.laravel.runtime.unmodelled import unmodelled
from auditor.laravel.runtime.vocabulary import Vocabulary
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.functions import Invokable, Method, NativeClosure
from auditor.php.evaluation.paths import Guard
from auditor.php.values import Array, Text, Unknown, Value, options
from auditor.php.values.objects import Object
from auditor.php.values.secrets import Secret
from auditor.source.span import Span

_ANSWERS = Vocabulary("fails passes errors messages failed getmessagebag set* stoponfirstfailure")
_RULE = re.compile(
    r"(?<=['\"|])(?:required|current_password|numeric|integer|uuid|(?:digits|size|min|max):\d+)(?=['\"|:])"
)


class RuleApplied(Struct, frozen=True):
    field: str
    rule: str  # as written, or the name of its class; empty if it is not known
    at: Span


class Validator(Component):
    """An earlier rule may end the validation, so each piece of the app's code is run as something that may happen."""

    NAME = "Illuminate\\Validation\\Validator"

    def __init__(self, laravel: Context, data: Value, rules: Value, at: Span) -> None:
        super().__init__(laravel)
        self._data = data
        self._reached = Unknown("depends on whether the input is valid", at)
        for listed in options(rules):
            for name, rule in listed.entries.items() if isinstance(listed, Array) else ():
                self._apply(str(name), rule, at)

    def php_after(self, call: Call) -> Value:
        given = call.arg(0, "callback")
        for hook in given.values() if isinstance(given, Array) else (given,):
            is_rule = isinstance(hook, Object) and hook.cls.method("after") is not None
            self._maybe(Array.of((hook, "after")) if is_rule else hook, call.at, self)
        return self

    def php_sometimes(self, call: Call) -> Value:
        name = call.arg(0, "attribute")
        self._apply(name if isinstance(name, str) else "", call.arg(1, "rules"), call.at)
        return self

    def php_validated(self, call: Call) -> Value:
        return self._data

    php_validate = php_validate_with_bag = php_get_data = php_safe = php_validated

    def missing_method(self, call: Call) -> Value:
        return unmodelled(call, "Validator", _ANSWERS)

    def _apply(self, name: str, rules: Value, at: Span) -> None:
        pending = [rules]
        while pending:
            for rule in options(pending.pop()):
                if isinstance(rule, Array):
                    pending += reversed(rule.values())
                    continue
                self.laravel.visit.events.append(RuleApplied(name, self._written(rule), at))
                if isinstance(rule, Object):
                    self._run_rule(name, rule, at)
                elif (allowed := _allowed_by(rule)) is not None:
                    self.laravel.visit.compare(self.vm.element(self._data, name, at), allowed, at)

    def _written(self, rule: Value) -> str:
        """The rules of a field such as `password` are taken for a secret, by their key."""
        if isinstance(rule, Secret) and rule.at.file.endswith(".php"):
            literal = self.vm.files.codebase.file(rule.at.file).source[rule.at.start : rule.at.end]
            return "|".join(_RULE.findall(literal.decode(errors="replace")))
        return rule.cls.name if isinstance(rule, Object) else rule if isinstance(rule, str) else ""

    def _run_rule(self, name: str, rule: Object, at: Span) -> None:
        arguments = name, self.vm.element(self._data, name, at), NativeClosure(self.vm, Call.unknown)
        own = (each for each in ("validate", "passes", "__invoke") if isinstance(rule.cls.method(each), Method))
        if isinstance(rule, Invokable):
            self._maybe(rule, at, *arguments)
        elif method := next(own, None):
            self._maybe(Array.of((rule, method)), at, *arguments)

    def _maybe(self, callee: Value, at: Span, *arguments: Value) -> None:
        self.vm.paths.maybe(self._reached, lambda: self.vm.call(callee, at, *arguments))


def _allowed_by(rule: Value) -> Value:
    """The values of `Rule::in()`, or of an `in:` whose list is computed."""
    if isinstance(rule, ForeignValue) and rule.call.name == "in":
        return rule.call.first_argument()
    start = rule.inputs[0] if isinstance(rule, Text) else None
    return rule if isinstance(start, str) and f"|{start}".endswith("|in:") else None


def validate_input(laravel: Context, rules: Value, at: Span) -> Validator:
    return Validator(laravel, bags.field(laravel, None, at), rules, at)


def validate_form(laravel: Context, form: Object, at: Span) -> None:
    """What the container does with a form request before an action gets it."""

    def hook(name: str, *arguments: Value) -> Value:
        if not isinstance(method := form.cls.method(name), Method):
            return None
        given = arguments or laravel.container.arguments(method.function, at)
        return laravel.vm.send(form, name, at, *given)

    hook("prepareforvalidation")
    if isinstance(allowed := hook("authorize"), Unknown):
        laravel.vm.host.left_early(Guard(allowed, holds=False), None)
    rules = form.cls.method("rules")
    validator = validate_input(laravel, hook("rules"), rules.function.at if isinstance(rules, Method) else at)
    hook("withvalidator", validator)
    if (after := hook("after")) is not None:
        laravel.vm.send(validator, "after", at, after)
    hook("passedvalidation")
