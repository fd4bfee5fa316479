"""Working the spool and the queue off in this process."""

import threading
import time
from collections.abc import Callable, Collection
from typing import NamedTuple

from agentix import log
from agentix.capture import spool
from agentix.capture.ingest import ingest_spool
from agentix.queue import statistics
from agentix.queue.job import State
from agentix.queue.statistics import Counts
from agentix.queue.storage import LeasedHuey
from agentix.queue.worker import BatchWorker, machine_name, owner_name
from agentix.workers import follower, presence, tasks
from agentix.workspace import Workspace


class Drained(NamedTuple):
    processed: int  # Attempts made by this process.
    spooled: int
    counts: Counts
    paused: list[str]


def drain(
    workspace: Workspace,
    progress: Callable[[int], None] = lambda _: None,
    *,
    only: Collection[str] | None = None,
    declare: Callable[[LeasedHuey], None] = tasks.declare,
) -> Drained:
    """Until nothing is spooled, due or running. It shares the work with a service, if one runs.

    With `only`, jobs of other kinds are left waiting.
    """
    project = workspace.project
    log.configure(project, workspace.redactor.text)
    huey = LeasedHuey(workspace, declare)
    worker = BatchWorker(huey, threading.Event())
    worker.begin(
        owner_name(project, "drain"),
        [k for k in huey.kinds.values() if only is None or k.name in only],
    )
    processed = 0
    try:
        follower.catch_up(workspace)
        while True:
            spooled = ingest_spool(workspace)
            if worker.work():
                processed += len(huey.storage.outcomes)
                progress(len(huey.storage.outcomes))
            elif not spooled:
                if not huey.storage.claims.busy(worker.kinds):
                    break
                if not presence.find(project).running:
                    _take_back_from_the_dead(huey)
                time.sleep(0.01)
    finally:
        worker.shutdown()
    counts = statistics.total(statistics.by_kind(workspace.store))
    return Drained(processed, spool.depth(project), counts, statistics.paused(workspace.store))


def waiting(workspace: Workspace) -> int:
    counts = statistics.total(statistics.by_kind(workspace.store))
    return spool.depth(workspace.project) + counts[State.PENDING] + counts[State.RETRY]


def _take_back_from_the_dead(huey: LeasedHuey) -> None:
    import psutil

    for lease in statistics.held_leases(huey.workspace.store):
        machine, _, pid = lease.worker.rsplit("/", 2) if lease.worker.count("/") > 1 else ("",) * 3
        if machine == machine_name(huey.workspace.project) and not psutil.pid_exists(int(pid)):
            huey.storage.claims.take_back_from(lease.worker)
