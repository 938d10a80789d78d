"""Limits in the project's web server config that are tight enough to be meant for guesses."""

from __future__ import annotations

from functools import cached_property

from auditor.laravel.extract.web_config import in_web_config
from auditor.laravel.runtime.context import Context
from auditor.source.span import Span

# About one request a second or fewer, for nginx or its ingress controller.
_TIGHT = rb"(limit_req_zone\b[^;#]*\brate=(?:\d{1,2}r/m|1r/s)|/limit-rpm\W++\d{1,2}\b)"


class WebLimits:
    def __init__(self, laravel: Context) -> None:
        self._laravel = laravel

    @cached_property
    def at(self) -> Span | None:
        """Which paths it covers is not judged."""
        return next(in_web_config(self._laravel.vm.files.tree, self._laravel.folder, _TIGHT), None)
