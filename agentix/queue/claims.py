"""Taking jobs out and settling them: the lease, the fence, backoff and the dead letters."""

import random
import time
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from agentix.queue import leases
from agentix.queue.job import (
    AT_ONCE,
    FIRST_AND_ALONE,
    OURS,
    WAITING,
    Batch,
    Effect,
    Failed,
    Job,
    Kind,
    State,
)
from agentix.store.connection import UNAVAILABLE, GatheredFailed, Store, marks

if TYPE_CHECKING:
    from agentix.settings.pipeline import Queue as Policy

Outcome = Effect | Failed | None

PURPOSE = "jobs"
ALL_KINDS = "*"
TICK_SECONDS = 10

_HEAD = (
    "SELECT * FROM (SELECT -priority AS urgency, run_at, id, kind FROM job WHERE kind = ? "
    f"AND {WAITING} AND run_at <= ? AND {OURS} ORDER BY priority DESC, run_at, id LIMIT 1) AS head"
)
_CLAIM = (
    "UPDATE job SET state = 'running', attempts = attempts + 1, again = 0, "
    "token = ?, worker = ?, started_at = ? WHERE id IN (SELECT id FROM chosen) "
    "RETURNING id, payload"
)
_CHOSEN = (
    f"SELECT id FROM job WHERE kind = ? AND {WAITING} AND priority = ? AND run_at = ? "
    f"AND {OURS} ORDER BY id LIMIT ?"
)
_HELD = "token = ? AND state = 'running'"


class EffectFailed(Exception):
    """One job's writes raised, so the whole transaction has to be rolled back."""

    def __init__(self, job_id: int) -> None:
        self.job_id = job_id


class Claims:
    def __init__(self, store: Store, policy: "Policy") -> None:
        self.store = store
        self.policy = policy
        self._clock_offset = time.time() - time.monotonic()
        self._distrust_clock_until = 0.0

    def claim(self, owner: str, kinds: Sequence[Kind]) -> Batch | None:
        """The most urgent due jobs among the kinds that the caller knows."""
        store = self.store
        lapsed = self._lapsed()
        if not lapsed and self._head(kinds) is None:
            return None  # Without taking the write lock.
        with store.transaction(concurrent=not lapsed):
            for token in self._lapsed() if lapsed else ():
                self._take_back(token, "the worker's lease ran out")
            if (head := self._head(kinds)) is None:
                return None
            kind, priority, run_at = head
            token = leases.acquire(store, PURPOSE, owner, self.policy.lease_seconds)
            # A job that has failed goes alone, so that it cannot take others down with it.
            limit = kind.batch if run_at == AT_ONCE else 1
            rows = store.rows(
                f"WITH chosen AS MATERIALIZED ({_CHOSEN}{store.skip_locked}) {_CLAIM}",
                *(kind.name, priority, run_at, store.machine, limit, token, owner, time.time()),
            )
            if not rows:  # Concurrent claims have taken them all.
                leases.release(store, token)
                return None
        return Batch(kind, token, list(map(Job._make, sorted(rows))))

    def renew(self, token: int) -> bool:
        with self.store.transaction(concurrent=True):
            return leases.renew(self.store, token, self.policy.lease_seconds)

    def settle(self, batch: Batch, outcomes: Mapping[int, Outcome]) -> int:
        """Commit each job's outcome, if the job is still this batch's. Gives how many were.

        A job with no outcome did not run. It goes back without the attempt being counted.
        """
        try:
            return self._settle(batch, outcomes, self.store.gathering())
        except GatheredFailed:  # One by one, to find whose it was.
            return self._settle(batch, outcomes, nullcontext())

    def _settle(
        self, batch: Batch, outcomes: Mapping[int, Outcome], sending: AbstractContextManager[None]
    ) -> int:
        store = self.store
        with store.transaction(concurrent=batch.kind.concurrent), sending:
            held = self._fence(batch)
            produced, unrun, failed = [], [], 0
            for id in held:
                if id not in outcomes:
                    unrun.append((id,))
                elif isinstance(outcome := outcomes[id], Failed):
                    self._fail(id, outcome)
                    failed += 1
                elif outcome is not None:
                    try:
                        if note := outcome(store):
                            produced.append((note, id))
                    except (*UNAVAILABLE, GatheredFailed):
                        raise
                    except Exception as error:
                        raise EffectFailed(id) from error
            store.run_many(
                "UPDATE job SET attempts = attempts - 1, token = NULL, worker = NULL, "
                "started_at = NULL, state = CASE WHEN attempts - 1 > forgiven THEN 'retry' "
                "ELSE 'pending' END WHERE id = ?",
                unrun,
            )
            store.run_many("UPDATE job SET produced = ? WHERE id = ?", produced)
            completed = self._finish(State.DONE, _HELD, batch.token)
            self._count(batch.kind.name, completed, failed)
        return len(held)

    def take_back_from(self, owner_prefix: str) -> None:
        """Redeliver the jobs of workers that are known to be dead, without waiting."""
        for lease in leases.held(self.store, PURPOSE):
            if lease.owner.startswith(owner_prefix):
                with self.store.transaction():
                    self._take_back(lease.token, "the worker died")

    def next_due(self, kinds: Sequence[Kind]) -> float | None:
        """When a claim can next succeed with nothing new being enqueued."""
        names = [kind.name for kind in self._unpaused(kinds)]
        sql = f"SELECT min(run_at) FROM job WHERE kind IN ({marks(names)}) AND {WAITING} AND {OURS}"
        times = [lease.expires_at for lease in leases.held(self.store, PURPOSE)]
        due = self.store.value(sql, *names, self.store.machine)
        return min(times if due is None else [*times, due], default=None)

    def busy(self, kinds: Sequence[Kind]) -> bool:
        """Whether a job of these kinds is running or due."""
        with self.store.reading():
            running = running_kinds(self.store)
            return any(kind.name in running for kind in kinds) or bool(self._head(kinds))

    def _fence(self, batch: Batch) -> list[int]:
        """End the lease, and give the jobs that still carry its token."""
        if not leases.release(self.store, batch.token):
            return []
        rows = self.store.rows(f"SELECT id FROM job WHERE {_HELD} ORDER BY id", batch.token)
        return [id for (id,) in rows]

    def _unpaused(self, kinds: Sequence[Kind]) -> list[Kind]:
        paused = {
            kind for (kind,) in self.store.rows("SELECT kind FROM queue_kind WHERE paused = 1")
        }
        return [] if ALL_KINDS in paused else [kind for kind in kinds if kind.name not in paused]

    def _head(self, kinds: Sequence[Kind]) -> tuple[Kind, int, float] | None:
        """One statement for all kinds, as each costs a round trip to a server."""
        if not (named := {kind.name: kind for kind in self._unpaused(kinds)}):
            return None
        due = self.store.now(), self.store.machine
        values = (value for name in named for value in (name, *due))
        if not (heads := self.store.rows(" UNION ALL ".join([_HEAD] * len(named)), *values)):
            return None
        urgency, run_at, _, name = min(heads)
        return named[name], -urgency, run_at

    def _lapsed(self) -> list[int]:
        # After a laptop's sleep or a clock step every lease looks lapsed. Let the living renew.
        offset = time.time() - time.monotonic()
        if abs(offset - self._clock_offset) > 1:
            self._distrust_clock_until = time.monotonic() + self.policy.lease_seconds / 2
        self._clock_offset = offset
        if time.monotonic() < self._distrust_clock_until:
            return []
        return leases.lapsed(self.store, PURPOSE, longest=self.policy.lease_seconds)

    def _take_back(self, token: int, reason: str) -> None:
        if leases.release(self.store, token):
            jobs = self.store.rows(f"SELECT id, kind FROM job WHERE {_HELD}", token)
            for id, _ in jobs:
                self._fail(id, Failed(reason), orphaned=True, blameless=len(jobs) > 1)
            if jobs:
                self._count(jobs[0][1], 0, len(jobs))

    def _fail(
        self, id: int, why: Failed, *, orphaned: bool = False, blameless: bool = False
    ) -> None:
        """`blameless`: any job of its batch may have been the cause, so it is not given up."""
        store, now = self.store, time.time()
        store.run(
            "INSERT INTO attempt (job_id, number, worker, token, started_at, finished_at, error, "
            "traceback) SELECT id, attempts, worker, token, started_at, ?, ?, ? FROM job WHERE "
            "id = ?",
            now,
            why.error,
            why.traceback,
            id,
        )
        attempts = store.value("SELECT attempts - forgiven FROM job WHERE id = ?", id)
        if why.permanent or (attempts >= self.policy.max_attempts and not blameless):
            self._finish(State.DEAD, "id = ?", id)
        else:
            run_at = FIRST_AND_ALONE if orphaned else store.now() + backoff(attempts, self.policy)
            store.run("UPDATE job SET state = 'retry', run_at = ? WHERE id = ?", run_at, id)

    def _finish(self, state: State, where: str, value: int) -> int:
        """Finish jobs, and enqueue again those that were asked for while they ran."""
        store, now = self.store, time.time()
        again = store.rows(
            f"SELECT kind, payload, priority, key, machine, ? FROM job WHERE {where} AND again = 1",
            now,
            value,
        )
        count = store.run(
            f"UPDATE job SET state = ?, finished_at = ? WHERE {where}", state, now, value
        )
        store.run_many(
            f"INSERT INTO job (kind, payload, priority, key, machine, created_at, run_at) "
            f"VALUES (?, ?, ?, ?, ?, ?, {AT_ONCE})",
            again,
        )
        return count

    def _count(self, kind: str, completed: int, failed: int) -> None:
        now = time.time()
        self.store.run(
            "INSERT INTO queue_kind (kind, completed, failed, last_done_at) VALUES (?, ?, ?, ?) "
            "ON CONFLICT (kind) DO UPDATE SET completed = queue_kind.completed + "
            "excluded.completed, "
            "failed = queue_kind.failed + excluded.failed, "
            "last_done_at = coalesce(excluded.last_done_at, queue_kind.last_done_at)",
            kind,
            completed,
            failed,
            now if completed else None,
        )
        self.store.run(
            "INSERT INTO queue_tick (at, completed, failed) VALUES (?, ?, ?) ON CONFLICT (at) "
            "DO UPDATE SET completed = queue_tick.completed + excluded.completed, "
            "failed = queue_tick.failed + excluded.failed",
            int(now // TICK_SECONDS * TICK_SECONDS),
            completed,
            failed,
        )


def running_kinds(store: Store) -> list[str]:
    """Of the jobs that this machine could have taken."""
    sql = f"SELECT DISTINCT kind FROM job WHERE state = 'running' AND {OURS}"
    return [kind for (kind,) in store.rows(sql, store.machine)]


def backoff(attempts: int, policy: "Policy") -> float:
    """Seconds to wait after this many attempts."""
    longest = min(policy.backoff_seconds * 2.0 ** (attempts - 1), policy.max_backoff_seconds)
    return random.uniform(longest / 2, longest)
