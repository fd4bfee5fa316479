"""Looking at jobs."""

import json
from typing import Any, NamedTuple

from agentix.errors import BadInput
from agentix.queue.job import STOPPED, WAITING, State
from agentix.results import Page
from agentix.store.connection import Store
from agentix.store.models.queue import Attempt, Job
from agentix.store.orm import SQL, fn

_INDEXED = {
    State.PENDING: WAITING,
    State.RETRY: WAITING,
    State.RUNNING: "state = 'running'",
    State.DEAD: STOPPED,
    State.CANCELLED: STOPPED,
}


class Filter(NamedTuple):
    """Jobs that match every part that is given."""

    ids: tuple[int, ...] = ()
    state: State | None = None
    kind: str | None = None
    error: str | None = None  # Text in any attempt's error.

    def condition(self) -> Any:
        condition = Job.id.in_(self.ids) if self.ids else SQL("1 = 1")
        if self.state:
            condition &= (Job.state == self.state) & SQL(_INDEXED.get(self.state, "1 = 1"))
        if self.kind:
            condition &= Job.kind == self.kind
        if self.error:
            failed = Attempt.select(Attempt.job_id).where(Attempt.error.contains(self.error))
            condition &= Job.id.in_(failed)
        return condition


class ListedJob(NamedTuple):
    id: int
    kind: str
    state: State
    priority: int
    attempts: int
    created_at: float
    due_at: float | None
    error: str | None


class AttemptRecord(NamedTuple):
    number: int
    worker: str
    token: int
    started_at: float
    finished_at: float | None
    error: str | None
    traceback: str | None


class JobDetail(NamedTuple):
    id: int
    kind: str
    state: State
    priority: int
    key: str | None
    payload: Any
    manual_retries: int
    created_at: float
    due_at: float | None
    finished_at: float | None
    produced: str | None
    attempts: list[AttemptRecord]


def list_jobs(store: Store, filter: Filter, *, limit: int, offset: int = 0) -> Page[ListedJob]:
    """Newest first."""
    last_error = (
        Attempt.select(Attempt.error)
        .where(Attempt.job_id == Job.id)
        .order_by(Attempt.id.desc())
        .limit(1)
    )
    columns = (Job.id, Job.kind, Job.state, Job.priority, Job.attempts, Job.created_at, Job.run_at)
    query = Job.select(*columns, last_error).where(filter.condition())
    rows = store.select(query.order_by(Job.id.desc()).limit(limit).offset(offset))
    [(total,)] = store.select(Job.select(fn.count(Job.id)).where(filter.condition()))
    items = [
        ListedJob(id, kind, State(state), priority, attempts, created, _due(state, run_at), error)
        for id, kind, state, priority, attempts, created, run_at, error in rows
    ]
    return Page(items, total, offset)


def show_job(store: Store, id: int) -> JobDetail:
    rows = store.select(Job.select().where(Job.id == id))
    if not rows:
        raise BadInput(f"There is no job {id}. `agentix queue list` shows the jobs that are kept.")
    job = Job(**dict(zip(Job._meta.sorted_field_names, rows[0], strict=True)))
    query = Attempt.select(*(getattr(Attempt, name) for name in AttemptRecord._fields))
    failed = store.select(query.where(Attempt.job_id == id).order_by(Attempt.id))
    attempts = list(map(AttemptRecord._make, failed))
    if job.attempts > (attempts[-1].number if attempts else 0):
        last = (job.attempts, job.worker, job.token, job.started_at, job.finished_at, None, None)
        attempts.append(AttemptRecord(*last))
    return JobDetail(
        id,
        job.kind,
        State(job.state),
        job.priority,
        job.key,
        _decoded(job.payload),
        job.manual_retries,
        job.created_at,
        _due(job.state, job.run_at),
        job.finished_at,
        job.produced,
        attempts,
    )


def _due(state: str, run_at: float) -> float | None:
    return run_at if state in (State.PENDING, State.RETRY) and run_at > 0 else None


def _decoded(payload: str) -> Any:
    try:
        return json.loads(payload)
    except ValueError:
        return payload  # Shown as it is: this is why the job died.
