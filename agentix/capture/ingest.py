"""Storing activities, each with its job, in one transaction."""

import time
from collections.abc import Iterable

from agentix import activity, files, trouble
from agentix.activity import Activity
from agentix.capture import outbox, spool
from agentix.queue import producer
from agentix.queue.job import Kind, Priority
from agentix.store.connection import Store, marks
from agentix.workspace import Workspace

OBSERVE = Kind("observe", timeout=30, batch=512)

_FILES_PER_TRANSACTION = 500
_BYTES_PER_TRANSACTION = 16_000_000


def ingest(store: Store, activities: Iterable[Activity], *, priority: int) -> int:
    """Store redacted activities. Gives how many were new."""
    now, ids = time.time(), []
    with store.transaction():
        for each in activities:
            id = store.value(
                "INSERT INTO activity (host, session, event_id, type, worktree, at, received_at, "
                "body) VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING id",
                *(each.host, each.session, each.id, each.type, each.worktree, each.at, now),
                body(store, each._replace(blobs=()) if each.blobs else each),
            )
            if id is not None:
                ids.append((id,))
                if each.blobs:
                    store.run_many(
                        "INSERT INTO blob (id, text, used_at) VALUES (?, ?, ?) "
                        "ON CONFLICT (id) DO UPDATE SET used_at = excluded.used_at",
                        [
                            (blob.id, store.private(blob.text, None, key=blob.id), now)
                            for blob in each.blobs
                        ],
                    )
        producer.enqueue_many(store, OBSERVE, ids, priority=priority)
    return len(ids)


def body(store: Store, each: Activity) -> str:
    """What to store. Teammates see that it happened, and nothing of what was said or printed."""
    if not store.machine:
        return activity.dumps(each)
    outline = Activity(*each[:7], tool=each.tool, exit_code=each.exit_code, private=True)
    return store.private(activity.dumps(each), activity.dumps(outline))


def ingest_spool(workspace: Workspace) -> int:
    """Take in some of the spool, as far as the queue has room. Gives the number of files.

    A file is deleted only after its commit. One that is read twice, after a crash or by two
    processes, adds nothing the second time.
    """
    project, store = workspace.project, workspace.store
    if store.machine:
        outbox.send(store)
    paths = spool.waiting(project, _FILES_PER_TRANSACTION)
    if not paths:
        return 0
    capacity = workspace.settings.queue.capacity
    room = producer.room(store, OBSERVE, capacity=capacity, priority=Priority.LIVE)
    taken, activities, size = [], [], 0
    for path in sorted(paths)[:room]:
        taken.append(path)
        try:
            activities += spool.read(path)
        except (ValueError, TypeError, KeyError, RecursionError, OSError) as error:
            place = spool.set_aside(project, path)
            message = f"An event could not be read ({type(error).__name__}). It is kept in {place}."
            trouble.record(project, "unreadable", message)
        if (size := size + files.size(path)) > _BYTES_PER_TRANSACTION:
            break
    if activities:
        ingest(store, activities, priority=Priority.LIVE)
    spool.remove(project, taken)
    return len(taken)


def is_stored(store: Store, each: Activity) -> bool:
    sql = "SELECT 1 FROM activity WHERE session = ? AND host = ? AND event_id = ?"
    return store.value(sql, each.session, each.host, each.id) is not None


def stored(store: Store, ids: list[int]) -> dict[int, Activity]:
    rows = store.rows(f"SELECT id, body FROM activity WHERE id IN ({marks(ids)})", *ids)
    return {id: activity.loads(body) for id, body in rows}
