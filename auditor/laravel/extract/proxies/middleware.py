"""Sends a request through the app's middleware, to see whom it trusts when it passes the request on."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial

from auditor.laravel.extract.pipeline import send
from auditor.laravel.extract.proxies.reach import Reach
from auditor.laravel.extract.runs import perform
from auditor.laravel.framework.cache.commands import Command, Stored, Verb
from auditor.laravel.framework.http.proxy_log import ProxyLog, Setting, runs_only_where
from auditor.laravel.framework.http.trust_proxies import TrustProxies
from auditor.laravel.framework.http.url_log import HostsSet, UrlLog
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.entries import Entry
from auditor.laravel.runtime.visit import Visit
from auditor.model.effects import AddressOverwrite
from auditor.model.proxies import CacheGate
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.classes import PhpClass
from auditor.php.evaluation.functions import Closure
from auditor.php.values import Unknown, Value, either, options
from auditor.php.values.objects import Object, Thrown
from auditor.source.span import Span

_THROWS = "Middleware that sets the trusted proxies throws here, so they may differ."
_STEPS = 30_000  # for one middleware, loops included
_USUAL_STEPS = 200  # what each run adds to the budget of the whole audit

Next = Callable[[Call], Value]  # the rest of the pipeline


class Pipeline:
    def __init__(self, laravel: Context) -> None:
        self._laravel, self._vm = laravel, laravel.vm
        self._log = laravel.shared(ProxyLog)
        self._start = laravel.visit
        self.classes: set[PhpClass] = set()  # of the middleware that has run, with their parents
        self.in_force: Value = None  # when the router runs

    def run(self, everywhere: Iterable[Entry], on_routes: Iterable[Entry]) -> None:
        distinct = {_code_of(entry): entry for entry in on_routes}
        reach = Reach(self._laravel)

        def run_all() -> None:
            for entry in everywhere:
                self._run_global(entry)
            self.in_force = self._log.in_force
            for entry in distinct.values():
                perform(self._laravel, Visit(), partial(self._run_on_route, entry, reach), entry.at)

        perform(self._laravel, Visit(), run_all, self._log.home)

    def _run_global(self, entry: Entry) -> None:
        laravel = self._laravel
        action: Callable[[], Value] = partial(self._pass_through, entry, _respond)
        if isinstance(entry.value, Unknown):
            laravel.blind(entry.value.at, f"Some global middleware is not known: it {entry.value.reason}.")
        if entry.conditional:
            action = partial(self._vm.paths.maybe, Unknown(runs_only_where(entry.name), entry.at), action)
        visit, urls = Visit(current=laravel.visit.current), laravel.shared(UrlLog)
        before = urls.hosts
        with laravel.visiting(visit):
            self._vm.attempt(action, entry.at)
        if urls.hosts and urls.hosts is not before and urls.hosts.conditional:
            urls.gate = self._cache_gate(action, visit, urls.hosts)

    def _cache_gate(self, action: Callable[[], Value], seen: Visit, hosts: HostsSet) -> CacheGate | None:
        """Runs the middleware again without each cache entry that it reads and that its list of hosts writes."""
        urls = self._laravel.shared(UrlLog)
        written = [each.key for each in seen.all(Stored) if isinstance(each.key, str) and each.at.starts_in(hosts.at)]
        for read in (each for each in seen.all(Command) if each.verb in (Verb.READ, Verb.EXISTS)):
            if isinstance(read.key, str) and read.key in written:
                visit = Visit(current=seen.current)
                visit.uncached, urls.hosts = read.key, None
                with self._laravel.visiting(visit):
                    self._vm.attempt(action, read.at)
                is_skipped, urls.hosts = urls.hosts is None, hosts
                if is_skipped:
                    return CacheGate(str(read.key), read.at)
        return None

    def _run_on_route(self, entry: Entry, reach: Reach) -> None:
        cls = self._vm.classes.get(entry.name)
        is_suspect = any(_is_named_for_trust(part) or _may_set_scheme(part) for part in cls.ancestry)
        if is_suspect or reach.may_set_trust(entry.closure or entry.name):
            with self._log.only_where(entry.name):
                self._pass_through(entry, _stop)

    def _pass_through(self, entry: Entry, then: Next) -> None:
        if entry.closure is None and "\\" not in entry.name and not self._laravel.container.customises(entry.name):
            return  # a package's alias
        try:
            made = entry.closure or self._laravel.container.make(entry.name, entry.at)
        except Thrown as thrown:
            if issubclass(self._vm.classes.get(entry.name).instance_type, TrustProxies):
                self._laravel.blind(thrown.at, _THROWS)
            return
        why = made if isinstance(made, Unknown) else Unknown("depends on the container", entry.at)
        self._vm.budget.earn(_USUAL_STEPS)
        with self._vm.budget.apart(_STEPS, loop=True):
            self._vm.paths.among(why, options(made), partial(self._handle, entry, then))

    def _handle(self, entry: Entry, then: Next, middleware: Value) -> None:
        laravel, vm, log, at = self._laravel, self._vm, self._log, entry.at
        if not isinstance(middleware, Object):
            self._unread(vm.classes.get(entry.name), at)
            return
        self.classes.update(middleware.cls.ancestry)
        before, guards = log.in_force, len(vm.paths.guards)
        passed: list[Value] = []
        conditions: list[Unknown] = []

        def onward(call: Call) -> Value:
            passed.append(log.in_force)
            conditions.extend(guard.condition for guard in vm.paths.guards[guards:])
            return then(call)

        method = "handle" if middleware.cls.method("handle") else "__invoke"
        try:
            send(laravel, middleware, method, entry.parameters, at, onward)
        except Thrown as thrown:
            if not passed and (isinstance(middleware, TrustProxies) or log.in_force is not before):
                laravel.blind(thrown.at, _THROWS)
        if len(set(passed)) > 1:
            log.put(either(passed, conditions[0] if conditions else Unknown("is passed on twice", at)))
        elif passed:
            log.put(passed[0])
        else:
            self._unread(middleware.cls, at)
        if isinstance(middleware, TrustProxies):
            self._start.events += laravel.visit.all(AddressOverwrite)

    def _unread(self, cls: PhpClass, at: Span) -> None:
        """Of a package's middleware we know only the name."""
        base = cls.ancestry[-1]
        if not base.has_source and not base.model and any(map(_is_named_for_trust, cls.ancestry)):
            self._log.put(Setting(self._vm, Unknown(f"is set by {base.name}, which we do not read", at), None, at))


def _respond(call: Call) -> Value:
    """Global middleware runs to its end, since the next one may depend on what it has changed."""
    return Unknown("is the response", call.at, truthy=True)


def _stop(call: Call) -> Value:
    call.vm.throw(None, call.at)


def _is_named_for_trust(cls: PhpClass) -> bool:
    name = cls.short_name.lower()
    return "proxies" in name or ("trust" in name and "proxy" in name)


def _may_set_scheme(cls: PhpClass) -> bool:
    return cls.has_source and cls.mentions(b"'https'", b'"https"', b"forwarded-proto", b"forwarded_proto")


def _code_of(entry: Entry) -> object:
    """The same for the closures that a base controller makes for each of its heirs."""
    return entry.closure.function if isinstance(entry.closure, Closure) else entry.closure or entry.text
