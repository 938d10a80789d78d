"""What the run of an action leaves open to a client who repeats it."""

from __future__ import annotations

from typing import Protocol

from msgspec.structs import replace

from auditor.laravel.extract.limiters.handwritten import PAST_ANY_LIMIT
from auditor.laravel.extract.runs import Run
from auditor.laravel.extract.secret_checks.codes import code_tries
from auditor.laravel.extract.secret_checks.discarding import discards
from auditor.laravel.extract.secret_checks.forms import with_form
from auditor.laravel.extract.secret_checks.lockouts import Lockouts
from auditor.laravel.extract.secret_checks.mail import mail_tries
from auditor.laravel.extract.secret_checks.matches import Try, matches
from auditor.laravel.extract.secret_checks.naming import any_word, words
from auditor.laravel.extract.secret_checks.passwords import password_tries
from auditor.laravel.framework.cache.commands import Command
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.symbols import ForeignValue
from auditor.laravel.runtime.visit import SessionRead, Visit
from auditor.model.guesses import Exposure, Guess, Hint, Target
from auditor.source.span import Span

_WHO = any_word(r"user(?:_?name|_?id)? uid (?:is_?)?logged(?:_?in)? signed_?in auth(?:enticated)? admin member")
_NO_TRY = (Guess.SENT_EARLIER, Guess.PLACEHOLDER)  # a code beside such a password is what can be guessed
_LOGIN = any_word(r"log_?in sign_?in authenticat\w*")


class Rerun(Protocol):
    def __call__(
        self, count: int | None = None, signed_in: bool | None = None, wrong_at: Span | None = None
    ) -> Run: ...


def exposure_of(laravel: Context, run: Run, rerun: Rerun, name: str, *, has_limiter: bool) -> Exposure | None:
    """The first secret that a run tries, or else its first mail, unless enough requests keep it from getting there."""
    visit, about = run.visit, words(*name.split())
    found = list(matches(laravel.vm, visit))
    passwords = list(password_tries(laravel, visit, found, about))
    tries = (
        [each for each in passwords if not any(hint.guess in _NO_TRY for hint in each.exposure.hints)]
        or list(code_tries(laravel.vm, visit, found, about))
        or passwords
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
    if visit.read_user and not exposure.of_user:
        exposure = replace(exposure, of_user=not _happens(first, rerun(signed_in=False).visit))
    if exposure.target is Target.PASSWORD and not (exposure.of_user or _LOGIN.search(about)):
        exposure = replace(exposure, of_user=_needs_session(first, visit, rerun))
    hints = (*exposure.hints, *lockouts.hints(first))
    if exposure.target is Target.CODE and lockouts.counts_on_record:
        return None
    if (session_count := lockouts.session_count) is not None:
        hints = tuple(
            hint for hint in hints if exposure.target is not Target.CODE or hint.guess is not Guess.LONG_SECRET
        )
    elif first.match and not (hints or first.match.column):
        wrong = rerun(wrong_at=exposure.at).visit
        hints = tuple(Hint(Guess.DISCARDED, at) for at in discards(laravel.vm, first.match, wrong))
    return with_form(replace(exposure, hints=hints, session_count=session_count), visit)


def tries_secret(laravel: Context, run: Run, name: str) -> bool:
    visit, about = run.visit, words(*name.split())
    found = list(matches(laravel.vm, visit))
    return any(password_tries(laravel, visit, found, about)) or any(code_tries(laravel.vm, visit, found, about))


def _needs_session(tried: Try, visit: Visit, rerun: Rerun) -> bool:
    """Whether the app keeps its user in the session by hand, and tries nothing without one.

    A login is not asked, since its first step may have put the name there.
    """
    reads = (each for each in tried.earlier(visit) if isinstance(each, SessionRead) and _WHO.search(words(each.name)))
    first = next(reads, None)
    return first is not None and not _happens(tried, rerun(wrong_at=first.at).visit)


def _happens(tried: Try, visit: Visit) -> bool:
    alike = (each.call if isinstance(each, ForeignValue) else each for each in visit.all(type(tried.event)))
    return any(getattr(each, "at", None) == tried.exposure.at for each in alike)
