"""Opening a cycle: its tier, its brief, and the files as they were."""

from collections.abc import Sequence
from typing import NamedTuple

from agentix import git, trouble
from agentix.capture import snapshot
from agentix.errors import AgentixError
from agentix.gates import briefing
from agentix.recall.brief import Brief
from agentix.work.cycle import steps
from agentix.work.cycle.model import Cycle, Mode
from agentix.work.effort import router
from agentix.work.effort.factors import Factor
from agentix.work.restore import points
from agentix.work.tier import Tier
from agentix.workspace import Workspace

_REASONS_TOLD = 3
_PATHS_BRIEFED = 5
_POINT_SECONDS_IN_A_HOOK = 3


class Opened(NamedTuple):
    cycle: Cycle
    brief: Brief | None

    @property
    def text(self) -> str:
        return "\n".join(filter(None, [steps.of(self.cycle), self.brief and self.brief.text]))


def begin(
    workspace: Workspace, cycle: Cycle, targets: Sequence[str] = (), floor: Factor | None = None
) -> Opened:
    cycle = cycle._replace(base=snapshot.take(workspace.project), turn_began=cycle.opened_at)
    if cycle.mode is Mode.SPRINT:
        return Opened(cycle, None)
    if cycle.task:
        cycle = rated(workspace, cycle, targets, floor)
    if cycle.mode is Mode.TASK:
        cycle = cycle._replace(predicted=cycle.tier, restore_point=_saved(workspace, cycle))
    brief = brief_for(workspace, cycle)
    return Opened(
        cycle.recalling([item.id for item in brief.items if item.kind != "contract"]), brief
    )


def rated(
    workspace: Workspace, cycle: Cycle, targets: Sequence[str], floor: Factor | None
) -> Cycle:
    effort = router.rate(workspace, cycle.task, targets, floor=floor)
    reasons = [each.reason for each in effort.reasons if each.tier is effort.tier][:_REASONS_TOLD]
    return cycle._replace(tier=effort.tier, reasons=tuple(reasons), paths=tuple(effort.paths))


def brief_for(workspace: Workspace, cycle: Cycle) -> Brief:
    budget = router.BUDGETS[cycle.tier if cycle.mode is Mode.TASK else Tier.MEDIUM]
    return briefing.for_task(workspace, cycle.task, cycle.paths[:_PATHS_BRIEFED], budget=budget)


def _saved(workspace: Workspace, cycle: Cycle) -> str:
    """A task goes ahead without its restore point, and its receipt shows that."""
    seconds = _POINT_SECONDS_IN_A_HOOK if workspace.in_hook else None
    label = f"before {cycle.id}: {cycle.task}"
    try:
        return points.create(workspace, label, kind=points.Kind.AUTOMATIC, seconds=seconds).id
    except (AgentixError, git.GitError, OSError) as error:
        message = f"No restore point was made for {cycle.id}: {error}"
        trouble.record(workspace.project, "restore", workspace.redactor.text(message)[:500])
        return ""
