"""`words`, for the modules that do not take it from `names`."""

from auditor.deploy.names import words

__all__ = ["words"]
