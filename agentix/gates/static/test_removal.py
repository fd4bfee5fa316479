"""Tests that a change removes, skips or hollows out. Renaming or moving one is none of these."""

from collections.abc import Iterator
from typing import NamedTuple

from agentix.gates.contracts import declarations
from agentix.gates.contracts.renames import successors
from agentix.gates.gate import Case, Finding, Judgement, found
from agentix.gates.testcases import Declared, may_hold_tests


class Loss(NamedTuple):
    test: Declared  # As it was.
    now: Declared | None
    what: str
    minor: bool = False


def judge(case: Case) -> Judgement:
    if not (lost := list(losses(case))):
        return found(())
    from agentix.gates.contracts import standing

    protected = standing.protected_among(case.workspace, [loss.test for loss in lost])
    findings = []
    for test, now, what, minor in lost:
        place = now or test
        if test.id in protected:
            message = f"the protected test {test.name} {what}."
            findings.append(Finding(message, place.path, place.line, minor))
        elif not minor:
            findings.append(Finding(f"the test {test.name} {what}.", place.path, place.line, True))
    broken = [
        protected[loss.test.id] for loss in lost if loss.test.id in protected and not loss.minor
    ]
    return found(findings)._replace(reason=standing.advice(broken)) if broken else found(findings)


def losses(case: Case) -> Iterator[Loss]:
    old = [(f.old_path, f.old_text) for f in case.change if f.old and may_hold_tests(f.old_path)]
    if not old:
        return
    new = [(f.path, f.new_text) for f in case.change if may_hold_tests(f.path)]
    before, after = ({t.id: t for t in declarations.of(case.workspace, s)} for s in (old, new))
    arrived = [test for id, test in after.items() if id not in before]
    renamed = successors([test for id, test in before.items() if id not in after], arrived)
    for id, test in before.items():
        if (now := after.get(id) or renamed.get(id)) is None:
            yield Loss(test, None, "is removed")
        elif now.skipped and not test.skipped:
            yield Loss(test, now, "is now skipped")
        elif (test.assertions and not now.assertions) or (
            test.calls and not now.calls + now.assertions
        ):
            yield Loss(test, now, "no longer asserts anything that can fail")
        elif now.assertions < test.assertions:
            yield Loss(test, now, f"keeps {now.assertions} of {test.assertions} assertions", True)
