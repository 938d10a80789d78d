"""One way in which the app is deployed."""

from msgspec import Struct
from msgspec.structs import replace

from auditor.model.way_in import RealAddress, WayIn
from auditor.source.span import Span

DEFAULTS = "defaults"


class Variable(Struct, frozen=True):
    value: str | None  # None when it is set and we cannot tell to what
    at: Span | None = None  # exactly `NAME=value`, never a neighbour; None on the command line
    secret: bool = False  # the value must not reach any output


class Replicas(Struct, frozen=True):
    count: int = 1
    at: Span | None = None  # the Compose line; None when the settings declare the count
    shared: tuple[str, ...] = ()  # paths in the container that every replica mounts from one volume or folder


class Environment(Struct, frozen=True):
    name: str  # ".env.production", "compose.yaml:app" or DEFAULTS
    dotenv: dict[str, Variable] = {}  # Laravel loads these during the boot
    process: dict[str, Variable] = {}  # these are there from the start, and win
    complete: bool = True  # False when any other variable may be set too
    ways_in: tuple[WayIn, ...] = ()  # none when the repository does not show what stands in front
    replicas: Replicas = Replicas()
    real_addresses: tuple[RealAddress, ...] = ()  # in the app's web-server config, on a known way in or not
    development: bool = False  # for a developer's machine, so its open ports prove no harm
    # The Compose services, not for development, that load this env file; all of them load the defaults.
    loaded_by: "tuple[Environment, ...]" = ()

    def without_values(self) -> "Environment":
        """Each variable keeps its name, its place and its secrecy."""
        dotenv, process = (
            {name: Variable(None, known.at, known.secret) for name, known in variables.items()}
            for variables in (self.dotenv, self.process)
        )
        loaded_by = tuple(service.without_values() for service in self.loaded_by)
        return replace(self, dotenv=dotenv, process=process, loaded_by=loaded_by)
