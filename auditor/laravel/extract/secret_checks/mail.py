"""The mail that a run sends."""

from __future__ import annotations

from collections.abc import Iterator

from auditor.laravel.extract import signs
from auditor.laravel.extract.secret_checks.matches import Try
from auditor.laravel.extract.secret_checks.naming import any_word, words
from auditor.laravel.extract.usage import own_code
from auditor.laravel.runtime.symbols import ForeignValue
from auditor.laravel.runtime.visit import Visit
from auditor.model.guesses import Exposure, Target
from auditor.php.evaluation.classes import PhpClass
from auditor.php.values.objects import Object

_MAILER = any_word("mail mailer")
_FROM_A_SERVICE = any_word("web_?hooks? callback ipn cron")


def mail_tries(visit: Visit, about: str) -> Iterator[Try]:
    """A service that calls in is not a guest who fills in a form."""
    for value in () if _FROM_A_SERVICE.search(about) or visit.read_signature else visit.all(ForeignValue):
        if _sends_mail(value):
            yield Try(value, Exposure(Target.MAIL, value.call.at, field=None))


def _sends_mail(value: ForeignValue) -> bool:
    call = value.call
    if call.name in signs.SENDS_MAIL or value.reason == "comes from mail()":
        return True
    if call.name in signs.SENDS and _MAILER.match(words(value.reason.rpartition(" ")[2])):
        return True
    given = [each.cls for each in call.all_arguments() if isinstance(each, Object)]
    if call.name in signs.NOTIFIES or (call.name in signs.SENDS and "Notification::" in value.reason):
        return any(cls.method("tomail") or cls.name.startswith("Illuminate\\Auth\\") for cls in given)
    return call.name in signs.DISPATCHES and any(map(_is_mailing_job, filter(None, (call.cls, *given))))


def _is_mailing_job(cls: PhpClass) -> bool:
    return any(sign.may_be_in(cls) and sign.shown_by(own_code(cls, "handle")) for sign in signs.MAIL.signs)
