"""Whom middleware lets through."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from auditor.laravel.extract.access.credentials import may_be_refused_unseen, reads_credentials, reads_request
from auditor.laravel.extract.access.steps import Step, any_of
from auditor.laravel.extract.access.trials import Exit, OnRoutes, Trial, quietly
from auditor.laravel.extract.runs import perform
from auditor.laravel.framework.auth.duties import Duty
from auditor.laravel.framework.auth.gate import Abilities
from auditor.laravel.framework.auth.guards import GuardAsked, GuardChosen
from auditor.laravel.packages.dashboards.index import DASHBOARDS
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.visit import Question, Visit
from auditor.laravel.runtime.vocabulary import Vocabulary
from auditor.model.access import Access, Caller
from auditor.php.evaluation.call import Call
from auditor.php.values import Array, Unknown, Value

if TYPE_CHECKING:
    from auditor.model.routes import Route

# Whatever a subclass of these refuses, it is not guests.
_NO_TEST = Duty.CSRF | Duty.CORS | Duty.ENCRYPTION | Duty.THROTTLE
_REFUSALS = Vocabulary("abort* authorize* redirect* to_route back *response* *exception *signature* guard")


class Admission(Struct, frozen=True):
    """What one middleware does."""

    caller: Caller = Caller.GUEST
    guards: tuple[str | None, ...] = ()  # those that it asks, with None for the default one
    ability: bool = False
    signature: bool | None = False
    new_default: str | None = None  # the guard that it makes the default
    every_guest: bool = False  # this and the next: none is stopped, on any path
    every_user: bool = False
    asks_user: bool = False
    may_refuse: bool = False  # it is unread, or its code may stop a signed-in user
    tests_user: bool = False  # it stops some signed-in users, after a look at them
    tests_caller: bool = False  # the same, or after a look at a key, a signature or an address
    asks_route: bool = False


_UNREAD = Admission(Caller.UNKNOWN, signature=None, may_refuse=True)


class Callers:
    """If `thorough`, even middleware that has no word of refusal in its own code is run for a signed-in user."""

    def __init__(self, laravel: Context, default_guard: str | None, thorough: bool = False) -> None:
        self._laravel = laravel
        self._thorough = thorough
        self._default_guard = default_guard
        self._admissions = cache(self._admissions_of)
        self._by_code: dict[object, Admission] = {}
        self._as_user = cache(lambda step: step.trials.of(Visit(True)))

    def admission(self, step: Step, route: Route) -> Admission:
        return self._admissions(step).on(route)

    def _admissions_on(self, pipeline: Sequence[Step], route: Route) -> Iterator[tuple[Step, Admission]]:
        """Once guests are gone, what is left to find is a test of the user, and that needs no run for each route."""
        signed_in = False
        for step in pipeline:
            admission = self._for_users(step) if signed_in else self.admission(step, route)
            signed_in |= admission.caller is Caller.SIGNED_IN and not step.entry.conditional
            yield step, admission

    def _for_users(self, step: Step) -> Admission:
        if step.code not in self._by_code:
            is_foreign = not step.has_code or bool(step.cls and step.cls.model)
            may_refuse = self._thorough or is_foreign or step.uses(_REFUSALS)
            self._by_code[step.code] = self._admissions(step).anywhere if may_refuse else Admission()
        return self._by_code[step.code]

    def anywhere(self, step: Step) -> Admission | None:
        """None if it cannot be read."""
        return None if (admission := self._for_users(step)) is _UNREAD else admission

    def _admissions_of(self, step: Step) -> OnRoutes[Admission]:
        return OnRoutes(partial(self._work_out, step), _is_settled)

    def added_to(self, access: Access, pipeline: Sequence[Step], route: Route, unread: str | None) -> Access:
        """`unread` is the route's controller, if it may ask for middleware that we do not see."""
        default, guards = self._default_guard, set[str | None]()
        abilities, doubts = set[str](), set(filter(None, [unread]))
        signatures, signed_in = list[bool | None]([None] if unread else []), False
        refusing, tests = set(doubts), set[str]()
        signed_in_by = signed_by = None
        for step, admission in self._admissions_on(pipeline, route):
            refusing.update([step.label] if admission.may_refuse or admission.ability or admission.tests_user else [])
            if step.entry.conditional:
                signatures.append(None if admission.signature else admission.signature)
                doubts.update([step.label] if admission.caller is not Caller.GUEST else [])
                continue
            signatures.append(admission.signature)
            signed_by = signed_by or (step.label if admission.signature else None)
            tests.update([step.label] if admission.tests_user else [])
            if admission.caller is Caller.SIGNED_IN:
                # Middleware that finds a user makes that guard the default for the rest.
                guards.update(name or (None if signed_in else default) for name in admission.guards)
                signed_in, signed_in_by = True, signed_in_by or step.label
            elif admission.caller is Caller.UNKNOWN:
                doubts.add(step.label)
            abilities.update([step.label] if admission.ability else [])
            default = admission.new_default or default
        return replace(
            access,
            caller=Caller.SIGNED_IN if signed_in else Caller.UNKNOWN if doubts else Caller.GUEST,
            guards=tuple(sorted(filter(None, guards))),
            abilities=tuple(sorted(abilities)),
            signature=any_of(signatures),
            undecided_by=() if signed_in else tuple(sorted(doubts)),
            may_refuse=tuple(sorted(refusing - abilities)),
            user_tests=tuple(sorted(tests - abilities)),
            signed_in_by=signed_in_by,
            signed_by=signed_by,
        )

    def _work_out(self, step: Step, route: Route | None) -> tuple[Admission, list[Question]]:
        if not step.has_code or step.duties & _NO_TEST:
            return self._as_known(step), []
        user = self._as_user(step)  # on any route, which is enough to show that the guest is stopped for being one
        guest = user if route is None and not user.visit.read_user else step.trials.of(Visit(False, route), user)
        admission = self._as_seen(step, guest, user if guest.visit.read_user else guest)
        if not any(one.visit.read_signature and one.stops for one in (user, guest)) or admission.signature is not False:
            return admission, guest.visit.questions
        unsigned = step.trials.of(Visit(True, route, has_signature=False))
        signature = None if unsigned.exits or not unsigned.complete else True
        return replace(admission, signature=signature), [*guest.visit.questions, *unsigned.visit.questions]

    def _as_known(self, step: Step) -> Admission:
        if step.known is None:
            return _UNREAD
        duties, caller = step.duties, Caller.GUEST
        if Duty.SIGN_IN in duties:
            caller = Caller.SIGNED_IN
        elif Duty.OWN_TEST in duties:
            caller = Caller.UNKNOWN
        elif Duty.GATE in duties:
            caller = self._by_gate(step)
        guards = (None,) if Duty.GATE in duties else tuple(step.guards)
        return Admission(
            caller, guards, Duty.ABILITY in duties, Duty.SIGNATURE in duties, tests_user=Duty.USER_TEST in duties
        )

    def _by_gate(self, step: Step) -> Caller:
        laravel, at = self._laravel, step.entry.at
        ability, *models = step.parameters or [""]

        def ask() -> Value:
            arguments = Array.of(Unknown("is what the ability is about", at, truthy=True) for _ in models)
            return laravel.shared(Abilities).allows(Call(laravel.vm, "allows", at, []), ability, None, arguments)

        answer = quietly(laravel, lambda: perform(laravel, Visit(False), ask, at))[0].result
        return Caller.GUEST if answer is True else Caller.SIGNED_IN if answer is False else Caller.UNKNOWN

    def _as_seen(self, step: Step, guest: Trial, user: Trial) -> Admission:
        """A guest who gets out on some paths only is still a guest, if no path looks at who is calling."""
        if not (guest.complete and user.complete):
            return _UNREAD
        if not (guest.exits or user.exits):
            # A dashboard admits nobody until the app says whom. Of other code, that is more likely our misreading.
            is_dashboard = step.cls and any(step.cls.is_a(each.middleware) for each in DASHBOARDS.values())
            return Admission(Caller.SIGNED_IN, ability=True) if is_dashboard else _UNREAD
        inherited = self._as_known(step) if Exit.HANDED_OVER in user.exits | guest.exits else Admission()
        if Exit.HANDED_OVER not in guest.exits:
            inherited = replace(inherited, caller=Caller.GUEST, guards=())
        elif len(guest.exits) > 1:
            caller = Caller.GUEST if inherited.caller is Caller.GUEST else Caller.UNKNOWN
            inherited = Admission(caller, signature=None if inherited.signature else inherited.signature)
        unseen = may_be_refused_unseen(guest.visit)
        stops = guest.stops or unseen
        caller = inherited.caller
        if guest.exits <= {Exit.SIGNED_IN}:
            signs_in_anyone = bool(guest.exits) and not reads_request(guest.visit)  # as a demo does
            caller = Caller.SIGNED_IN if stops and not signs_in_anyone else Caller.UNKNOWN
        elif caller is Caller.GUEST and (guest.may_stop_for_caller or unseen) and reads_credentials(guest.visit):
            caller = Caller.UNKNOWN
        asked = [event.name for event in (*guest.visit.all(GuardAsked), *user.visit.all(GuardAsked))]
        named = [name for name in asked if name is not None]
        chosen = {event.name for event in guest.visit.all(GuardChosen)}
        return Admission(
            caller,
            tuple(dict.fromkeys((*(named or asked), *inherited.guards))),
            inherited.ability or (not guest.exits and user.stops),
            inherited.signature,
            chosen.pop() if len(chosen) == 1 else None,
            every_guest=caller is Caller.GUEST and not stops,
            every_user=not (user.stops or may_be_refused_unseen(user.visit) or inherited.ability),
            asks_user=user.visit.read_user,
            may_refuse=user.stops or may_be_refused_unseen(user.visit),
            tests_user=inherited.tests_user or (user.stops and user.visit.read_user and bool(user.exits)),
            tests_caller=bool(user.exits)
            and any(
                (one.stops or may_be_refused_unseen(one.visit))
                and (reads_credentials(one.visit) or one.visit.read_signature)
                for one in (user, guest)
            ),
            asks_route=user.visit.read_route or bool(user.visit.questions),
        )


def _is_settled(admission: Admission) -> bool:
    return admission.caller is not Caller.UNKNOWN and admission.signature is not None
