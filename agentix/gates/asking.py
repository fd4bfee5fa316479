"""Asking one gate, or all, about the files as they are."""

import contextlib
from typing import NamedTuple

from agentix.checks.result import Verdict
from agentix.errors import BadInput
from agentix.gates import change, ledger, policy, table
from agentix.gates.gate import Case
from agentix.gates.table import GateState, Stage
from agentix.store.connection import UNAVAILABLE
from agentix.workspace import Workspace


class Answered(NamedTuple):
    verdict: Verdict
    reason: str
    subject: str
    gates: list[GateState]
    notes: list[str]


def ask(
    workspace: Workspace,
    name: str | None = None,
    *,
    staged: bool = False,
    since: str | None = None,
    message: str | None = None,
    limit: int = table.MAX_FINDINGS,
) -> Answered:
    """Without a name, the verdict that `verify` would give if it ran nothing new."""
    gates = [table.named(name)] if name else table.of(Stage.VERIFY)
    if staged and (since or not name or gates[0].stages == Stage.VERIFY):
        raise BadInput("--staged needs the name of a gate that runs at commit, and no --since.")
    project = workspace.project
    judged = change.staged(project) if staged else change.working(project, since) if since else None
    case = Case(workspace, change=judged, message=message)
    subject = change.digest(case.change) if staged else case.evidence.present.subject
    states = table.judge(case, gates, limit=limit)
    verdict, reason = (states[0].verdict, states[0].reason) if name else table.overall(states)
    # In a sandbox that cannot write, the answer is still worth having.
    with contextlib.suppress(*UNAVAILABLE), workspace.store.transaction():
        for state in states:
            ledger.write(workspace, state.entry(subject))
    return Answered(verdict, reason, subject, states, policy.notes(workspace))
