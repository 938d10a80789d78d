"""Every proxy setting that the boot meets, and the one that is in force."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct

from auditor.laravel.runtime.context import Context
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.machine import Machine
from auditor.php.values import Value
from auditor.php.values.objects import Cells, Object
from auditor.source.span import Span


class Written(Struct, frozen=True):
    """A value that TrustProxies can take its list from."""

    value: Value
    at: Span


class Setting(Object):
    """The arguments of one call of setTrustedProxies(). It is an object so that branches can hold different ones."""

    NAME = "a proxy setting"

    def __init__(self, vm: Machine, proxies: Value, headers: Value, at: Span) -> None:
        super().__init__(vm)
        self.proxies = proxies
        self.headers = headers
        self.at = at
        self.written: str | None = None  # the wildcard that was expanded
        self.origin: tuple[Span, ...] = ()
        self.headers_asked: Value = None
        self.headers_at: Span | None = None
        self.by_host_suffix = False


def runs_only_where(name: str) -> str:
    short = name.rpartition("\\")[2]
    return f"holds only where {short} runs"


class ProxyLog:
    def __init__(self, laravel: Context) -> None:
        self._vm = laravel.vm
        self._cells = Cells()
        self.home = laravel.start  # where a setting belongs when there is none
        self.calls: list[Span] = []  # of trustProxies() and TrustProxies::at()
        self.always: list[Written] = []  # what those calls were given, where they surely run
        self.headers_at: Span | None = None
        self.direct: list[Setting] = []  # the app's own calls of setTrustedProxies()
        self.local: list[tuple[Value, str]] = []  # what is in force on some routes only, and the reason
        self.losers: list[tuple[Written, Span]] = []  # each with the source that wins
        self.unusable: list[Written] = []
        self.middleware_ran = False
        self.config_was_read = False
        self.package_default: tuple[str, Value] | None = None  # a package, and whom it trusts if the app says nothing

    @property
    def in_force(self) -> Value:
        return self._cells.properties.get("")

    def put(self, setting: Value) -> None:
        """A setting, or a choice among several."""
        self._vm.paths.store(self._cells, "", setting)

    @contextmanager
    def only_where(self, name: str) -> Iterator[None]:
        """Run code that not every request meets, and note the setting that it leaves."""
        before = self.in_force
        yield
        if self.in_force is not before:
            self.local.append((self.in_force, runs_only_where(name)))

    def set_directly(self, call: Call) -> None:
        setting = Setting(self._vm, call.arg(0, "proxies"), call.arg(1, "trustedHeaderSet"), call.at)
        setting.headers_at = call.at
        self.direct.append(setting)
        self.put(setting)
