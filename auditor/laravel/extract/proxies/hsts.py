"""Where the project may tell browsers never to call it over plain http."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from auditor.laravel.extract.web_config import in_web_config
from auditor.laravel.extract.wiring.own_code import OwnCode
from auditor.laravel.runtime.vocabulary import tokens_with
from auditor.source.span import Span

_HEADER = b"strict-transport-security"
# The header as any server spells it, or Traefik's option for it. An age of 0 withdraws it.
_SENT = rb"(strict-transport-security(?=\W++max-age=\W?[^\W0])|stsseconds(?=\W++[1-9]))"


def hsts_at(code: OwnCode) -> Span | None:
    """Whether the place is in force in a given deployment is not judged."""
    return next(chain(in_web_config(code.tree, code.folder, _SENT), _in_php(code)), None)


def _in_php(code: OwnCode) -> Iterator[Span]:
    for path, source in code.sources():
        if _HEADER in source.lower() and (file := code.parsed(path)):
            tokens = tokens_with((_HEADER,), file.source, file.root)
            yield from (Span(path, *token.byte_range) for token in tokens if token.type == "string_content")
