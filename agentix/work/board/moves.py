"""The one way in which a task's row changes. Everything here runs in the caller's transaction."""

import time
from collections.abc import Collection

from agentix.errors import Refused
from agentix.store.connection import Store
from agentix.work.board import reading
from agentix.work.board.model import State, Task
from agentix.work.leases import tenures

UNFINISHED = tuple(state for state in State if state is not State.DONE)
WAITING = (State.BACKLOG, State.READY)


def expect(store: Store, id: str, states: Collection[State], revision: int | None) -> Task:
    """The task, if it is as the caller believes."""
    task = reading.get(store, id)
    if task.archived:
        raise Refused(f"{id} is archived. `agentix task retry {id}` brings it back.")
    if revision is not None and revision != task.revision:
        raise Refused(
            f"{id} has changed: it is at revision {task.revision}, not {revision}. "
            f"Read it again with `agentix task show {id}`."
        )
    if task.state not in states:
        wanted = " or ".join(map(_words, states))
        raise Refused(f"{id} is {standing(task)}, and this needs it {wanted}.")
    return task


def held(store: Store, id: str, token: int, revision: int | None) -> tuple[Task, tenures.Tenure]:
    """The task, if this token holds it."""
    reading.get(store, id)
    if (tenure := tenures.current(store, token)).task != id:
        raise Refused(f"Token {token} does not hold {id}. Nothing has changed.")
    return expect(store, id, (State.IN_PROGRESS,), revision), tenure


def standing(task: Task) -> str:
    if task.state is State.IN_PROGRESS:
        return f"held by {task.owner}"
    if task.state is State.BACKLOG:
        return f"waiting for {', '.join(task.waits_for)}" if task.waits_for else "parked"
    if task.state is State.BLOCKED:
        return f"blocked ({task.reason})"
    return _words(task.state)


def move(store: Store, task: Task, to: State, action: str, by: str, **columns: object) -> Task:
    """A task that leaves `in_progress` loses its claim and its paths."""
    now = time.time()
    if task.state is State.IN_PROGRESS and to is not State.IN_PROGRESS:
        tenures.end(store, store.value("SELECT token FROM task WHERE id = ?", task.id))
        columns |= {"token": None, "worked": task.worked_seconds}
    columns |= {"state": to, "updated_at": now}
    assigned = ", ".join(f"{name} = ?" for name in columns)
    sql = f"UPDATE task SET {assigned}, revision = revision + 1 WHERE id = ?"
    store.run(sql, *columns.values(), task.id)
    log(store, task.id, action, by, to, columns.get("token"))
    return reading.get(store, task.id)


def log(store: Store, id: str, action: str, by: str, state: State, token: object = None) -> None:
    store.run(
        "INSERT INTO task_event (task_id, action, actor, state, token, at) "
        "VALUES (?, ?, ?, ?, ?, ?)",
        *(id, action, by, state, token, time.time()),
    )


def waiting_state(task: Task) -> State:
    """Where a task belongs while nobody works on it."""
    return State.BACKLOG if task.parked or task.waits_for else State.READY


def settle_dependants(store: Store, id: str, by: str) -> list[str]:
    """After a task was finished or opened again. Gives those that are ready now."""
    unlocked = []
    for each in reading.dependants(store, id):
        task = reading.get(store, each)
        if task.state in WAITING and (to := waiting_state(task)) is not task.state:
            move(store, task, to, "unlock" if to is State.READY else "lock", by)
            unlocked += [each] * (to is State.READY and not task.archived)
    return unlocked


def _words(state: State) -> str:
    return "in the backlog" if state is State.BACKLOG else state.replace("_", " ")
