"""Fortify's login action, whose pipeline counts failures when no limiter is configured for the route."""

from __future__ import annotations

from functools import partial

from auditor.laravel.runtime.context import Laravel
from auditor.laravel.runtime.entries import flatten
from auditor.model.effects import Backend, HandLimiter, PasswordCheck, Tally
from auditor.model.keys import KeyPart, Limit, Part
from auditor.model.limiters import Answer
from auditor.php.values.convert import truth
from auditor.source.span import Span

_STEP = "EnsureLoginIsNotThrottled"
_KEY = (KeyPart(Part.INPUT, "email"), KeyPart(Part.ADDRESS))


def pipeline_effects(laravel: Laravel, at: Span) -> tuple[HandLimiter | None, PasswordCheck | None]:
    limiter, pipeline = (
        laravel.run(partial(laravel.config.get, f"fortify.{name}", at), at)
        for name in ("limiters.login", "pipelines.login")
    )
    if truth(limiter) is not False:
        return None, None
    steps = flatten(pipeline)
    if steps and all(isinstance(step, str) and "Laravel\\Fortify\\" in step and _STEP not in step for step in steps):
        return None, PasswordCheck(laravel.config.last_entry or at)
    answer = Answer(((Limit(5, 60, _KEY, at),),))
    tally = Tally(at, _KEY, Backend.RATE_LIMITER, is_log=False, expires=True)
    return HandLimiter(_STEP, at, answer, answer, tallies=(tally,)), None
