"""Whether a task's verify command has passed on its files as they are. Nobody's word counts."""

from collections.abc import Sequence
from typing import NamedTuple

from agentix import activity
from agentix.activity import Activity, Origin, intent_id
from agentix.capture import ingest, running
from agentix.checks.result import Verdict
from agentix.errors import BadInput, Refused
from agentix.gates.guard import judging
from agentix.gates.guard.model import Decision
from agentix.memory.finding import Artifact
from agentix.privacy.redactor import cut
from agentix.work.board import reading, subjects
from agentix.work.board.model import Task
from agentix.workspace import Workspace

_COMMANDS_SEARCHED = 2000
_OUTPUT_SHOWN = 3000


class Verified(NamedTuple):
    verdict: Verdict
    command: str
    exit_code: int
    output: str


def run(workspace: Workspace, id: str) -> Verified:
    """Another agent may have written the command, so it runs only if the guard allows it."""
    task = reading.get(workspace.store, id)
    if not task.verify:
        raise BadInput(f"{id} has no verify command.")
    with Workspace(subjects.place(workspace.project, task)) as there:
        judgement = judging.judge_command(there, task.verify)
        if judgement.decision is not Decision.ALLOW:
            raise Refused(f"The guard stops the verify command of {id}. {judgement.reason}")
        timeout = there.settings.checks.timeout_seconds
        ran = running.run(there, task.verify, timeout=timeout, check=True)
    code = ran.finished.exit_code
    verdict = Verdict.FAIL if code else Verdict.PASS
    return Verified(verdict, task.verify, code, cut(ran.activity.output, _OUTPUT_SHOWN))


def require(workspace: Workspace, task: Task, scope: Sequence[str], subject: str) -> Artifact:
    """The output of the latest run, which passed with the files at `subject` throughout."""
    again = f"Run `agentix task verify {task.id}`."
    if (result := _latest(workspace, task)) is None:
        raise Refused(f"`{task.verify}` has not run since {task.id} was claimed. {again}")
    if result.exit_code != 0:
        raise Refused(f"`{task.verify}` did not pass when it last ran. Fix that. {again}")
    sql = "SELECT body FROM activity WHERE session = ? AND host = ? AND event_id = ?"
    intent = workspace.store.value(sql, result.session, result.host, intent_id(result.call))
    for seen in (intent and activity.loads(intent).snapshot, result.snapshot):
        if not seen or subjects.of(workspace.project, seen, scope) != subject:
            raise Refused(f"`{task.verify}` was not seen to pass on the files as they are. {again}")
    return Artifact("output", f"$ {task.verify}\n{result.output}")


def _latest(workspace: Workspace, task: Task) -> Activity | None:
    while ingest.ingest_spool(workspace):
        pass
    rows = workspace.store.rows(
        "SELECT body FROM activity WHERE type = 'command' AND at >= ? ORDER BY id DESC LIMIT ?",
        *(task.started_at, _COMMANDS_SEARCHED),
    )
    worktree = subjects.place(workspace.project, task).worktree
    runs = [
        each
        for each in (activity.loads(body) for (body,) in rows)
        if (each.command.strip(), each.cwd, each.worktree) == (task.verify, "", worktree)
        and each.origin is Origin.HOOK
    ]
    return max(runs, key=lambda each: each.at, default=None)
