"""Deleting old activities and evidence that nothing cites or holds."""

import json
from collections.abc import Callable

from agentix.capture.ingest import OBSERVE
from agentix.memory import holds
from agentix.memory.learning import PRUNED_THROUGH
from agentix.queue.job import STOPPED, WAITING
from agentix.store import meta
from agentix.store.connection import Store, marks

_CHUNK = 2000
_CITING = ("citation", "hold")
_CITED_ACTIVITIES = [f"SELECT 1 FROM {t} WHERE activity_id = activity.id" for t in _CITING]
_CITED_EVIDENCE = [f"SELECT 1 FROM {t} WHERE evidence_id = evidence.id" for t in _CITING]


def prune_activities(store: Store, *, before: float) -> int:
    """With their observations, and the file versions that no later activity has named."""
    holds.drop_lapsed(store)
    unlearned = "SELECT 1 FROM observation WHERE activity_id = activity.id AND learned = 0"
    old = f"received_at < ? AND {_none_of(*_CITED_ACTIVITIES, unlearned)}"
    needed = awaited(store)

    def delete(ids: list[int]) -> int:
        ids = [id for id in ids if id not in needed]
        store.run(f"DELETE FROM observation WHERE activity_id IN ({marks(ids)})", *ids)
        meta.put(store, PRUNED_THROUGH, max([meta.get(store, PRUNED_THROUGH), *ids]))
        return store.run(f"DELETE FROM activity WHERE id IN ({marks(ids)})", *ids)

    pruned = _in_chunks(store, "activity", old, before, delete)
    oldest_awaited = store.value(
        "SELECT received_at FROM activity WHERE id = ?", min(needed, default=0)
    )
    if _in_chunks(store, "blob", "used_at < ?", min(before, oldest_awaited or before)):
        # Cited activities stay, but nothing can be learned from them again without their files.
        last = store.value("SELECT max(id) FROM activity WHERE received_at < ?", before) or 0
        with store.transaction():
            meta.put(store, PRUNED_THROUGH, max(meta.get(store, PRUNED_THROUGH), last))
    return pruned


def prune_evidence(store: Store, *, before: float) -> int:
    holds.drop_lapsed(store)
    return _in_chunks(store, "evidence", f"used_at < ? AND {_none_of(*_CITED_EVIDENCE)}", before)


def _none_of(*queries: str) -> str:
    return " AND ".join(f"NOT EXISTS ({query})" for query in queries)


def awaited(store: Store) -> set[int]:
    """Activities whose job is unfinished, or a dead letter that may be retried."""
    payloads = (
        payload
        for condition in (WAITING, "state = 'running'", f"{STOPPED} AND state = 'dead'")
        for (payload,) in store.rows(
            f"SELECT payload FROM job WHERE kind = ? AND {condition}", OBSERVE.name
        )
    )
    return {json.loads(payload)[0] for payload in payloads if payload[1:-1].isdigit()}


def _in_chunks(
    store: Store,
    table: str,
    condition: str,
    before: float,
    delete: Callable[[list[int]], int] | None = None,
) -> int:
    """Find rows without the write lock, then check and delete a few at a time with it."""
    found = [id for (id,) in store.rows(f"SELECT id FROM {table} WHERE {condition}", before)]
    deleted = 0
    for start in range(0, len(found), _CHUNK):
        ids = found[start : start + _CHUNK]
        still = f"FROM {table} WHERE {condition} AND id IN ({marks(ids)})"
        with store.transaction():
            if delete:
                deleted += delete([id for (id,) in store.rows(f"SELECT id {still}", before, *ids)])
            else:
                deleted += store.run(f"DELETE {still}", before, *ids)
    return deleted
