"""Config in which a line is a directive, as Caddy's and Apache's are."""

import re
from collections.abc import Iterator

from auditor.deploy.text import BOM
from auditor.source.span import Span


def lines(content: bytes, file: str) -> Iterator[tuple[list[str], Span]]:
    """The words of each line that has any, without quotes or comments."""
    offset = 0
    for line in content.replace(BOM, b"   ", 1).splitlines(keepends=True):
        matches = [match for match in re.finditer(rb'#.*|"[^"]*"|\S+', line) if not match[0].startswith(b"#")]
        if matches:
            at = Span(file, offset + matches[0].start(), offset + matches[-1].end())
            yield [match[0].strip(b'"').decode(errors="replace") for match in matches], at
        offset += len(line)
