"""What a probe saw, and what it concludes. Nothing here holds a credential."""

from enum import StrEnum

from msgspec import Struct


class CheckId(StrEnum):
    FORWARDED_FOR = "forwarded-for"
    COOKIE = "cookie"
    SHARED_COUNTER = "shared-counter"
    BOUNDARY = "boundary"
    WINDOW = "window"


class Verdict(StrEnum):
    BYPASSABLE = "bypassable"
    HOLDS = "holds"
    SAME_BUCKET = "same-bucket"
    FRESH_BUCKET = "fresh-bucket"
    SHARED = "shared"
    SEPARATE = "separate"
    EXACT = "exact"
    OFF = "off"
    FIXED = "fixed"
    ROLLING = "rolling"
    INCONCLUSIVE = "inconclusive"
    SKIPPED = "skipped"


class Cause(StrEnum):
    """Why a check is inconclusive."""

    UNREACHABLE = "unreachable"
    REDIRECT = "redirect"
    NO_HEADERS = "no-headers"
    CACHED = "cached"
    SPENT = "spent"
    LITTLE_LEFT = "little-left"
    OTHER_TRAFFIC = "other-traffic"
    ROLLED_OVER = "rolled-over"
    STUCK = "counter-stuck"
    JUMPS = "counter-jumps"
    LIMIT_CHANGED = "limit-changed"
    CAP = "cap"
    AMBIGUOUS = "ambiguous"


class Inconclusive(Exception):
    def __init__(self, cause: Cause, message: str) -> None:
        super().__init__(message)
        self.cause = cause

    @property
    def conclusion(self) -> "Conclusion":
        return Conclusion(Verdict.INCONCLUSIVE, str(self), cause=self.cause)


class Reading(Struct, frozen=True):
    """One reply. `sent` and `received` are seconds since the probe began."""

    label: str
    status: int
    limit: int | None
    remaining: int | None
    retry_after: int | None
    sent: float
    received: float
    cached: bool = False
    redirect: str | None = None


class Count(Struct, frozen=True):
    """The numbers of a reading that has both."""

    limit: int
    remaining: int

    @property
    def used(self) -> int:
        return self.limit - self.remaining

    def after(self, cost: int) -> "Count":
        return Count(self.limit, self.remaining - cost)


class Conclusion(Struct, frozen=True):
    verdict: Verdict
    message: str
    fault: bool = False  # a bypass or a shared counter
    cause: Cause | None = None
    passed: int | None = None  # boundary: the requests that one window let through
    seconds: float | None = None  # window: the wait from the refusal to the next request that passed


class Check(Struct, frozen=True):
    id: CheckId
    conclusion: Conclusion
    readings: tuple[Reading, ...] = ()


class Comparison(Struct, frozen=True):
    """One prediction of the static audit, beside what the server did."""

    subject: str
    predicted: str
    observed: str
    environments: tuple[str, ...]
    agrees: bool | None  # None where the code alone does not decide


class ProbeResult(Struct, frozen=True):
    target: str  # method and URL
    other: str | None
    checks: tuple[Check, ...]
    readings: tuple[Reading, ...]  # every reply, in order
    requests: int
    count: Count | None  # the target's counter when it was last read
    cost: int | None  # how far each request lowered it, if it fell steadily
    plain_status: int | None  # of the target's first reply
    notes: tuple[str, ...] = ()
    comparisons: tuple[Comparison, ...] | None = None  # None without a project
    unchecked: str | None = None  # what the audit says of a shared counter that no request has tested

    @property
    def faulty(self) -> bool:
        return any(check.conclusion.fault for check in self.checks)

    @property
    def incomplete(self) -> bool:
        """Whether a server could not be reached, or no check concluded."""
        conclusions = [check.conclusion for check in self.checks]
        undecided = all(each.verdict in (Verdict.INCONCLUSIVE, Verdict.SKIPPED) for each in conclusions)
        return undecided or any(each.cause is Cause.UNREACHABLE for each in conclusions)
