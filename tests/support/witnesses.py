"""Real Laravel shows a fault as its witness says, and no longer does once the advice is followed."""

from tests.judge import App, Request
from tests.support.limiter_snippets import limiter, route
from tests.support.replay import apply_fix, predicted, replay, runs

PASSES, REFUSED, LIMITED = ((200, 1),), ((429, 1),), ((200, 2), (429, 1))


def real_app(*arguments, files=None, **parts):
    """With an empty list of proxies, no release has anything to say about proxies."""
    return App(
        *arguments, files={"config/trustedproxy.php": "<?php return ['proxies' => []];", **(files or {})}, **parts
    )


def shown(audit, app, rule, **how):
    """The only finding, once the real app has answered its witness as predicted."""
    [finding] = audit(app.root).findings
    assert finding.rule == rule
    assert replay(app, finding.witness, **how) == predicted(finding.witness)
    return finding


def assert_other_routes_end_the_fault(audit, tmp_path, rule, bad, good, before, after):
    """`before` and `after` are the statuses of the one step, with the `bad` routes and with the `good`."""
    app, fixed = real_app(tmp_path / "bad", web=bad), real_app(tmp_path / "good", web=good)
    [finding] = audit(app.root).findings

    assert finding.rule == rule
    assert replay(app, finding.witness) == predicted(finding.witness) == [before]
    assert replay(fixed, finding.witness) == [after]
    assert audit(fixed.root).summary == []


def assert_another_limiter_ends_the_fault(audit, tmp_path, rule, bad, good, last_step_after):
    """`bad` and `good` are callbacks. With no `last_step_after`, the whole of the last step passes."""
    finding = shown(
        audit, real_app(tmp_path / "bad", web=route("throttle:quota"), boot=limiter(bad) if bad else ""), rule
    )

    fixed = real_app(tmp_path / "good", web=route("throttle:quota"), boot=limiter(good))

    assert replay(fixed, finding.witness)[-1] == (last_step_after or ((200, finding.witness[-1].count),))
    assert audit(fixed.root).summary == []


def statuses(app, count):
    return runs(reply.status for reply in app.send([Request("/a")] * count))


def assert_the_fix_ends_the_fault(audit, tmp_path, routes, last_step_after_fix):
    """`last_step_after_fix` has, for each finding, what its witness's last step gives once the edits are made."""
    app = real_app(tmp_path, web=routes)
    findings = audit(app.root).findings
    assert [replay(app, finding.witness) for finding in findings] == [predicted(f.witness) for f in findings]

    apply_fix(app, findings)

    assert [replay(app, finding.witness)[-1] for finding in findings] == last_step_after_fix
    assert audit(app.root).summary == []
