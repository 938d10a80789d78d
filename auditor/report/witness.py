"""A witness as sentences, each with its command."""

from msgspec import Struct

from auditor.model.witness import Step
from auditor.report.curl import command, placeholders, variable
from auditor.wording import capitalised, duration, full_path, listed


class StepText(Struct, frozen=True):
    """One step."""

    request: str
    outcome: str
    note: str
    command: str

    @property
    def sentence(self) -> str:
        return f"{self.request}: {self.outcome}. {self.note}".rstrip()


def tell(witness: tuple[Step, ...]) -> list[StepText]:
    several = len({step.client for step in witness}) > 1
    replicas = len({step.node for step in witness}) > 1
    variables = placeholders(witness)
    return [
        StepText(
            _request(step, several, replicas),
            _outcome(step),
            step.note and f"{capitalised(step.note).removesuffix('.')}.",
            command(step, variables),
        )
        for step in witness
    ]


def preparation(witness: tuple[Step, ...]) -> str:
    """What the commands expect to find in the shell."""
    urls = list(dict.fromkeys(variable("URL", step.node) for step in witness))
    text = f"set {listed(urls)} to " + ("the replicas' own addresses" if len(urls) > 1 else "the app's address")
    if users := list(dict.fromkeys(variable("AUTH", step.client) for step in witness if step.signed_in)):
        text += f" and {listed(users)} to {'headers that sign users' if users[1:] else 'a header that signs a user'} in"
    supplied = {step.client: step.session for step in witness if step.session and step.session.page is None}
    for client, session in supplied.items():
        text += f", and {variable('COOKIES', client)} to the cookies of a session"
        text += f" and {variable('TOKEN', client)} to its XSRF-TOKEN cookie, decoded" if session.has_token else ""
    for name, holder in placeholders(witness).items():
        text += f", and {holder} to what {{{name}}} stands for"
    return text


def _request(step: Step, several: bool, replicas: bool) -> str:
    words = [f"wait {duration(step.wait)}, then"] if step.wait else []
    if step.signed_in:
        words.append(f"as signed-in user {step.client}," if several else "signed in,")
    elif several:
        words.append(f"from address {step.client},")
    words.append(f"send {step.method} {full_path(step.domain, step.uri)}")
    words.append("once" if step.count == 1 else f"{step.count:,} times")
    if replicas:
        words.append(f"to replica {step.node}")
    carried = [f"{name}: {value}" for name, value in step.headers] + [f"{name}={value}" for name, value in step.fields]
    if step.new_sessions:
        carried.append("a new session each time")
    if step.session and step.session.has_token:
        carried.append("a CSRF token")
    if carried:
        words.append("with " + listed(carried).replace("{i}", "N"))
    if any("{i}" in each for each in carried):
        words.append("(N counts up)")
    return capitalised(" ".join(words))


def _outcome(step: Step) -> str:
    def verb(status: int, count: int) -> str:
        if status == 200:
            return "passes" if count == 1 else "pass"
        return f"{'gets' if count == 1 else 'get'} {status}"

    if len(step.statuses) == 1:
        return f"{'it' if step.count == 1 else 'all'} {verb(*step.statuses[0])}"
    return ", then ".join(f"{count:,} {verb(status, count)}" for status, count in step.statuses)
