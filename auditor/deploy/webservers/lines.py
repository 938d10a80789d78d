"""Config in which a line is a directive, as Caddy's, Apache's and HAProxy's are."""

import re
from collections.abc import Iterator

from auditor.deploy.text import BOM, Files
from auditor.deploy.webservers.config import Directive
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


def directives(files: Files, paths: list[str]) -> list[Directive]:
    """Those that have arguments, named in lower case, whatever section they stand in."""
    return [
        Directive(words[0].lower(), tuple(words[1:]), at)
        for path in paths
        for words, at in lines(files.read(path) or b"", path)
        if len(words) > 1
    ]
