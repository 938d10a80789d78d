"""The access to each route, from what its middleware does."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from auditor.laravel.extract.access.disks import needs_signature
from auditor.laravel.extract.access.forgery import Forgery
from auditor.laravel.extract.access.guards import Guards
from auditor.laravel.extract.access.steps import Step, Steps, any_of, known_class
from auditor.laravel.extract.routes.stack import Stack
from auditor.laravel.extract.routes.table import Served
from auditor.laravel.extract.routes.unread import is_unread
from auditor.laravel.framework.auth.duties import Duty
from auditor.laravel.packages.dashboards.index import DASHBOARDS
from auditor.laravel.runtime.context import Context
from auditor.model.access import Access, Caller, Checks, LostRedirect, OpenDashboard, UndefinedGuard, writing
from auditor.model.application import Application
from auditor.model.routes import Route
from auditor.php.values import Unknown

if TYPE_CHECKING:
    from auditor.laravel.extract.access.callers import Callers


class _Pipeline(Struct, frozen=True):
    steps: list[Step]
    checking: list[Step]  # those that may check a CSRF token
    access: Access  # what is the same on all of its routes


def with_access(laravel: Context, app: Application, served: Sequence[Served], *, callers: bool) -> Application:
    """`served[i]` belongs to `app.routes[i]`. Without `callers`, they are worked out only where a rule needs them."""
    return _Routes(laravel, served, callers).finish(app)


class _Routes:
    def __init__(self, laravel: Context, served: Sequence[Served], all_callers: bool) -> None:
        self._laravel, self._served, self._all_callers = laravel, served, all_callers
        self._steps = Steps(laravel)
        self._forgery = Forgery(laravel, self._steps)
        self._guards = Guards(laravel, self._steps)
        self._pipeline = cache(self._work_out)
        self._troubles = set(laravel.vm.problems)
        self._troubled_files = {at.file for at in self._troubles}

    def finish(self, app: Application) -> Application:
        routes = tuple(replace(route, access=self._access(index, route)) for index, route in enumerate(app.routes))
        if not app.settings:  # so no rule is to run
            return replace(app, routes=routes, checks=Checks(csrf_classes=self._forgery.classes))
        checks = self._checks(routes)
        if self._all_callers:
            from auditor.laravel.extract.access.places import middleware_places

            checks = replace(checks, places=middleware_places(self._steps, self._callers, self._served))
        return replace(app, routes=routes, checks=checks)

    def _checks(self, routes: Sequence[Route]) -> Checks:
        undefined = self._guards.undefined(self._served)
        has_login = any(route.name == "login" for route in routes)
        lost = () if has_login else self._lost_redirects(routes, undefined)
        return Checks(
            self._guards.drivers({name for route in routes for name in route.access.guards}),
            self._forgery.classes,
            self._forgery.unchecked(),
            tuple(self._forgery.idle_exemptions(routes, self._served)),
            undefined,
            lost,
            self._open_dashboards(routes),
            *(self._unread(undefined, lost) if undefined or lost else ((), ())),
        )

    def _unread(
        self, undefined: Sequence[UndefinedGuard], lost: Sequence[LostRedirect]
    ) -> tuple[tuple[str, ...], tuple[str, ...]]:
        from auditor.laravel.extract.access.unread import may_name_route, unread

        names = [each.name for each in lost]
        return unread(self._laravel) if undefined else (), may_name_route(self._laravel, names) if lost else ()

    def _work_out(self, stack: Stack) -> _Pipeline:
        steps = self._steps.pipeline(stack)
        sure = [step for step in steps if not step.entry.conditional]
        starting = [step for step in steps if step.does[Duty.SESSION] is not False]
        access = Access(
            csrf=False,
            session=any_of(step.does[Duty.SESSION] for step in steps),
            stateful=any(Duty.STATEFUL in step.duties for step in sure),
            only_stateful=bool(starting) and all(Duty.STATEFUL in step.duties for step in starting),
            encrypted_cookies=any_of(step.does[Duty.ENCRYPTION] for step in steps),
            cors=any(Duty.CORS in step.duties and not step.has_code for step in sure),
        )
        if access.stateful:
            others = (step.does[Duty.SESSION] for step in starting if Duty.STATEFUL not in step.duties)
            access = replace(access, foreign_session=any_of(others))
        checking = [step for step in steps if step.does[Duty.CSRF] is not False]
        if access.session is False:  # with no token to compare, only the framework's class refuses anything
            checking = [step for step in checking if step.does[Duty.CSRF]]
        return _Pipeline(steps, checking, access)

    def _access(self, index: int, route: Route) -> Access:
        served = self._served[index]
        pipeline = self._pipeline(served.stack)
        access, is_forgeable = pipeline.access, False
        if writing(route.methods) and not self._all_callers and self._forgery.has_bypass(route, pipeline.checking):
            # No route is surely checked then, and a missing check matters only where a user is needed.
            access = self._with_caller(access, pipeline, route, served)
            if access.caller is not Caller.SIGNED_IN:
                return replace(access, csrf=None)
        if writing(route.methods):
            csrf = self._forgery.checked(index, route, served, pipeline.checking, session=bool(access.session))
            access, is_forgeable = replace(access, csrf=csrf), csrf is False and bool(access.session)
            if access.stateful:
                access = replace(access, foreign_csrf=self._forgery.checked_from_elsewhere(route, pipeline.checking))
        if self._all_callers or is_forgeable:
            return self._with_caller(access, pipeline, route, served)
        return access

    def _with_caller(self, access: Access, pipeline: _Pipeline, route: Route, served: Served) -> Access:
        access = self._callers.added_to(access, pipeline.steps, route, self._unread_controller(route, served))
        if route.origin == "framework":
            access = replace(access, signature=any_of((access.signature, needs_signature(self._laravel, route))))
        return access

    @cached_property
    def _callers(self) -> Callers:
        from auditor.laravel.extract.access.callers import Callers

        return Callers(self._laravel, self._guards.default, self._all_callers)

    def _unread_controller(self, route: Route, served: Served) -> str | None:
        """Its name, if it may ask for middleware that we have not seen."""
        action = served.route.action
        if isinstance(action, Unknown) or route.at in self._troubles:
            return "the controller"
        if not isinstance(action, tuple) or route.origin != "app":
            return None
        cls = self._laravel.vm.classes.get(action[0])
        troubled = self._troubled_files and any(
            part.file.path in self._troubled_files for part in cls.lineage if part.file
        )
        is_foreign = is_unread(cls) and known_class(cls.name) is None and self._may_be_installed(cls.name)
        return cls.short_name if troubled or is_foreign else None

    def _may_be_installed(self, name: str) -> bool:
        return "\\" in name and self._laravel.composer.provides_class(name) is not False

    def _open_dashboards(self, routes: Sequence[Route]) -> tuple[OpenDashboard, ...]:
        """For each, the route that is open to the most people. One page stands for those with its middleware."""
        pages = {
            (route.origin, self._served[index].stack): index
            for index, route in sorted(enumerate(routes), key=lambda pair: -len(pair[1].uri.partition("{")[0]))
            if route.origin in DASHBOARDS and "GET" in route.methods and not route.development_only
        }
        if not pages:
            return ()
        from auditor.laravel.extract.access.dashboards import Dashboards

        dashboards, widest = Dashboards(self._laravel, self._callers), dict[str, OpenDashboard]()
        for (package, stack), index in sorted(
            pages.items(), key=lambda page: len(routes[page[1]].uri.partition("{")[0])
        ):
            opening = dashboards.opening(index, routes[index], self._pipeline(stack).steps, DASHBOARDS[package])
            if opening and opening.for_guests > (known.for_guests if (known := widest.get(package)) else -1):
                widest[package] = opening
        return tuple(widest.values())

    def _lost_redirects(self, routes: Sequence[Route], undefined: Sequence[UndefinedGuard]) -> tuple[LostRedirect, ...]:
        from auditor.laravel.extract.access.redirects import Redirects

        crashing = {index for guard in undefined for index in guard.routes}
        redirects = Redirects(self._laravel, self._callers, {route.name for route in routes if route.name})
        for index, route in enumerate(routes):
            if index not in crashing:
                redirects.follow(index, route, self._pipeline(self._served[index].stack).steps)
        return redirects.lost()
