"""Witnesses, replayed on real Laravel.

app = App(tmp_path, "Route::get(...);")
[finding] = audit(app.root).of("some-rule")
assert replay(app, finding.witness) == predicted(finding.witness)
apply_fix(app, [finding])            # or app.write(...) what the advice says
assert replay(app, finding.witness) == [((200, 6),)]
"""

import itertools
import re

from tests.judge import Request


def predicted(witness):
    assert witness, "the finding has no witness"
    return [step.statuses for step in witness]


def replay(app, witness, *, replicas=(), through=None):
    """The runs of statuses for each step, from fresh counters.

    `replicas` are the apps for the second node and those after it. `through` changes each Request on its way in, as a
    proxy would.
    """
    nodes = [app, *replicas]
    for node in nodes:
        node.clear_counters()
    seconds = itertools.accumulate(step.wait for step in witness)
    bursts = [[*map(through or (lambda r: r), _requests(step, at))] for step, at in zip(witness, seconds, strict=True)]
    statuses = []
    for node, steps in itertools.groupby(zip(witness, bursts, strict=True), key=lambda pair: pair[0].node):
        statuses += [reply.status for reply in nodes[node - 1].send([r for _, burst in steps for r in burst])]
    remaining = iter(statuses)
    return [runs(itertools.islice(remaining, step.count)) for step in witness]


def runs(statuses):
    return tuple((status, len(list(run))) for status, run in itertools.groupby(statuses))


def apply_fix(app, findings):
    edits = sorted({edit for finding in findings for edit in finding.fix}, key=lambda edit: edit.at, reverse=True)
    assert edits, "no finding has a fix"
    for edit in edits:
        path = app.root / edit.at.file
        content = path.read_bytes()
        path.write_bytes(content[: edit.at.start] + edit.text.encode() + content[edit.at.end :])


def _requests(step, at):
    for number in range(1, step.count + 1):
        yield Request(
            uri="/" + _filled(step.uri).lstrip("/"),
            method=step.method,
            peer=f"198.51.100.{step.client}",
            host=dict(step.headers).get("Host") or _filled(step.domain or "app.test"),
            headers={name: value.replace("{i}", str(number)) for name, value in step.headers},
            data={name: value.replace("{i}", str(number)) for name, value in step.fields} or None,
            user=step.client if step.signed_in else None,
            at=at,
        )


def _filled(pattern):
    return re.sub(r"\{[^}]*\}", "1", pattern)
