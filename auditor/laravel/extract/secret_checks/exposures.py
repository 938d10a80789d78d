"""What the run of an action leaves open to a client who repeats it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Protocol

from msgspec.structs import replace

from auditor.laravel.extract.limiters.handwritten import PAST_ANY_LIMIT
from auditor.laravel.extract.runs import Run
from auditor.laravel.extract.secret_checks.codes import code_tries
from auditor.laravel.extract.secret_checks.lockouts import Lockouts
from auditor.laravel.extract.secret_checks.mail import mail_tries
from auditor.laravel.extract.secret_checks.matches import Try, matches
from auditor.laravel.extract.secret_checks.naming import words
from auditor.laravel.extract.secret_checks.passwords import password_tries
from auditor.laravel.framework.auth.passwords import PASSWORD_INPUTS, PasswordTried
from auditor.laravel.framework.cache.commands import Command
from auditor.laravel.framework.http.validation import RuleApplied
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.symbols import Claim, ForeignValue
from auditor.laravel.runtime.visit import Visit
from auditor.model.guesses import Exposure, Guess, Target
from auditor.model.keys import Part

_MAX_INPUTS = 8


class Rerun(Protocol):
    def __call__(self, count: int | None = None, signed_in: bool | None = None) -> Run: ...


def exposure_of(laravel: Context, run: Run, rerun: Rerun, name: str, *, has_limiter: bool) -> Exposure | None:
    """The first secret that a run tries, or else its first mail, unless enough requests keep it from getting there."""
    visit, about = run.visit, words(*name.split())
    found = list(matches(laravel.vm, visit))
    tries = (
        list(password_tries(laravel, visit, found))
        or list(code_tries(laravel.vm, visit, found, about))
        or list(mail_tries(visit, about))
    )
    if not tries:
        return None
    first = next((each for each in tries if not each.exposure.of_user), tries[0])
    lockouts, exposure = Lockouts(laravel, run), first.exposure
    if has_limiter and (
        exposure.target is Target.MAIL or any(isinstance(each, Command) for each in first.earlier(visit))
    ):
        return None
    if lockouts.counting and not _happens(first, rerun(PAST_ANY_LIMIT).visit):
        return None
    if visit.read_user and not exposure.of_user and not isinstance(first.event, PasswordTried):
        exposure = replace(exposure, of_user=not _happens(first, rerun(signed_in=False).visit))
    hints = (*exposure.hints, *lockouts.hints(first))
    if exposure.target is Target.CODE and lockouts.counts_on_record:
        return None
    if (session_count := lockouts.session_count) is not None:
        hints = tuple(
            hint for hint in hints if exposure.target is not Target.CODE or hint.guess is not Guess.LONG_SECRET
        )
    return _with_inputs(replace(exposure, hints=hints, session_count=session_count), visit)


def _happens(tried: Try, visit: Visit) -> bool:
    alike = (each.call if isinstance(each, ForeignValue) else each for each in visit.all(type(tried.event)))
    return any(getattr(each, "at", None) == tried.exposure.at for each in alike)


def _with_inputs(exposure: Exposure, visit: Visit) -> Exposure:
    names = list(dict.fromkeys(name for name in _inputs(visit) if re.fullmatch(r"\w{1,40}", name)))
    field = exposure.field
    if field == "":
        field = next((name for name in names if name in PASSWORD_INPUTS), "password")
        names = names if set(names) - {field} or exposure.of_user else ["email"]
    is_plain = field is not None and re.fullmatch(r"\w{1,40}", field)
    inputs = tuple(name for name in names if name != field)[:_MAX_INPUTS]
    return replace(exposure, field=field if is_plain else None, inputs=inputs)


def _inputs(visit: Visit) -> Iterator[str]:
    for event in visit.events:
        if isinstance(event, RuleApplied) and "required" in event.rule.split("|"):
            yield event.field
        elif isinstance(event, Claim) and event.part.kind is Part.INPUT:
            yield event.part.name
