"""Secrets, which are stopped where they enter the evaluator, so that no result can hold one."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from auditor.php.values import Array, Key, OneOf, Text, Unknown, Value, each_option, origin_of
from auditor.source.secrecy import has_secret_shape, is_secret, is_secret_name, key_length
from auditor.source.span import Span

_MAX_DEPTH = 32
_MET: ContextVar[set[tuple[str, int, int]]] = ContextVar("met")


@contextmanager
def secrets_met() -> Iterator[set[tuple[str, int, int]]]:
    """The name, length and digest of each secret that enters meanwhile."""
    token = _MET.set(set())
    try:
        yield _MET.get()
    finally:
        _MET.reset(token)


class Named(Unknown):
    """A value that is a deployment's own. It hides nothing, and a path or a parameter shows it by its name."""

    __slots__ = ("name",)

    def __init__(self, name: str, reason: str, at: Span, truthy: bool | None = None) -> None:
        super().__init__(reason, at, truthy=truthy)
        self.name = f"${name}" if name.isidentifier() and not name.isupper() else name  # unlike a route's parameter


class Secret(Named):
    """A value that is set and must not be shown. It keeps what a rule may know of it."""

    __slots__ = ("digest", "key_length", "length", "origin", "prefix")

    def __init__(self, name: str, text: str, at: Span, origin: tuple[Span, ...] = ()) -> None:
        super().__init__(name, f"is the secret {name}", at, truthy=True)
        self.origin = origin or origin_of(text)
        self.length = len(text.encode(errors="replace"))
        self.prefix = "base64:" if text.startswith("base64:") else ""
        self.key_length = key_length(text)
        self.digest = hash(str(text))  # which Python salts anew in each process
        if (met := _MET.get(None)) is not None:
            met.add((self.name, self.length, self.digest))


class SecretFile(Secret):
    """The text of a file that holds a secret. Only a decoder may open it, and it conceals what it finds."""

    __slots__ = ("text",)

    def __init__(self, name: str, text: str, at: Span) -> None:
        super().__init__(name, text, at)
        self.text = text


def opened(value: Value) -> Value:
    return value.text if isinstance(value, SecretFile) else value


def held_by(value: Value) -> str:
    """The start of each key in a file that is being decoded: its name without the ending, as for config."""
    return value.name.rpartition(".")[0] if isinstance(value, SecretFile) else ""


def concealed(name: str, value: Value, at: Span, *, in_code: bool = False) -> Value:
    """A value with a `Secret` for each part that is one, by `name` and the keys below it, or by its shape."""
    done: dict[int, Value] = {}

    def conceal(name: str, value: Value, depth: int) -> Value:
        if isinstance(value, str) or type(value) is int:
            text = value if isinstance(value, str) else str(value)
            return Secret(name, text, at) if is_secret(name, text, in_code=in_code) else value
        if isinstance(value, OneOf):
            return each_option(value, lambda option: conceal(name, option, depth + 1))
        if isinstance(value, Text) and not in_code:  # in code, such text is a key or a header around the secret
            pieces = [conceal(name, p, depth + 1) if isinstance(p, str) and len(p) > 3 else p for p in value.inputs]
            return Text(value.reason, value.at, pieces, truthy=value.truthy, nullable=False)
        if not isinstance(value, Array) or not value.entries:
            return value
        if depth > _MAX_DEPTH:
            return Unknown("is nested too deeply to tell whether it holds a secret", at)
        holds_secrets = is_secret_name(name, in_code)

        def is_plain(key: Key, item: Value) -> bool:
            """A list can be long, and a place in it adds nothing to its name."""
            return type(key) is int and isinstance(item, str) and not holds_secrets and not has_secret_shape(item)

        if id(value) not in done:
            entries = {
                key: item if is_plain(key, item) else conceal(f"{name}.{key}".lstrip("."), item, depth + 1)
                for key, item in value.entries.items()
            }
            unchanged = all(item is value.entries[key] for key, item in entries.items())
            done[id(value)] = value if unchanged else Array(entries, value.rest)
        return done[id(value)]

    return conceal(name, value, 0)


def named_behind(value: Value) -> Named | None:
    """The secret, or other named value, that a value is, or is made from with nothing else unknown, as by trim()."""
    while type(value) is Unknown:
        unknown = [given for given in value.inputs if isinstance(given, Unknown | Array) and not _is_words(given)]
        value = unknown[0] if len(unknown) == 1 else None
    return value if isinstance(value, Named) else None


def _is_words(value: Value) -> bool:
    """A known list of strings, as str_replace() takes."""
    return (
        isinstance(value, Array)
        and value.rest is None
        and all(isinstance(item, str) for item in value.entries.values())
    )
