"""What the app queues: jobs, and the listeners, mailables and notifications that Laravel wraps in one."""

from enum import Enum, auto

from msgspec import Struct

from auditor.source.span import Span


class Kind(Enum):
    JOB = "job"
    LISTENER = "listener"
    MAILABLE = "mailable"
    NOTIFICATION = "notification"


class Choice(Struct, frozen=True):
    """An option that a class sets for itself, in place of the worker's or the config's."""

    value: int | str | None  # None when we cannot tell
    at: Span


class Guards(Enum):
    """What a job's middleware is there to limit."""

    RATE = auto()
    EXCEPTIONS = auto()
    OVERLAP = auto()
    OTHER = auto()  # it is the app's own


class JobMiddleware(Struct, frozen=True):
    name: str  # the class; the job's own, if its handle() does the limiting
    at: Span
    guards: Guards
    releases: bool  # it can put the job back on the queue, as far as we can tell
    limiter: str | None = None  # the named limiter that it asks, if that is known
    delays: bool = False  # it is told how long a released job is to wait
    expires: int | None = None  # the seconds after which its lock ends, if that is known; 0 is never


class Job(Struct, frozen=True):
    """The same in every environment, so a value from the config is not known."""

    name: str  # the class
    at: Span
    kind: Kind
    connection: Choice | None = None
    queue: Choice | None = None
    timeout: Choice | None = None
    tries: Choice | None = None
    deadline: bool = False  # it may have a retryUntil that Laravel reads, which takes the place of tries
    unique: bool = False
    middleware: tuple[JobMiddleware, ...] = ()  # those that we could read
