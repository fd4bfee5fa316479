"""Any sequence of operations leaves the queue where a simple model says it should be."""

import time
from collections import Counter
from dataclasses import dataclass

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from agentix.queue import control, statistics
from agentix.queue.inspection import Filter
from agentix.queue.job import Failed, Kind
from agentix.queue.producer import enqueue
from agentix.store import meta

KIND = Kind("job", batch=3)
MAX_ATTEMPTS, LEASE = 2, 30
UNFINISHED = ("pending", "retry", "running")


@dataclass
class Job:
    key: str | None
    priority: int
    state: str = "pending"
    attempts: int = 0
    token: int | None = None
    again: bool = False
    effects: int = 0


class Machine(RuleBasedStateMachine):
    def __init__(self, queue, clock):
        super().__init__()
        self.queue, self.store, self.clock = queue, queue.store, clock
        for table in ("job", "lease", "attempt", "queue_kind"):
            self.store.run(f"DELETE FROM {table}")
        self.jobs, self.batches, self.expiry, self.paused = {}, [], {}, False

    @rule(key=st.sampled_from([None, None, "a", "b"]), priority=st.sampled_from([0, 0, 10]))
    def enqueue(self, key, priority):
        id = enqueue(self.store, KIND, key=key, priority=priority)
        twins = [
            i for i, job in self.jobs.items() if key and job.key == key and job.state in UNFINISHED
        ]
        assert twins == ([id] if id in self.jobs else [])
        job = self.jobs.setdefault(id, Job(key, priority))
        job.again, job.priority = bool(twins), max(job.priority, priority)

    @rule()
    def claim(self):
        batch = self.queue.claim("w", [KIND])
        for token in [token for token, at in self.expiry.items() if at < time.time()]:
            del self.expiry[token]
            lost = self.held(token)
            for id in lost:
                self.fail(id, may_die=len(lost) == 1)
        waiting = {
            i: job
            for i, job in self.jobs.items()
            if job.state in ("pending", "retry") and not self.paused
        }
        assert bool(batch) == bool(waiting)
        if batch:
            assert all(batch.token > earlier.token for earlier in self.batches)
            self.batches.append(batch)
            self.expiry[batch.token] = time.time() + LEASE
            for job in [waiting[each.id] for each in batch.jobs]:
                assert job.priority == max(other.priority for other in waiting.values())
                assert job.attempts == 0 or len(batch.jobs) == 1
                job.state, job.token, job.again = "running", batch.token, False
                job.attempts += 1

    @precondition(lambda self: self.batches)
    @rule(data=st.data())
    def settle(self, data):
        batch = data.draw(st.sampled_from(self.batches[-3:]))
        fates = {
            job.id: data.draw(st.sampled_from(["done", "failed", "unrun"])) for job in batch.jobs
        }
        outcomes = {
            id: Failed("no") if fate == "failed" else effect(id)
            for id, fate in fates.items()
            if fate != "unrun"
        }
        held = self.held(batch.token)
        assert self.queue.settle(batch, outcomes) == len(held)
        self.expiry.pop(batch.token, None)
        for id in sorted(held, key=lambda id: fates[id] == "done"):
            job = self.jobs[id]
            if fates[id] == "done":
                job.effects += 1
                self.finish(id, "done")
            elif fates[id] == "failed":
                self.fail(id, may_die=True)
            else:
                job.attempts -= 1
                job.state = "retry" if job.attempts else "pending"

    @precondition(lambda self: self.batches)
    @rule()
    def renew(self):
        token = self.batches[-1].token
        assert self.queue.renew(token) == (token in self.expiry)
        if token in self.expiry:
            self.expiry[token] = time.time() + LEASE

    @rule(seconds=st.sampled_from([1, 17, 31]))
    def wait(self, seconds):
        self.clock.tick(seconds)

    @precondition(lambda self: self.jobs)
    @rule(data=st.data())
    def cancel(self, data):
        id = data.draw(st.sampled_from(sorted(self.jobs)))
        control.cancel(self.store, Filter((id,)))
        if self.jobs[id].state != "done":
            self.jobs[id].state = "cancelled"

    @precondition(lambda self: any(j.state == "dead" and not j.key for j in self.jobs.values()))
    @rule()
    def retry(self):
        id = min(id for id, job in self.jobs.items() if job.state == "dead" and not job.key)
        control.retry(self.store, Filter((id,)), force=True)
        self.jobs[id].state, self.jobs[id].attempts = "pending", 0

    @rule(paused=st.sampled_from([False, False, True]))
    def pause(self, paused):
        (control.pause if paused else control.resume)(self.store)
        self.paused = paused

    @invariant()
    def the_store_agrees(self):
        rows = self.store.rows("SELECT id, state, attempts - forgiven FROM job")
        assert {id: tuple(rest) for id, *rest in rows} == {
            i: (j.state, j.attempts) for i, j in self.jobs.items()
        }
        assert all(
            meta.get(self.store, f"job {id}") == job.effects <= 1 for id, job in self.jobs.items()
        )
        counts = Counter(statistics.total(statistics.by_kind(self.store)))
        assert +counts == Counter(job.state for job in self.jobs.values())

    def held(self, token):
        return [
            id for id, job in self.jobs.items() if job.state == "running" and job.token == token
        ]

    def fail(self, id, *, may_die):
        if may_die and self.jobs[id].attempts >= MAX_ATTEMPTS:
            self.finish(id, "dead")
        else:
            self.jobs[id].state = "retry"

    def finish(self, id, state):
        job = self.jobs[id]
        job.state = state
        if job.again:
            successor = self.store.value("SELECT max(id) FROM job WHERE key LIKE ?", f"%{job.key}")
            assert successor not in self.jobs
            self.jobs[successor] = Job(job.key, job.priority)


def effect(id):
    return lambda store: str(meta.advance(store, f"job {id}"))


def test_the_queue_follows_its_model(queue, clock, engine):
    queue.policy.max_attempts, queue.policy.backoff_seconds, queue.policy.lease_seconds = (
        MAX_ATTEMPTS,
        0,
        LEASE,
    )
    run_state_machine_as_test(
        lambda: Machine(queue, clock),
        settings=settings(max_examples=80 if engine == "sqlite" else 25, stateful_step_count=60),
    )
