"""The formats by name. Each one's module is imported only when it is asked for.

Text comes in the terminal's encoding and every other format in UTF-8, so write the bytes as they are.
"""

import importlib
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from auditor.report.terminal import Terminal

if TYPE_CHECKING:
    from auditor.findings.agreement import Difference
    from auditor.findings.places import Needs
    from auditor.findings.result import Result
    from auditor.model.routes import Route

_FOR_TERMINALS = ("text", "short")
CHECK_FORMATS = (*_FOR_TERMINALS, "json", "sarif", "html", "github", "gitlab", "markdown")
WITH_CALLERS = ("html",)  # these say who can call every route, which a check does not otherwise work out
ROUTES_FORMATS = CONFIG_FORMATS = PACKAGES_FORMATS = ("text", "json")


def check_needs(result: "Result", name: str) -> "Needs":
    """What has to be looked up for a result before this format can render it."""
    needs: Needs = importlib.import_module(f"auditor.report.formats.{name}").needs(result)
    return needs


def routes_needs(result: "Result", name: str) -> "Needs":
    return check_needs(result, f"routes_{name}")


def render_check(result: "Result", name: str, terminal: Terminal) -> bytes:
    """`short` is for hooks, and `markdown` for a job summary."""
    render: Callable[..., bytes] = importlib.import_module(f"auditor.report.formats.{name}").render
    return render(result, terminal) if name in _FOR_TERMINALS else render(result)


def render_routes(result: "Result", name: str, terminal: Terminal, keep: "Callable[[Route], bool]") -> bytes:
    """The routes that `keep` accepts, as each app's first environment has them."""
    render: Callable[..., bytes] = importlib.import_module(f"auditor.report.formats.routes_{name}").render
    return render(result, keep, terminal) if name in _FOR_TERMINALS else render(result, keep)


def render_config(result: "Result", name: str, terminal: Terminal, keys: Sequence[str]) -> bytes:
    render: Callable[..., bytes] = importlib.import_module(f"auditor.report.formats.config_{name}").render
    return render(result, keys, terminal) if name in _FOR_TERMINALS else render(result, keys)


def render_packages(
    result: "Result", name: str, terminal: Terminal, differences: "Sequence[Difference] | None"
) -> bytes:
    """`differences` is None if the models were not compared with the source."""
    render: Callable[..., bytes] = importlib.import_module(f"auditor.report.formats.packages_{name}").render
    return render(result, differences, terminal) if name in _FOR_TERMINALS else render(result, differences)
