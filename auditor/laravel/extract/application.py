"""Everything that the model holds of one booted app."""

from collections.abc import Iterable

from msgspec.structs import replace

from auditor.laravel.extract.access.routes import with_access
from auditor.laravel.extract.limiters.hidden import may_hide_limiters
from auditor.laravel.extract.proxies.trust import proxies_in_force
from auditor.laravel.extract.requests import with_request_facts
from auditor.laravel.extract.routes.table import Table
from auditor.laravel.extract.routes.throttles import aliased_throttle
from auditor.laravel.extract.settings.settings import settings
from auditor.laravel.extract.settings.store import limiter_store, session_store
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.illuminate import START_SESSION
from auditor.model.application import Application, BlindSpot


def application(laravel: Context, keys: Iterable[str], *, callers: bool) -> Application:
    """`keys` are the config entries to freeze."""
    table = Table(laravel)
    proxies = proxies_in_force(laravel, table.stacks)
    all_limiters_known = not may_hide_limiters(laravel)
    app = Application(
        laravel.folder,
        laravel.release,
        laravel.layout,
        settings=settings(laravel, keys),
        routes=table.routes,
        limiters={},
        proxies=proxies,
        store=limiter_store(laravel),
        session_store=session_store(laravel) if "session.driver" in keys else None,
        session_started_at=next(
            (each.at for stack in table.stacks for each in stack if each.name == START_SESSION), None
        ),
        global_throttles=table.global_throttles,
        throttle_class=aliased_throttle(laravel),
        all_limiters_known=all_limiters_known,
        dropped=table.dropped,
        idle_removals=table.idle_removals,
    )
    app = with_access(laravel, app, table.served, callers=callers)
    app = with_request_facts(laravel, app, table.served)
    spots = (BlindSpot(at, problem.reason, problem.fatal) for at, problem in sorted(laravel.vm.problems.items()))
    app = replace(app, blind_spots=tuple(spots))
    if not (app.settings or callers):
        return app
    from auditor.laravel.extract.wiring.facts import with_declared_routes, with_wiring

    will_run_rules = bool(app.settings)
    return (with_wiring if will_run_rules else with_declared_routes)(laravel, app, table)
