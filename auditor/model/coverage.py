"""What an audit of one app has left out, knowingly."""

from enum import Enum

from msgspec import Struct


class Reading(Enum):
    SOURCE = "source"  # its code is in the repository, and was run like the app's
    MODEL = "model"  # we know its throttled and login routes, and no others
    NO = "no"


class PackageCoverage(Struct, frozen=True):
    name: str
    read: Reading
    is_framework: bool = False


class Coverage(Struct, frozen=True):
    packages: tuple[PackageCoverage, ...] = ()
    unread_deployments: tuple[str, ...] = ()  # tree paths
    rules_off: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()  # patterns, as the settings have them
