"""What only shows when limiters are set beside the rest of the app: the routes, the logins and the proxy setting."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from auditor.laravel.extract.relevance import last_word
from auditor.laravel.framework.cache.limiters import Limiters
from auditor.laravel.framework.http.proxy_log import ProxyLog
from auditor.laravel.packages.catalogue import Packages
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.illuminate import TRUST_PROXIES
from auditor.laravel.runtime.vocabulary import Vocabulary
from auditor.model.application import Application
from auditor.model.keys import KeyPart, Limit, Part
from auditor.model.limiters import CaseBlindness, Folder, Limiter, MissedName
from auditor.model.proxies import Idle, IdleSetting
from auditor.model.routes import Route
from auditor.wording import class_basename

if TYPE_CHECKING:
    from auditor.laravel.extract.limiters.stacks import Stacks
    from auditor.laravel.extract.relevance import Action
    from auditor.laravel.extract.routes.table import Served
    from auditor.laravel.extract.runs import Run

_TRUST_PROXIES = class_basename(TRUST_PROXIES)
_LOGIN = Vocabulary("*login *logon *signin authenticate")


class Placement:
    """`served[i]` belongs to `app.routes[i]`."""

    def __init__(
        self,
        laravel: Context,
        app: Application,
        served: Sequence[Served],
        stacks: Stacks,
        run_action: Callable[[Action | None, Route, Vocabulary], Run],
    ) -> None:
        self._laravel, self._app, self._served, self._stacks = laravel, app, served, stacks
        self._run_action = run_action

    def added(self) -> Application:
        app = self._with_unattached()
        return replace(
            app,
            proxies=replace(app.proxies, idle=(*app.proxies.idle, *self._before_trust())),
            missed_names=tuple(self._missed_names()),
            case_blind=tuple(self._case_blind()),
        )

    def _with_unattached(self) -> Application:
        app, defined = self._app, self._laravel.shared(Limiters).defined
        given = {each.entry.parameters for each in self._stacks.middleware.values() if each.may_limit}
        unused = [defined[name] for name in app.limiters if name not in self._stacks.named and name not in given]
        if not unused or not app.settings:  # with no settings, no rule is to run
            return app
        from auditor.laravel.extract.limiters.unattached import unattached

        limiters, dropped = dict(app.limiters), list(app.dropped)
        may_be_used = not app.all_limiters_known or any(not each.readable for r in app.routes for each in r.throttles)
        for definition in unused:
            if self._laravel.vm.packages.of(definition.at.file) is None:
                limiter, fault = unattached(self._laravel, definition, app.routes)
                limiters[definition.name] = limiter or limiters[definition.name]
                if fault is not None:
                    dropped.append(replace(fault, doubtful=True) if may_be_used or app.global_throttles else fault)
        return replace(app, limiters=limiters, dropped=tuple(dropped))

    def _before_trust(self) -> Iterator[IdleSetting]:
        """Global middleware that counts by address, ahead of the one that tells Laravel whom to believe."""
        app, pipeline = self._app, self._stacks.pipeline(())
        trust = next((each for each in app.proxies.trusts if each.proxies), None)
        if trust is None or self._laravel.shared(ProxyLog).direct or app.address_overwrites:
            return
        trusting = [each for each in pipeline if any(cls.short_name == _TRUST_PROXIES for cls in each.ancestry)]
        own = (each for each in trusting if (file := each.ancestry[0].file) and file.path == trust.at.file)
        for middleware in pipeline[: pipeline.index(next(own, trusting[0]))] if trusting else ():
            entry = middleware.entry
            limiter = app.limiters.get(entry.parameters or "") if middleware.is_throttle else middleware.limiter
            if any(KeyPart(Part.ADDRESS) in limit.key for limit in _limits(limiter)):
                at = self._stacks.kinds.place(entry)[0]
                yield IdleSetting(Idle.TOO_LATE, at, class_basename(entry.name), trust.at)

    def _missed_names(self) -> Iterator[MissedName]:
        stacks = self._stacks
        wrappers = {middleware for middleware in stacks.middleware.values() if middleware.missed}
        for place, (route, served) in enumerate(zip(self._app.routes, self._served, strict=True)):
            by_wrappers = (
                (each.missed for each in stacks.pipeline(served.stack) if each in wrappers) if wrappers else ()
            )
            for missed in (*by_wrappers, *map(stacks.missed_by, route.throttles)):
                if missed is not None:
                    yield replace(missed, route=place)

    def _case_blind(self) -> Iterator[CaseBlindness]:
        for place, (route, served) in enumerate(zip(self._app.routes, self._served, strict=True)):
            if route.guests and (route.throttles or route.hand_limiters):
                named = (each.limiter or self._app.limiters.get(each.parameters) for each in route.throttles)
                limits = (limit for limiter in (*named, *route.hand_limiters) for limit in _limits(limiter))
                for part in dict.fromkeys(part for limit in limits for part in limit.as_typed):
                    found: list[CaseBlindness] = []
                    self._laravel.vm.attempt(partial(self._ignores_case, route, served, part, found), route.at)
                    yield from (replace(each, route=place, field=part.name) for each in found)

    def _ignores_case(self, route: Route, served: Served, part: KeyPart, found: list[CaseBlindness]) -> None:
        from auditor.laravel.extract.limiters import letter_case

        action, field = served.action, Vocabulary(part.name.lower())
        pipeline = self._stacks.pipeline(served.stack)
        limiting = [place for place, each in enumerate(pipeline) if each.is_throttle or each.limiter]
        is_in_action = len(route.hand_limiters) > sum(each.limiter is not None for each in pipeline)
        folding = {
            place: at
            for place, each in enumerate(pipeline)
            if place not in limiting and each.uses(field) and (at := each.uses(letter_case.FOLDS_CASE))
        }
        if folding and (is_in_action or min(folding) < max(limiting)):
            return  # the limiter gets the field as middleware has left it
        is_login, in_code = last_word(route) in _LOGIN, None
        in_component = any(each.in_component for each in route.hand_limiters)
        if (
            isinstance(action, tuple)
            and not in_component
            and (package := self._laravel.shared(Packages).owner_of(action[0]))
        ):
            in_code = (at := package.folds_case(action, route.at)) and CaseBlindness(Folder.CODE, at)
        else:
            run = self._run_action(action, route, letter_case.FOLDS_CASE)
            if letter_case.refuses_other_spellings(run, part):
                return
            is_login, in_code = (
                is_login or letter_case.tries_password(run),
                next(letter_case.in_action(run, part), None),
            )
        in_database = letter_case.in_database(self._laravel)
        in_middleware = next((CaseBlindness(Folder.CODE, at) for at in folding.values()), None)
        if is_login and (cause := in_code or in_middleware or in_database):
            found.append(replace(cause, in_store=in_database is not None and self._app.store.driver == "database"))


def _limits(limiter: Limiter | None) -> Iterator[Limit]:
    return (limit for outcome in (limiter.guest.outcomes if limiter else ()) for limit in outcome)
