"""One way in which the app is deployed."""

from collections.abc import Iterable
from enum import Enum

from msgspec import Struct
from msgspec.structs import replace

from auditor.model.way_in import RealAddress, WayIn
from auditor.source.span import Span

DEFAULTS = "defaults"
PRODUCTION = "production"
KEY_VARIABLES = ("APP_KEY", "APP_PREVIOUS_KEYS")


class Variable(Struct, frozen=True):
    value: str | None  # None when it is set and we cannot tell to what
    at: Span | None = None  # exactly `NAME=value`, never a neighbour; None on the command line
    secret: bool = False  # the value must not reach any output
    example: bool = False  # the value comes from a stand-in for the real file: an example, or a developer's own
    sources: tuple[Span, ...] = ()  # the lines of the variables that `${NAME}` put into it, the earliest first
    supplied: bool = False  # no file has it, and it is taken to be set at deployment
    referenced: bool = False  # another line picks it by the name at `at`, so that cannot be changed alone

    @property
    def places(self) -> tuple[Span, ...]:
        return (*self.sources, self.at) if self.at else self.sources


class Purpose(Enum):
    DEPLOYED = "deployed"
    DEVELOPMENT = "development"
    TESTS = "tests"
    EXAMPLE = "example"  # a template or a demo
    UNSTATED = "unstated"


class Stage(Struct, frozen=True):
    """What an environment is for, and what says so: a name, else a line, else only the kind of file that it is."""

    purpose: Purpose = Purpose.UNSTATED
    name: str | None = None  # of the file, folder or service
    at: Span | None = None  # APP_ENV's line


class Replicas(Struct, frozen=True):
    count: int = 1
    at: Span | None = None  # the line that sets the count; None when the settings declare the count
    shared: tuple[str, ...] = ()  # paths in the container that every replica mounts from one volume or folder
    is_ceiling: bool = False  # an autoscaler may run fewer
    on_demand: bool = False  # the platform starts one for each request that overlaps another, so `count` is a floor
    volumes: tuple[str, ...] | None = None  # where the disk is discarded at each deploy, the paths that are kept


class TrustDoubt(Struct, frozen=True):
    """Why an app whose source trusts no proxy may trust some once it is deployed."""

    at: Span
    reason: str
    needs_change: bool = False  # the app cannot be deployed there as it is


class Environment(Struct, frozen=True):
    name: str  # ".env.production", "compose.yaml:app" or DEFAULTS
    dotenv: dict[str, Variable] = {}  # Laravel loads these during the boot
    process: dict[str, Variable] = {}  # these are there from the start, and win
    complete: bool = True  # False when any other variable may be set too
    ways_in: tuple[WayIn, ...] = ()  # none when the repository does not show what stands in front
    replicas: Replicas = Replicas()
    tls_at: Span | None = None  # where the host's web server passes https requests to PHP, on a known way in or not
    real_addresses: tuple[RealAddress, ...] = ()  # in the app's web-server config, on a known way in or not
    trust_doubt: TrustDoubt | None = None
    stage: Stage = Stage()
    development: bool = False  # some sign says a developer's machine, so its open ports prove no harm
    stands_in: bool = False  # nothing is deployed, and this is what a deployment would be made from
    # Variables are supplied at deployment, and this env file stands in for them; a blank if there is none to do so.
    made_from: str | None = None
    shows_variables: bool = True  # False where all are in a dashboard, and only a developer's example hints at them
    image_only: bool = False  # an image, which other environments may run with variables and a front of their own
    uncommitted: frozenset[str] = frozenset()  # of the files that hold a key or are named `.env`
    # The deployments, not for development, that load this env file or may run this image; all load the defaults.
    loaded_by: "tuple[Environment, ...]" = ()

    @property
    def deployed(self) -> bool:
        return self.stage.purpose is Purpose.DEPLOYED

    @property
    def is_ready(self) -> bool:
        """Otherwise its manifest is a plan or a leftover, and says nothing of where the app runs."""
        return not (self.trust_doubt and self.trust_doubt.needs_change)

    @property
    def serves_users(self) -> bool:
        """What would break here is worth reporting, though its values prove no exposure.

        An image leaves that to the deployments that may run it.
        """
        return (self.deployed and not (self.image_only and self.loaded_by)) or self.stands_in

    @property
    def given_to_process(self) -> set[str]:
        """The names that are known to reach the process, without those of a stand-in."""
        return {name for name, each in self.process.items() if self.made_from is None or not each.example}

    def left_open(self, names: Iterable[str]) -> str | None:
        """The first of these variables that the place's own files leave to be supplied at deployment."""
        given = self.given_to_process
        return None if self.made_from is None else next((name for name in names if name not in given), None)

    def variable(self, name: str) -> Variable | None:
        return self.process.get(name) or self.dotenv.get(name)

    def without_values(self) -> "Environment":
        """Each variable keeps its name, its place and its secrecy."""
        dotenv, process = (
            {name: replace(known, value=None) for name, known in variables.items()}
            for variables in (self.dotenv, self.process)
        )
        loaded_by = tuple(service.without_values() for service in self.loaded_by)
        return replace(self, dotenv=dotenv, process=process, loaded_by=loaded_by)
