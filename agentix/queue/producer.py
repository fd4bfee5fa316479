"""Putting jobs in. Call these inside the transaction that makes the jobs necessary."""

import json
import time
from collections.abc import Iterable, Sequence

from agentix.queue.job import AT_ONCE, OURS, WAITING, Kind, Priority
from agentix.store.connection import Store

Argument = str | int | float | bool | None

_INSERT = (
    "INSERT INTO job (kind, payload, priority, run_at, key, machine, created_at) "
    "VALUES (?, ?, ?, ?, ?, ?, ?)"
)
_COALESCE = (
    f"{_INSERT} ON CONFLICT (kind, key) WHERE key IS NOT NULL AND finished_at IS NULL "
    "DO UPDATE SET again = 1, payload = excluded.payload, priority = "
    "CASE WHEN excluded.priority > job.priority THEN excluded.priority ELSE job.priority END "
    "RETURNING id"
)


def enqueue(
    store: Store,
    kind: Kind,
    *arguments: Argument,
    priority: int = Priority.NORMAL,
    key: str | None = None,
    delay: float = 0,
) -> int:
    """The job's id.

    With a `key`, it joins the unfinished job that has the same one. If that job is running, it runs
    once more afterwards. So two jobs with one key never run at the same time.
    """
    machine = _route(store, kind)
    run_at = store.now() + delay if delay else AT_ONCE
    if machine and key is not None:
        key = f"{machine} {key}"
    job = kind.name, json.dumps(arguments), priority, run_at, key, machine, time.time()
    id: int = store.value(_COALESCE, *job)
    return id


def enqueue_many(
    store: Store,
    kind: Kind,
    arguments: Iterable[Sequence[Argument]],
    *,
    priority: int = Priority.NORMAL,
) -> None:
    same = priority, AT_ONCE, None, _route(store, kind), time.time()
    rows = ((kind.name, json.dumps(each), *same) for each in arguments)
    store.run_many(_INSERT, rows)


def room(store: Store, kind: Kind, *, capacity: int, priority: int) -> int:
    """How many more jobs fit. Less urgent jobs do not count, so they cannot crowd these out."""
    sql = f"SELECT count(*) FROM job WHERE kind = ? AND priority >= ? AND {WAITING} AND {OURS}"
    waiting: int = store.value(sql, kind.name, priority, store.machine)
    return max(capacity - waiting, 0)


def _route(store: Store, kind: Kind) -> str:
    machine = "" if kind.anywhere else store.machine
    store.announce_job(machine)
    return machine
