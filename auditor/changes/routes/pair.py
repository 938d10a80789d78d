"""One route on both sides, and what has come and gone around it."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from auditor.changes.edits import Edits, is_installed
from auditor.changes.effect import Effect, Lead, whole
from auditor.changes.routes.actions import (
    HandCheck,
    action_files,
    checks_in_action,
    code_of,
    form_request_tests,
    function_around,
)
from auditor.changes.routes.endpoints import Endpoint
from auditor.findings.change_kinds import Kind
from auditor.model.access import Ways, Written
from auditor.source.span import Span
from auditor.wording import class_basename, listed

_ALIAS_FORMS = ("'%s'=>", "aliasMiddleware('%s'")  # as lines are compared, without spaces


def class_of(label: str) -> str:
    return label.partition(":")[0]


def parameters_of(label: str) -> str:
    return label.partition(":")[2]


class RoutePair:
    """`general` gives the new middleware that has come to other routes too, without any leaving them."""

    def __init__(self, before: Endpoint, after: Endpoint, edits: Edits, general: Callable[[], set[str]] = set) -> None:
        self.before, self.after, self._edits, self._general = before, after, edits, general

    def effect(self, kind: Kind, text: str, about: Iterable[str] = (), first: Iterable[Lead] = ()) -> Effect:
        """`about` is the middleware that makes the difference, and `first` what to look at before that."""
        route, labels = self.after.route, set(about)
        leads = (*first, *self._leads(labels))
        aliases = (form % class_of(each.label) for each in self.after.places.given for form in _ALIAS_FORMS)
        words = (*sorted(map(class_of, labels)), *aliases)
        return Effect(
            kind, text, Lead(route.at), leads, words, self.after.title, route.development_only, route.origin != "app"
        )

    def renamed(self, label: str | None) -> str:
        """What earlier middleware is called now."""
        return self._renames.get(label or "", label or "")

    @cached_property
    def running(self) -> set[str]:
        return {each.label for each in self.after.places.running}

    @cached_property
    def arrivals(self) -> set[str]:
        return self.running - {self.renamed(each.label) for each in self.before.places.running}

    @cached_property
    def departures(self) -> set[str]:
        return {self.renamed(each.label) for each in self.before.places.running} - self.running

    def ways(self, label: str, earlier: bool = False) -> Ways:
        """What is not among the middleware is a controller that we cannot read."""
        running = (self.before if earlier else self.after).places.running
        return next((each.ways for each in running if each.label == label), Ways.UNREAD)

    def is_general(self, label: str) -> bool:
        """Whether new middleware is known to do the same everywhere, and so to replace nothing here."""
        return not self.ways(label) & (Ways.UNREAD | Ways.ASKS_ROUTE) and label in self._general()

    def newcomers(self, ways: Ways) -> list[str]:
        """New middleware that may refuse a request, and is unread or has one of these ways."""
        before, after = self.before.route.access, self.after.route.access
        known = {self.renamed(each.label) for each in self.before.places.running}
        new = {*after.may_refuse, *after.undecided_by}.difference(known, before.may_refuse, before.undecided_by)
        able = (label for label in new - self._plain_tests if self.ways(label) & (ways | Ways.UNREAD))
        return sorted(label for label in able if not self.is_general(label))

    def stand_in(self, newcomers: list[str], check: HandCheck) -> str | None:
        """What may have taken over from a lost check: new middleware, or more such checks in the action."""
        if newcomers:
            return listed(newcomers)
        earlier, now = self.checks_in_action(check)
        return "new code in the action" if len(now) > len(earlier) else None

    def checks_in_action(self, check: HandCheck) -> tuple[list[Span], list[Span]]:
        """Before and after."""
        earlier = checks_in_action(self._edits.before, self.before.route, check)
        return earlier, checks_in_action(self._edits.after, self.after.route, check)

    @property
    def has_new_form_request(self) -> bool:
        """One that tests the caller."""
        earlier = form_request_tests(self._edits.before, self.before.route)
        return form_request_tests(self._edits.after, self.after.route) > earlier

    def function_at(self, at: Span) -> Lead:
        return Lead(function_around(self._edits.after, at))

    @property
    def has_edited_action(self) -> bool:
        """Whether the file that holds it differs."""
        return bool(self.action_leads)

    @property
    def action_leads(self) -> list[Lead]:
        return [whole(path) for path in action_files(self.after.route, self._edits.files)]

    def rewritten(self, labels: Iterable[str]) -> list[str]:
        """Those of this middleware whose code the change has edited."""
        wanted = set(labels)
        found = (each for each in self.after.places.running if each.label in wanted and each.code)
        return sorted({each.label for each in found if each.label != "Closure" and self._is_edited(each.code or "")})

    def _is_edited(self, path: str) -> bool:
        edits = self._edits
        if is_installed(path) or not edits.of_later(path).hunks:
            return False
        return code_of(edits.before, edits.earlier_path(path)) != code_of(edits.after, path)

    @property
    def _plain_tests(self) -> set[str]:
        """Laravel's own, such as `verified`, which stand in for nothing."""
        tests = self.after.route.access.user_tests
        return {each.label for each in self.after.places.running if each.label in tests and each.code is None}

    @cached_property
    def _renames(self) -> dict[str, str]:
        later = {each.code: class_of(each.label) for each in self.after.places.running if each.code}
        masked = self._edits.masked
        abilities = {_ability(masked(label), self.after): label for label in sorted(self.running)}
        renames = {}
        for each in (each for each in self.before.places.running if each.label not in self.running):
            if each.code and (name := later.get(self._edits.later_path(each.code))):
                renames[each.label] = name + each.label.removeprefix(class_of(each.label))
            elif label := abilities.get(_ability(masked(each.label), self.before)):
                renames[each.label] = label
        return renames

    def _leads(self, labels: set[str]) -> Iterator[Lead]:
        before, after = self.before.places, self.after.places
        yield from (Lead(each.at) for each in _only(after.excluded, before.excluded))
        yield from (Lead(each.at, True) for each in _only(before.excluded, after.excluded))
        sides = (before, after, True), (after, before, False)
        for own, other, is_earlier in sides:
            yield from (Lead(each.at, is_earlier) for each in _only(own.running, other.running) if each.label in labels)
        for own, other, is_earlier in sides:
            yield from (Lead(each.at, is_earlier) for each in _only(own.given, other.given))
        stayed = labels - self.arrivals
        yield from (whole(each.code) for each in after.running if each.label in stayed and each.code)


def _ability(label: str, endpoint: Endpoint) -> tuple[str | int, ...]:
    """What `can:` asks, without the names of route parameters and the namespaces of models."""
    if class_of(label) != "Authorize":
        return (label,)
    ability, *subjects = label.split(",")
    names = re.findall(r"\{(\w+)", endpoint.route.uri)
    return ability, *(names.index(each) if each in names else class_basename(each) for each in subjects)


def _only(own: Iterable[Written], other: Iterable[Written]) -> list[Written]:
    labels = {each.label for each in other}
    return [each for each in own if each.label not in labels]
