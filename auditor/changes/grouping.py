"""From effects in single environments and on single routes to one change for each cause."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence

from msgspec import Struct

from auditor.changes.accepting import Acceptances
from auditor.changes.causes import Causes
from auditor.changes.edits import Cause, Edits, is_installed, is_manifest
from auditor.changes.effect import Effect
from auditor.findings.change_kinds import WEAKENINGS, Kind
from auditor.findings.result import Notice
from auditor.findings.review import Change
from auditor.model.application import BlindSpot
from auditor.source.span import Span
from auditor.wording import plural

_OF_LIMITS = (Kind.LOST_LIMIT, Kind.LOOSER_LIMIT, Kind.CHANGED_LIMIT, Kind.TIGHTER_LIMIT)
_FORMS = r"«([^«|»]*)\|([^«|»]*)»"


class Seen(Struct, frozen=True):
    """An effect, and the environments that have it."""

    effect: Effect
    environments: tuple[str, ...]


class _Group(Struct):
    cause: Cause
    routes: dict[str, None] = {}
    environments: dict[str, None] = {}


class Grouping:
    """`live` are the environments in which a weakening blocks, among the `compared` ones.

    Routes are compared in full only in those `with_callers`.
    """

    def __init__(
        self, app: str, edits: Edits, compared: Sequence[str], live: Container[str], with_callers: Sequence[str]
    ) -> None:
        self._with_callers = set(with_callers)
        self._app, self._edits, self._compared, self._live = app, edits, compared, live
        self._causes = Causes(edits)
        self._acceptances = Acceptances(edits)

    def changes(self, seen: Iterable[Seen], new_spots: Iterable[BlindSpot]) -> Iterator[Change]:
        unread = {self._edits.line_start(spot.at) for spot in new_spots}
        environments: dict[tuple[Kind, str, str | None, object], tuple[Effect, Cause, dict[str, None]]] = {}
        for each in seen:
            effect, cause = each.effect, self._causes.of(each.effect)
            key = effect.kind, effect.text, effect.route, cause.at.file if effect.by_file else cause.at
            environments.setdefault(key, (effect, cause, {}))[2].update(dict.fromkeys(each.environments))

        weakened = frozenset(
            each.home.at for each, _, _ in environments.values() if each.route and each.kind in WEAKENINGS
        )
        groups: dict[tuple[Kind, str, object, bool, Span | None], _Group] = {}
        for (kind, text, route, place), (effect, cause, names) in environments.items():
            if kind in WEAKENINGS and cause.at in unread:
                kind, text = Kind.UNKNOWN, f"{text}, unless the code that we cannot read there makes up for it"
            elif kind in WEAKENINGS and effect.of_package and self._is_upgrade(cause):
                kind, text = Kind.UNKNOWN, f"{text}, unless the package's new release makes up for it"
            weakens = kind in WEAKENINGS and not effect.harmless and any(name in self._live for name in names)
            home = effect.home.at if route else None
            accepted = self._acceptances.accepting(kind, cause, home, weakened) if kind in WEAKENINGS else None
            group = groups.setdefault((kind, text, place, weakens, accepted), _Group(cause))
            group.cause = min(group.cause, cause, key=lambda one: one.at)
            group.routes.update({route: None} if route else {})
            group.environments |= names

        for (kind, text, _, weakens, accepted), group in groups.items():
            held = tuple(name for name in self._compared if name in group.environments)
            yield Change(
                kind,
                weakens,
                _message(text, list(group.routes)),
                group.cause.at,
                self._app,
                tuple(group.routes),
                held,
                everywhere=len(held) in (0, len(self._compared))
                or (bool(group.routes) and kind not in _OF_LIMITS and {*held} == self._with_callers),
                deleted=group.cause.deleted,
                accepted_at=accepted,
            )

    def _is_upgrade(self, cause: Cause) -> bool:
        """A package may move a check into its controllers, which are not compared."""
        is_own = not (is_manifest(cause.at.file) or is_installed(cause.at.file))
        return not is_own and any(map(is_manifest, self._edits.files))

    def notices(self) -> Iterator[Notice]:
        return self._acceptances.idle()


def _message(text: str, routes: list[str]) -> str:
    if not routes:
        return text
    if len(routes) == 1:
        return f"{routes[0]} " + re.sub(_FORMS, r"\1", text)
    return f"{plural(len(routes), 'route')} " + re.sub(_FORMS, r"\2", text)
