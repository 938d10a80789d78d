"""A witness's step as one line for a POSIX shell."""

import re
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from auditor.model.marks import SECRET_MARK
from auditor.model.witness import Session, Step
from auditor.report.quoting import shell_word, url_path

_HEADERS_ONLY = "curl -so /dev/null -D -"
# A cookie jar would drop the cookies of an app that is set up for HTTPS or for another domain.
_COOKIES = r"sed -n 's/^[Ss]et-[Cc]ookie: \([^;]*;\).*/\1/p' | tr '\n' ' '"
_TOKEN = r"sed 's/.*XSRF-TOKEN=//; s/;.*//; s/%3D/=/g; s/%2B/+/g; s,%2F,/,g'"


def variable(name: str, number: int) -> str:
    return name if number == 1 else f"{name}{number}"


def placeholders(witness: tuple[Step, ...]) -> dict[str, str]:
    """The shell variable for each secret in a path or a domain, and for each parameter that we have no value for."""
    patterns = (_required(pattern) for step in witness for pattern in (step.domain or "", step.uri))
    secrets = (name for pattern in patterns for name in re.findall(SECRET_MARK, pattern))
    parameters = (name for step in witness for name, value in step.parameters if value is None)
    return {
        name: variable(kind, number)
        for kind, names in (("SECRET", secrets), ("PARAMETER", parameters))
        for number, name in enumerate(dict.fromkeys(names), 1)
    }


def command(step: Step, variables: dict[str, str]) -> str:
    before = [f"sleep {step.wait}"] if step.wait else []
    each = [_request(step, variables)]
    if step.session and not step.session.is_open:
        opening = list(_opening(step, step.session, variables))
        before, each = (before, opening + each) if step.new_sessions else (before + opening, each)
    if step.count > 1:
        each = [f"for i in $(seq {step.count}); do {'; '.join(each)}; done"]
    return "; ".join(before + each)


def _opening(step: Step, session: Session, variables: dict[str, str]) -> Iterator[str]:
    if session.page is None:
        return
    cookies = variable("COOKIES", step.client)
    get = replace(step, method="GET", uri=session.page, headers=(), fields=(), session=None)
    yield f"{cookies}=$({_HEADERS_ONLY} {' '.join(_arguments(get, variables))} | {_COOKIES})"
    if session.has_token:
        yield f'{variable("TOKEN", step.client)}=$(echo "${cookies}" | {_TOKEN})'
    if session.wait:
        yield f"sleep {session.wait}"


def _request(step: Step, variables: dict[str, str]) -> str:
    arguments = " ".join(_arguments(step, variables))
    if step.shows:
        return f"{_HEADERS_ONLY} {arguments} | {_status_and(step.shows)}"
    if step.finds:
        return f"curl -si {arguments} | grep -F -e HTTP/ -e {shell_word(step.finds)}"
    start = r"curl -s -w '\n%{http_code}\n'" if step.shows_body else r"curl -so /dev/null -w '%{http_code}\n'"
    return f"{start} {arguments}"


def _status_and(headers: tuple[str, ...]) -> str:
    """Prints a line such as `429 Retry-After: none`."""
    names = [url_path(name) for name in headers]
    values = ", ".join(f'"{name}:", (h["{name.lower()}:"] == "" ? "none" : h["{name.lower()}:"])' for name in names)
    return rf"""tr -d '\r' | awk 'NR == 1 {{s = $2}} {{h[tolower($1)] = $2}} END {{print s, {values}}}'"""


def _arguments(step: Step, variables: dict[str, str]) -> Iterator[str]:
    if step.method == "HEAD":
        yield "-I"
    elif step.method != "GET":
        yield f"-X {url_path(step.method)}"
    if step.signed_in:
        yield f'-H "${variable("AUTH", step.client)}"'
    if step.domain:
        yield "-H " + _filled(f"Host: {step.domain}", step, variables, shell_word, '"$%s"')
    headers = dict(step.headers)
    if step.session:
        own = _counting(headers.pop("Cookie", ""), step)
        yield f'-b "${variable("COOKIES", step.client)}"{own}'
        if step.session.has_token:
            yield f'-H "X-XSRF-TOKEN: ${variable("TOKEN", step.client)}"'
    # Names are encoded because curl reads a file for one that has an `@`.
    for name, value in headers.items():
        yield "-H " + _counting(f"{url_path(name)}: {value}", step)
    for name, value in step.fields:
        yield f"{'-G ' if step.method == 'GET' else ''}--data-urlencode " + _counting(f"{url_path(name)}={value}", step)
    uri, *query = re.split(r"\?(?!\})", step.uri, maxsplit=1)  # `{page?}` is an optional parameter
    path = _filled(uri, step, variables, url_path, "${%s}") + "".join(map(_query, query))
    yield f'"${variable("URL", step.node)}/{path}"'


def _counting(text: str, step: Step) -> str:
    pieces = text.split("{i}") if step.count > 1 else [text.replace("{i}", "1")]
    return '"$i"'.join(piece and shell_word(piece) for piece in pieces)


def _query(parameter: str) -> str:
    name, _, value = parameter.partition("=")
    return f"?{url_path(name.replace('%5B', '[').replace('%5D', ']'))}={url_path(value)}"


def _required(pattern: str) -> str:
    """Without its optional parameters."""
    return re.sub(r"\{[^{}]*\?\}", "", pattern).strip("/")


def _filled(pattern: str, step: Step, variables: dict[str, str], quoted: Callable[[str], str], reference: str) -> str:
    """A parameter becomes its value, and a placeholder a `reference` to its variable."""
    values = dict(step.parameters)
    result, text = "", ""
    for index, piece in enumerate(re.split(r"\{([^{}]*)\}", _required(pattern))):
        value = piece if index % 2 == 0 else values.get(piece, "1")
        if value is None or (index % 2 and re.fullmatch(SECRET_MARK, f"{{{piece}}}")):
            result, text = result + (text and quoted(text)) + reference % variables[piece], ""
        else:
            text += value
    return result + (text and quoted(text))
