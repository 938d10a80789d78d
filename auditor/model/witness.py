"""Request sequences that show a fault."""

from msgspec import Struct


class Session(Struct, frozen=True):
    """The session that a step's requests belong to."""

    page: str | None  # the path of a GET that starts it; None if the reader has to supply it
    has_token: bool  # the requests carry its CSRF token
    is_open: bool = False  # an earlier step has started it
    wait: int = 0  # seconds until that GET no longer counts against a limit


class Step(Struct, frozen=True):
    """`count` requests of one kind. In a header's value, `{i}` stands for the request's number, from 1."""

    method: str
    uri: str  # as Route::uri() gives it
    count: int
    statuses: tuple[tuple[int, int], ...]  # runs of (status, how many); 200 stands for any answer from the action
    domain: str | None = None
    headers: tuple[tuple[str, str], ...] = ()
    client: int = 1  # steps with different numbers come from different addresses or users
    signed_in: bool = False
    wait: int = 0  # seconds to let pass first
    note: str = ""  # what to notice
    node: int = 1  # which replica the requests reach
    shows_body: bool = False  # what to notice is in the body of the answer
    shows: tuple[str, ...] = ()  # or in these headers
    finds: str = ""  # or is this text, wherever the answer has it
    fields: tuple[tuple[str, str], ...] = ()  # a form, with `{i}` as in a header
    new_sessions: bool = False  # no request comes with the session of the one before it
    # `findings.prerequisites` fills these in.
    session: Session | None = None
    parameters: tuple[tuple[str, str | None], ...] = ()  # where 1 does not fit a constraint: what does, if we know
