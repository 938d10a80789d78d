"""YAML as a tree of strings with byte spans, built without recursion and within bounds."""

from typing import TYPE_CHECKING

from msgspec import Struct

from auditor.deploy.files import Malformed
from auditor.deploy.lines import text_start
from auditor.source.span import Span

if TYPE_CHECKING:
    from yaml import Event, Mark

MAX_DEPTH = 50
MAX_NODES = 20_000  # with aliases expanded

_NULLS = ("", "~", "null", "Null", "NULL")
# Each byte past ASCII is parsed as one private-use character, so that the parser's offsets are byte offsets.
_PRIVATE_USE = 0xE000


class YamlNode(Struct):
    """`at` starts at the key, for a value in a mapping."""

    value: "str | list[YamlNode] | dict[str, YamlNode] | None"
    at: Span
    tag: str | None = None
    size: int = 1
    depth: int = 1

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else ""

    @property
    def fields(self) -> dict[str, "YamlNode"]:
        return self.value if isinstance(self.value, dict) else {}

    @property
    def items(self) -> list["YamlNode"]:
        """A list's items; anything else that is not null stands for a list of one."""
        return self.value if isinstance(self.value, list) else [] if self.value is None else [self]

    def get(self, *keys: str) -> "YamlNode":
        node = self
        for key in keys:
            node = node.fields.get(key) or YamlNode(None, self.at)
        return node


def parse(content: bytes, file: str) -> list[YamlNode]:
    """Each document that is not empty. Raises Malformed."""
    import yaml

    skipped = text_start(content)
    text = content[skipped:].decode("latin-1")
    if not text.isascii():
        text = text.translate({byte: _PRIVATE_USE + byte for byte in range(128, 256)})
    builder = _Builder(file, skipped)
    try:
        roots = map(builder.take, yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)))
        return [root for root in roots if root is not None and root.value is not None]
    except yaml.YAMLError as error:
        offset = builder.offset(getattr(error, "problem_mark", None))
        cause = ": it is indented with a tab" if content[offset : offset + 1] == b"\t" else ""
        raise Malformed(f"this is not valid YAML{cause}", offset) from None


class _Builder:
    def __init__(self, file: str, skipped: int) -> None:
        self._file = file
        self._skipped = skipped
        self._anchors: dict[str, YamlNode] = {}
        self._open: list[tuple[Event, list[YamlNode]]] = []
        self._size = 0

    def offset(self, mark: "Mark | object") -> int:
        return self._skipped + getattr(mark, "index", 0)

    def take(self, event: "Event") -> YamlNode | None:
        """The root, once it is complete."""
        kind = type(event).__name__
        at = Span(self._file, self.offset(event.start_mark), self.offset(event.end_mark))
        if kind in ("MappingStartEvent", "SequenceStartEvent"):
            self._open.append((event, []))
            self._admit(1, 0, at)
            return None
        if kind == "AliasEvent":
            node = self._alias(getattr(event, "anchor", ""), at)
        else:
            if kind == "ScalarEvent":
                node = self._scalar(event, at)
            elif kind in ("MappingEndEvent", "SequenceEndEvent"):
                event, children = self._open.pop()
                node = self._collection(event, children, kind == "MappingEndEvent")
            else:
                return None
            if anchor := getattr(event, "anchor", None):
                self._anchors[anchor] = node
        if not self._open:
            return node
        self._open[-1][1].append(node)
        return None

    def _admit(self, size: int, depth: int, at: Span) -> None:
        self._size += size
        if self._size > MAX_NODES:
            raise Malformed(f"this YAML expands to more than {MAX_NODES:,} values", at.start)
        if len(self._open) + depth > MAX_DEPTH:
            raise Malformed(f"this YAML nests more than {MAX_DEPTH} levels deep", at.start)

    def _alias(self, anchor: str, at: Span) -> YamlNode:
        if (target := self._anchors.get(anchor)) is None:
            raise Malformed("this YAML alias names no finished anchor", at.start)
        self._admit(target.size, target.depth, at)
        return YamlNode(target.value, at, target.tag, target.size, target.depth)

    def _scalar(self, event: "Event", at: Span) -> YamlNode:
        text: str = getattr(event, "value", "")
        size = 1 + len(text) // 64
        self._admit(size, 0, at)
        if not text.isascii():
            text = text.translate({_PRIVATE_USE + byte: 0xDC00 + byte for byte in range(128, 256)})
            text = text.encode(errors="surrogateescape").decode(errors="replace")
        is_null = text in _NULLS and not getattr(event, "style", None)
        return YamlNode(None if is_null else text, at, getattr(event, "tag", None), size)

    def _collection(self, start: "Event", children: list[YamlNode], is_mapping: bool) -> YamlNode:
        first = self.offset(start.start_mark)
        at = Span(self._file, first, children[-1].at.end if children else first)
        size = 1 + sum(child.size for child in children)
        depth = 1 + max((child.depth for child in children), default=0)
        return YamlNode(
            self._mapping(children) if is_mapping else children, at, getattr(start, "tag", None), size, depth
        )

    def _mapping(self, children: list[YamlNode]) -> dict[str, YamlNode]:
        merged: dict[str, YamlNode] = {}
        own = {}
        for key, child in zip(children[::2], children[1::2], strict=True):
            if key.text == "<<":
                for source in reversed(child.items):
                    merged.update(source.fields)
            else:
                at = Span(self._file, key.at.start, max(child.at.end, key.at.end))
                own[key.text] = YamlNode(child.value, at, child.tag, child.size, child.depth)
        return merged | own
