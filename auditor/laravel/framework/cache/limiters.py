"""The named limiters that an app has defined."""

from msgspec import Struct

from auditor.laravel.runtime.context import Context
from auditor.php.values import Value
from auditor.source.span import Span


class Definition(Struct, frozen=True):
    name: str
    at: Span
    callback: Value
    in_route_file: bool
    conditional: bool


class Limiters:
    def __init__(self, laravel: Context) -> None:
        self.defined: dict[str, Definition] = {}
