"""The one exception that reaches users."""


class AuditError(Exception):
    """Input that we cannot work with. The message is one line that names the file and the cause."""
