"""A name for a finding that survives moved lines, reformatting and new wording."""

from collections import Counter
from collections.abc import Iterable

from auditor.findings.merging import Identity
from auditor.source.paths import join


def fingerprints(identities: Iterable[Identity], prefix: str) -> dict[Identity, str]:
    """Paths count from the repository's root, `prefix` above the tree, so it does not matter where a run starts.

    Findings that differ only in their place in one file are numbered in source order.
    """
    seen: Counter[str] = Counter()
    named = {}
    for identity in sorted(identities):
        app, rule, subject, at = identity
        meaning = "\0".join((join(prefix, app), rule, join(prefix, at.file), subject))
        seen[meaning] += 1
        text = f"{meaning}\0{seen[meaning]}"
        named[identity] = _digest(text)
    return named


def _digest(text: str) -> str:
    from hashlib import blake2b  # it loads OpenSSL, which a run with no finding can do without

    return blake2b(text.encode("utf-8", "backslashreplace"), digest_size=12).hexdigest()
