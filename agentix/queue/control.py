"""What an operator can do to jobs."""

import time
from typing import NamedTuple

from agentix.errors import BadInput, Status
from agentix.queue import statistics
from agentix.queue.claims import ALL_KINDS
from agentix.queue.inspection import Filter
from agentix.queue.job import FIRST_AND_ALONE, State
from agentix.store.connection import Store, marks
from agentix.store.models.queue import Job
from agentix.store.orm import ModelDelete, fn

MAX_MANUAL_RETRIES = 3
_PRUNE_CHUNK = 5000
_TICKS_KEPT_SECONDS = 86400


class Retried(NamedTuple):
    status: Status
    retried: int
    refused: int
    message: str


class Cancelled(NamedTuple):
    status: Status
    cancelled: int


class Paused(NamedTuple):
    paused: list[str]


class Pruned(NamedTuple):
    pruned: int


def retry(store: Store, filter: Filter, *, force: bool = False) -> Retried:
    """Give dead or cancelled jobs a fresh set of attempts, and end the wait of those in backoff."""
    retriable = Job.state.in_([State.DEAD, State.CANCELLED, State.RETRY])
    query = Job.select(Job.id, Job.kind, Job.key, Job.manual_retries)
    with store.transaction():
        _require_ids(store, filter)
        jobs = store.select(query.where(filter.condition() & retriable))
        allowed = [job for job in jobs if force or job[3] < MAX_MANUAL_RETRIES]
        for id, kind, key, _ in allowed:
            _revive(store, id, kind, key)
    if refused := len(jobs) - len(allowed):
        message = (
            f"{refused} retried {MAX_MANUAL_RETRIES} times already. Fix the cause, or pass --force."
        )
        return Retried(Status.REFUSED, len(allowed), refused, message)
    if not jobs:
        return Retried(Status.NO_RESULTS, 0, 0, "No dead, cancelled or failing job matches.")
    return Retried(Status.OK, len(allowed), 0, "")


def cancel(store: Store, filter: Filter) -> Cancelled:
    """A running job's handler goes on, but its writes are refused."""
    unfinished = Job.state.in_([State.PENDING, State.RETRY, State.RUNNING, State.DEAD])
    change = Job.update(state=State.CANCELLED, finished_at=time.time())
    with store.transaction():
        _require_ids(store, filter)
        count = store.execute(change.where(filter.condition() & unfinished))
    return Cancelled(Status.OK if count else Status.NO_RESULTS, count)


def pause(store: Store, kinds: tuple[str, ...] = ()) -> Paused:
    """Stop claims of some kinds, or of all. Jobs are still enqueued, and running ones finish."""
    with store.transaction():
        store.run_many(
            "INSERT INTO queue_kind (kind, paused) VALUES (?, 1) "
            "ON CONFLICT (kind) DO UPDATE SET paused = 1",
            [(kind,) for kind in kinds or (ALL_KINDS,)],
        )
    return Paused(statistics.paused(store))


def resume(store: Store, kinds: tuple[str, ...] = ()) -> Paused:
    if kinds and ALL_KINDS in statistics.paused(store):
        raise BadInput("The whole queue is paused. Run `agentix queue resume` without --kind.")
    with store.transaction():
        where = f"WHERE kind IN ({marks(kinds)})" if kinds else ""
        store.run(f"UPDATE queue_kind SET paused = 0 {where}", *kinds)
    return Paused(statistics.paused(store))


def prune(store: Store, *, before: float, dead: bool = False) -> Pruned:
    """Delete jobs that finished before a time, in short transactions."""
    states = [State.DONE, State.CANCELLED, *([State.DEAD] if dead else [])]
    old = Job.select(Job.id).where(Job.state.in_(states) & (Job.finished_at <= before))
    pruned = last = 0
    while ids := [
        id for (id,) in store.select(old.where(Job.id > last).order_by(Job.id).limit(_PRUNE_CHUNK))
    ]:
        last = ids[-1]
        with store.transaction():
            # Chosen again under the lock, as a job may have been retried meanwhile.
            chunk = Job.id.in_(old.where(Job.id.between(ids[0], last)))
            done = Job.select(fn.count(Job.id), Job.kind).where(chunk & (Job.state == State.DONE))
            sql = "UPDATE queue_kind SET pruned = pruned + ? WHERE kind = ?"
            store.run_many(sql, store.select(done.group_by(Job.kind)))
            pruned += store.execute(ModelDelete(Job).where(chunk))
            store.run(
                "DELETE FROM attempt WHERE job_id BETWEEN ? AND ? "
                "AND NOT EXISTS (SELECT 1 FROM job WHERE job.id = attempt.job_id)",
                ids[0],
                last,
            )
    with store.transaction():
        store.run("DELETE FROM queue_tick WHERE at < ?", time.time() - _TICKS_KEPT_SECONDS)
    return Pruned(pruned)


def _revive(store: Store, id: int, kind: str, key: str | None) -> None:
    twin = key is not None and store.value(
        "UPDATE job SET again = 1 WHERE kind = ? AND key = ? AND finished_at IS NULL AND id <> ? "
        "RETURNING id",
        kind,
        key,
        id,
    )
    if twin:
        sql = "UPDATE job SET state = 'cancelled', produced = ? WHERE id = ?"
        store.run(sql, f"joined job {twin}", id)
    else:
        store.run(
            "UPDATE job SET state = 'pending', run_at = ?, forgiven = attempts, finished_at = "
            "NULL, "
            "manual_retries = manual_retries + 1 WHERE id = ?",
            FIRST_AND_ALONE,
            id,
        )


def _require_ids(store: Store, filter: Filter) -> None:
    found = store.select(Job.select(Job.id).where(Job.id.in_(filter.ids)))
    if missing := sorted(set(filter.ids) - {id for (id,) in found}):
        raise BadInput(
            f"There is no job {missing[0]}. `agentix queue list` shows the jobs that are kept."
        )
