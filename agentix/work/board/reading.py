"""Reading the board."""

import json
import time
from collections import defaultdict
from typing import Any, NamedTuple

from agentix.errors import BadInput
from agentix.results import Page
from agentix.store.connection import Store, marks
from agentix.work.board.model import (
    MAIN_BOARD,
    Board,
    BoardState,
    Change,
    Detail,
    Note,
    NoteKind,
    State,
    Task,
)
from agentix.work.tier import Tier

_DERIVED = {"parent": "parent_id", "worked_seconds": "worked", "owner": "task.owner"}
_STORED = Task._fields[:-2]
_COLUMNS = ", ".join(_DERIVED.get(name, name) for name in _STORED)
_ACTIVE_FIRST = (
    "CASE state WHEN 'in_progress' THEN 0 WHEN 'in_review' THEN 1 WHEN 'blocked' THEN 2 "
    "WHEN 'ready' THEN 3 WHEN 'backlog' THEN 4 ELSE 5 END"
)
IN_TURN = "priority DESC, created_at, id"
_IDS_PER_QUERY = 500


class ModuleTime(NamedTuple):
    module: str
    tasks: int
    worked_seconds: float


def find(store: Store, id: str) -> Task | None:
    return next(iter(where(store, "id = ?", id)), None) if id.isprintable() else None


def get(store: Store, id: str) -> Task:
    if task := find(store, id):
        return task
    what = f"There is no task {id!r}" if id else "Give the task's id"
    raise BadInput(f"{what}. `agentix task list` shows them.")


def listed(
    store: Store,
    *,
    board: str | None = None,
    state: State | None = None,
    owner: str | None = None,
    archived: bool = False,
    limit: int,
    offset: int = 0,
) -> Page[Task]:
    """Those that are being worked on first, and done ones last."""
    if board is not None:
        board_state(store, board)
    wanted = {"archived": int(archived), "board": board, "state": state, "task.owner": owner}
    given = {column: value for column, value in wanted.items() if value is not None}
    condition = " AND ".join(f"{column} = ?" for column in given)
    with store.reading():
        total = store.value(f"SELECT count(*) FROM task WHERE {condition}", *given.values())
        paged = f"{condition} ORDER BY {_ACTIVE_FIRST}, {IN_TURN} LIMIT ? OFFSET ?"
        return Page(where(store, paged, *given.values(), limit, offset), total, offset)


def detail(store: Store, id: str, *, limit: int = 50) -> Detail:
    with store.reading():
        task, latest = get(store, id), notes(store, id, limit=limit)
        changes = store.rows(
            "SELECT action, actor, state, at FROM task_event WHERE task_id = ? "
            "ORDER BY id DESC LIMIT ?",
            *(id, limit),
        )
        total = sum(
            store.value(f"SELECT count(*) FROM {table} WHERE task_id = ?", id)
            for table in ("task_note", "task_event")
        )
        history = [Change(act, by, State(state), at) for act, by, state, at in reversed(changes)]
        left_out = total - len(latest) - len(history)
        return Detail(task, dependants(store, id), latest, history, left_out)


def notes(store: Store, id: str, *, limit: int, pending: bool | None = None) -> list[Note]:
    """The latest ones, oldest first."""
    only = "" if pending is None else f"AND pending = {int(pending)}"
    rows = store.rows(
        "SELECT id, kind, author, text, evidence_id, pending, at FROM task_note "
        f"WHERE task_id = ? {only} ORDER BY id DESC LIMIT ?",
        *(id, limit),
    )
    return [
        Note(number, id, NoteKind(kind), author, text, evidence, bool(is_pending), at)
        for number, kind, author, text, evidence, is_pending, at in reversed(rows)
    ]


def dependants(store: Store, id: str) -> list[str]:
    sql = "SELECT task_id FROM task_dependency WHERE needed_id = ? ORDER BY task_id"
    return [each for (each,) in store.rows(sql, id)]


def claims(store: Store, id: str) -> list[tuple[int, str, float]]:
    """The token, the owner and the time of every claim that a task has had."""
    sql = "SELECT token, actor, at FROM task_event WHERE task_id = ? AND token IS NOT NULL"
    return store.rows(sql, id)


def boards(store: Store) -> Page[Board]:
    found = {
        name: Board(name, BoardState(state), dict.fromkeys(State, 0))
        for name, state in store.rows("SELECT name, state FROM board ORDER BY name")
    }
    sql = "SELECT board, state, count(*) FROM task WHERE archived = 0 GROUP BY board, state"
    for name, state, count in store.rows(sql):
        if name in found:
            found[name].counts[state] = count
    return Page(list(found.values()), len(found))


def board_state(store: Store, name: str) -> BoardState:
    sql = "SELECT state FROM board WHERE name = ?"
    state = store.value(sql, name) if name.isprintable() else None
    if state is None and name != MAIN_BOARD:
        raise BadInput(f"There is no board {name!r}. `agentix task boards` lists them.")
    return BoardState(state or BoardState.OPEN)


def time_by_module(store: Store, *, limit: int) -> Page[ModuleTime]:
    """By top folder. A task's time is shared equally between those that it touched."""
    shares = defaultdict[str, list[float]](list)
    for paths, scope, worked in store.rows(
        "SELECT paths, scope, worked FROM task WHERE worked > 0"
    ):
        modules = {p.partition("/")[0] for p in json.loads(scope) or json.loads(paths)} or {"."}
        for module in modules:
            shares[module].append(worked / len(modules))
    found = [ModuleTime(module, len(times), sum(times)) for module, times in shares.items()]
    return Page(sorted(found, key=lambda each: -each.worked_seconds)[:limit], len(found))


def where(store: Store, condition: str, *values: object) -> list[Task]:
    rows = store.rows(
        f"SELECT {_COLUMNS}, acquired_at FROM task LEFT JOIN lease ON lease.token = task.token "
        f"WHERE {condition}",
        *values,
    )
    tasks = {row[0]: _task(row) for row in rows}
    ids = list(tasks)
    for start in range(0, len(ids), _IDS_PER_QUERY):
        some = ids[start : start + _IDS_PER_QUERY]
        for id, needed, state in store.rows(
            "SELECT task_id, needed_id, state FROM task_dependency JOIN task ON id = needed_id "
            f"WHERE task_id IN ({marks(some)}) ORDER BY needed_id",
            *some,
        ):
            tasks[id].after.append(needed)
            if state != State.DONE:
                tasks[id].waits_for.append(needed)
    return list(tasks.values())


def _task(row: tuple[Any, ...]) -> Task:
    *stored, claimed_at = row
    fields = dict(zip(_STORED, stored, strict=True))
    for name, read in _READ.items():
        fields[name] = read(fields[name])
    if claimed_at is not None:
        fields["worked_seconds"] += max(min(time.time(), fields["expires_at"]) - claimed_at, 0)
    return Task(**fields, after=[], waits_for=[])


_READ: dict[str, Any] = {
    "state": State,
    "tier": Tier,
    "paths": json.loads,
    "scope": json.loads,
    "parked": bool,
    "archived": bool,
}
