"""The queue's connections in one environment, and the workers that serve them."""

import re
from collections import Counter
from collections.abc import Iterator
from posixpath import dirname

from msgspec import Struct

from auditor.analysis.settings import integer, text
from auditor.analysis.site import Site
from auditor.model.access import fits
from auditor.model.jobs import Choice, Guards, Job
from auditor.model.release import Feature
from auditor.model.settings import Setting
from auditor.model.wiring import Command, Runner
from auditor.source.span import Span

QUEUE_SETTINGS = (
    *("app.env", "queue.default", "queue.connections.*"),
    *("horizon.env", "horizon.defaults.*", "horizon.environments.*"),
)
_USUAL_TIMEOUT = 60
_HORIZON = "Horizon"


class Worker(Struct, frozen=True):
    """One command, or one supervisor of Horizon's."""

    title: str
    at: Span
    connection: str | None  # None when we cannot tell, as for the rest
    queues: tuple[str, ...] | None
    timeout: Choice
    tries: Choice  # 0 is no limit
    processes: int | None
    deployment: str  # the file or folder whose workers run side by side
    variables: frozenset[str] = frozenset()  # that its service sets and the environment does not


class Queues:
    """The rule that makes one has QUEUE_SETTINGS among its settings."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._entries = {entry.key: entry for key in QUEUE_SETTINGS for entry in site.app.settings[key].entries}
        self.default = text(site.app.settings["queue.default"])
        self._workers: list[Worker] | None = None

    def option(self, connection: str | None, name: str) -> Setting | None:
        return self._entries.get(f"queue.connections.{connection}.{name}")

    def driver(self, connection: str | None) -> str | None:
        return self._text(f"queue.connections.{connection}.driver")

    def connections_of(self, job: Job) -> list[str]:
        """Those that we can tell."""
        sent_to = (name for name in self._site.jobs.connections(job) or (self.default,) if name is not None)
        return list(dict.fromkeys(name for connection in sent_to for name in self._taken_from(connection, job)))

    def _taken_from(self, connection: str, job: Job) -> list[str]:
        """Connections to one table or Redis server share their queues, and it is the worker's whose options count."""
        others = dict.fromkeys(each.connection for each in self.workers if each.connection != connection)
        twins = [name for name in others if name and self._backend(name) == self._backend(connection)]
        if not twins or self.serving(connection, job):
            return [connection]
        queues = self._site.jobs.queues(job) or self._usual_queues(connection) or ()
        takers = (name for name in twins for each in self.serving(name) if set(each.queues or ()) & set(queues))
        return list(takers) or [connection]

    def _backend(self, connection: str) -> tuple[str | None, ...]:
        driver, server, table = (
            self._text(f"queue.connections.{connection}.{name}") for name in ("driver", "connection", "table")
        )
        return driver, server or "default", table

    @property
    def workers(self) -> list[Worker]:
        if self._workers is None:
            commands = filter(self._runs_here, self._site.commands.named("queue:work", "queue:listen"))
            self._workers = [*map(self._worker, commands), *self._supervisors()]
        return self._workers

    def serving(self, connection: str, job: Job | None = None) -> list[Worker]:
        """The workers that may take this job, or any, from a connection."""
        workers = [worker for worker in self.workers if worker.connection in (connection, None)]
        if job is None or not workers:
            return workers
        queues = self._site.jobs.queues(job) or self._usual_queues(connection) or (None,)
        return [each for each in workers if None in queues or each.queues is None or set(each.queues) & set(queues)]

    def has_second_worker(self, connection: str) -> bool:
        """Whether a way of deploying the workers gives a queue two processes.

        If the repository shows no worker, a job that guards against overlapping says that its authors run several.
        """
        workers = self.serving(connection)
        if not workers:
            return any(each.guards is Guards.OVERLAP for job in self._site.jobs.notable for each in job.middleware)
        plain = [each for each in workers if each.deployment != _HORIZON]
        if plain and plain != workers and not any(map(self._runs_here, self._site.commands.named("horizon"))):
            workers = plain  # Horizon has a config, but it is these that the project starts
        deployments: dict[str, Counter[str]] = {}
        for worker in workers:
            counts = deployments.setdefault(worker.deployment, Counter())
            counts.update(dict.fromkeys(worker.queues or ("",), worker.processes or 2))
        most = (counts.pop("", 0) + max(counts.values(), default=0) for counts in deployments.values())
        return max(most) >= 2

    def _text(self, key: str) -> str | None:
        return text(self._entries[key]) if key in self._entries else None

    def _usual_queues(self, connection: str | None) -> tuple[str, ...] | None:
        name = self._text(f"queue.connections.{connection}.queue")
        return (name,) if name else None

    def _runs_here(self, command: Command) -> bool:
        """A Compose file's workers have nothing to do with a Compose project in another folder."""
        file, colon, _ = self._site.environment.name.partition(":")
        is_elsewhere = command.runner is Runner.COMPOSE and colon and not command.at.file.endswith(file)
        return not command.development and not is_elsewhere

    def _worker(self, command: Command) -> Worker:
        def number(name: str, usual: int) -> Choice:
            option = command.options.get(name)
            if option is None:
                return Choice(usual, command.at)
            digits = re.fullmatch(r"[0-9]{1,9}", option.value or "")
            return Choice(int(digits[0]) if digits else None, option.at)

        connection = command.arguments[0] if command.arguments else self.default
        listed = command.options.get("queue")
        queues = self._usual_queues(connection) if listed is None else _split(listed.value)
        tries = number("tries", int(self._site.app.release.newest_has(Feature.WORKER_TRIES_ONCE)))
        timeout, processes, deployment = number("timeout", _USUAL_TIMEOUT), command.processes, command.at.file
        if command.runner is Runner.SUPERVISOR:
            processes, deployment = processes and processes * self._site.environment.replicas.count, dirname(deployment)
        elif command.runner is Runner.PHP:  # the schedule mostly keeps its workers from overlapping
            deployment += f":{command.at.start}"
        own = frozenset(name for name in command.variables if self._site.environment.variable(name) is None)
        return Worker(command.name, command.at, connection, queues, timeout, tries, processes, deployment, own)

    def _supervisors(self) -> Iterator[Worker]:
        """Those of the first plan whose name fits the environment, laid over the defaults."""
        settings = self._site.app.settings
        is_local_example = self._site.environment.stands_in and self._site.environment.development
        stage = text(settings["horizon.env"]) or ("production" if is_local_example else text(settings["app.env"]))
        plans = _names_below("horizon.environments", self._entries)
        plan = next((name for name in plans if stage and fits(name, stage)), None)
        if plan is None or not self._site.jobs.has_horizon:
            return
        layers = (f"horizon.environments.{plan}", "horizon.defaults")
        for name in dict.fromkeys(name for layer in layers for name in _names_below(layer, self._entries)):
            worker = self._supervisor(name, [f"{layer}.{name}" for layer in layers])
            if worker is not None and worker.processes != 0:
                yield worker

    def _supervisor(self, name: str, layers: list[str]) -> Worker | None:
        def option(*spellings: str) -> Setting | None:
            keys = (f"{layer}.{spelling}" for layer in layers for spelling in spellings)
            return next((self._entries[key] for key in keys if key in self._entries), None)

        if (connection := option("connection")) is None:
            return None

        def number(usual: int, *spellings: str) -> Choice:
            setting = option(*spellings)
            return Choice(integer(setting), setting.at) if setting else Choice(usual, connection.entry or connection.at)

        listed = option("queue", "queue.0")
        queues = self._usual_queues(text(connection)) if listed is None else _listed_queues(listed)
        processes = number(1, "maxProcesses", "max_processes", "processes").value
        return Worker(
            f"Horizon's {name}",
            connection.entry or connection.at,
            text(connection),
            queues,
            number(_USUAL_TIMEOUT, "timeout"),
            number(0, "tries", "maxTries", "max_tries"),
            processes if isinstance(processes, int) else None,
            _HORIZON,
        )


def _names_below(key: str, entries: dict[str, Setting]) -> list[str]:
    below = (each.removeprefix(f"{key}.") for each in entries if each.startswith(f"{key}."))
    return list(dict.fromkeys(rest.partition(".")[0] for rest in below))


def _listed_queues(setting: Setting) -> tuple[str, ...] | None:
    """A list with an unknown name in it has an entry for each name."""
    if setting.key.endswith(".0"):
        return None
    return tuple(map(str, setting.value)) if isinstance(setting.value, tuple) else _split(text(setting))


def _split(names: str | None) -> tuple[str, ...] | None:
    return tuple(names.split(",")) if names else None
