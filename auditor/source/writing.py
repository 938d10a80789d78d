"""The one way in which laraudit writes a file."""

import errno
import os
import stat
from contextlib import suppress

from auditor.errors import AuditError


def write_file(location: str, content: bytes) -> None:
    """Create or replace a file, and its folders, so that it is at all times either the old one or the new one.

    A link is followed and stays a link, and a replaced file keeps its mode and owner.
    A device or a pipe, such as /dev/null, cannot be replaced and is written to.
    """
    try:
        old = os.stat(location) if os.path.exists(location) else None
        if old is None or stat.S_ISREG(old.st_mode):
            _replace(os.path.realpath(location), content, old)
        else:
            with open(location, "wb") as stream:
                stream.write(content)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise AuditError(f"{location}: cannot be written: {error.strerror}") from error


def _replace(target: str, content: bytes, old: os.stat_result | None) -> None:
    if old is not None and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only")
    folder = os.path.dirname(target)
    os.makedirs(folder, exist_ok=True)
    draft = os.path.join(folder, f".laraudit-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            if old is not None:
                _copy_access(old, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except BaseException:
        with suppress(OSError):
            os.unlink(draft)
        raise


def _copy_access(old: os.stat_result, draft: str) -> None:
    if hasattr(os, "chown"):
        with suppress(PermissionError):
            os.chown(draft, old.st_uid, old.st_gid)
    os.chmod(draft, stat.S_IMODE(old.st_mode))
