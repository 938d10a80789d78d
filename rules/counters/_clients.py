"""Who really comes to the routes of a throttle."""

from auditor.analysis.counters import Member
from auditor.analysis.site import Site
from auditor.model.routes import Route
from auditor.model.settings import EACH_ENTRY
from auditor.wording import class_basename

GUARD_SETTINGS = ("auth.defaults.guard", f"auth.guards{EACH_ENTRY}")


class Clients:
    """The rule reads GUARD_SETTINGS."""

    def __init__(self, site: Site) -> None:
        self._site = site
        default, guards = (site.app.settings[key] for key in GUARD_SETTINGS)
        self._default, self._entries = str(default.value), {each.key: each.value for each in guards.entries}

    def never_sees_a_user(self, member: Member) -> bool:
        """On a route that asks for no user, a bearer token names none. Only a session of Sanctum's could."""
        return (
            all(route.guests and route.access.only_stateful for route in member.routes)
            and self._uses_sessions(self._default)
            and not self._has_package_login()
            and not self._site.references.signs_in(self._default)
        )

    def guard(self, member: Member) -> str | None:
        """The one session guard whose users alone get to these routes. A token can stand for an account of any kind."""
        guard, *others = {self._guard(route) for route in member.routes}
        return guard if guard and not others and self._uses_sessions(guard) else None

    def _guard(self, route: Route) -> str | None:
        parsed = (each.partition(":") for each in route.sure_middleware)
        return next(
            (guard or self._default for name, _, guard in parsed if class_basename(name) == "Authenticate"), None
        )

    def _uses_sessions(self, guard: str) -> bool:
        return self._entries.get(f"auth.guards.{guard}.driver") == "session"

    def _has_package_login(self) -> bool:
        app = self._site.app
        return bool(app.checks.unread_logins) or any(
            each.origin != "app" and "login" in each.uri for each in app.routes
        )
