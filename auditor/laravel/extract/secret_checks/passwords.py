"""The passwords that a run tries."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from auditor.laravel.extract.secret_checks.matches import Match, Try
from auditor.laravel.extract.secret_checks.naming import any_word, words_at
from auditor.laravel.framework.auth.passwords import PasswordHandedOver, PasswordHashed, PasswordTried
from auditor.laravel.framework.http.validation import RuleApplied
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.symbols import ForeignValue, ingredients, parts_in
from auditor.laravel.runtime.visit import Visit
from auditor.laravel.runtime.vocabulary import Vocabulary, node_at, text_of
from auditor.model.guesses import Exposure, Guess, Hint, Target
from auditor.model.keys import KeyPart, Part
from auditor.php.evaluation.machine import Machine
from auditor.php.syntax import field, parts
from auditor.php.values import Unknown
from auditor.php.values.secrets import Named, Secret
from auditor.source.span import Span

_PASSWORD = any_word("pass_?word passwd pass_?phrase pwd pass")
_ENDS_IN_PASSWORD = re.compile(f"{_PASSWORD.pattern}(?: |$)")
_NO_GUESS = any_word("new confirm\\w* repeat\\w* retype\\w* again smtp mail db database redis ldap boarding has use")
_FOR_MACHINES = any_word("basic web_?hooks? api cron callback ipn metrics")
_CHANGES = any_word("reset change update set new")
_SETTING = any_word("config env")
_SAVES = Vocabulary("create forcecreate update updateorcreate firstorcreate insert* fill forcefill save")
_UNGUESSABLE = 24  # characters
_RULES = ("current_password", "password")  # Laravel 9 dropped the second name


def password_tries(laravel: Context, visit: Visit, matches: Sequence[Match], about: str) -> Iterator[Try]:
    """The surest come first. `about` has the words of the action's name and path."""
    for tried in visit.all(PasswordTried):
        if _CHANGES.search(about) and not _stored(visit).isdisjoint(tried.sent):
            continue  # a new password, which has to differ from the old one
        of_user = tried.of_user
        exposure = Exposure(Target.PASSWORD, tried.at, of_user=of_user, field=_field(tried), admits=not of_user)
        if {part.kind for part in tried.sent} == {Part.SESSION}:
            exposure = replace(exposure, hints=(Hint(Guess.SENT_EARLIER, tried.at),))
        yield Try(tried, exposure)
    for applied in visit.all(RuleApplied):
        if any(rule.partition(":")[0] in _RULES for rule in applied.rule.split("|")):
            yield Try(applied, Exposure(Target.PASSWORD, applied.at, of_user=True, field=applied.field, by_rule=True))
    for match in matches:
        if _is_password(laravel, match) and not _is_saved(laravel, visit, match):
            is_for_machines = _FOR_MACHINES.search(f"{match.field} {match.names}") or (
                match.sent.kind is Part.HEADER and not _PASSWORD.search(match.field)
            )
            hints = (Hint(Guess.LONG_SECRET, match.at),) if is_for_machines else ()
            if isinstance(match.kept, str) and _keeps_any_other(laravel.vm, match.at):
                hints = (Hint(Guess.PLACEHOLDER, match.at),)
            name = match.sent.name if match.sent.kind is Part.INPUT else None
            of_user = match.is_kept_by(Part.USER)
            yield Try(match.event, Exposure(Target.PASSWORD, match.at, hints, of_user=of_user, field=name))
    for handed in visit.all(PasswordHandedOver):
        yield Try(handed, Exposure(Target.PASSWORD, handed.at, (Hint(Guess.UNREAD_CHECK, handed.at),)))


def _field(tried: PasswordTried) -> str | None:
    """As in `Exposure`, or empty where the run does not tell."""
    inputs = sorted(part.name for part in tried.sent if part.kind is Part.INPUT)
    is_basic = any(part.kind is Part.HEADER or part.name.endswith("getPassword()") for part in tried.sent)
    return inputs[0] if inputs else None if is_basic else ""


def _is_password(laravel: Context, match: Match) -> bool:
    """Both sides are named like one, or one side is and the other is a secret of the app's."""
    if _NO_GUESS.search(match.field) or {part.kind for part in parts_in(match.kept)} == {Part.SESSION}:
        return False
    is_sent = bool(_ENDS_IN_PASSWORD.search(match.field))
    if match.column:
        return is_sent and bool(_ENDS_IN_PASSWORD.search(match.column))
    if settings := [each for each in ingredients(match.kept) if isinstance(each, Named)]:
        if any(isinstance(each, Secret) and each.length >= _UNGUESSABLE for each in settings):
            return False
        names = f"{match.names} {words_at(laravel.vm, match.at)}"
        return is_sent or bool(_ENDS_IN_PASSWORD.search(names if match.sent.kind is Part.INPUT else match.names))
    mentions = len(_PASSWORD.findall(words_at(laravel.vm, match.at)))
    if isinstance(match.kept, str):
        return is_sent and mentions > 0 and len(re.sub(r"\W|_", "", match.kept)) > 3 and len(set(match.kept)) > 2
    if match.kept is None and _SETTING.search(words_at(laravel.vm, match.at)):
        return is_sent
    return is_sent and (mentions > 1 or bool(_PASSWORD.search(match.names))) and isinstance(match.kept, Unknown | None)


def _keeps_any_other(vm: Machine, at: Span) -> bool:
    """Whether a comparison only picks what to keep: where the two differ, the code takes the input and goes on."""
    test = node = node_at(vm, at)
    while node.parent and node.parent.type in ("binary_expression", "parenthesized_expression"):
        node = node.parent
    choice = node.parent
    if test.type != "binary_expression" or choice is None or choice.child_by_field_name("condition") != node:
        return False
    arm = choice.child_by_field_name("alternative" if field(test, "operator").type in ("==", "===") else "body")
    if arm is None:
        return False
    kept = [arm]
    if choice.type == "if_statement":
        arm = field(arm, "body") if arm.type == "else_clause" else arm
        done = [part for each in (parts(arm) if arm.type == "compound_statement" else [arm]) for part in parts(each)]
        if any(each.type != "assignment_expression" for each in done):
            return False
        kept = [field(each, "right") for each in done]
    source = vm.files.codebase.file(at.file).source
    return not {text_of(source, each) for each in kept}.isdisjoint(text_of(source, each) for each in parts(test))


def _stored(visit: Visit) -> set[KeyPart]:
    """The inputs that are hashed or saved."""
    given = (value for each in visit.all(ForeignValue) if each.call.name in _SAVES for value in each.call.args)
    stored = set[KeyPart]().union(*map(parts_in, given), *(each.parts for each in visit.all(PasswordHashed)))
    return {part for part in stored if part.kind in (Part.INPUT, Part.HEADER)}


def _is_saved(laravel: Context, visit: Visit, match: Match) -> bool:
    """A password that is stored is a new one, which is compared only to see whether it will do or has changed."""
    if match.sent in _stored(visit):
        return True
    saves = any(each.call.name in _SAVES for each in visit.all(ForeignValue))
    is_qualified = not _PASSWORD.fullmatch(match.field)
    return saves and is_qualified and words_at(laravel.vm, match.at).count(match.field) > 1
