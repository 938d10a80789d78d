"""What can be told of a plainly laid out file without parsing all of it.

Parsing is most of an audit's time, and a boot needs one method of a controller or one function of a helper file.
Wherever the layout is not plain, the answer is None and the caller parses the whole file.
"""

from __future__ import annotations

import re
from functools import cached_property

from auditor.php.evaluation.functions import Function
from auditor.php.syntax import field, parse, parts
from auditor.php.syntax.compiler import Compiler
from auditor.php.syntax.declarations import Heading
from auditor.php.syntax.names import Names, without_comments
from auditor.source.span import Span

_DECLARATION = re.compile(
    rb"\n(?:(?:final|abstract|readonly) )*(class|interface|trait) +(\w+)"
    rb"(?:\s+extends\s+([\w\\,\s]+?))?(?:\s+implements\s+([\w\\,\s]+?))?\s*\{"
)
_FUNCTION = re.compile(rb"function\s+&?\s*(\w+)\s*\(")
_TRAIT_USE = re.compile(rb"use\s+([\w\\]+(?:\s*,\s*[\w\\]+)*)\s*([;{/#,\x80-\xff])")
_MODIFIERS = frozenset((b"public", b"protected", b"private", b"static", b"final"))
_ANOTHER_DECLARATION = re.compile(rb"\n(?:abstract|class|enum|final|function|interface|readonly|trait) ")


class Outline:
    def __init__(self, path: str, source: bytes, lowered: bytes) -> None:
        self._path, self._source, self._lowered = path, source, lowered
        self._excerpts: dict[str, Function | None] = {}

    @cached_property
    def function_names(self) -> dict[str, list[int]]:
        """Every name that follows `function`, in lower case, with the offsets. Comments can add false ones."""
        found: dict[str, list[int]] = {}
        for match in _FUNCTION.finditer(self._lowered):
            found.setdefault(match[1].decode(), []).append(match.start())
        return found

    @cached_property
    def heading(self) -> Heading | None:
        """The file's one class."""
        match = _DECLARATION.search(self._source)
        if match is None or self._in_comment(match.start()) or not self._source.rstrip().endswith((b"}", b"?>")):
            return None
        if (
            b"<<<" in self._source
            or b"new class" in self._lowered
            or _ANOTHER_DECLARATION.search(self._lowered, match.end())
        ):
            return None
        names, traits = self._names_before(match.start()), self._traits(match.end())
        if names is None or traits is None:
            return None
        self._names = names

        def resolve(written: bytes | None) -> tuple[str, ...]:
            return tuple(map(names.class_name, (written or b"").decode().replace(",", " ").split()))

        kind, name, bases = match[1].decode(), names.declared(match[2].decode()), resolve(match[3])
        at = Span(self._path, *match.span(2))
        if kind == "interface":
            return Heading(name, kind, None, bases, (), at)
        return Heading(name, kind, bases[0] if bases else None, resolve(match[4]), resolve(b",".join(traits)), at)

    def method(self, name: str) -> Function | None:
        return self._excerpt(name, self._names, b"<?php class _{", b"}") if self.heading else None

    def function(self, name: str) -> Function | None:
        return self._excerpt(name, self._file_names, b"<?php ", b"") if self._file_names else None

    @cached_property
    def _file_names(self) -> Names | None:
        """The imports of a file of functions, if they all come before the first one."""
        first = min((offsets[0] for offsets in self.function_names.values()), default=0)
        if any(self._lowered.find(sign, first) >= 0 for sign in (b"\nuse ", b"\nnamespace ", b"\n<<<<<<<")):
            return None
        return None if _DECLARATION.search(self._source) else self._names_before(first)

    def _names_before(self, end: int) -> Names | None:
        names = Names()
        preamble = without_comments(self._source[:end].decode(errors="replace")).partition("<?php")[2]
        *statements, rest = preamble.split(";")
        for statement in statements:
            keyword, *words = statement.split(None, 1) or [""]
            if keyword == "use" and words:
                names.add_imports(words[0])
            elif keyword == "namespace" and words and "{" not in words[0]:
                names = Names(words[0].strip())
            elif not keyword.startswith("declare"):
                return None
        return names if preamble and "namespace" not in rest.lower() else None

    def _traits(self, start: int) -> list[bytes] | None:
        traits = []
        for match in _TRAIT_USE.finditer(self._lowered, start):
            before = self._line_before(match.start()).strip()
            if (before.startswith((b"*", b"//", b"#", b"/*")) and not before.endswith(b"*/")) or before[-1:].isalnum():
                continue
            if before or match[2] != b";" or self._in_comment(match.start()):
                return None
            traits.append(self._source[match.start(1) : match.end(1)])
        return traits

    def _excerpt(self, name: str, names: Names, opening: bytes, closing: bytes) -> Function | None:
        if name not in self._excerpts:
            self._excerpts[name] = self._parse_excerpt(name, names, opening, closing)
        return self._excerpts[name]

    def _parse_excerpt(self, name: str, names: Names, opening: bytes, closing: bytes) -> Function | None:
        """Parse from the line that declares a function to the first closing brace with the same indent."""
        offset, *others = self.function_names[name]
        before = self._line_before(offset)
        if others or not _MODIFIERS.issuperset(before.split()) or self._in_comment(offset):
            return None
        indent = before[: len(before) - len(before.lstrip())]
        start, end = offset - len(before), self._source.find(b"\n" + indent + b"}", offset)
        if end < 0 or self._lowered[max(start - 40, 0) : start].rstrip().endswith(tuple(_MODIFIERS)):
            return None
        source = opening + self._source[start : end + len(indent) + 2] + closing
        root = parse(source)
        if root.has_error:
            return None
        node = parts(root)[1]
        compiler = Compiler(self._path, source, names, start - len(opening))
        return Function(compiler, parts(field(node, "body"))[0] if closing else node)

    def _line_before(self, offset: int) -> bytes:
        return self._lowered[self._lowered.rfind(b"\n", 0, offset) + 1 : offset]

    def _in_comment(self, offset: int) -> bool:
        return self._source.rfind(b"/*", 0, offset) > self._source.rfind(b"*/", 0, offset)
