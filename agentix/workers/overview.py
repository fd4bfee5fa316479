"""The whole pipeline at a glance: spool, queue and service."""

from typing import NamedTuple

from agentix import files, trouble
from agentix.capture import spool
from agentix.queue import statistics
from agentix.queue.statistics import Counts, HeldLease, KindStatistics, Latency
from agentix.workers import presence
from agentix.workers.presence import Process
from agentix.workspace import Workspace


class Overview(NamedTuple):
    counts: Counts
    kinds: list[KindStatistics]
    paused: list[str]
    spooled: int
    refused: int  # Events that hooks could not spool, lately.
    unreadable: int
    oldest_age_seconds: float | None
    jobs_per_second: float
    latency_seconds: Latency | None
    workers: list[Process]
    leases: list[HeldLease]


def overview(workspace: Workspace) -> Overview:
    project, store = workspace.project, workspace.store
    with store.reading():
        kinds = statistics.by_kind(store)
        return Overview(
            statistics.total(kinds),
            kinds,
            statistics.paused(store),
            spool.depth(project),
            sum(each.times for each in trouble.recorded(project) if each.kind == "capture"),
            len(files.names(project.path("unreadable"))),
            statistics.oldest_age(store),
            statistics.throughput(store),
            statistics.latency(store),
            [each for each in presence.find(project).processes if each.role.startswith("worker")],
            statistics.held_leases(store),
        )
