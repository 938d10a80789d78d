"""Where the command line imports `plural` from."""

from auditor.wording import plural

__all__ = ["plural"]
