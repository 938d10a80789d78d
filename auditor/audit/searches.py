"""Facts that take a search of the repository. The code for each is imported when a rule first asks."""

from collections.abc import Container, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from auditor.analysis.commands import Commands
from auditor.analysis.jobs import Jobs, Names
from auditor.laravel.packages.queues import HORIZON
from auditor.laravel.project.project import Project
from auditor.model.environment import Environment
from auditor.model.jobs import Job
from auditor.model.routes import Route
from auditor.model.wiring import Command, EnvRead
from auditor.source.span import Span

if TYPE_CHECKING:
    from auditor.laravel.extract.queues.finder import JobFinder
    from auditor.laravel.extract.wiring.commands import CommandFinder
    from auditor.laravel.extract.wiring.env_reads import EnvReadFinder
    from auditor.laravel.extract.wiring.own_code import OwnCode
    from auditor.laravel.extract.wiring.references import ReferenceFinder


class Searches:
    """One app's."""

    def __init__(self, project: Project, environments: tuple[Environment, ...]) -> None:
        self._project, self._environments = project, environments
        self.commands = Commands(self._commands_in_files, self._commands_in_php)
        self.jobs = Jobs(self._jobs, self._sent_to, project.composer.has(HORIZON))

    @cached_property
    def _code(self) -> "OwnCode":
        from auditor.laravel.extract.wiring.own_code import OwnCode

        return OwnCode(self._project)

    @cached_property
    def _finder(self) -> "CommandFinder":
        from auditor.laravel.extract.wiring.commands import CommandFinder

        return CommandFinder(self._code)

    @cached_property
    def _job_finder(self) -> "JobFinder":
        from auditor.laravel.extract.queues.finder import JobFinder

        return JobFinder(self._code)

    def _jobs(self) -> list[Job]:
        return self._job_finder.jobs()

    def _sent_to(self, job: Job, part: str) -> Names:
        return self._job_finder.sent_to(job, part)

    @cached_property
    def _env_finder(self) -> "EnvReadFinder":
        from auditor.laravel.extract.wiring.env_reads import EnvReadFinder

        return EnvReadFinder(self._code)

    def env_reads(self, names: Container[str]) -> Iterator[EnvRead]:
        return self._env_finder.of(names)

    @cached_property
    def _process_variables(self) -> set[str]:
        from auditor.deploy.scripts.process_variables import process_variables

        return process_variables(self._code.tree, self._project.folder, self._environments)

    def may_reach_process(self, name: str) -> bool:
        return name in self._process_variables

    @cached_property
    def _hsts_at(self) -> Span | None:
        from auditor.laravel.extract.proxies.hsts import hsts_at

        return hsts_at(self._code)

    def hsts_at(self) -> Span | None:
        return self._hsts_at

    @cached_property
    def _references(self) -> "ReferenceFinder":
        from auditor.laravel.extract.wiring.references import ReferenceFinder

        return ReferenceFinder(self._code)

    def link_to(self, route: Route, routes: tuple[Route, ...], live: bool = False) -> Span | None:
        return self._references.link_to(route, routes, live)

    def is_example(self, route: Route) -> bool:
        return self._references.is_example(route)

    def is_unused(self, path: str) -> bool:
        return self._references.is_unused(path)

    def command_in(self, path: str) -> str | None:
        return self._references.command_in(path)

    def idle_readers(self, key: str, running: Container[str]) -> tuple[Span, ...] | None:
        return self._references.idle_readers(key, running)

    def asks_for_reports(self) -> bool:
        return self._references.asks_for_reports()

    def signs_in(self, guard: str) -> bool:
        return self._references.signs_in(guard)

    def cache_tags_at(self) -> Span | None:
        return self._references.cache_tags_at

    def may_fill(self, key: str, besides: Span) -> bool:
        return self._references.may_fill(key, besides)

    def _commands_in_files(self, names: tuple[str, ...]) -> Iterator[Command]:
        return self._finder.in_files(names)

    def _commands_in_php(self, names: tuple[str, ...]) -> Iterator[Command]:
        return self._finder.in_php(names)
