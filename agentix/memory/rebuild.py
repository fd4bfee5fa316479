"""Applying today's learning rules to the stored activities.

Ids follow from content, and rulings and trials are kept apart from occurrences, so they all stay.
Where retention has removed some activities, what their neighbours taught is left as it is.
"""

from typing import NamedTuple

from agentix.capture import ingest
from agentix.memory import jobs, knowledge, retention
from agentix.memory.learning import PRUNED_THROUGH
from agentix.queue import producer
from agentix.queue.job import Effect, Kind, Priority
from agentix.store import meta
from agentix.store.connection import Store
from agentix.workspace import Workspace

REBUILD = Kind("rebuild", timeout=600, long=True)

_ACTIVITIES_PER_JOB = 200
# Reads teach nothing, and many of them share one observation. Teammates replay their own.
_REPLAYED = "FROM activity WHERE id > ? AND id <= ? AND type <> 'read' AND worktree LIKE ?"


class Plan(NamedTuple):
    activities: int
    before: dict[str, int]  # A digest of each node's text.


class Rebuilt(NamedTuple):
    activities: int
    added: int
    changed: int
    removed: int
    unchanged: int


def start(workspace: Workspace) -> Plan:
    """Queue the work. `outcome` tells what it did once the queue is drained."""
    store = workspace.store
    span = meta.get(store, PRUNED_THROUGH), store.value("SELECT max(id) FROM activity") or 0
    plan = Plan(
        store.value(f"SELECT count(*) {_REPLAYED}", *span, store.own_worktrees), _digests(store)
    )
    with store.transaction():
        producer.enqueue(store, REBUILD, *span, priority=Priority.BULK)
    return plan


def outcome(workspace: Workspace, plan: Plan) -> Rebuilt:
    before, after = plan.before, _digests(workspace.store)
    kept = before.keys() & after.keys()
    changed = sum(before[id] != after[id] for id in kept)
    added, removed = len(after) - len(kept), len(before) - len(kept)
    return Rebuilt(plan.activities, added, changed, removed, len(kept) - changed)


def replay(workspace: Workspace, after: int, through: int) -> Effect:
    """The job. Each activity's old reading gives way to its new one in one transaction."""
    store = workspace.store
    sql = f"SELECT id {_REPLAYED} ORDER BY id LIMIT ?"
    ids = [
        id for (id,) in store.rows(sql, after, through, store.own_worktrees, _ACTIVITIES_PER_JOB)
    ]
    readings = {
        id: [reader(workspace, id, activity) for reader in jobs.READERS.get(activity.type, ())]
        for id, activity in sorted(ingest.stored(store, ids).items())
    }

    def write(store: Store) -> str:
        awaited = retention.awaited(store)  # Their own jobs will read them.
        for id, effects in readings.items():
            if id not in awaited and not knowledge.is_emptied(store, id):
                _read_again(store, id, effects)
        if len(ids) == _ACTIVITIES_PER_JOB:
            producer.enqueue(store, REBUILD, ids[-1], through, priority=Priority.BULK)
        return f"{len(ids)} activities read again"

    return write


def _read_again(store: Store, id: int, effects: list[Effect | None]) -> None:
    store.run("DELETE FROM observation WHERE activity_id = ?", id)
    _take_back(store, f"said:{id}")
    for effect in filter(None, effects):
        effect(store)
    # What an observed check taught is judged by the learning job that it has just queued.
    if not store.value("SELECT 1 FROM observation WHERE activity_id = ?", id):
        _take_back(store, f"check:{id}")


def _take_back(store: Store, source: str) -> None:
    older = "SELECT 1 FROM citation WHERE node_id = occurrence.node_id AND activity_id <= ?"
    sql = f"SELECT node_id FROM occurrence WHERE source = ? AND NOT EXISTS ({older})"
    for (node_id,) in store.rows(sql, source, meta.get(store, PRUNED_THROUGH)):
        knowledge.retract(store, node_id, source)


def _digests(store: Store) -> dict[str, int]:
    return {id: hash(text) for id, text in store.rows("SELECT id, text FROM node")}
