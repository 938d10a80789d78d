"""Whether an input by which a limiter counts is checked, by the limiter itself or by other middleware."""

from __future__ import annotations

from auditor.laravel.extract.pipeline import Passed
from auditor.laravel.extract.runs import Run
from auditor.laravel.framework.http.bags import InputSet
from auditor.laravel.runtime.symbols import Claim, ingredients, parts_in
from auditor.model.keys import CHOSEN_BY_CLIENT, KeyPart, VettedPart, names_account
from auditor.php.values import Value
from auditor.source.span import Span


def vettings_of(key: Value) -> tuple[VettedPart, ...]:
    """The parts that come from the client, and that the function which reads them, or a helper, seems to check."""
    claims = (each for each in ingredients(key) if isinstance(each, Claim) and not names_account(each.part))
    return tuple(VettedPart(claim.part.kind, claim.part.name, at=at) for claim in claims if (at := _vetted_at(claim)))


def _vetted_at(claim: Claim) -> Span | None:
    from auditor.laravel.extract.limiters.vetting import vetted_parameter, vetted_read

    by_reader = None if claim.reader is None else vetted_read(claim.reader, claim.at)
    by_helpers = (vetted_parameter(*helper) for helper in claim.helpers.items())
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
