"""The 429s that a run built, and the edit that gives one its headers."""

from __future__ import annotations

from auditor.laravel.extract.runs import Run, perform
from auditor.laravel.framework.http.responses import Reply, Response, prepared_refusal
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.visit import Visit
from auditor.model.limiters import Refusal
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.functions import Closure, Function
from auditor.php.syntax import field, parts
from auditor.php.values import Unknown, Value
from auditor.php.values.objects import Thrown
from auditor.source.span import Span

_Insertions = tuple[tuple[Span, str], ...]


def refusing(run: Run) -> list[Reply]:
    return [reply for reply in run.visit.all(Reply) if reply.refuses]


def refusals_of(run: Run, callback: Function | None = None) -> tuple[Refusal, ...]:
    """`callback` is the function that was offered Laravel's headers."""
    result = None if isinstance(run.result, Thrown) else run.result
    returned = result.inputs if isinstance(result, Unknown) else (result,)
    found = []
    for reply in refusing(run):
        assert reply.made_by is not None
        seen_to_the_end = (reply.thrown or reply in returned) and not reply.unseen_headers
        retry_after = reply.has_retry_after or (False if seen_to_the_end else None)
        repair = _repair(callback, reply, reply.made_by) if callback and retry_after is False else ()
        found.append(Refusal(reply.made_by.at, retry_after, repair))
    return tuple(dict.fromkeys(found))


def custom_refusals(laravel: Context, callback: Value, signed_in: bool, at: Span) -> tuple[Refusal, ...]:
    """What the callback that was given to Limit::response() answers."""
    vm = laravel.vm

    def respond() -> Value:
        headers = vm.send(prepared_refusal(laravel), "getHeaders", at)
        return vm.call(callback, at, laravel.container.make("request", at), headers)

    run = perform(laravel, Visit(signed_in), respond, at)
    return refusals_of(run, callback.function if isinstance(callback, Closure) else None)


def _repair(callback: Function, reply: Reply, call: Call) -> _Insertions:
    """Declare the callback's second parameter if need be, and pass it on. Empty unless that is surely right."""
    parameters = callback.parameters
    if call.frame is None or call.frame.function is not callback or any(each.variadic for each in parameters):
        return ()
    declaration: _Insertions = ()
    if len(parameters) >= 2:
        name = parameters[1].name
        if callback.code.count(f"${name}".lower().encode()) > 1:
            return ()
    else:
        name = _unused(callback, "headers", "limitHeaders")
        declared = field(callback.node, "parameters")
        if parameters:
            end = callback.compiler.span(parts(declared)[0]).end
            declaration = ((_point(call.at, end), f", array ${name}"),)
        else:
            start = callback.compiler.span(declared).start + 1
            request = _unused(callback, "request", "refusedRequest")
            declaration = ((_point(call.at, start), f"${request}, array ${name}"),)
    use = _passing(reply, call, name)
    return (*declaration, *use) if use else ()


def _passing(reply: Reply, call: Call, name: str) -> _Insertions:
    source = call.vm.files.codebase.file(call.at.file).source
    arguments = source[call.at.start : call.at.end - 1].rstrip()
    last_line = arguments.rpartition(b"\n")[2]
    plain = not call.named and not any(sign in last_line for sign in (b"//", b"#", b"/*", b"..."))
    if plain and len(call.args) == reply.headers_position:
        end = call.at.start + len(arguments.removesuffix(b","))
        return ((_point(call.at, end), f", ${name}"),)
    if isinstance(reply, Response) and call.name != "__construct":
        return ((_point(call.at, call.at.end), f"->withHeaders(${name})"),)
    return ()


def _unused(callback: Function, name: str, instead: str) -> str:
    return instead if f"${name}".encode() in callback.code else name


def _point(within: Span, offset: int) -> Span:
    return Span(within.file, offset, offset)
