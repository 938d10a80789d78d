"""The findings that a project has accepted: their file, and which of today's findings they are."""
