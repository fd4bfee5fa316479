"""`gate`."""

from typing import Any

import click

from agentix.checks.result import Verdict
from agentix.cli.options import since_option
from agentix.cli.reporting import limit_option, reports, workspace
from agentix.cli.terminal import say
from agentix.gates import asking, table
from agentix.gates.asking import Answered
from agentix.gates.policy import Level
from agentix.gates.table import GateState


def by_verdict(result: Any) -> int:
    return {Verdict.PASS: 0, Verdict.SKIP: 0, Verdict.ERROR: 3}.get(result.verdict, 1)


def show_states(states: list[GateState]) -> None:
    width = max(len(state.gate) for state in states)
    for state in states:
        warns = state.verdict is Verdict.FAIL and state.level is not Level.BLOCK
        line = f"{state.gate:{width}}  {'warning' if warns else state.verdict:10}"
        say(f"{line}  {state.reason * state.has_own_reason}".rstrip())
        say(*(f"  {finding}" for finding in state.findings))
        if (more := state.total - len(state.findings)) > 0:
            say(f"  {more:,} more: `agentix gate {state.gate} --limit {state.total}`")


def _show(answered: Answered) -> None:
    show_states(answered.gates)
    say(*answered.notes)
    if len(answered.gates) > 1:
        say("", f"{answered.verdict}  {answered.reason}")


@click.command(epilog=f"The gates: {', '.join(each.name for each in table.GATES)}.")
@click.argument("name", required=False)
@click.option("--staged", is_flag=True, help="Judge what is staged, not the working tree.")
@since_option
@click.option(
    "--message", "-m", metavar="TEXT", help="The commit message, for the gates that read it."
)
@limit_option(table.MAX_FINDINGS)
@reports(_show, by_verdict)
def gate(
    name: str | None, staged: bool, since: str | None, message: str | None, limit: int
) -> Answered:
    """Run one gate on the uncommitted change, or without NAME all those of `verify`.

    No test is started: `tests`, `types`, `lint` and `preservation` read the runs on record.
    """
    return asking.ask(workspace(), name, staged=staged, since=since, message=message, limit=limit)
