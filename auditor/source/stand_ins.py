"""Files that only stand in for their content, and would otherwise be read as saying nothing."""

import os
import posixpath
import re
from collections.abc import Callable

from auditor.source.backend import Kind

MAX_LINK_BYTES = 4096
LINK_AS_TEXT = (
    "is a symbolic link that was checked out as a text file; check it out again with `git config core.symlinks true`,"
    " or use --committed-only"
)

_LFS = "is a Git LFS pointer; run `git lfs pull`"
_DECRYPT = "is encrypted with {}; decrypt it before the audit"
_CAUSES = {  # by how the file starts
    b"version https://git-lfs.github.com/spec/": _LFS,
    b"version https://hawser.github.com/spec/": _LFS,
    b"/annex/objects/": "is a git-annex pointer; run `git annex get`",
    b"!<symlink>": LINK_AS_TEXT,  # Cygwin
    b"XSym\n": LINK_AS_TEXT,  # an SMB share
    b"\0GITCRYPT\0": "is encrypted with git-crypt; run `git-crypt unlock`",
    b"$ANSIBLE_VAULT;": "is encrypted with Ansible Vault; run `ansible-vault decrypt` on it",
    b"age-encryption.org/": _DECRYPT.format("age"),
    b"-----BEGIN AGE ENCRYPTED FILE-----": _DECRYPT.format("age"),
    b"-----BEGIN PGP MESSAGE-----": _DECRYPT.format("PGP"),
    b"Salted__": _DECRYPT.format("OpenSSL"),
    b"U2FsdGVkX1": _DECRYPT.format("OpenSSL or transcrypt"),  # the same in base64
    b"# STRONGBOX ENCRYPTED RESOURCE": _DECRYPT.format("Strongbox"),
    b'{\n\t"data": "ENC[': _DECRYPT.format("SOPS"),
    b"eyJpdiI6": "is encrypted by Laravel; run `php artisan env:decrypt`",  # {"iv": in base64
}
_STARTS = tuple(_CAUSES)
_CONFLICT_MARK = rb"(?:\A(?:\xef\xbb\xbf)?|[\r\n])(<{7}(?!\S)|>{7}(?!\S)|={7}(?![^\r\n]))"


def announced_cause(content: bytes) -> str | None:
    """Why these bytes are not the file's real content, if they say so themselves."""
    head = content[:128].removeprefix(b"\xef\xbb\xbf").lstrip().replace(b"\r\n", b"\n")
    if not head.startswith(_STARTS):
        return None
    return next(cause for start, cause in _CAUSES.items() if head.startswith(start))


def conflict_mark(content: bytes) -> int | None:
    """Where the first line starts that git wrote for a merge conflict."""
    may_conflict = any(sign * 7 in content for sign in (b"<", b"=", b">"))
    return mark.start(1) if may_conflict and (mark := re.search(_CONFLICT_MARK, content)) else None


def link_in_text(path: str, content: bytes, kind_of: Callable[[str], Kind | None]) -> Kind | None:
    """If this file is a link as git writes it in text, its target with no line end: what is at the other end."""
    if not 0 < len(content) <= MAX_LINK_BYTES or any(sign in content for sign in b'\n\r\0<>"=;{}#*'):
        return None
    text = os.fsdecode(content)
    folder, name = posixpath.split(path)
    target = posixpath.normpath(posixpath.join(folder, text))
    kind = None if target == path else kind_of(target)
    if kind in (Kind.FILE, Kind.FOLDER):
        return kind
    if kind is None and not _is_plainly_a_path(text, name):
        return None
    is_known_file = ".env" in name or name.lower().endswith("file")  # .env, Dockerfile, Caddyfile
    return Kind.FOLDER if may_name_a_folder(name) and not is_known_file else Kind.FILE


def _is_plainly_a_path(text: str, name: str) -> bool:
    ending = os.path.splitext(name)[1]
    same_type = bool(ending) and text.endswith(ending) and " " not in text
    return same_type or text.startswith(("../", "./")) or (text.startswith("/") and text[1:2].isalnum())


def may_name_a_folder(name: str) -> bool:
    """Opening every file to see whether it is a link to a folder would cost more than the audit."""
    ending = os.path.splitext(name)[1]
    return ending in ("", ".d") or ending[1:2].isdigit() or ending[1:2].isupper()
