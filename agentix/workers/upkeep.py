"""Periodic work that keeps the state folder bounded. Each step is safe to do twice."""

import time
from collections.abc import Iterable

from agentix import log, trouble
from agentix.capture import spool
from agentix.memory import retention
from agentix.queue import control, producer, statistics
from agentix.queue.job import Effect, Kind, Priority, Task
from agentix.store import backup, space
from agentix.store.connection import Store
from agentix.workspace import Workspace

_DAY = 86400
_TROUBLE_DAYS = 3


def expire(workspace: Workspace) -> Effect | None:
    project, store, keep = workspace.project, workspace.store, workspace.settings.retention
    if workspace.settings_error:
        return lambda _: "nothing deleted: the broken config may ask to keep more"
    now = time.time()
    jobs = control.prune(store, before=now - keep.job_days * _DAY).pruned
    activities = retention.prune_activities(store, before=now - keep.activity_days * _DAY)
    evidence = retention.prune_evidence(store, before=now - keep.evidence_days * _DAY)
    backup.prune(project, keep.backups)
    spool.sweep(project, before=now - 3600)
    trouble.clear(project, before=now - _TROUBLE_DAYS * _DAY)
    return lambda _: f"deleted {jobs} jobs, {activities} activities, {evidence} pieces of evidence"


def reclaim_space(workspace: Workspace) -> Effect:
    freed = space.reclaim(workspace.store)
    return lambda _: f"{freed:,} bytes given back"


def rotate_logs(workspace: Workspace) -> Effect | None:
    return (lambda _: "log rotated") if log.rotate(workspace.project) else None


TASKS = (
    Task(Kind("expire", timeout=1800, long=True), expire, 60),
    Task(Kind("reclaim_space", timeout=1800, long=True), reclaim_space, 15),
    Task(Kind("rotate_logs", long=True), rotate_logs, 15),
)


def enqueue_overdue(store: Store, tasks: Iterable[Task]) -> None:
    """A service that never lives to see a periodic task's minute still runs the task."""
    last = {each.kind: each.last_done_at or 0 for each in statistics.by_kind(store)}
    for kind, _, minutes in tasks:
        if minutes and abs(time.time() - last.get(kind.name, 0)) > minutes * 60:
            with store.transaction():
                producer.enqueue(store, kind, priority=Priority.BULK, key="[]")
