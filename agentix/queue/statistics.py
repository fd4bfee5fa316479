"""How the queue is doing. No figure here reads more than the unfinished and the latest jobs."""

import time
from typing import NamedTuple

from agentix.queue import leases
from agentix.queue.claims import ALL_KINDS, PURPOSE, TICK_SECONDS
from agentix.queue.job import STOPPED, WAITING, State
from agentix.store.connection import Store

Counts = dict[State, int]

_THROUGHPUT_SECONDS = 60
_LATENCY_SAMPLE = 1000
# A backlog is counted from its index alone, which does not tell `pending` from `retry`.
_COUNTS = " UNION ALL ".join(
    [
        f"SELECT kind, 'pending', count(*) FROM job WHERE {WAITING} GROUP BY kind",
        *(
            f"SELECT kind, state, count(*) FROM job WHERE {condition} GROUP BY kind, state"
            for condition in ("state = 'retry'", "state = 'running'", STOPPED)
        ),
    ]
)


class KindStatistics(NamedTuple):
    kind: str
    counts: Counts
    paused: bool
    completed_total: int
    failed_attempts_total: int
    last_done_at: float | None


class Latency(NamedTuple):
    """Seconds from enqueueing to completion, over the latest finished jobs."""

    p50: float
    p90: float
    p99: float


class HeldLease(NamedTuple):
    worker: str
    token: int
    kind: str | None
    jobs: int
    acquired_at: float
    expires_at: float


class Tick(NamedTuple):
    at: float
    completed: int
    failed: int


def by_kind(store: Store) -> list[KindStatistics]:
    totals = {
        kind: rest
        for kind, *rest in store.rows(
            "SELECT kind, paused, completed, failed, pruned, last_done_at FROM queue_kind"
        )
    }
    all_paused = bool(totals.pop(ALL_KINDS, [0])[0])
    found: dict[str, Counts] = {kind: {} for kind in totals}
    for kind, state, count in store.rows(_COUNTS):
        found.setdefault(kind, {})[State(state)] = count
    statistics = []
    for kind, counts in sorted(found.items()):
        paused, completed, failed, pruned, last_done_at = totals.get(kind, (0, 0, 0, 0, None))
        counts = dict.fromkeys(State, 0) | counts | {State.DONE: completed - pruned}
        counts[State.PENDING] -= counts[State.RETRY]
        paused = bool(paused) or all_paused
        statistics.append(KindStatistics(kind, counts, paused, completed, failed, last_done_at))
    return statistics


def total(kinds: list[KindStatistics]) -> Counts:
    return {state: sum(kind.counts[state] for kind in kinds) for state in State}


def paused(store: Store) -> list[str]:
    return [kind for (kind,) in store.rows("SELECT kind FROM queue_kind WHERE paused = 1")]


def oldest_age(store: Store) -> float | None:
    """Seconds that the oldest waiting job has been in the queue."""
    sql = f"SELECT created_at FROM job WHERE id = (SELECT min(id + 0) FROM job WHERE {WAITING})"
    created_at = store.value(sql)
    return None if created_at is None else max(time.time() - created_at, 0.0)


def ticks(store: Store, seconds: float) -> list[Tick]:
    sql = "SELECT at, completed, failed FROM queue_tick WHERE at > ? ORDER BY at"
    rows = store.rows(sql, time.time() - seconds - TICK_SECONDS / 2)
    return [Tick(float(at), completed, failed) for at, completed, failed in rows]


def throughput(store: Store) -> float:
    """Jobs completed per second over the last minute."""
    return sum(tick.completed for tick in ticks(store, _THROUGHPUT_SECONDS)) / _THROUGHPUT_SECONDS


def latency(store: Store) -> Latency | None:
    sql = "SELECT finished_at - created_at FROM job WHERE state = 'done' ORDER BY id DESC LIMIT ?"
    times = sorted(max(seconds, 0.0) for (seconds,) in store.rows(sql, _LATENCY_SAMPLE))
    return Latency(*(times[int(len(times) * p)] for p in (0.5, 0.9, 0.99))) if times else None


def held_leases(store: Store) -> list[HeldLease]:
    sql = "SELECT min(kind), count(*) FROM job WHERE token = ? AND state = 'running'"
    found = []
    for token, owner, acquired_at, expires_at in leases.held(store, PURPOSE):
        [(kind, jobs)] = store.rows(sql, token)
        found.append(HeldLease(owner, token, kind, jobs, acquired_at, expires_at))
    return found
