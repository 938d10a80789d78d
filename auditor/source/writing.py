"""The one way in which laraudit writes a file."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePath

from auditor.errors import AuditError
from auditor.source.git import is_within, path_below, repository_root


def refuse_escape(location: str, folder: str) -> None:
    """A link in the audited folder, or in its repository, must not choose a file outside it or one of git's own.

    Call this for every file before the first is written. A place outside that the user names outright is fine.
    """
    for link in _links_on_the_way(location):
        target = os.path.realpath(link)
        for top in (folder, repository_root(folder) or folder):
            if link == top or not is_within(link, top):
                continue
            if not is_within(target, top):
                where = "that leaves the audited folder"
            elif ".git" in path_below(top, os.path.realpath(location)).lower().split("/"):
                where = "into git's own folder"
            else:
                continue
            raise AuditError(f"{location}: {path_below(top, link)} is a link {where}, so nothing was written")


def _links_on_the_way(location: str) -> Iterator[str]:
    """Each link that opening this path passes, also within the target of another."""
    paths, seen = [PurePath(location if os.path.isabs(location) else os.path.join(os.getcwd(), location))], set()
    for path in paths:
        here = ""
        for part in path.parts:
            step = os.path.normpath(os.path.join(here, part))
            here = os.path.realpath(step)
            if here != step and step not in seen:  # true of a Windows junction too
                seen.add(step)
                yield step
                if os.path.islink(step):
                    paths.append(PurePath(os.path.dirname(step), os.readlink(step)))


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
