"""Verifying a change."""

from typing import NamedTuple

from agentix.calling import inside
from agentix.checks.result import Verdict
from agentix.gates import verify as verifying
from agentix.mcp.tool import destructive_writer
from agentix.workspace import Workspace

_FINDINGS_PER_GATE = 8


class Verified(NamedTuple):
    """A receipt without the gates that have nothing to say."""

    verdict: Verdict
    reason: str
    receipt: str
    problems: list[str]


@destructive_writer  # It runs the project's own commands, so a host should ask as for a shell.
def verify(here: Workspace, target: str = "", since: str = "") -> Verified:
    """Run the tests, type checker, linter and gates that the present change needs. Only PASS means
    done. target: PATH or PATH::symbol. since: a git ref."""
    targets = [inside(here, target)] if target else []
    receipt = verifying.verify(here, targets, since=since or None)
    problems = [f"$ {ran.command}\n{ran.output[-1500:]}" for ran in receipt.checks if ran.output]
    for state in receipt.gates:
        if state.verdict not in (Verdict.PASS, Verdict.SKIP):
            listed = [str(finding) for finding in state.findings[:_FINDINGS_PER_GATE]]
            if (more := state.total - len(listed)) > 0:
                listed.append(f"{more} more: `agentix gate {state.gate}`")
            if state.has_own_reason and not receipt.reason.endswith(state.reason):
                listed.append(state.reason)
            problems += [f"{state.gate} ({state.level}): {each}" for each in listed]
    return Verified(receipt.verdict, receipt.reason, receipt.id[:12], [*problems, *receipt.notes])
