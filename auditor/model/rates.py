"""Limits and durations in plain words."""

from msgspec import Struct

_UNITS = ((86400, "day"), (3600, "hour"), (60, "minute"), (1, "second"))


class Rate(Struct, frozen=True, gc=False):
    """So many requests in so many seconds. A number that we could not work out is None."""

    attempts: int | None
    seconds: int | None

    def __str__(self) -> str:
        count = "an unknown number" if self.attempts is None else f"{self.attempts:,}"
        if self.seconds is None:
            return f"{count} per unknown window"
        window = duration(self.seconds)
        return f"{count} {window}" if window.startswith("a") else f"{count} every {window}"


def duration(seconds: int) -> str:
    """For example "a minute", "an hour" or "90 seconds"."""
    for size, unit in _UNITS:
        if seconds == size:
            return "an hour" if unit == "hour" else f"a {unit}"
        if seconds > 0 and seconds % size == 0:
            return f"{seconds // size:,} {unit}s"
    return "0 seconds"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
