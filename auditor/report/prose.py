"""The part of Markdown that manual pages are written in. `explain` loads this module, so it imports next to nothing."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

_ITEM = r"(?:[-*]|\d+\.) "


class Block(NamedTuple):
    """`parts` are a list's items, the lines of code, a table's rows, or the one text of a heading or paragraph."""

    kind: Literal["heading", "paragraph", "list", "code", "table"]
    parts: list[str]


def blocks(markdown: str) -> Iterator[Block]:
    for index, piece in enumerate(re.split(r"(?m)^```.*\n?", markdown)):
        if index % 2:
            yield Block("code", piece.splitlines())
            continue
        for text in filter(None, map(str.strip, piece.split("\n\n"))):
            if text.startswith("#"):
                yield Block("heading", [text.lstrip("# ")])
            elif text.startswith("|"):
                yield Block("table", [row for row in text.splitlines() if row.strip("|-: ")])
            elif re.match(_ITEM, text):
                yield Block("list", [" ".join(item.split()) for item in re.split(f"(?m)^{_ITEM}", text)[1:]])
            else:
                yield Block("paragraph", [" ".join(text.split())])


def table_cells(row: str) -> list[str]:
    return [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", row.strip())[1:-1]]


def inline(text: str) -> Iterator[tuple[str, str]]:
    """Runs of text, each after the HTML element that it belongs in: `code`, `strong` or none."""
    for index, run in enumerate(re.split(r"`([^`]+)`|\*\*(\w[^*`]*)\*\*", text)):
        if run:
            yield ("", "code", "strong")[index % 3], run


def opening(markdown: str) -> str:
    """The first paragraph."""
    return next(block.parts[0] for block in blocks(markdown) if block.kind == "paragraph")


def plain(markdown: str) -> str:
    prefixes = {"list": "- ", "code": "    "}
    return "\n\n".join(
        "\n".join((prefixes.get(block.kind, "") + part).rstrip() for part in block.parts) for block in blocks(markdown)
    )
