"""The variables of one environment, as env() and getenv() give them."""

from __future__ import annotations

from auditor.laravel.runtime.trace import Trace
from auditor.model.environment import Environment, Variable
from auditor.php.evaluation.machine import Machine
from auditor.php.values import MISSING, Missing, Unknown, Value, origin_of, traced
from auditor.php.values.convert import is_null
from auditor.php.values.objects import Object
from auditor.source.span import Span

_WORDS: dict[str, Value] = {"true": True, "false": False, "empty": "", "null": None}
_UNSURE = Variable(None)

Reads = dict[tuple[str, bool], Variable | None]  # by name, and whether .env was still to be loaded


class Secret(Unknown):
    """A value that is set and must not be shown, so it never enters the evaluator."""

    __slots__ = ("name",)

    def __init__(self, name: str, at: Span) -> None:
        super().__init__(f"is the secret {name}", at, truthy=True)
        self.name = name


def lookup(environment: Environment, name: str, *, early: bool) -> Variable | None:
    variable = environment.process.get(name) or (None if early else environment.dotenv.get(name))
    return variable if variable is not None or environment.complete else _UNSURE


class Env:
    def __init__(self, environment: Environment, trace: Trace) -> None:
        self._environment = environment
        self._trace = trace
        self.loaded = False  # until then, only process variables are seen
        self.reads: Reads = {}
        self.early_reads: list[tuple[str, Span]] = []
        self.asked_by_app: set[str] = set()

    def load(self) -> None:
        self.loaded = True

    def variable(self, name: str, *, early: bool = False) -> Variable | None:
        variable = self.reads[name, early] = lookup(self._environment, name, early=early)
        return variable

    def raw(self, name: str, at: Span) -> str | Unknown | Missing:
        self.asked_by_app.add(name)
        variable = self.variable(name, early=not self.loaded)
        self._trace.note(at, (variable.at,) if variable and variable.at else (), found=variable is not None)
        if variable is None:
            if not self.loaded:
                self.early_reads.append((name, at))
            return MISSING
        if variable.value is None:
            return Unknown(f"comes from {name}, whose value the repository does not show", at)
        if variable.secret and variable.value:
            return Secret(name, at)
        return traced(variable.value, (variable.at, at) if variable.at else (at,))

    def get(self, name: Value, default: Value, at: Span) -> Value | Missing:
        """What env() gives; MISSING when the default is a closure's to compute."""
        if not isinstance(name, str):
            return Unknown("comes from a variable with a computed name", at)
        text = self.raw(name, at)
        if text is MISSING:
            return traced(default, (*origin_of(default), at)) if isinstance(default, str) else MISSING
        if isinstance(text, Unknown):
            text.nullable &= is_null(default) is not False
            return text
        word = text.lower()
        word = word[1:-1] if word.startswith("(") and word.endswith(")") else word
        if word in _WORDS:
            return _WORDS[word]
        quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "\"'"
        return traced(text[1:-1], origin_of(text)) if quoted else text


class EnvArray(Object):
    """$_ENV"""

    NAME = "ArrayAccess"

    def __init__(self, vm: Machine, env: Env) -> None:
        super().__init__(vm)
        self.env = env

    def element(self, key: Value, at: Span) -> Value:
        if not isinstance(key, str):
            return Unknown("comes from $_ENV", at)
        return None if (text := self.env.raw(key, at)) is MISSING else text
