"""The 429s that a run built, and the edit that gives one its headers."""

from __future__ import annotations

from auditor.laravel.extract.runs import Run, perform
from auditor.laravel.framework.http.responses import Outgoing, Response, prepared_refusal
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.visit import Visit
from auditor.laravel.runtime.vocabulary import Vocabulary, node_at
from auditor.model.limiters import Refusal
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.functions import Closure, Function
from auditor.php.syntax import child_of_type, field, parts
from auditor.php.values import Unknown, Value
from auditor.php.values.objects import Thrown
from auditor.source.span import Span

_Insertions = tuple[tuple[Span, str], ...]


def refusing(run: Run) -> list[Outgoing]:
    return [reply for reply in run.visit.all(Outgoing) if reply.refuses]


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


def _repair(callback: Function, reply: Outgoing, call: Call) -> _Insertions:
    """Declare the callback's second parameter if need be, and pass it on. Empty unless that is surely right."""
    parameters = callback.parameters
    if call.frame is None or call.frame.function is not callback or any(each.variadic for each in parameters):
        return ()
    declaration: _Insertions = ()
    if len(parameters) >= 2:
        name = parameters[1].name
        if _uses(callback, name) > 1:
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


def _passing(reply: Outgoing, call: Call, name: str) -> _Insertions:
    closing = node_at(call.vm, Span(call.at.file, call.at.end - 1, call.at.end))
    arguments = parts(closing.parent) if closing.parent else []
    spreads = any(child_of_type(argument, "variadic_unpacking") for argument in arguments)
    if arguments and not (call.named or spreads) and len(call.args) == reply.headers_position:
        return ((_point(call.at, arguments[-1].end_byte), f", ${name}"),)
    if isinstance(reply, Response) and call.name != "__construct":
        return ((_point(call.at, call.at.end), f"->withHeaders(${name})"),)
    return ()


def _unused(callback: Function, name: str, instead: str) -> str:
    return instead if _uses(callback, name) else name


def _uses(callback: Function, variable: str) -> int:
    tokens = Vocabulary(variable.lower()).uses(callback.compiler.source, callback.node)
    return sum(token.parent is not None and token.parent.type == "variable_name" for token in tokens)


def _point(within: Span, offset: int) -> Span:
    return Span(within.file, offset, offset)
