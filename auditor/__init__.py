"""laraudit: a static auditor for Laravel rate limits and proxy trust."""
