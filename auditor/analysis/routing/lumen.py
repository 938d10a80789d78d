"""Lumen's routes, which are written for FastRoute, in the terms of Laravel's."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from auditor.analysis.routing.order import Entry
from auditor.analysis.routing.patterns import Pattern
from auditor.model.wiring import DeclaredAs

_PARAMETER = re.compile(r"\{\s*+([a-zA-Z_][\w-]*+)\s*+(?::\s*+((?:[^{}]|\{[^{}]*+\})*+))?\}")


def lumen_entries(declared: DeclaredAs) -> Iterator[Entry]:
    """One for each length of a path such as `posts/{id:\\d+}[/{title}]`. Lumen ignores a domain."""
    constraints = {}

    def parameter(found: re.Match[str]) -> str:
        name = found[1].replace("-", "_")
        constraints[name] = declared.constraints.get(name, (found[2] or "[^/]+").strip())
        return f"{{{name}}}"

    parts = _PARAMETER.sub(parameter, declared.route.uri).rstrip("]").split("[")
    for length in range(1, len(parts) + 1):
        entry = Entry(replace(declared, scheme=None, filed=("", declared.filed[1])))
        entry.path, entry.host = Pattern("".join(parts[:length]), constraints), None
        yield entry
