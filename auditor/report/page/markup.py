"""Pieces of HTML that a template would be too slow to build: highlighted source and sentences, and manual pages."""

import re
from collections.abc import Callable, Iterable, Iterator
from html import escape

from markupsafe import Markup

from auditor.report import prose
from auditor.report.quoting import CODE_SPAN
from auditor.report.terminal import visible
from auditor.source.span import Row

_TOKENS = (
    r"""(?P<string>'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?)|(?P<comment>(?://|/\*|#(?!\[)).*)"""
    r"|(?P<variable>\$\w+)|(?P<keyword>\b(?:class|fn|function|if|new|null|protected|public|return|static|use)\b)"
)
_CODE = (
    r"((?:(?<!\S)(?:->|\$?\w+(?:::|->))(?:\w|::|->)+(?:\((?:[^()]|\([^()]*+\))*+\))?)"
    r"|(?:\b[A-Z|]{3,40} (?:[\w{}-]+(?:\.[\w{}-]+)+)?/|\bthrottle:|\blaraudit check --|(?<!\S)--(?=\w))"
    r"(?:\S*[^\s.,:;)])?)"
)


def sentence(text: str) -> Markup:
    """A finding's words, with routes, throttles, calls and options set as code that breaks at slashes."""
    return with_code(text, _with_guessed_code)


def with_code(text: str, words: Callable[[str], str] = escape) -> Markup:
    """What stands in backticks is set as code. `words` escapes the rest."""
    runs = enumerate(re.split(CODE_SPAN, visible(text)))
    return Markup("".join(_elements("code", [escape(run)]) if index % 2 else words(run) for index, run in runs))


def _with_guessed_code(text: str) -> str:
    runs = (escape(run) for run in re.split(_CODE, text))
    return "".join(_breakable(run) if index % 2 else run for index, run in enumerate(runs))


def _breakable(escaped: str) -> str:
    return _elements("code", [escaped.replace("/", "<wbr>/").replace(" <wbr>", "&nbsp;")])


def source_row(row: Row, php: bool) -> Markup:
    """A line of source, with its span marked."""
    before, marked, after = map(visible, (row.before, row.marked, row.after))
    line = before + marked + after
    tokens = list(_tokens(line)) if php else [("", 0, len(line))]
    start, end = len(before), len(before) + len(marked)
    middle = _coloured(line, tokens, start, end)
    return Markup(
        _coloured(line, tokens, 0, start)
        + (f"<mark>{middle}</mark>" if middle else "")
        + _coloured(line, tokens, end, len(line))
    )


def manual_text(markdown: str) -> Markup:
    return Markup("".join(map(_block, prose.blocks(markdown))))


def _tokens(line: str) -> Iterator[tuple[str, int, int]]:
    done = 0
    for token in re.finditer(_TOKENS, line):
        yield from (("", done, token.start()), (token.lastgroup or "", *token.span()))
        done = token.end()
    yield "", done, len(line)


def _coloured(line: str, tokens: list[tuple[str, int, int]], start: int, end: int) -> str:
    pieces = ((kind, line[max(first, start) : min(last, end)]) for kind, first, last in tokens)
    return "".join(f'<i class="{kind}">{escape(text)}</i>' if kind else escape(text) for kind, text in pieces if text)


def _block(block: prose.Block) -> str:
    if block.kind == "code":
        return _elements("pre", ["\n".join(source_row(Row(0, line, "", ""), php=True) for line in block.parts)])
    if block.kind == "list":
        return _elements("ul", [_elements("li", map(_inline, block.parts))])
    if block.kind == "table":
        rows = (
            _elements("td" if number else "th", map(_inline, prose.table_cells(row)))
            for number, row in enumerate(block.parts)
        )
        return _elements("table", [_elements("tr", rows)])
    return _elements("h4" if block.kind == "heading" else "p", map(_inline, block.parts))


def _inline(text: str) -> str:
    return "".join(_elements(tag, [escape(run)]) if tag else escape(run) for tag, run in prose.inline(text))


def _elements(tag: str, contents: Iterable[str]) -> str:
    return "".join(f"<{tag}>{content}</{tag}>" for content in contents)
