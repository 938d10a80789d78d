"""JSON that is safe to print: it is ASCII, so no control or direction mark reaches a terminal as itself."""

import json
import re

import msgspec


def encode(document: object) -> bytes:
    """Bytes that were not UTF-8 become `?`, because strict parsers reject a lone surrogate.

    `##[` is escaped too: a CI runner would take it for a command.
    """
    compact = json.dumps(document, ensure_ascii=False, check_circular=False).encode("utf-8", "replace")
    text = msgspec.json.format(compact, indent=2).decode()
    if not text.isascii():
        text = re.sub(r"[^\x00-\x7f]+", lambda run: json.dumps(run[0])[1:-1], text)
    return text.replace("\x7f", "\\u007f").replace("##[", "##\\u005b").encode() + b"\n"
