"""The only code that touches the network. It follows no redirect, uses no proxy and reads no body."""

import math
import re
import secrets
import ssl
import threading
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from urllib.parse import quote

import httpx
from msgspec import Struct

from auditor.errors import AuditError
from auditor.probe.result import Cause, Inconclusive, Reading
from auditor.probe.target import Target, shown
from auditor.wording import plural

# Asked for JSON, Laravel answers a guest with 401 and not with a redirect to its login page.
_USUAL_HEADERS = {"User-Agent": "laraudit-probe", "Accept": "application/json", "Cache-Control": "no-cache"}
_CACHE_HEADERS = ("x-cache", "x-cache-status", "cf-cache-status", "cache-status", "x-proxy-cache", "x-fastcgi-cache")
_SHORTEST_SECRET = 6


class Caps(Struct, frozen=True):
    requests: int
    seconds: int

    def __str__(self) -> str:
        return f"{plural(self.requests, 'request')} and {self.seconds} s"


class Client:
    """Like a browser, it returns the cookies that a server sets. Every reply is kept in `readings`."""

    def __init__(self, headers: httpx.Headers, timeout: float, ca_file: str | None = None) -> None:
        self.readings: list[Reading] = []
        self.requests = 0
        self.own_headers = headers
        self.deadline = math.inf
        self._caps: Caps | None = None
        self._timeout = timeout
        self._cookies: dict[bytes, dict[bytes, bytes]] = {}
        # A bare transport knows nothing of redirects, proxy variables or .netrc.
        self._transport = httpx.HTTPTransport(verify=_tls_context(ca_file))
        self._began = time.monotonic()

    def close(self) -> None:
        self._transport.close()

    def now(self) -> float:
        return time.monotonic() - self._began

    def cap(self, caps: Caps) -> None:
        """Bound all requests and waits. The time runs from now."""
        self._caps, self.deadline = caps, self.now() + caps.seconds

    def sleep_until(self, moment: float) -> None:
        if moment > self.deadline:
            raise self._capped()
        time.sleep(max(0, moment - self.now()))

    def has_credentials(self, target: Target) -> bool:
        """Any header of the user's own may be a token, except the few that ordinary requests have."""
        ordinary = {"host", "accept", "accept-language", "user-agent", "x-requested-with"}
        return bool(target.url.userinfo or set(self.own_headers) - ordinary)

    def cookies(self, target: Target) -> dict[bytes, bytes]:
        if target.url.netloc not in self._cookies:
            given = b";".join(value for name, value in self.own_headers.raw if name.lower() == b"cookie")
            self._cookies[target.url.netloc] = dict(_cookie(pair) for pair in given.split(b";") if b"=" in pair)
        return self._cookies[target.url.netloc]

    def made_up_cookies(self, target: Target) -> dict[str, str]:
        """A header that has the names of the real cookies, with random values."""
        names = [name.decode("ascii", "ignore") for name in self.cookies(target)] or ["laravel_session"]
        return {"Cookie": "; ".join(f"{name}={secrets.token_hex(20)}" for name in names)}

    def send(self, target: Target, label: str, spoofed: Mapping[str, str] | None = None) -> Reading:
        """`spoofed` holds headers for this request only. Cookies that its reply sets are not kept."""
        sent = self.now()
        if self._caps and (self.requests >= self._caps.requests or sent >= self.deadline):
            raise self._capped()
        self.requests += 1
        response = self._exchange(
            target, self._headers(target, spoofed or {}), min(self.deadline - sent, self._timeout)
        )
        if not spoofed:
            fields = (value for name, value in response.headers.raw if name.lower() == b"set-cookie")
            self.cookies(target).update(_cookie(field.partition(b";")[0]) for field in fields if b"=" in field)
        reading = Reading(
            label=label,
            status=response.status_code,
            limit=_number(response.headers.get("x-ratelimit-limit")),
            remaining=_number(response.headers.get("x-ratelimit-remaining")),
            retry_after=_retry_after(response.headers),
            sent=round(sent, 3),
            received=round(self.now(), 3),
            cached=_is_cached(response.headers),
            redirect=self._destination(target, response),
        )
        self.readings.append(reading)
        return reading

    def _capped(self) -> Inconclusive:
        return Inconclusive(Cause.CAP, f"Stopped at the cap of {self._caps}: see --max-requests and --max-seconds.")

    def _headers(self, target: Target, spoofed: Mapping[str, str]) -> httpx.Headers:
        headers = httpx.Headers(_USUAL_HEADERS)
        headers.update(self.own_headers)
        if cookies := self.cookies(target):
            headers.update({b"Cookie": b"; ".join(b"=".join(pair) for pair in cookies.items())})
        headers.update(spoofed)
        return headers

    def _exchange(self, target: Target, headers: httpx.Headers, timeout: float) -> httpx.Response:
        limits = {"timeout": httpx.Timeout(timeout).as_dict()}
        request = httpx.Request(target.method, target.url, headers=headers, extensions=limits)
        if target.url.userinfo and "authorization" not in headers:
            request = next(httpx.BasicAuth(target.url.username, target.url.password).auth_flow(request))
        # The library times each read, so a reply that trickles in would never run out of time.
        deadline = self.now() + timeout
        watchdog = threading.Timer(timeout, self._transport.close)
        watchdog.start()
        try:
            response = self._transport.handle_request(request)
        except (httpx.TransportError, OSError, UnicodeError) as error:
            if self.now() >= self.deadline:
                raise self._capped() from error
            late = isinstance(error, httpx.TimeoutException) or self.now() >= deadline
            failure = f"no reply within {timeout:g} s (see --timeout)" if late else _failure(error)
            raise Inconclusive(Cause.UNREACHABLE, f"{target} cannot be reached: {failure}") from error
        finally:
            watchdog.cancel()
        response.close()
        return response

    def _destination(self, target: Target, response: httpx.Response) -> str | None:
        if not response.has_redirect_location:
            return None
        given = [value for name, value in self.own_headers.multi_items() if name != "host"]
        given += (target.url.username, target.url.password, *(value for _, value in target.url.params.multi_items()))
        words = {word for value in given for word in (value, *re.split(r"[\s;=,]", value))}
        spellings = {form for word in words if len(word) >= _SHORTEST_SECRET for form in (word, quote(word, safe=""))}
        try:
            return shown(target.url.join(response.headers["location"]), spellings)
        except (httpx.InvalidURL, ValueError):
            return "an address that is not a valid URL"


def _tls_context(ca_file: str | None) -> ssl.SSLContext:
    context = httpx.create_ssl_context(trust_env=False)
    context.load_default_certs()
    if ca_file is not None:
        try:
            context.load_verify_locations(ca_file)
        except OSError as error:
            raise AuditError(f"{ca_file}: holds no certificate in PEM format") from error
    return context


def _failure(error: Exception) -> str:
    """Our own words, because those of the HTTP library can quote the request."""
    cause: BaseException | None = error
    while cause is not None:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return f"its certificate is not trusted ({cause.verify_message}); for a private CA, pass --ca-file"
        if isinstance(cause, ssl.SSLError):
            return "the TLS handshake failed; does this port speak plain HTTP?"
        if isinstance(cause, OSError) and cause.strerror:
            return cause.strerror.lower()
        cause = cause.__cause__ or cause.__context__
    return "it closed the connection or did not answer in HTTP"


def _cookie(pair: bytes) -> tuple[bytes, bytes]:
    name, _, value = pair.partition(b"=")
    return name.strip(), value.strip()


def _number(text: str | None) -> int | None:
    """The first number of a header, which a proxy may have repeated."""
    match = re.match(r"(-?[0-9]{1,19})(?:\.[0-9]+)?\s*(?:[,;]|$)", text or "")
    return int(match[1]) if match else None


def _retry_after(headers: httpx.Headers) -> int | None:
    if (seconds := _number(headers.get("retry-after"))) is not None:
        return seconds
    try:
        now = parsedate_to_datetime(headers["date"]).timestamp() if "date" in headers else time.time()
        return max(0, math.ceil(parsedate_to_datetime(headers["retry-after"]).timestamp() - now))
    except (KeyError, ValueError, OverflowError):
        return None


def _is_cached(headers: httpx.Headers) -> bool:
    marks = " ".join(headers.get(name, "") for name in _CACHE_HEADERS).lower()
    return bool(_number(headers.get("age")) or re.search(r"(?<![a-z=])(hit|stale|updating|revalidated)\b", marks))
