"""The collections on a request: headers, server variables, input, cookies, attributes and the session."""

from __future__ import annotations

from collections.abc import Callable

from msgspec import Struct

from auditor.laravel.framework.http.url_log import UrlLog
from auditor.laravel.runtime.aliases import also_named
from auditor.laravel.runtime.context import Component, Context
from auditor.laravel.runtime.symbols import Claim, Symbol, computed_key, keys_of, named_value, parts_in
from auditor.laravel.runtime.unmodelled import unmodelled
from auditor.laravel.runtime.vocabulary import Vocabulary
from auditor.model.effects import AddressOverwrite
from auditor.model.keys import SESSION_ID, KeyPart, Part, names_address
from auditor.php.evaluation.call import Call
from auditor.php.values import MISSING, Array, Unknown, Value, derived, either
from auditor.php.values.convert import is_null
from auditor.source.span import Span

Reader = Callable[[Context, Value, Span], Value]


# What the session holds is unknown before these and after them.
_SESSION_METHODS = Vocabulary("has* exists missing all forget remove flash* flush regenerate* invalidate save")
_SESSION_QUERIES = Vocabulary("has* exists missing all")
_SESSION_REMOVALS = Vocabulary("forget remove flush invalidate")
_SERVER_CREDENTIALS = Vocabulary("*auth* *user ssl_client*")
# Headers, inputs, cookies and session values that do not tell who is calling.
NO_CREDENTIAL = Vocabulary("""
    accept* content-* *lang *language* *locale* *timezone* *currency* *theme* user-agent origin referer
    x-requested-with x-forwarded-proto x-forwarded-ssl
    cf-visitor *trace* *request-id x-inertia* x-pjax x-livewire if-none-match *captcha*
""")


class InputSet(Struct, frozen=True):
    """Code puts a value of its own in place of a header, an input or a cookie."""

    part: KeyPart
    value: Value
    at: Span
    conditional: bool


class SessionWritten(Struct, frozen=True):
    names: tuple[str, ...]
    at: Span
    removes: bool


def _spelled(header_name: str) -> str:
    return header_name.replace("_", "-").title()


def header(laravel: Context, name: Value, at: Span) -> Value:
    if not isinstance(name, str):
        return Unknown("is a request header whose name is computed", at)
    spelled = _spelled(name)
    if spelled == "Host":
        return Symbol(Part.TENANT, "host", at, truthy=True)
    if names_address(spelled) and _peer_is_checked(laravel):
        return Unknown("is an address that a known proxy reports", at, (Symbol(Part.ADDRESS, "", at),))
    return Claim(laravel, Part.HEADER, spelled, at)


def server_variable(laravel: Context, name: Value, at: Span) -> Value:
    if name == "REMOTE_ADDR":
        laravel.visit.read_peer = True
        return Symbol(Part.PEER, "", at)
    if name == "SERVER_NAME":
        return header(laravel, "Host", at)
    if name in ("REQUEST_TIME", "REQUEST_TIME_FLOAT"):
        return Symbol(Part.TIME, "", at)
    if isinstance(name, str) and name.startswith("HTTP_"):
        return header(laravel, name[5:], at)
    laravel.visit.read_credentials |= name in _SERVER_CREDENTIALS
    return Unknown("comes from $_SERVER", at)


def field(laravel: Context, name: Value, at: Span) -> Value:
    """An input without a name is all of them, or one whose name is computed."""
    return Claim(laravel, Part.INPUT, name, at)


def cookie(laravel: Context, name: Value, at: Span) -> Value:
    return Claim(laravel, Part.COOKIE, name, at)


def attribute(laravel: Context, name: Value, at: Span) -> Value:
    laravel.visit.read_credentials |= name not in NO_CREDENTIAL
    return named_value(name, Part.UNKNOWN, at)


def _session_value(laravel: Context, name: Value, at: Span) -> Value:
    laravel.visit.read_credentials |= name not in NO_CREDENTIAL
    return None if laravel.visit.misses(name, at) else named_value(name, Part.SESSION, at)


_CHOSEN: dict[Reader, Part] = {header: Part.HEADER, field: Part.INPUT, cookie: Part.COOKIE}


def read(laravel: Context, reader: Reader, name: Value, at: Span, default: Value = None) -> Value:
    """What code has put there during this request, else what came with it."""
    value = laravel.visit.peek(f"{reader.__name__} {name}") if isinstance(name, str) else MISSING
    if value is MISSING:
        value = reader(laravel, name, at)
    if default is None or is_null(value) is False:
        return value
    return default if value is None else either((value, default), derived(value))


def write(laravel: Context, reader: Reader, name: Value, value: Value, at: Span) -> None:
    if reader in (server_variable, header):
        laravel.shared(UrlLog).note_write(name)
    if reader is server_variable and name == "REMOTE_ADDR":
        _note_overwrite(laravel, value, at)
    elif reader is header and isinstance(name, str) and _spelled(name) == "X-Forwarded-For":
        _note_overwrite(laravel, value, at, through_proxy=True)
    elif isinstance(name, str):
        if laravel.visit.serving:
            laravel.vm.paths.store(laravel.visit, f"{reader.__name__} {name}", value)
        if (kind := _CHOSEN.get(reader)) is not None:
            part = KeyPart(kind, _spelled(name) if kind is Part.HEADER else name)
            laravel.visit.events.append(InputSet(part, value, at, bool(laravel.vm.paths.guards)))


def write_all(laravel: Context, call: Call, reader: Reader) -> None:
    if isinstance(given := call.arg(0, "parameters"), Array):
        for name, value in given.entries.items():
            write(laravel, reader, name, value, call.at)


def _note_overwrite(laravel: Context, value: Value, at: Span, *, through_proxy: bool = False) -> None:
    headers = sorted(part.name for part in parts_in(value) if part.kind is Part.HEADER)
    if headers and not (through_proxy and "X-Forwarded-For" in headers):
        laravel.visit.events.append(AddressOverwrite(headers[0], at, _peer_is_checked(laravel), through_proxy))


def _peer_is_checked(laravel: Context) -> bool:
    """Whether the code has looked at the peer, and got here on a condition that the client's headers do not settle."""
    conditions = (parts_in(guard.condition) for guard in laravel.vm.paths.guards)
    visit = laravel.visit
    return visit.read_peer and (
        visit.may_have_aborted or any(part.kind is not Part.HEADER for parts in conditions for part in parts)
    )


class Bag(Component):
    NAME = "Symfony\\Component\\HttpFoundation\\ParameterBag"

    def __init__(self, laravel: Context, reader: Reader) -> None:
        super().__init__(laravel)
        self.reader = reader

    def php_get(self, call: Call) -> Value:
        return read(self.laravel, self.reader, call.arg(0, "key"), call.at, call.arg(1, "default"))

    def php_has(self, call: Call) -> Value:
        return Unknown("depends on the request", call.at, (self.php_get(call),), nullable=False)

    def php_set(self, call: Call) -> Value:
        write(self.laravel, self.reader, call.arg(0, "key"), call.arg(1, "value"), call.at)
        return None

    def php_add(self, call: Call) -> Value:
        write_all(self.laravel, call, self.reader)
        return None

    php_replace = php_add
    php_get_string = php_get_int = php_get


class Session(Component):
    NAME = "Illuminate\\Session\\Store"

    def php_get(self, call: Call) -> Value:
        return read(self.laravel, _session_value, call.arg(0, "key"), call.at, call.arg(1, "default"))

    def php_get_id(self, call: Call) -> Value:
        return php_session_id(self.laravel, call)

    def php_put(self, call: Call) -> Value:
        key = call.arg(0, "key")
        names = (*key.entries, computed_key(key)) if isinstance(key, Array) else (key,)
        texts = (part.name for name in names for parts in keys_of(name) for part in parts if part.kind is Part.CONSTANT)
        if self.laravel.visit.guessing:
            self.laravel.visit.events.append(SessionWritten(tuple(texts), call.at, call.name == "pull"))
        return call.unknown("Session")

    def php_increment(self, call: Call) -> Value:
        self.php_put(call)
        return _session_value(self.laravel, call.arg(0, "key"), call.at)

    def php_pull(self, call: Call) -> Value:
        self.php_put(call)
        return self.php_get(call)

    php_push = php_put
    php_decrement = php_increment
    php_id = php_token = php_get_id

    def missing_method(self, call: Call) -> Value:
        if call.name in _SESSION_QUERIES:
            if _session_value(self.laravel, call.first_argument(), call.at) is None:
                return call.name == "missing"
        elif call.name in _SESSION_REMOVALS:
            self.laravel.visit.forget(call.first_argument(), call.at)
        return unmodelled(call, "Session", _SESSION_METHODS)


def php_session_id(laravel: Context, call: Call) -> Value:
    return Symbol(SESSION_ID.kind, SESSION_ID.name, call.at, truthy=True)


php_csrf_token = php_session_id


def php_session(laravel: Context, call: Call) -> Value:
    store = Session(laravel)
    if isinstance(call.arg(0, "key"), Array):
        store.php_put(call)
    return store.php_get(call) if call.args else store


_SUPERGLOBALS: dict[str, Reader] = {
    "_SERVER": server_variable,
    "_GET": field,
    "_POST": field,
    "_REQUEST": field,
    "_COOKIE": cookie,
    "_SESSION": _session_value,
}


class Superglobal(Component):
    NAME = "ArrayObject"

    def __init__(self, laravel: Context, name: str) -> None:
        super().__init__(laravel)
        self._name = name

    def element(self, key: Value, at: Span) -> Value:
        return _SUPERGLOBALS[self._name](self.laravel, key, at)

    def set_element(self, key: Value, value: Value, at: Span) -> None:
        """Laravel copies these before any provider runs, so only a write before that reaches the request."""
        if f"/{at.file}".endswith(("/index.php", "/bootstrap/app.php", "/bootstrap/autoload.php")):
            write(self.laravel, _SUPERGLOBALS[self._name], key, value, at)

    def elements(self, at: Span) -> Value:
        return Unknown(f"comes from ${self._name}", at)

    def real(self) -> Value:
        return self.elements(self.vm.at)


def superglobal(laravel: Context, name: str, at: Span) -> Value:
    return Superglobal(laravel, name) if name in _SUPERGLOBALS else Unknown(f"comes from ${name}", at)


MODELS = also_named(Session, "Illuminate\\Contracts\\Session\\Session")
