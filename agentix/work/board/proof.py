"""Whether a task's verify command has passed on its files as they are. Nobody's word counts."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from agentix import activity
from agentix.activity import Activity, Origin, Type
from agentix.capture import running
from agentix.checks import runners
from agentix.checks.result import SCRIPT, Verdict, summary
from agentix.errors import BadInput, Refused
from agentix.gates import ledger, pending, runs
from agentix.gates.guard import judging
from agentix.gates.guard.model import Decision
from agentix.memory.finding import Artifact
from agentix.privacy.redactor import cut
from agentix.store.connection import UNAVAILABLE
from agentix.work.board import reading, subjects
from agentix.work.board.model import Task
from agentix.workspace import Workspace

_COMMANDS_SEARCHED = 2000
_OUTPUT_SHOWN = 3000


class Verified(NamedTuple):
    verdict: Verdict
    reason: str
    command: str
    exit_code: int
    output: str


def run(workspace: Workspace, id: str) -> Verified:
    """Another agent may have written the command, so it runs only if the guard allows it."""
    task = reading.get(workspace.store, id)
    if not task.verify:
        raise BadInput(f"{id} has no verify command.")
    with Workspace(subjects.place(workspace.project, task.worktree)) as there:
        judgement = judging.judge_command(there, task.verify)
        if judgement.decision is not Decision.ALLOW:
            raise Refused(f"The guard stops the verify command of {id}. {judgement.reason}")
        timeout = there.settings.checks.timeout_seconds
        ran = running.run(there, task.verify, timeout=timeout, check=True)
    output = cut(ran.activity.output, _OUTPUT_SHOWN)
    verdict, reason = _judged(ran.activity)
    with suppress(*UNAVAILABLE):  # In a sandbox, the host's hook records the run.
        ledger.write(
            workspace, ledger.Entry("task", verdict, id, reason or f"`{task.verify}` passed")
        )
    return Verified(verdict, reason, task.verify, ran.finished.exit_code, output)


def require(workspace: Workspace, task: Task, scope: Sequence[str], subject: str) -> Artifact:
    """The output of the latest run, which passed with the files at `subject` throughout."""
    again = f"Run `agentix task verify {task.id}`."
    if (result := _latest(workspace, task)) is None:
        raise Refused(f"`{task.verify}` has not run since {task.id} was claimed. {again}")
    if why := _judged(result)[1]:
        raise Refused(f"`{task.verify}` did not pass when it last ran: {why}. Fix that. {again}")
    intent = runs.start_of(workspace, result)
    for seen in (intent and intent.snapshot, result.snapshot):
        if not seen or subjects.of(workspace.project, seen, scope) != subject:
            raise Refused(f"`{task.verify}` was not seen to pass on the files as they are. {again}")
    return Artifact("output", f"$ {task.verify}\n{result.output}")


def _judged(ran: Activity) -> tuple[Verdict, str]:
    """Any command must exit with 0. Where it runs a known check, that must have passed too."""
    if ran.exit_code:
        return Verdict.FAIL, f"it exited with {ran.exit_code}"
    for result in runners.read_all(ran):
        if result.verdict is Verdict.FAIL:
            return Verdict.FAIL, summary(result)
        if result.runner != SCRIPT and result.verdict is not Verdict.PASS:
            return Verdict.UNVERIFIED, runs.shortfall(result)
    return (
        (Verdict.PASS, "") if ran.exit_code == 0 else (Verdict.UNVERIFIED, "its end was not seen")
    )


def _latest(workspace: Workspace, task: Task) -> Activity | None:
    waiting = list(pending.spooled(workspace.project, Type.COMMAND))
    rows = workspace.store.scan(
        "SELECT body FROM activity WHERE type = ? AND at >= ? ORDER BY id DESC LIMIT ?",
        *(Type.COMMAND, task.started_at, _COMMANDS_SEARCHED),
    )
    worktree = subjects.place(workspace.project, task.worktree).worktree
    own = (
        each
        for each in chain(waiting, (activity.loads(body) for (body,) in rows))
        if (each.command.strip(), each.cwd, each.worktree) == (task.verify, "", worktree)
        and (each.type, each.origin) == (Type.COMMAND, Origin.HOOK)
    )
    return max(own, key=lambda each: each.at, default=None)
