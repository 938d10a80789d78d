"""Namespaces and imports."""

import re

_COMMENT = re.compile(r"/\*.*?\*/|//[^\r\n]*|#[^\r\n]*", re.DOTALL)


def without_comments(code: str) -> str:
    """For a stretch of declarations, which has no strings that could hold a comment's opening."""
    return _COMMENT.sub(" ", code) if "/" in code or "#" in code else code


class Names:
    """What the names in one namespace block stand for. Full names have no leading backslash."""

    def __init__(self, namespace: str = "") -> None:
        self.namespace = namespace
        self._imports: dict[tuple[str, str], str] = {}

    def add_imports(self, declaration: str) -> None:
        """Take in what stands between `use` and `;`."""
        prefix, brace, clauses = without_comments(declaration).rpartition("{")
        kind = ""
        for index, clause in enumerate([prefix] * bool(brace) + clauses.rstrip("} \t\r\n").split(",")):
            words, own_kind = clause.split(), kind
            if len(words) > 1 and words[0].lower() in ("function", "const"):
                own_kind = words.pop(0).lower()
            if index == 0:
                kind = own_kind
            if brace and index == 0:
                prefix = "".join(words)
            elif words:
                name = (prefix + words[0]).lstrip("\\")
                alias = words[2] if len(words) > 2 else name.rpartition("\\")[2]
                self._imports[own_kind, alias if own_kind == "const" else alias.lower()] = name

    @property
    def imported_classes(self) -> list[str]:
        return [name for (kind, _), name in self._imports.items() if not kind]

    def declared(self, name: str) -> str:
        return f"{self.namespace}\\{name}" if self.namespace else name

    def class_name(self, written: str) -> str:
        first, separator, rest = written.partition("\\")
        if not first:
            return rest
        if separator and first.lower() == "namespace":
            return self.declared(rest)
        imported = self._imports.get(("", first.lower()))
        return imported + separator + rest if imported else self.declared(written)

    def candidates(self, kind: str, written: str) -> tuple[str, ...]:
        """The full names that a function or a constant may have, in the order that PHP tries them."""
        if "\\" in written:
            return (self.class_name(written),)
        if imported := self._imports.get((kind, written if kind == "const" else written.lower())):
            return (imported,)
        return (self.declared(written), written) if self.namespace else (written,)
