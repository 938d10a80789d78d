"""The inputs by which a limiter counts: whether code checks them, and whether they keep their letter case."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile

from auditor.laravel.extract.pipeline import Passed
from auditor.laravel.extract.runs import Run
from auditor.laravel.framework.cache.commands import Command, Verb
from auditor.laravel.framework.http.bags import InputSet
from auditor.laravel.framework.http.validation import RuleApplied
from auditor.laravel.runtime.symbols import CaseFolded, Claim, Departure, ForeignValue, Symbol, ingredients, parts_in
from auditor.laravel.runtime.visit import Compared
from auditor.laravel.runtime.vocabulary import Vocabulary
from auditor.model.keys import CHOSEN_BY_CLIENT, KeyPart, Part, VettedPart, is_session_id, names_account
from auditor.php.evaluation.call import Call
from auditor.php.values import Array, Unknown, Value
from auditor.php.values.conditions import IsNull
from auditor.source.span import Span

_SPELLED = Vocabulary("*mail *mail_address *username *user_name login user name identifier identity")
_FINDS = Vocabulary("exists first* find* sole value count")
_DECRYPTS = Vocabulary("decrypt decryptstring")
_LISTING_RULES = ("exists", "in", "enum")


def as_typed(key: Value, run: Run) -> tuple[KeyPart, ...]:
    """The inputs that name an account, and that get into a key with no change to their letter case."""
    pending, seen, found = [key], {id(each.value) for each in run.visit.all(CaseFolded)}, []
    while pending:
        if isinstance(value := pending.pop(), Unknown | Array) and id(value) not in seen:
            seen.add(id(value))
            pending += value.inputs if isinstance(value, Unknown) else value.values()
            if isinstance(value, Symbol) and value.part.kind is Part.INPUT and value.part.name in _SPELLED:
                found.append(value.part)
    return tuple(dict.fromkeys(found))


def vettings_of(key: Value, run: Run) -> tuple[VettedPart, ...]:
    """The parts that come from the client, and that the code of a run seems to check."""
    claims = (each for each in ingredients(key) if isinstance(each, Claim) and not names_account(each.part))
    places = ((claim.part, _vetted_at(claim) or _looked_up(claim.part, run)) for claim in claims)
    sessions = ((part, _needs_session(run)) for part in parts_in(key) if is_session_id(part))
    return tuple(VettedPart(part.kind, part.name, at=at) for part, at in (*places, *sessions) if at)


def _before_counting(run: Run) -> Iterator[object]:
    return takewhile(lambda event: not (isinstance(event, Command) and event.verb is Verb.ADD), run.visit.events)


def _needs_session(run: Run) -> Span | None:
    """Where code that looks into the session gives up, as it may for a new one."""
    conditions = (event.guard.condition for event in _before_counting(run) if isinstance(event, Departure))
    others = (each.at for each in conditions if not any(command.decides(each) for command in run.visit.all(Command)))
    return next(others, None) if run.visit.read_credentials else None


def _is_given(call: Call, part: KeyPart) -> bool:
    return any(part in parts_in(value) for value in call.all_arguments())


def _looked_up(part: KeyPart, run: Run) -> Span | None:
    """Where a value must be found in a store, a table or a list, before anything is counted."""
    lookups: set[Span] = set()
    lists = False  # a rule such as Rule::exists() has been built
    for event in _before_counting(run):
        if isinstance(event, ForeignValue) and event.call.name in _DECRYPTS and _is_given(event.call, part):
            return event.at
        if isinstance(event, Compared):
            sides = parts_in(event.left) | parts_in(event.right)
            if part in sides and any(each.kind is Part.SESSION for each in sides):
                return event.at
        elif isinstance(event, Command):
            if event.verb in (Verb.READ, Verb.EXISTS) and part in parts_in(event.key):
                lookups.add(event.at)
        elif isinstance(event, ForeignValue) and event.first.cls and event.first.cls.short_name == "Rule":
            lists = lists or event.first.name.lower() in _LISTING_RULES
        elif isinstance(event, ForeignValue) and event.call.name in _FINDS:
            if any(_is_given(call, part) for call in event.calls()):
                if event.call.name.lower().endswith("orfail"):
                    return event.at
                lookups.add(event.at)
        elif isinstance(event, RuleApplied) and KeyPart(Part.INPUT, event.field) == part:
            written = (rule.partition(":")[0] in _LISTING_RULES for rule in event.rule.split("|"))
            if any(written) or (lists and not event.rule):
                return event.at
        elif isinstance(event, Departure):
            for value, holds in event.guard.facts:
                absent = value.inputs[0] if isinstance(value, IsNull) and holds else None if holds else value
                if isinstance(absent, Unknown) and not absent.inputs and absent.at in lookups:
                    return absent.at
    return None


def _vetted_at(claim: Claim) -> Span | None:
    from auditor.laravel.extract.limiters.vetting import vetted_parameter, vetted_read

    once = claim.laravel.vm.files.codebase.once
    by_reader = None if claim.reader is None else once(vetted_read, claim.reader, claim.at)
    by_helpers = (once(vetted_parameter, *helper) for helper in claim.helpers.items())
    return by_reader or next(filter(None, by_helpers), None)


def vetting_in(run: Run, part: KeyPart) -> VettedPart | None:
    """It is proven only where the input is always replaced with something that the client does not choose."""
    for written in run.visit.all(InputSet):
        if written.part == part:
            is_chosen = any(source.kind in CHOSEN_BY_CLIENT for source in parts_in(written.value))
            return VettedPart(part.kind, part.name, at=written.at, proven=not (written.conditional or is_chosen))
    passes = run.visit.all(Passed)
    may_stop = run.may_throw or not passes or any(passed.conditional for passed in passes)
    reads = (claim.at for claim in run.visit.all(Claim) if claim.part == part)
    return VettedPart(part.kind, part.name, at=at) if may_stop and (at := next(reads, None)) else None
