"""Notes on a task, through which agents on different hosts talk."""

import time

from agentix.store.connection import Store
from agentix.work.board import citations, moves, reading, texts
from agentix.work.board.model import Note, NoteKind, State
from agentix.workspace import Workspace

_MAX_CORRECTIONS = 1000


def add(
    workspace: Workspace,
    id: str,
    kind: NoteKind,
    text: str,
    *,
    by: str = "",
    evidence: str = "",
    revision: int | None = None,
) -> Note:
    """A correction sends back a task that is in review or done, and locks its dependants again."""
    store, by = workspace.store, texts.actor(workspace, by)
    text, corrects = texts.required(workspace, "note", text), kind is NoteKind.CORRECTION
    with store.transaction():
        task = moves.expect(store, id, tuple(State), revision)
        evidence = evidence and citations.resolve(store, evidence)
        store.run(
            "INSERT INTO task_note (task_id, kind, author, text, evidence_id, pending, at) "
            "VALUES (?, ?, ?, ?, ?, ?, ?)",
            *(id, kind, by, text, evidence, int(corrects), time.time()),
        )
        if corrects and task.state in (State.IN_REVIEW, State.DONE):
            to = moves.waiting_state(task)
            task = moves.move(
                store, task, to, "send back", by, subject="", reviewer="", finished_at=None
            )
            moves.settle_dependants(store, id, by)
        elif corrects:
            moves.move(store, task, task.state, "correct", by)
        if corrects or evidence:
            citations.update(store, task)
        return reading.notes(store, id, limit=1)[0]


def deliver(store: Store, id: str, token: int) -> list[Note]:
    """The corrections that wait for an answer, which this claim's holder now knows."""
    store.run("UPDATE task_note SET told_token = ? WHERE task_id = ? AND pending = 1", token, id)
    return reading.notes(store, id, limit=_MAX_CORRECTIONS, pending=True)


def has_news(store: Store, id: str, token: int) -> bool:
    """Whether a correction has come that this claim's holder has not been given."""
    sql = (
        "SELECT 1 FROM task_note WHERE task_id = ? AND pending = 1 AND coalesce(told_token, 0) <> ?"
    )
    return store.value(sql, id, token) is not None


def answer(store: Store, id: str) -> None:
    store.run("UPDATE task_note SET pending = 0 WHERE task_id = ? AND pending = 1", id)
