"""Manual pages for a terminal. This module imports neither a rule nor the model."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from auditor.report import prose
from auditor.report.terminal import Terminal

if TYPE_CHECKING:
    from rules.manual import Manual


def page(manual: "Manual", terminal: Terminal) -> bytes:
    lines = [f"{terminal.paint(manual.id, 'bold')} ({manual.severity})", *terminal.wrap(f"{manual.title}."), ""]
    for block in prose.blocks(manual.body):
        lines += _block(block, terminal)
        if block.kind != "heading":
            lines.append("")
    return terminal.encode(lines)


def index(manuals: Mapping[str, "Manual"], terminal: Terminal) -> bytes:
    lines, family = [], None
    width = max(map(len, manuals), default=0) + 2
    for manual in manuals.values():
        if manual.family != family:
            lines += [*([""] if family else []), f"{terminal.paint(manual.family_name, 'bold')} ({manual.family_id})"]
            family = manual.family
        lines += terminal.wrap(manual.title, f"  {manual.id:{width}}{manual.severity:9}")
    return terminal.encode([*lines, "", "`laraudit explain RULE` shows a rule's page."])


def _block(block: prose.Block, terminal: Terminal) -> Iterator[str]:
    if block.kind == "heading":
        yield terminal.paint(block.parts[0], "bold")
    elif block.kind == "code":
        yield from (terminal.paint(f"    {line}".rstrip(), "cyan") for line in block.parts)
    elif block.kind == "table":
        heading, *rows = map(prose.table_cells, block.parts)
        for row in rows:
            for column, (name, cell) in enumerate(zip(heading, row, strict=True)):
                yield from terminal.wrap(f"{name}: {cell}" if name else cell, "    " if column else "  - ")
    else:
        for text in block.parts:
            words = "".join(f"`{run}`" if tag == "code" else run for tag, run in prose.inline(text))
            yield from terminal.wrap(words, "  - " if block.kind == "list" else "  ")
