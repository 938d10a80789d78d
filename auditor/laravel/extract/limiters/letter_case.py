"""Whether a login takes each spelling of an account's name for that account."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile

from auditor.laravel.extract.runs import Run
from auditor.laravel.extract.usage import own_code
from auditor.laravel.framework.auth.passwords import PasswordHandedOver, PasswordTried
from auditor.laravel.framework.http.validation import RuleApplied
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.symbols import CaseFolded, ForeignValue, parts_in
from auditor.laravel.runtime.vocabulary import Vocabulary
from auditor.model.keys import KeyPart
from auditor.model.limiters import CaseBlindness, Folder

FOLDS_CASE = Vocabulary("lower strtolower mb_strtolower upper strtoupper mb_strtoupper")
_QUERY_WORDS = ("lower(", "upper(", "ilike", "nocase")
_BLIND_DRIVERS = ("mysql", "mariadb")


def in_action(run: Run, part: KeyPart) -> Iterator[CaseBlindness]:
    """Where an action gives one answer for each spelling of an input."""
    earlier = takewhile(lambda event: not isinstance(event, PasswordTried), run.visit.events)
    folded = (each for each in earlier if isinstance(each, CaseFolded))
    yield from (CaseBlindness(Folder.CODE, each.at) for each in folded if part in parts_in(each.value))
    for query in run.visit.all(ForeignValue):
        given = query.call.all_arguments()
        words = " ".join(value.lower() for value in given if isinstance(value, str))
        if not any(part in parts_in(value) for value in given):
            continue
        cls, name = query.first.cls, query.call.name.lower()
        scope = own_code(cls, f"scope{name}") if cls and cls.has_source else []
        is_like = name.endswith("wherelike") and query.call.arg(2, "caseSensitive") is None
        if is_like or any(word in words for word in _QUERY_WORDS) or any(usage.uses(FOLDS_CASE) for usage in scope):
            yield CaseBlindness(Folder.CODE, query.call.at)


def tries_password(run: Run) -> bool:
    return bool(run.visit.all(PasswordTried) or run.visit.all(PasswordHandedOver))


def refuses_other_spellings(run: Run, part: KeyPart) -> bool:
    rules = (rule for each in run.visit.all(RuleApplied) if each.field == part.name for rule in each.rule.split("|"))
    return any(rule in ("lowercase", "uppercase") for rule in rules)


def in_database(laravel: Context) -> CaseBlindness | None:
    """MySQL compares text by a collation, and one whose name ends in `_ci` ignores case."""
    config, start = laravel.config, laravel.start
    connection, at = config.located("database.default", start)
    if not isinstance(connection, str) or config.get(f"database.connections.{connection}.driver") not in _BLIND_DRIVERS:
        return None
    collation = config.get(f"database.connections.{connection}.collation")
    return CaseBlindness(Folder.DATABASE, at) if isinstance(collation, str) and collation.endswith("_ci") else None
