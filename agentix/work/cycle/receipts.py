"""What a cycle came to: a task's receipt, or an audit's report."""

import time
from typing import NamedTuple

from agentix.results import duration
from agentix.work.cycle.model import Cycle, Mode, Phase
from agentix.work.tier import Tier

_NAMED = 10
_MAX_TITLE = 160


class Receipt(NamedTuple):
    id: str
    mode: Mode
    task: str
    phase: Phase
    note: str
    board_task: str
    predicted: Tier
    tier: Tier
    recalled: list[str]
    changed: list[str]
    gates: dict[str, str]  # As they were last judged.
    subject: str
    reviews: dict[str, str]  # The agent's word.
    lessons: list[str]
    repairs: int
    restore_point: str
    worked_seconds: float  # Without the time in which the agent waited for the user.
    elapsed_seconds: float
    opened_at: float
    ended_at: float | None


def of(cycle: Cycle) -> Receipt:
    until = cycle.ended_at or time.time()
    return Receipt(
        *(cycle.id, cycle.mode, cycle.task, cycle.phase, cycle.note, cycle.board_task),
        *(cycle.predicted, cycle.tier, list(cycle.recalled), list(cycle.changed)),
        *(dict(cycle.gates), cycle.subject),
        reviews={lens: review.text for lens, review in cycle.reviews.items()},
        lessons=list(cycle.lessons),
        repairs=cycle.repairs,
        restore_point=cycle.restore_point,
        worked_seconds=cycle.worked,
        elapsed_seconds=max(until - cycle.opened_at, 0),
        opened_at=cycle.opened_at,
        ended_at=cycle.ended_at,
    )


def title(task: str) -> str:
    return task.strip().partition("\n")[0][:_MAX_TITLE]


def text(cycle: Cycle) -> str:
    return "\n".join(_report(cycle) if cycle.mode is Mode.AUDIT else _receipt(of(cycle)))


def _receipt(receipt: Receipt) -> list[str]:
    raised = f", raised from {receipt.predicted}" * (receipt.predicted is not receipt.tier)
    gates = [f"{gate} {verdict}" for gate, verdict in receipt.gates.items() if verdict != "SKIP"]
    lines = [
        f"Receipt {receipt.id}: {receipt.phase}, {receipt.tier}{raised}. {title(receipt.task)}",
        f"Outcome: {receipt.note or 'none yet'}",
        f"Recalled: {_some(receipt.recalled)}",
        f"Changed: {_some(receipt.changed)}",
        f"Gates: {', '.join(gates) or 'none judged'}",
        f"Reviewed, by the agent's word: {_some(list(receipt.reviews))}",
        f"Lessons: {_some(receipt.lessons)}",
        f"Worked {duration(receipt.worked_seconds)} of {duration(receipt.elapsed_seconds)}; "
        f"repairs: {receipt.repairs}; restore point: {receipt.restore_point or 'none'}",
    ]
    if receipt.phase is Phase.IN_REVIEW:
        lines.append(f"It is HIGH, so somebody else must approve it: task {receipt.board_task}.")
    if receipt.phase is Phase.BLOCKED:
        lines.append("It is not done. The user can say `aa: continue`.")
    return lines


def _report(cycle: Cycle) -> list[str]:
    lines = [f"# Audit {cycle.id}: {title(cycle.task) or 'the whole project'}"]
    for area in cycle.plan:
        review = cycle.reviews.get(area)
        lines += ["", f"## {area}", review.text if review else "Not reviewed."]
    return lines


def _some(names: list[str]) -> str:
    more = f" and {len(names) - _NAMED} more" * (len(names) > _NAMED)
    return (", ".join(names[:_NAMED]) or "none") + more
