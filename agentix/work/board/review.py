"""Handing a task in, and accepting it."""

import json
import time

from agentix.errors import BadInput, Refused
from agentix.store.connection import Store
from agentix.work.board import citations, moves, notes, reading
from agentix.work.board.model import Moved, NoteKind, State, Task
from agentix.work.leases import tenures
from agentix.work.tier import Tier
from agentix.workspace import Workspace

GATES = "gates"


def submit(
    workspace: Workspace, id: str, token: int, *, report: str = "", revision: int | None = None
) -> Moved:
    """Ends the claim. If the task has a verify command, it must have passed on these files."""
    from agentix.memory import holds
    from agentix.work.board import proof

    store = workspace.store
    task, scope, subject = _handed_in(workspace, id, token, revision)
    output = proof.require(workspace, task, scope, subject) if task.verify else None
    with store.transaction():
        task = _to_review(store, task, token, scope, subject)
        if output or report.strip():
            evidence = holds.keep(store, output) if output else ""
            text = report.strip() or f"`{task.verify}` passed."
            notes.add(workspace, id, NoteKind.REPORT, text, by=task.owner, evidence=evidence)
    tenures.reset_horizon(workspace)
    return Moved(task, [])


def close_by_gates(
    workspace: Workspace, id: str, token: int, passed: str, *, evidence: str = ""
) -> Moved:
    """The gates have passed on the subject `passed`. That finishes any task but a HIGH one."""
    store = workspace.store
    task, scope, subject = _handed_in(workspace, id, token, None, passed)
    with store.transaction():
        task = _to_review(store, task, token, scope, subject)
        notes.add(workspace, id, NoteKind.REPORT, "The gates passed.", by=GATES, evidence=evidence)
        return Moved(task, []) if task.tier is Tier.HIGH else _finish(store, task, GATES, subject)


def approve(
    workspace: Workspace,
    id: str,
    reviewer: str,
    *,
    finding: str = "",
    subject: str = "",
    revision: int | None = None,
) -> Moved:
    """`subject` names the files that were reviewed, if they are not those that were handed in."""
    from agentix.work.board import proof, subjects

    store, reviewer = workspace.store, tenures.person_or_agent(workspace, reviewer)
    task = moves.expect(store, id, (State.IN_REVIEW,), revision)
    if why := objection(store, task, reviewer):
        raise Refused(why)
    if task.tier is Tier.HIGH and not finding.strip():
        raise BadInput(f"{id} is HIGH, so its approval must say what was checked. Add a note.")
    present = subjects.present(subjects.place(workspace.project, task.worktree), task.scope)
    if present != (subject or task.subject):
        raise Refused(
            f"The files of {id} are no longer those that were {'named' if subject else 'handed in'}"
            f". Review them as they are now, then approve with --subject {present}"
        )
    if task.verify and present != task.subject:
        proof.require(workspace, task, task.scope, present)
    with store.transaction():
        task = moves.expect(store, id, (State.IN_REVIEW,), task.revision)
        if finding.strip():
            notes.add(workspace, id, NoteKind.DECISION, finding, by=reviewer)
        return _finish(store, task, reviewer, present)


def reject(
    workspace: Workspace, id: str, reviewer: str, correction: str, *, revision: int | None = None
) -> Moved:
    store, reviewer = workspace.store, tenures.person_or_agent(workspace, reviewer)
    with store.transaction():
        moves.expect(store, id, (State.IN_REVIEW,), revision)
        notes.add(workspace, id, NoteKind.CORRECTION, correction, by=reviewer)
        return Moved(reading.get(store, id), [])


def objection(store: Store, task: Task, reviewer: str) -> str:
    """Why this name cannot approve the task, if it cannot."""
    if reviewer.casefold() == task.owner.casefold():
        return f"{reviewer} implemented {task.id}, so somebody else must approve it."
    if reviewer.casefold() == GATES:
        return f"`{GATES}` is the name under which agentix itself closes a task."
    if task.tier is Tier.HIGH:
        parts = store.rows("SELECT id FROM task WHERE parent_id = ?", task.id)
        ids = (task.id, *(id for (id,) in parts))
        holders = {owner.casefold() for id in ids for _, owner, _ in reading.claims(store, id)}
        if reviewer.casefold() in holders:
            return f"{task.id} is HIGH and needs a reviewer who never worked on it. {reviewer} did."
    return ""


def _handed_in(
    workspace: Workspace, id: str, token: int, revision: int | None, passed: str = ""
) -> tuple[Task, list[str], str]:
    """Git is read before the write lock is taken."""
    from agentix.capture import snapshot
    from agentix.work.board import subjects

    task, tenure = moves.held(workspace.store, id, token, revision)
    if notes.has_news(workspace.store, id, token):
        raise Refused(
            f"{id} has a correction that you have not read. `agentix task renew --token {token}` "
            "gives it."
        )
    present = snapshot.take(there := subjects.place(workspace.project, task.worktree))
    if passed and passed != present.subject:  # A worker got to it late.
        return task, [], passed
    scope = sorted({*task.scope, *tenure.paths})
    return task, scope, subjects.of(there, present, scope)


def _to_review(store: Store, seen: Task, token: int, scope: list[str], subject: str) -> Task:
    task, _ = moves.held(store, seen.id, token, seen.revision)
    notes.answer(store, task.id)
    columns = {"scope": json.dumps(scope), "subject": subject, "reason": ""}
    return moves.move(store, task, State.IN_REVIEW, "submit", task.owner, **columns)


def _finish(store: Store, task: Task, reviewer: str, subject: str) -> Moved:
    columns = {"reviewer": reviewer, "subject": subject, "finished_at": time.time()}
    task = moves.move(store, task, State.DONE, "approve", reviewer, **columns)
    citations.update(store, task)
    return Moved(task, moves.settle_dependants(store, task.id, reviewer))
