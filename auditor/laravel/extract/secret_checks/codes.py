"""The second factors and one-time codes that a run tries. A code counts if it is both secret and short."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from auditor.laravel.extract.secret_checks.lockouts import TALLY
from auditor.laravel.extract.secret_checks.matches import Match, Try, rules_for, sent_in
from auditor.laravel.extract.secret_checks.naming import any_word, texts, words, words_at, words_in, words_of
from auditor.laravel.framework.http.bags import SessionWritten
from auditor.laravel.runtime.symbols import ForeignValue, ingredients, is_input, parts_in
from auditor.laravel.runtime.visit import SessionRead, Visit
from auditor.laravel.runtime.vocabulary import Vocabulary, text_of
from auditor.model.guesses import Exposure, Guess, Hint, Target
from auditor.model.keys import Part
from auditor.php.evaluation.machine import Machine
from auditor.php.values import Unknown
from auditor.php.values.secrets import Secret
from auditor.source.span import Span

_FACTOR = "t?otps? hotp 2fa tfa mfa two_?factor one_?time pass_?code authenticator"
_PURPOSE = r"""
    verif\w* confirm\w* resets? log_?in sign_?in auth authenticat\w* activat\w* challenge security access forgot\w*
    unlock sms
"""
_ONE_TIME = any_word(f"{_FACTOR} sms pin(?!_code)")
_SECOND_FACTOR = any_word("2fa tfa mfa two_?factor")
_SECRET = any_word(f"{_FACTOR} {_PURPOSE}")
_NO_SECRET = any_word(r"""
    \w*captcha\w* coupons? promo\w* vouchers? discounts? invit\w* referr\w* zip\w* postal countr\w* currenc\w* lang\w*
    locales? products? gift\w* oauth qr tracking recovery backup tickets? orders? licen\w* certificates? tenants?
    compan\w* state (?:area|map|location|address)_pin
""")
_CODE_FIELD = re.compile(
    rf"(?:{_SECRET.pattern}|_(?:e?mail|secret|validation|input|entered|user)_)code_$|_(?:t?otp|pass_?code|pin)_$"
    r"|_one_time_password_$|_otp_(?:number|value|input)_$"
)
_ON_PAPER = any_word("(?:backup|recovery)_codes?")  # which are long
_CODE_NAME = any_word("codes? t?otp pin")
_SETS_UP = any_word(r"enabl\w* disabl\w* set_?up configur\w* enrol\w* regenerat\w* toggle\w*")
_MAY_SET_UP = any_word(r"confirm\w* activat\w* profile settings? security")
_UNCONFIRMED = any_word(r"pending te?mp temporary new set_?up enrol\w*")
_PENDING = any_word(f"{_FACTOR} user id log_?in code")  # in the session, between a password and its second factor
_CHECKS_FACTOR = Vocabulary("verifykey verifykeynewer verifygoogle2fa validatetwofactorcode")
_CHECKS = Vocabulary("verify verifycode checkcode validate validatecode check match verifyotp validateotp checkotp")
_LIBRARY = any_word("totp hotp google_2fa two_factor_auth\\w* google_authenticator provisioning")
_MAKES_DIGITS = Vocabulary("random_int rand mt_rand")
_MAKES_TEXT = Vocabulary("random str_random random_bytes uuid")
_LENGTH = re.compile(r"(digits|size|max|min|digits_between|regex):(?:\d+,|.\^(?:\\d|\[0-9\])\{)?(\d{1,3})(?:\}\$.)?")
_SHORT = 10  # characters at most


def code_tries(vm: Machine, visit: Visit, matches: Sequence[Match], about: str) -> Iterator[Try]:
    """`about` has the words of the action's name and path."""
    found = [*_by_library(vm, visit), *filter(None, (_by_match(vm, visit, match, about) for match in matches))]
    for each in () if _SETS_UP.search(about) else found:
        earlier = each.earlier(visit)
        if not (_is_used_up(earlier) or (each.exposure.of_user and _MAY_SET_UP.search(about))):
            writes = (event for event in visit.events[len(earlier) :] if isinstance(event, SessionWritten))
            kept = (event for event in writes if not event.removes and not any(name in TALLY for name in event.names))
            flags = tuple(name for event in kept for name in event.names or ("",))
            hints = (*_enrolment(earlier, about), *each.exposure.hints)
            yield replace(each, exposure=replace(each.exposure, flags=flags, hints=hints))


def _enrolment(earlier: list[object], about: str) -> Iterator[Hint]:
    """The secret of a new device waits in the session until a code is right."""
    for read in (each for each in earlier if isinstance(each, SessionRead) and "_secret_" in words(each.name)):
        if _MAY_SET_UP.search(about) or _UNCONFIRMED.search(words(read.name)):
            yield Hint(Guess.ENROLMENT, read.at)


def _is_used_up(events: list[object]) -> bool:
    """A code, or the account that it is for, that is taken out of the session allows one guess."""
    taken = [event.names for event in events if isinstance(event, SessionWritten) and event.removes]
    taken += [
        (*texts(each.call.args),) for each in events if isinstance(each, ForeignValue) and each.call.name == "pull"
    ]
    return any(_PENDING.search(words(*names)) for names in taken)


def _by_library(vm: Machine, visit: Visit) -> Iterator[Try]:
    """One that is given the secret by the client too only shows that a new device works."""
    for value in visit.all(ForeignValue):
        name, given = value.call.name, value.call.all_arguments()
        sent = [part for part in map(sent_in, given) if part and not re.search("mail|phone|mobile|id$", part.name)]
        if len(sent) != 1 or not (name in _CHECKS_FACTOR or name in _CHECKS):
            continue
        owner, at = f"{words_of(vm, value)} {words_at(vm, value.call.at)}", value.call.at
        is_sure = name in _CHECKS_FACTOR or _LIBRARY.search(owner)
        if is_sure or _ONE_TIME.search(owner):
            used = (part for call in value.calls() for each in call.all_arguments() for part in parts_in(each))
            of_user = any(part.kind is Part.USER for part in used)
            hints = () if is_sure else (Hint(Guess.UNREAD_CHECK, at),)
            yield Try(value, Exposure(Target.CODE, at, hints, of_user=of_user, field=None))


def _by_match(vm: Machine, visit: Visit, match: Match, about: str) -> Try | None:
    rules = rules_for(visit, match.sent.name)
    if match.sent.kind is not Part.INPUT or not _is_secret(vm, visit, match, about, _length(rules)):
        return None
    is_short = _is_short(vm, match, rules)
    if is_short is False or (match.command and _is_pulled(vm, match.command.at)):
        return None
    in_session = match.is_kept_by(Part.SESSION)
    is_sure = is_short or match.command
    exposure = Exposure(
        Target.CODE,
        match.at,
        () if is_sure else (Hint(Guess.LONG_SECRET, match.at),),
        of_user=match.is_kept_by(Part.USER),
        field=None if in_session else match.sent.name,
        digits=_length(rules),
        admits=bool(_SECOND_FACTOR.search(match.names)),
    )
    return Try(match.event, exposure, match)


def _is_secret(vm: Machine, visit: Visit, match: Match, about: str, length: int | None) -> bool:
    is_named = _CODE_FIELD.search(match.field)
    if not (is_named or match.field == "_code_" or (length and match.field.endswith("_token_"))):
        return False
    if _ON_PAPER.search(about):
        return False
    kept = f"{match.names} {match.column}"
    if not (match.column or isinstance(match.kept, Unknown)) or _NO_SECRET.search(f"{match.field} {kept}"):
        return False
    if match.column:
        return _is_looked_up(visit, match, about, is_named=bool(is_named))
    written = f"{kept} {words_at(vm, match.at)}"
    if _NO_SECRET.search(written):
        return False
    return bool(is_named or _SECRET.search(f"{written} {about}") or (length and match.command))


def _is_looked_up(visit: Visit, match: Match, about: str, *, is_named: bool) -> bool:
    """A column that is just called `code` is as often a record's public name."""
    if not (_CODE_NAME.search(match.column) or match.column.endswith("_token_")):
        return False
    if _SECRET.search(f"{match.names} {match.column}"):
        return True
    has_account = (
        sum(
            each.call.name.lower().startswith("where") and any(map(is_input, each.call.args))
            for each in visit.all(ForeignValue)
        )
        > 1
    )
    is_of_codes = _CODE_NAME.search(match.names) or (has_account and "_user" in match.names)
    return bool(is_of_codes and (is_named or _SECRET.search(about)))


def _length(rules: list[str]) -> int | None:
    """The most characters that validation lets through, if those are few."""
    found = (_LENGTH.fullmatch(rule) for rule in rules)
    return next((int(each[2]) for each in found if each and each[1] != "min" and int(each[2]) <= _SHORT), None)


def _is_short(vm: Machine, match: Match, rules: list[str]) -> bool | None:
    """By its validation, else by how its file makes a code, else by its name."""
    least = (int(each[2]) for each in map(_LENGTH.fullmatch, rules) if each and each[1] in ("min", "size", "digits"))
    lengths = (each.length for each in ingredients(match.kept) if isinstance(each, Secret))
    if "uuid" in rules or max((*least, *lengths), default=0) > _SHORT:
        return False
    if _length(rules) or not {"numeric", "integer"}.isdisjoint(rules):
        return True
    if made := set(_made_short(vm, match.at)):
        return True in made
    return True if _ONE_TIME.search(f"{match.field} {match.names} {match.column}") else None


def _made_short(vm: Machine, at: Span) -> Iterator[bool]:
    """For each random value that a file gives the name of a code."""
    file = vm.files.codebase.file(at.file)
    for names in (_MAKES_DIGITS, _MAKES_TEXT):
        for token in names.uses(file.source, file.root):
            call = holder = token.parent or token
            while holder.parent and holder.type not in (
                "array_element_initializer",
                "expression_statement",
                "return_statement",
            ):
                holder = holder.parent
            if call.type.endswith("call_expression") and _CODE_NAME.search(words_in(holder, file.source)):
                size = re.search(r"\(\s*(\d{1,4})\s*\)$", text_of(file.source, call))
                yield names is _MAKES_DIGITS or bool(
                    size and int(size[1]) <= _SHORT and "bytes" not in text_of(file.source, token)
                )


def _is_pulled(vm: Machine, at: Span) -> bool:
    """A code that is taken out of the cache to be compared allows one guess."""
    return "_pull_" in words_at(vm, at)
