"""Whether a cycle may close, from the gates' real states. Nothing is run or written."""

from typing import NamedTuple

from agentix.activity import Snapshot
from agentix.capture import snapshot
from agentix.checks.result import Verdict
from agentix.gates import change, selection, table
from agentix.gates.gate import Case
from agentix.gates.policy import Level
from agentix.gates.table import GateState
from agentix.memory import failures
from agentix.recall import cures
from agentix.work.cycle import opening, steps
from agentix.work.cycle.model import Cycle, Phase
from agentix.work.effort import factors, router
from agentix.work.effort.factors import Factor
from agentix.work.tier import Tier
from agentix.workspace import Workspace

_FINDINGS_TOLD = 3
_MAX_CHANGED = 500


class Standing(NamedTuple):
    cycle: Cycle  # With what was found, and a tier that the real change may have raised.
    verdict: Verdict
    reason: str
    wanted: str = ""  # What the agent must do first.
    failing: tuple[GateState, ...] = ()
    cure: cures.Offer | None = None

    def closed(self, at: float) -> Cycle:
        phase = Phase.IN_REVIEW if self.cycle.board_task and self.cycle.tier is Tier.HIGH else None
        return self.cycle.ended(phase or Phase.DONE, at, self.reason)


def changed_since(workspace: Workspace, cycle: Cycle, present: Snapshot) -> list[str]:
    """Committed or not. What was uncommitted before the cycle, and left alone, is not in it."""
    found = cycle.base and selection.between(workspace.project, cycle.base, present)
    if found is None:
        return [file.path for file in change.working(workspace.project, _base(cycle))]
    return sorted({*found.compared, *found.whole})


def of_task(workspace: Workspace, cycle: Cycle) -> Standing:
    case = Case(workspace, since=_base(cycle))
    present = case.evidence.present
    changed = changed_since(workspace, cycle, present)
    shown = tuple(map(workspace.redactor.text, changed[:_MAX_CHANGED]))
    cycle = cycle._replace(changed=shown, subject=present.subject)
    if not changed:
        idle = "Nothing has changed yet. If nothing should, the user ends it with `aa: stop`."
        return Standing(cycle, Verdict.SKIP, "nothing has changed", idle)
    again = opening.rated(workspace, cycle, changed, Factor(cycle.tier, ""))
    raised = again.tier is not cycle.tier
    cycle = again if raised else cycle
    states, verdict, reason = _gates(case, changed)
    cycle = cycle._replace(gates={state.gate: state.verdict for state in states})
    if verdict is Verdict.FAIL:
        return _red(case, cycle, states, reason)
    wanted = [] if verdict is Verdict.PASS else [f"{verdict} {reason}"]
    missing = unreviewed(cycle, present.subject)
    if missing:
        why = f"The change is {cycle.tier}: {'; '.join(cycle.reasons)}. " * raised
        ask = f"{why}Review the diff as it is now, and report with {steps.review_command(cycle)}:"
        wanted += [ask, *steps.lens_lines(missing)]
    if missing and verdict is Verdict.PASS:
        verdict, reason = Verdict.UNVERIFIED, f"not reviewed for {', '.join(missing)}"
    return Standing(cycle, verdict, reason, "\n".join(wanted))


def of_audit(workspace: Workspace, cycle: Cycle) -> Standing:
    present = snapshot.take(workspace.project)
    cycle = cycle._replace(subject=present.subject)
    if missing := [area for area in cycle.plan if area not in cycle.reviews]:
        reason = f"no report on {', '.join(missing)}"
        wanted = f"There is {reason}. Report each with {steps.review_command(cycle, 'AREA')}."
        return Standing(cycle, Verdict.UNVERIFIED, reason, wanted)
    return Standing(cycle, Verdict.PASS, "every area has its report")


def unreviewed(cycle: Cycle, subject: str) -> list[str]:
    done = {lens for lens, review in cycle.reviews.items() if review.subject == subject}
    return [lens for lens in cycle.lenses if lens not in done]


def _base(cycle: Cycle) -> str:
    """So that committing a fault does not hide it."""
    return (cycle.base and cycle.base.head) or "HEAD"


def _gates(case: Case, changed: list[str]) -> tuple[list[GateState], Verdict, str]:
    if not factors.only_prose(changed):
        states = table.judge(case, table.of(table.Stage.VERIFY))
        return states, *table.overall(states)
    states = table.judge(case, router.gates_for(case.workspace, changed))
    spared = GateState("tests", Verdict.PASS, Level.WARN, "not needed, as only documents changed")
    return states, *table.overall([*states, spared])


def _red(case: Case, cycle: Cycle, states: list[GateState], reason: str) -> Standing:
    """A known cure comes first."""
    red = [
        run.result
        for run in case.evidence.known.runs
        if run.subject == cycle.subject and run.result.verdict is Verdict.FAIL
    ]
    failed = [each for result in red for each in (*failures.tally(result), *result.failures)]
    cure = cures.offer(case.workspace, failed)
    failing = tuple(state for state in states if state.blocks)
    lines = [cure.text] if cure.text else []
    for state in failing:
        lines.append(f"FAIL {state.gate}: {state.reason}")
        lines += [
            f"   - {each}"
            for each in state.findings[:_FINDINGS_TOLD]
            if str(each) not in state.reason
        ]
    lines.append("Mend the cause, not the check, then run `agentix verify`.")
    return Standing(
        cycle.recalling(cure.ids), Verdict.FAIL, reason, "\n".join(lines), failing, cure
    )
