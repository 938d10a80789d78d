"""A limit and its window."""

from msgspec import Struct

from auditor import wording


class Rate(Struct, frozen=True, gc=False):
    """So many requests in so many seconds. A number that we could not work out is None."""

    attempts: int | None
    seconds: int | None

    def __str__(self) -> str:
        return wording.rate(self.attempts, self.seconds)

    @property
    def short(self) -> str:
        return wording.short_rate(self.attempts, self.seconds)
