"""How the parts of a project name and run one another."""

from enum import Enum, auto

from msgspec import Struct

from auditor.model.routes import Route
from auditor.source.span import Span

Constraints = dict[str, str | None]  # each parameter's pattern; None when it is not known
ANY_PARAMETER = "*"  # among the constraints: any parameter may have one that is not known


class Runner(Enum):
    """The kind of file that runs a command."""

    SCRIPT = auto()  # a shell script, a Makefile or a crontab
    DOCKERFILE = auto()
    COMPOSE = auto()
    SUPERVISOR = auto()  # or a systemd unit
    PLATFORM = auto()  # a Procfile, or a manifest for Kubernetes, Vapor, Fly, Ansible and the like
    COMPOSER = auto()
    CI = auto()  # a job that deploys; no other job is listed
    RECIPE = auto()  # Deployer or Envoy
    PHP = auto()  # Artisan::call(), a command that calls another, or the schedule


class Option(Struct, frozen=True):
    value: str | None  # empty for a flag; None when a variable gives it, or it is a secret
    at: Span


class Command(Struct, frozen=True):
    """One place at which the project runs an Artisan command."""

    name: str
    at: Span  # exactly the name, so that a report quotes nothing else of the line
    runner: Runner
    arguments: tuple[str | None, ...] = ()  # each None as an option's value is
    options: dict[str, Option] = {}  # by name, without dashes
    within: str = ""  # the service, program, job, target or Composer script
    processes: int | None = 1  # `numprocs` or replicas; None when the file leaves it to something else
    development: bool = False  # by the name of its file, its folder or what it is within
    variables: frozenset[str] = frozenset()  # the names in its service's `environment`
    may_fail: bool = False  # `|| true` follows it
    only_prints: bool = False  # its output goes to the terminal, and into no variable, file or pipe


class EnvRead(Struct, frozen=True):
    """Code outside the config files reads a variable."""

    name: str
    at: Span  # the name
    default: str | None  # as an env file would spell it, so "null" if there is none; None when it is not known
    loads_routes: bool = False  # it runs while a route file loads, which route:cache does once and for all
    is_printed: bool = False  # it only goes into a line of a command's output
    compared_with: str | None = None  # all that the code asks is whether it equals this word


class Needed(Enum):
    """What a name stands for."""

    ROUTE_FILE = auto()
    CONTROLLER = auto()
    METHOD = auto()  # the name is `Class@method`
    HIDDEN_METHOD = auto()  # it is there, and the router may not call it
    INVOKE = auto()  # the name is the class, which the router tests as the route is declared
    ALIAS = auto()  # or a group
    MIDDLEWARE_CLASS = auto()
    POLICY = auto()  # of the generated backpressure middleware
    SERVICE = auto()  # of such a policy


class Dangling(Struct, frozen=True):
    """A name that leads nowhere."""

    needed: Needed
    name: str
    at: Span  # where it is written
    routes: tuple[Route, ...] = ()  # those that need it; none if every request does
    known: tuple[str, ...] = ()  # names of its kind that are there
    meant: str | None = None  # the class of the app that it seems to stand for
    implied: bool = False  # by a resource or a package, and not spelled out
    conditional: bool = False
    discarded: tuple[Span, Span] | None = None  # the alias() that gives it, and the one that discards it
    misnamed: tuple[str, str] | None = None  # a file and the class in it, where their names do not fit
    unfit: str | None = None  # a class of the same short name, which has none of the routes' methods


class DeclaredAs(Struct, frozen=True):
    """What the router knows of one route, which a later one may have replaced."""

    route: Route
    filed: tuple[str, str]  # the domain and the URI under which the router keeps it
    answers: tuple[str, ...]  # the methods that no later route has taken
    listed: bool  # route:cache stores it
    constraints: Constraints
    action: int | None  # equal for routes that run the same code; None if there is none
    fallback: bool = False
    implied: bool = False  # one of a resource's routes, which the app has not picked by name
    dead: bool = False  # it was replaced, and its controller or its method is gone
    waived: tuple[str, ...] = ()  # the middleware that it takes off with withoutMiddleware()
    undefined: tuple[str, ...] = ()  # of a route that was replaced: its middleware whose name leads nowhere
    scheme: str | None = None  # the only one that it answers; empty if it may have one that is not known


class Unserialisable(Struct, frozen=True):
    """A config entry that holds a closure, or an object that var_export() cannot bring back."""

    key: str
    at: Span
    kind: str  # the class


class Wiring(Struct, frozen=True):
    declared: tuple[DeclaredAs, ...] = ()  # in the order of their declaration
    dangling: tuple[Dangling, ...] = ()
    unread: tuple[str, ...] = ()  # packages, providers and files that may register an alias
    everywhere: tuple[str, ...] = ()  # the global middleware
    unserialisable: tuple[Unserialisable, ...] = ()
    early_reads: tuple[Span, ...] = ()  # of variables, before the env file is loaded
