"""Secrets that a request can guess at, and signs that something may stand in its way."""

from enum import Enum, auto

from msgspec import Struct

from auditor.source.span import Span

SOME_EMAIL = "someone@example.com"


class Guess(Enum):
    """What code looks like, where we could not prove what it does."""

    UNREAD_CHECK = auto()  # the password goes to code that we do not have, which is named like a check
    NEW_ACCOUNT = auto()  # the password is that of an account which the request has just made
    COUNT = auto()  # failures are counted or a 429 is built, but the one was not seen to lead to the other
    LOCKOUT = auto()  # a column, a table or an unread method is named like a lockout
    LIMITER_NAME = auto()  # middleware is named like a limiter
    FIREWALL = auto()  # middleware is named like a firewall or a lockout, and is unread or has a switch
    LISTENER = auto()  # a listener of failed logins counts something
    CAPTCHA = auto()
    UNKNOWN_PAGE = auto()  # no route was seen to show the component
    LONG_SECRET = auto()  # nothing says that the secret is short enough to guess
    PLACEHOLDER = auto()  # the password is compared with a word, and kept if it is another
    SENT_EARLIER = auto()  # the password comes from the session
    ENROLMENT = auto()  # a secret is read from the session first, as that of a new device is
    DISCARDED = auto()  # a wrong guess removes the code, or changes its record
    WEB_SERVER = auto()  # the config of a web server has a tight limit
    SIGNED = auto()  # the route takes only a signed URL
    SWITCHED_OFF = auto()  # the check is behind a setting that is off
    KEY_PREFIX = auto()  # middleware gives a store a prefix for the tenant
    TENANT_SETTING = auto()  # a limiter reads a setting that may differ for each tenant


class Hint(Struct, frozen=True):
    guess: Guess
    at: Span
    switch: str = ""  # the variable or the config key that turns the defence on


class Target(Enum):
    PASSWORD = auto()
    CODE = auto()  # a second factor or a one-time code
    MAIL = auto()


class Via(Enum):
    """What runs the code, on a request for which route."""

    ACTION = auto()
    MIDDLEWARE = auto()
    COMPONENT = auto()  # a method of a Livewire component, which is called apart from the route of its page
    PANEL = auto()  # the same, on a page of Filament's


class Exposure(Struct, frozen=True):
    """A request tries a secret or sends mail, and no number of requests was seen to stop it."""

    target: Target
    at: Span
    hints: tuple[Hint, ...] = ()  # that repeating it is futile all the same
    of_user: bool = False  # the secret is that of whoever is signed in, so a guest has none to guess
    guarded: bool = False  # earlier middleware may keep guests from the middleware that checks it
    via: Via = Via.ACTION
    handler: str = ""  # the middleware, or the component and its method: SignIn@submit
    handler_at: Span | None = None
    field: str | None = ""  # the input that takes the guess; None if a plain form would not get this far
    inputs: tuple[tuple[str, str], ...] = ()  # the others that it reads, each with a value that its rules accept
    digits: int | None = None  # how many validation asks for
    by_rule: bool = False  # one of Laravel's validation rules makes the check
    admits: bool = False  # it signs a user in, or is stored as a second factor
    flags: tuple[str, ...] = ()  # the keys that a right code puts in the session; empty text for one that is not known
    session_count: Span | None = None  # where attempts are counted in the session, which the client can drop
    setting: str = ""  # the config key that would give a package's route a limiter
    stock: bool = False  # a package brings it by default
