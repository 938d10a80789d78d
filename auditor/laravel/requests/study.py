"""The last step of a boot: what the app's own code does to a request."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from auditor.model.application import Application


def study(laravel: Any, app: Application, served: Sequence[Any]) -> Application:
    return app
