"""What a rule is given."""

from collections.abc import Callable, Container, Iterable
from typing import Protocol

from msgspec import Struct

from auditor.analysis.commands import Commands
from auditor.analysis.counters import Counters
from auditor.analysis.jobs import Jobs
from auditor.model.application import Application
from auditor.model.environment import Environment
from auditor.model.routes import Route
from auditor.model.wiring import EnvRead
from auditor.source.span import Span


class References(Protocol):
    """What the app's code, templates and scripts mention. Each question searches them."""

    def link_to(self, route: Route, routes: tuple[Route, ...], live: bool = False) -> Span | None:
        """Where one of the app's `routes` is named, apart from the files that declare them.

        With `live`, not in a script or a view that nothing loads, a variable that no script uses, or a mere list of a
        resource's URLs.
        """

    def is_example(self, route: Route) -> bool:
        """Whether it is the route of Laravel's skeleton that returns the user."""

    def is_unused(self, path: str) -> bool:
        """Whether the file holds a job, a mail or a notification that nothing names, though others of its kind are."""

    def command_in(self, path: str) -> str | None:
        """The name of the Artisan command in a file, if no other PHP has that name or the class's."""

    def idle_readers(self, key: str, running: Container[str]) -> tuple[Span, ...] | None:
        """Where middleware that is not `running`, by its short name, reads a key of the session.

        None if any other code may read it.
        """

    def asks_for_reports(self) -> bool:
        """Whether a policy in the code, the config or a web server may tell browsers where to report violations."""

    def signs_in(self, guard: str) -> bool:
        """Whether the code may sign a user in to the default guard, which has this name."""

    def cache_tags_at(self) -> Span | None:
        """Where the code uses the default cache store's tags, in a file that does not ask whether it has any."""

    def may_fill(self, key: str, besides: Span) -> bool:
        """Whether code outside this method may write a cache entry, or call the method."""


class Site(Struct, frozen=True):
    """One app as it runs in one environment. Environments that share a boot share its `Counters(app)`."""

    app: Application
    environment: Environment
    counters: Counters
    commands: Commands
    env_reads: Callable[[Container[str]], Iterable[EnvRead]]  # of these variables; it searches all of the PHP
    jobs: Jobs
    may_reach_process: Callable[[str], bool]  # whether any deployment of the app may set a variable for the process
    hsts_at: Callable[[], Span | None]  # where a web server or the app may send that header; it searches all of the PHP
    references: References
    deployments: tuple[Environment, ...] = ()  # all of the app's deployed environments, audited in this run or not
    plans: tuple[Environment, ...] = ()  # those that cannot run the app as it is, and are not among `deployments`
