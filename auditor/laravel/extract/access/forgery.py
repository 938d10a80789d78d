"""Whether a request that writes needs a CSRF token, and why not."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from auditor.laravel.extract.access.credentials import reads_request
from auditor.laravel.extract.access.steps import Step, Steps, any_of, place_of
from auditor.laravel.extract.access.trials import Exit, OnRoutes
from auditor.laravel.extract.routes.stack import Resolver
from auditor.laravel.framework.auth.duties import CSRF_CLASSES, Duty
from auditor.laravel.framework.http.forgery import Exemption, Exemptions
from auditor.laravel.framework.routing.reader import Reader
from auditor.laravel.packages.auth.middleware import stateful_csrf_class
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.entries import Entry, entries_of
from auditor.laravel.runtime.illuminate import csrf_middleware
from auditor.laravel.runtime.visit import Question, Visit
from auditor.model.access import Attempt, Gap, IdleExemption, Unchecked, writing
from auditor.source.span import Span

if TYPE_CHECKING:
    from auditor.laravel.extract.routes.table import Served
    from auditor.model.routes import Route

_Cause = tuple[Gap, str, Span]


class _Check(Struct, frozen=True):
    checked: bool | None
    exemptions: tuple[Exemption, ...] = ()
    has_bypass: bool = False  # its own code reads something that the caller sends, and some requests get through


class Forgery:
    def __init__(self, laravel: Context, steps: Steps) -> None:
        self._laravel, self._steps = laravel, steps
        self._checks: dict[Step, OnRoutes[_Check]] = {}
        self._exemptions: dict[Exemption, Span] = {}  # each with its place
        self._unchecked: dict[_Cause, list[int]] = defaultdict(list)
        self._exclusions: dict[Entry, list[tuple[int, Sequence[Step]]]] = defaultdict(list)  # on routes still checked
        self._effective: set[Span] = set()
        self._overruled: dict[tuple[Exemption, Step], list[int]] = defaultdict(list)  # by a second class

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(sorted({step.entry.name for step in self._steps.all() if step.duties == Duty.CSRF}))

    def checked(self, index: int, route: Route, served: Served, steps: Sequence[Step], *, session: bool) -> bool | None:
        """`steps` are those of the route's pipeline that may check."""
        answer = any_of(self._by(step, route) for step in steps)
        excluded = [entry for entry in served.route.attributes.excluded if self._names_csrf(entry)]
        if answer:
            for entry in excluded:
                self._exclusions[entry].append((index, steps))
            if len(steps) > 1:
                self._note_overruled(index, route, steps)
        else:
            self._effective.update(map(place_of, excluded))
        if answer is False and session:
            self._unchecked[self._cause(route, served, steps, excluded)].append(index)
        return answer

    def checked_from_elsewhere(self, route: Route, steps: Sequence[Step]) -> bool | None:
        """For a request that is not from the app's own pages."""
        return any_of(self._by(step, route) for step in steps if Duty.STATEFUL not in step.duties)

    def _note_overruled(self, index: int, route: Route, steps: Sequence[Step]) -> None:
        checks = [(step, self._check(step, route)) for step in steps if step.duties == Duty.CSRF]
        refusing = next((step for step, check in checks if check.checked), None)
        exemptions = (one for _, check in checks if check.checked is False for one in check.exemptions)
        if refusing and (sparing := next((one for one in exemptions if one.spares(route)), None)):
            self._overruled[sparing, refusing].append(index)

    def _by(self, step: Step, route: Route) -> bool | None:
        if step.does[Duty.CSRF] is None:
            return None
        return self._check(step, route).checked

    def _check(self, step: Step, route: Route) -> _Check:
        if Duty.STATEFUL in step.duties:
            if self._stateful is None:
                return _Check(None)
            step = self._stateful
        return self._on_routes(step).on(route)

    def _on_routes(self, step: Step) -> OnRoutes[_Check]:
        if step not in self._checks:
            self._checks[step] = OnRoutes(partial(self._work_out, step), lambda check: check.checked is not None)
        return self._checks[step]

    def has_bypass(self, route: Route, steps: Sequence[Step]) -> bool:
        """Whether the one class that checks lets some callers off, as for an API token, with no exemption here."""
        if len(steps) != 1 or not steps[0].has_code or steps[0].duties != Duty.CSRF:
            return False
        check = self._on_routes(steps[0]).anywhere
        return check.has_bypass and all(exemption.spares(route) is False for exemption in check.exemptions)

    @cached_property
    def _stateful(self) -> Step | None:
        """The class that Sanctum runs for requests from the app's own pages."""
        entries = entries_of(stateful_csrf_class(self._laravel), self._laravel.start)
        step = self._steps.of(entries[0]) if len(entries) == 1 else None
        return step if step and Duty.CSRF in step.duties else None

    def _work_out(self, step: Step, route: Route | None) -> tuple[_Check, list[Question]]:
        trial = step.trials.of(Visit(True, route and replace(route, methods=writing(route.methods))))
        exemptions = tuple(trial.visit.all(Exemption))
        self._exemptions.update((one, one.at or _heading(step)) for one in exemptions)
        checked = None
        if trial.complete and not trial.exits:
            checked = True
        elif trial.complete and not trial.stops and Exit.HANDED_OVER not in trial.exits:
            checked = False
        return _Check(checked, exemptions, checked is None and reads_request(trial.visit)), trial.visit.questions

    def _names_csrf(self, entry: Entry) -> bool:
        """Also by the name alone, since the class may be gone."""
        target = self._laravel.shared(Reader).registry.aliases.properties.get(entry.name)
        cls = self._laravel.vm.classes.get(target if isinstance(target, str) else entry.name)
        return cls.name == "csrf" or any(ancestor.short_name in CSRF_CLASSES for ancestor in cls.ancestry)

    def _cause(self, route: Route, served: Served, steps: Sequence[Step], excluded: list[Entry]) -> _Cause:
        for step in steps:
            for exemption in self._check(step, route).exemptions:
                if exemption.spares(route):
                    return (
                        Gap.QUERY if exemption.by_query else Gap.PATTERN,
                        exemption.pattern,
                        self._exemptions[exemption],
                    )
            return Gap.CODE, step.label, _heading(step)
        if excluded:
            return Gap.EXCLUDED, excluded[0].name, place_of(excluded[0])
        starting = next(
            one for one in (*self._steps.everywhere, *served.stack) if self._steps.of(one).does[Duty.SESSION]
        )
        groups = {entry.text for entry in served.route.attributes.middleware}
        removed = (entry for group, entry, _ in self._changes if group in groups)
        return Gap.ABSENT, "", place_of(next(removed, starting))

    @cached_property
    def _changes(self) -> list[tuple[str, Entry, bool]]:
        """Each time that a CSRF class is to leave a group, and whether another is to take its place."""
        return [
            (group, entry, replaced)
            for group, value, at, replaced in self._laravel.shared(Exemptions).changes
            for entry in entries_of(value, at)
            if self._names_csrf(entry)
        ]

    def unchecked(self) -> tuple[Unchecked, ...]:
        return tuple(Unchecked(*cause, tuple(routes)) for cause, routes in self._unchecked.items())

    def idle_exemptions(self, routes: Sequence[Route], served: Sequence[Served]) -> Iterator[IdleExemption]:
        for exemption, at in self._exemptions.items():
            if exemption.exact and all(exemption.spares(route) is False for route in routes):
                yield IdleExemption(Attempt.PATTERN, exemption.pattern, at)
        by_place: dict[tuple[Span, str], list[tuple[int, Sequence[Step]]]] = defaultdict(list)
        for entry, still_checked in self._exclusions.items():
            if not entry.conditional and not entry.package and place_of(entry) not in self._effective:
                by_place[place_of(entry), entry.name] += still_checked
        for (at, name), still_checked in by_place.items():
            indexes = tuple(index for index, _ in still_checked)
            running = {self._removable(step) for _, steps in still_checked for step in steps}
            instead = running.pop() if len(running) == 1 else None
            attempt = Attempt.ONE_OF_TWO if self._is_listed(name, served[indexes[0]]) else Attempt.EXCLUSION
            yield IdleExemption(attempt, name, at, indexes, instead, self._is_name(at))
        for (exemption, step), spared in self._overruled.items():
            at = self._exemptions[exemption]
            yield IdleExemption(Attempt.OVERRULED, exemption.pattern, at, tuple(spared), step.entry.name)
        yield from self._idle_changes(routes, served)

    def _is_listed(self, name: str, served: Served) -> bool:
        """Whether the route would run that class but for its exclusion."""
        resolver = Resolver(self._laravel)
        return any(one.name == name for entry in served.route.attributes.middleware for one in resolver.expand(entry))

    def _removable(self, step: Step) -> str | None:
        is_global = any(entry.name == step.entry.name for entry in self._steps.everywhere)
        return None if is_global or step.duties != Duty.CSRF else step.entry.name

    def _idle_changes(self, routes: Sequence[Route], served: Sequence[Served]) -> Iterator[IdleExemption]:
        """Laravel looks for the exact name in the one group."""
        for group, entry, replaced in self._changes:
            name = group or "web"
            members = Resolver(self._laravel).expand(Entry(name, None, entry.at, name))
            running = [one.name for one in members if self._steps.of(one).duties == Duty.CSRF]
            stock = csrf_middleware(self._laravel.release)
            if running == [stock] and not entry.conditional and (not group or entry.name != stock):
                checked = tuple(
                    index
                    for index, route in enumerate(routes)
                    if route.access.csrf and any(one.text == name for one in served[index].route.attributes.middleware)
                )
                attempt, at = (
                    Attempt.REPLACEMENT if replaced else Attempt.REMOVAL,
                    self._key_of(entry) or place_of(entry),
                )
                yield IdleExemption(attempt, entry.name, at, checked, stock if group else None, self._is_name(at))

    def _key_of(self, entry: Entry) -> Span | None:
        """The key of an array keeps no place, so it is looked for in the call."""
        at, short = entry.at, re.escape(entry.name.rpartition("\\")[2].encode())
        call = self._laravel.vm.files.tree.read(at.file)[at.start : at.end]
        keys = list(re.finditer(rb"(?<![\w\\])(?:[\w\\]*\\)?%s::class(?=\s*=>)" % short, call))
        return Span(at.file, at.start + keys[0].start(), at.start + keys[0].end()) if len(keys) == 1 else None

    def _is_name(self, at: Span) -> bool:
        text = self._laravel.vm.files.tree.read(at.file)[at.start : at.end]
        return re.fullmatch(rb"""[\w\\]+::class|'[\w\\]+'|"[\w\\]+\"""", text) is not None


def _heading(step: Step) -> Span:
    return step.cls.heading.at if step.cls and step.cls.heading else step.entry.at
