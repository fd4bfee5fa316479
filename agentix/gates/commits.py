"""The gates of a commit: judge what is staged, say what was found, and record it."""

import os
import time
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from agentix import trouble
from agentix.activity import Activity, Type
from agentix.capture import spool
from agentix.checks.result import Verdict
from agentix.errors import AgentixError
from agentix.gates import change as changes
from agentix.gates import ledger, policy, table
from agentix.gates.gate import Case
from agentix.gates.guard.variables import SKIP_GATES
from agentix.gates.table import GateState, Stage
from agentix.workspace import Workspace

_SHOWN = 8  # Findings of one gate.
_SCISSORS = "------------------------ >8 ------------------------"


class Decided(NamedTuple):
    blocked: bool
    lines: list[str]


def decide(
    workspace: Workspace,
    environment: Mapping[str, str],
    *,
    person: bool,
    message: str | None = None,
) -> Decided:
    """Before a commit has its message, and again with it."""
    lines = []
    if environment.get(SKIP_GATES, "0") not in ("", "0"):
        if person:
            return Decided(False, [] if message is not None else _skip(workspace, environment))
        lines.append(f"agentix: {SKIP_GATES} is for people, and has no effect in an agent's shell.")
    change = changes.staged(workspace.project, environment.get("GIT_INDEX_FILE", ""))
    # Below the scissors is the diff of `commit --verbose`. Comments stay, as they do with `-m`.
    case = Case(workspace, change=change, message=message and message.partition(_SCISSORS)[0])
    gates = table.of(Stage.COMMIT if message is None else Stage.MESSAGE)
    states = table.judge(case, gates, person=person)
    subject = changes.digest(change)
    _record(workspace, [state.entry(subject) for state in states])
    lines += [line for state in states for line in _told(state, again=message is not None)]
    if message is None:
        lines += [f"agentix: {note}" for note in policy.notes(workspace)]
    if blocked := any(state.blocks for state in states):
        way_out = f" To commit anyway, set {SKIP_GATES}=1, which is recorded." if person else ""
        lines.append(f"agentix: nothing was committed.{way_out}")
    return Decided(blocked, lines)


def _skip(workspace: Workspace, environment: Mapping[str, str]) -> list[str]:
    override = f"a person set {SKIP_GATES}={environment[SKIP_GATES]}"
    entry = ledger.Entry("commit", Verdict.SKIP, "staged", "no gate ran", override=override)
    _record(workspace, [entry])
    return ["agentix: the gates were skipped, which is recorded."]


def _told(state: GateState, *, again: bool) -> Iterator[str]:
    if again and not state.blocks and Stage.COMMIT in table.named(state.gate).stages:
        of_message = tuple(each for each in state.findings if each.path == changes.MESSAGE)
        state = state._replace(findings=of_message, total=len(of_message))  # The rest was told.
    if state.verdict is Verdict.ERROR:
        yield f"agentix: the {state.gate} gate could not run, and was skipped: {state.reason}"
    for finding in state.findings[:_SHOWN]:
        word = "blocked" if state.blocks and not finding.minor else "warning"
        yield f"agentix: {word} ({state.gate}): {finding}"
    if state.total > _SHOWN:
        yield f"agentix: {state.total - _SHOWN} more: `agentix gate {state.gate} --staged`"
    if state.blocks and state.has_own_reason:
        yield f"agentix: {state.reason}"


def _record(workspace: Workspace, entries: list[ledger.Entry]) -> None:
    """A verdict stands even where it cannot be written down."""
    project = workspace.project
    cause = Activity(
        "git", "commit", os.urandom(8).hex(), Type.VERDICT, time.time(), project.worktree
    )
    try:
        records = [ledger.as_record(workspace, entry, cause) for entry in entries]
        spool.write(project, records, megabytes=workspace.settings.queue.spool_megabytes)
    except (AgentixError, OSError) as error:
        trouble.record(project, "ledger", f"A commit's verdicts were not recorded: {error}")
