"""Keeping what an open task's notes cite from retention."""

from agentix.errors import BadInput
from agentix.store.connection import Store
from agentix.work.board.model import State, Task

_SHORTEST_PREFIX = 8


def resolve(store: Store, prefix: str) -> str:
    """The id of the evidence that starts like this."""
    found = []
    if len(prefix) >= _SHORTEST_PREFIX and prefix.isalnum():
        sql = "SELECT id FROM evidence WHERE id >= ? AND id < ? LIMIT 2"
        found = store.rows(sql, prefix.lower(), f"{prefix.lower()}g")
    if len(found) != 1:
        raise BadInput(
            f"{prefix!r} names no one piece of evidence. Give at least {_SHORTEST_PREFIX} "
            "characters of a receipt's id, or of one from `agentix memory evidence`."
        )
    return str(found[0][0])


def update(store: Store, task: Task) -> None:
    """After a note was added, or the task was finished, archived or opened again."""
    from agentix.memory import holds

    is_open = task.state is not State.DONE and not task.archived
    sql = "SELECT evidence_id FROM task_note WHERE task_id = ? AND evidence_id <> ''"
    cited = [id for (id,) in store.rows(sql, task.id)] if is_open else []
    holds.hold(store, f"task:{task.id}", evidence=cited)
