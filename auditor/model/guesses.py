"""Secrets that a request can guess at, and signs that something may stand in its way."""

from enum import Enum, auto

from msgspec import Struct

from auditor.source.span import Span


class Guess(Enum):
    """What code looks like, where we could not prove what it does."""

    UNREAD_CHECK = auto()  # the password goes to code that we do not have, which is named like a check
    NEW_ACCOUNT = auto()  # the password is that of an account which the request has just made
    COUNT = auto()  # failures are counted or a 429 is built, but the one was not seen to lead to the other
    LOCKOUT = auto()  # a column, a table or an unread method is named like a lockout
    LIMITER_NAME = auto()  # middleware is named like a limiter
    LISTENER = auto()  # a listener of failed logins counts something
    CAPTCHA = auto()
    KEY_PREFIX = auto()  # middleware gives a store a prefix for the tenant
    TENANT_SETTING = auto()  # a limiter reads a setting that may differ for each tenant


class Hint(Struct, frozen=True):
    guess: Guess
    at: Span


class PasswordCheck(Struct, frozen=True):
    """An action tries a password from the request, and no number of failures was seen to stop it."""

    at: Span
    hints: tuple[Hint, ...] = ()  # that guessing is futile all the same
    of_user: bool = False  # it is the password of whoever is signed in, so a guest has none to guess
    form: str | None = None  # the method of a Livewire page, which is called apart from the page's own route
