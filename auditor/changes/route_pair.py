"""One route on both sides, and what has come and gone around it."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from auditor.changes.actions import action_files, names_in_action
from auditor.changes.edits import Edits, is_installed
from auditor.changes.effect import Effect, Lead, whole
from auditor.changes.pairing import Endpoint
from auditor.findings.change_kinds import Kind
from auditor.model.access import Written
from auditor.source.span import Span
from auditor.wording import class_basename, listed

_ALIAS_FORMS = ("'%s'=>", "aliasMiddleware('%s'")  # as lines are compared, without spaces


def class_of(label: str) -> str:
    return label.partition(":")[0]


class RoutePair:
    def __init__(self, before: Endpoint, after: Endpoint, edits: Edits) -> None:
        self.before, self.after, self._edits = before, after, edits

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

    def stand_in(self, names: str) -> str | None:
        """What may have taken over from a lost check: new middleware that can refuse, or more `names` in the action."""
        access = self.after.route.access
        unread = {*access.may_refuse, *access.undecided_by} - self._plain_tests
        known = {self.renamed(each.label) for each in self.before.places.running}
        known.update(self.before.route.access.may_refuse, self.before.route.access.undecided_by)
        if new := sorted(unread - known):
            return listed(new)
        earlier, now = self.names_in_action(names)
        return "new code in the action" if len(now) > len(earlier) else None

    def names_in_action(self, pattern: str) -> tuple[list[Span], list[Span]]:
        """Where an identifier fits, before and after."""
        edits = self._edits
        return names_in_action(edits.before, self.before.route, pattern), names_in_action(
            edits.after, self.after.route, pattern
        )

    @property
    def has_edited_action(self) -> bool:
        """Whether the file that holds it differs."""
        return bool(action_files(self.after.route, self._edits.files))

    def rewritten(self, labels: Iterable[str]) -> list[str]:
        """Those of this middleware whose code the change has edited."""
        wanted = set(labels)
        found = (each for each in self.after.places.running if each.label in wanted and each.code)
        return sorted({each.label for each in found if each.label != "Closure" and self._is_edited(each.code or "")})

    def _is_edited(self, path: str) -> bool:
        return not is_installed(path) and bool(self._edits.of_later(path).hunks)

    @property
    def _plain_tests(self) -> set[str]:
        """Laravel's own, such as `verified`, which stand in for nothing."""
        tests = self.after.route.access.user_tests
        return {each.label for each in self.after.places.running if each.label in tests and each.code is None}

    @cached_property
    def _renames(self) -> dict[str, str]:
        later = {each.code: class_of(each.label) for each in self.after.places.running if each.code}
        abilities = {_ability(label, self.after): label for label in sorted(self.running)}
        renames = {}
        for each in (each for each in self.before.places.running if each.label not in self.running):
            if each.code and (name := later.get(self._edits.later_path(each.code))):
                renames[each.label] = name + each.label.removeprefix(class_of(each.label))
            elif label := abilities.get(_ability(each.label, self.before)):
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
