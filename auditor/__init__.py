"""laraudit: a static auditor for Laravel rate limits and proxy trust."""

__version__ = "0.1.0"
