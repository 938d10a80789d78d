"""Responses and HTTP exceptions, as far as their status and the names of their headers go."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from auditor.laravel.framework.support.conditionable import choose
from auditor.laravel.runtime.aliases import also_named
from auditor.laravel.runtime.context import Component, Context
from auditor.laravel.runtime.unmodelled import has_callback, unmodelled
from auditor.laravel.runtime.vocabulary import Vocabulary
from auditor.php.evaluation.call import Call
from auditor.php.library.exceptions import Throwable
from auditor.php.values import Array, OneOf, Unknown, Value, options
from auditor.php.values.convert import negate
from auditor.php.values.objects import Object

if TYPE_CHECKING:
    from auditor.php.evaluation.paths import Guard

_STATUSES = {
    "OK": 200,
    "BAD_REQUEST": 400,
    "UNAUTHORIZED": 401,
    "FORBIDDEN": 403,
    "NOT_FOUND": 404,
    "UNPROCESSABLE_ENTITY": 422,
    "TOO_MANY_REQUESTS": 429,
    "SERVICE_UNAVAILABLE": 503,
}
_KEEP_HEADERS = Vocabulary("""
    get* is* cookie withcookie withoutcookie withexception withcallback setcontent setdata setjson setencodingoptions
    setcharset setcache setpublic setprivate setmaxage setetag
""")


class Outgoing(Component):
    """Something that becomes the response. A status or a header that any path gives it counts as given."""

    made_by: Call | None = None
    guards: tuple[Guard, ...] = ()
    headers_position = 2  # among the arguments of `made_by`
    refuses = False
    has_retry_after = False
    unseen_headers = False
    thrown = False

    def begin(self, call: Call, status: Value, headers_position: int) -> None:
        self.made_by, self.headers_position = call, headers_position
        self.give_status(status)
        self.give_headers(call.arg(headers_position, "headers"))
        self.laravel.visit.events.append(self)

    def give_status(self, status: Value) -> None:
        self.guards = self.vm.paths.guards
        self.refuses = any(option in (429, "429") for option in options(status))

    def give_header(self, name: Value) -> None:
        self.has_retry_after |= isinstance(name, str) and name.lower() == "retry-after"
        self.unseen_headers |= isinstance(name, Unknown)

    def give_headers(self, headers: Value) -> None:
        for option in options(headers):
            if isinstance(option, Array):
                for name in (*option.entries, option.rest):
                    self.give_header(name)
            elif option is not None:
                self.unseen_headers = True

    def php_set_headers(self, call: Call) -> Value:
        self.give_headers(call.arg(0, "headers"))
        return self

    def php_get_headers(self, call: Call) -> Value:
        wait = Unknown("is the time until the limit lifts", call.at, truthy=True)
        return Array({"Retry-After": wait} if self.has_retry_after else {}, wait if self.unseen_headers else None)

    def php_get_status_code(self, call: Call) -> Value:
        return 429 if self.refuses else call.unknown()


class _HeaderBag(Object):
    NAME = "Symfony\\Component\\HttpFoundation\\ResponseHeaderBag"

    def __init__(self, reply: Outgoing) -> None:
        super().__init__(reply.vm)
        self._reply = reply

    def php_set(self, call: Call) -> Value:
        self._reply.give_header(call.arg(0, "key"))
        return None

    def php_add(self, call: Call) -> Value:
        return self._reply.php_set_headers(call)

    php_replace = php_add

    def missing_method(self, call: Call) -> Value:
        return unmodelled(call, "ResponseHeaderBag", ("get", "has", "all", "setcookie"))


class SymfonyResponse(Outgoing):
    NAME = "Symfony\\Component\\HttpFoundation\\Response"
    CONSTANTS: ClassVar[dict[str, Value]] = {f"HTTP_{name}": status for name, status in _STATUSES.items()}

    def php_construct(self, call: Call) -> Value:
        self.begin(call, call.arg(1, "status"), 2)
        return None

    def php_set_status_code(self, call: Call) -> Value:
        self.give_status(call.arg(0, "code"))
        return self

    def php_header(self, call: Call) -> Value:
        self.give_header(call.arg(0, "key"))
        return self

    php_with_headers = Outgoing.php_set_headers

    def missing_property(self, name: str, at: object) -> Value:
        return _HeaderBag(self) if name == "headers" else Unknown("comes from a response", self.vm.at)

    def missing_method(self, call: Call) -> Value:
        """One that we do not know, such as a macro, may add a header."""
        if call.name in _KEEP_HEADERS and not has_callback(call):
            return call.unknown("Response") if call.name.lower().startswith(("get", "is")) else self
        self.unseen_headers = True
        return call.unfollowed("Response")


class Response(SymfonyResponse):
    NAME = "Illuminate\\Http\\Response"
    PARENT = SymfonyResponse.NAME


class ResponseFactory(Component):
    NAME = "Illuminate\\Routing\\ResponseFactory"

    def php_make(self, call: Call) -> Value:
        return self._response(call, 1)

    def php_view(self, call: Call) -> Value:
        return self._response(call, 2)

    def php_no_content(self, call: Call) -> Value:
        return self._response(call, 0)

    php_json = php_make
    php_jsonp = php_view

    def _response(self, call: Call, status_position: int) -> Response:
        response = Response(self.laravel)
        response.begin(call, call.arg(status_position, "status"), status_position + 1)
        return response

    def missing_method(self, call: Call) -> Value:
        return unmodelled(call, "Response", ("redirectto", "redirecttoroute", "download", "file"))


class HttpException(Outgoing, Throwable):
    NAME = "Symfony\\Component\\HttpKernel\\Exception\\HttpException"
    PARENT = "RuntimeException"
    INTERFACES = ("Throwable", "Symfony\\Component\\HttpKernel\\Exception\\HttpExceptionInterface")
    thrown = True

    def php_construct(self, call: Call) -> Value:
        self.begin(call, call.arg(0, "statusCode"), 3)
        return None

    def begin(self, call: Call, status: Value, headers_position: int) -> None:
        super().begin(call, status, headers_position)
        own = (cls for cls in self.cls.ancestry if cls.has_source)
        self.unseen_headers |= any(cls.may_declare(name) for cls in own for name in ("render", "getheaders"))


class TooManyRequests(HttpException):
    NAME = "Symfony\\Component\\HttpKernel\\Exception\\TooManyRequestsHttpException"
    PARENT = HttpException.NAME

    def php_construct(self, call: Call) -> Value:
        self.begin(call, 429, 4)
        self.has_retry_after |= call.arg(0, "retryAfter") not in (None, 0)
        return None


class ThrottleRequestsException(HttpException):
    NAME = "Illuminate\\Http\\Exceptions\\ThrottleRequestsException"
    PARENT = TooManyRequests.NAME

    def php_construct(self, call: Call) -> Value:
        self.begin(call, 429, 2)
        return None


class HttpResponseException(Throwable):
    NAME = "Illuminate\\Http\\Exceptions\\HttpResponseException"
    PARENT = "RuntimeException"

    def php_construct(self, call: Call) -> Value:
        mark_as_sent(call.arg(0, "response"))
        return None


def prepared_refusal(laravel: Context) -> ThrottleRequestsException:
    """The exception that Laravel's own throttle throws."""
    exception = ThrottleRequestsException(laravel)
    exception.refuses = exception.has_retry_after = True
    return exception


def mark_as_sent(response: Value) -> None:
    for option in options(response):
        if isinstance(option, Outgoing):
            option.thrown = True


def php_response(laravel: Context, call: Call) -> Value:
    factory = ResponseFactory(laravel)
    return factory.php_make(call) if call.all_arguments() else factory


def php_abort(laravel: Context, call: Call) -> Value:
    return _abort(laravel, call, 0)


def php_dd(laravel: Context, call: Call) -> Value:
    """It dumps its arguments and exits."""
    return call.vm.throw(None, call.at)


def php_abort_if(laravel: Context, call: Call) -> Value:
    return choose(call, call.arg(0, "boolean"), lambda: _abort(laravel, call, 1), lambda: None)


def php_abort_unless(laravel: Context, call: Call) -> Value:
    return choose(call, negate(call.arg(0, "boolean")), lambda: _abort(laravel, call, 1), lambda: None)


def _abort(laravel: Context, call: Call, position: int) -> Value:
    code, exception = call.arg(position, "code"), HttpException(laravel)
    laravel.visit.may_have_aborted = True
    if isinstance(code, Outgoing | OneOf):
        mark_as_sent(code)
    exception.begin(call, code, position + 2)
    return call.vm.throw(exception, call.at)


MODELS = [
    *also_named(SymfonyResponse, "Symfony\\Component\\HttpFoundation\\JsonResponse"),
    *also_named(Response, "Illuminate\\Http\\JsonResponse"),
    *also_named(ResponseFactory, "Illuminate\\Contracts\\Routing\\ResponseFactory"),
    HttpException,
    TooManyRequests,
    ThrottleRequestsException,
    HttpResponseException,
]
