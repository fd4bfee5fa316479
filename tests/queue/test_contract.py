"""What the queue guarantees, on any engine."""

import time

import pytest

from agentix.errors import BadInput
from agentix.queue import control, statistics
from agentix.queue.claims import EffectFailed, backoff
from agentix.queue.inspection import Filter, list_jobs, show_job
from agentix.queue.job import Failed, Kind, Priority, State
from agentix.queue.producer import enqueue
from agentix.store import meta

ONE, MANY = Kind("one"), Kind("many", batch=10)
KINDS = [ONE, MANY]


def count(store):
    meta.advance(store, "effects")
    return "counted"


def effects(store):
    return meta.get(store, "effects")


def complete(queue, batch, outcome=count):
    return queue.settle(batch, {job.id: outcome for job in batch.jobs})


def ids(batch):
    return [job.id for job in batch.jobs]


def test_a_job_runs_once_and_tells_what_it_did(queue, store):
    id = enqueue(store, ONE, "a", 1)
    batch = queue.claim("w", KINDS)
    assert queue.claim("other", KINDS) is None
    assert complete(queue, batch)
    assert not complete(queue, batch)
    job = show_job(store, id)
    assert (job.state, job.payload, job.produced, effects(store)) == (
        State.DONE,
        ["a", 1],
        "counted",
        1,
    )
    assert [(each.worker, each.token) for each in job.attempts] == [("w", batch.token)]


def test_a_worker_that_lost_its_lease_cannot_commit(queue, store, clock):
    enqueue(store, ONE)
    stale = queue.claim("slow", KINDS)
    clock.tick(queue.policy.lease_seconds + 1)
    fresh = queue.claim("fast", KINDS)

    assert fresh.token > stale.token
    assert not queue.renew(stale.token)
    assert not complete(queue, stale)
    assert complete(queue, fresh)
    assert effects(store) == 1


def test_a_renewed_lease_holds(queue, store, clock):
    enqueue(store, ONE)
    batch = queue.claim("w", KINDS)
    for _ in range(5):
        clock.tick(queue.policy.lease_seconds - 1)
        assert queue.renew(batch.token)
        assert queue.claim("other", KINDS) is None


def test_failures_back_off_and_end_as_a_dead_letter_with_every_error(queue, store, clock):
    id = enqueue(store, ONE)
    for number in range(queue.policy.max_attempts):
        complete(queue, queue.claim("w", KINDS), Failed(f"error {number}"))
        assert queue.claim("w", KINDS) is None
        clock.tick(queue.policy.max_backoff_seconds)
    job = show_job(store, id)
    assert job.state is State.DEAD
    assert [each.error for each in job.attempts] == [f"error {n}" for n in range(5)]


def test_backoff_doubles_with_jitter_up_to_its_cap(queue):
    for attempts, longest in ((1, 2), (3, 8), (1000, 300)):
        waits = {backoff(attempts, queue.policy) for _ in range(50)}
        assert len(waits) > 1
        assert all(longest / 2 <= wait <= longest for wait in waits)


def test_a_permanent_error_is_not_retried(queue, store):
    id = enqueue(store, ONE)
    complete(queue, queue.claim("w", KINDS), Failed("hopeless", permanent=True))
    assert show_job(store, id).state is State.DEAD


def test_a_lost_batch_comes_back_first_and_one_by_one(queue, store, clock):
    queue.policy.max_attempts = 1
    jobs = [enqueue(store, MANY) for _ in range(15)]
    assert ids(queue.claim("dies", KINDS)) == jobs[:10]
    clock.tick(queue.policy.lease_seconds + 1)
    assert [ids(queue.claim("w", KINDS)) for _ in range(11)] == [
        *([id] for id in jobs[:10]),
        jobs[10:],
    ]


def test_jobs_that_did_not_run_go_back_at_no_cost(queue, store):
    first, second = enqueue(store, MANY), enqueue(store, MANY)
    queue.settle(queue.claim("w", KINDS), {first: None})
    job = show_job(store, second)
    assert (job.state, job.attempts) == (State.PENDING, [])


def test_a_failing_effect_commits_nothing(queue, store):
    first, second = enqueue(store, MANY), enqueue(store, MANY)
    batch = queue.claim("w", KINDS)
    with pytest.raises(EffectFailed) as failure:
        queue.settle(batch, {first: count, second: lambda store: store.run("nonsense")})
    assert (failure.value.job_id, effects(store)) == (second, 0)
    assert complete(queue, batch) == 2


def test_a_refused_row_is_blamed_on_its_own_job(queue, store):
    jobs = [enqueue(store, MANY) for _ in range(3)]
    batch = queue.claim("w", KINDS)

    def adding(name):
        return lambda store: str(store.run("INSERT INTO meta (name, value) VALUES (?, ?)", name, 7))

    with pytest.raises(EffectFailed) as failure:
        queue.settle(batch, dict(zip(jobs, map(adding, "aab"), strict=True)))
    assert failure.value.job_id == jobs[1]
    assert queue.settle(batch, dict(zip(jobs, map(adding, "abc"), strict=True))) == 3
    assert [meta.get(store, name) for name in "abc"] == [7, 7, 7]


def test_urgent_jobs_go_first_and_delayed_ones_wait(queue, store, clock):
    later = enqueue(store, ONE, priority=Priority.LIVE, delay=10)
    bulk, live = (
        enqueue(store, MANY, priority=Priority.BULK),
        enqueue(store, MANY, priority=Priority.LIVE),
    )
    assert [ids(queue.claim("w", KINDS)) for _ in range(2)] == [[live], [bulk]]
    assert queue.claim("w", KINDS) is None
    assert queue.next_due(KINDS) == time.time() + 10
    clock.tick(10)
    assert ids(queue.claim("w", KINDS)) == [later]


def test_unique_jobs_coalesce_and_a_change_mid_run_is_not_lost(queue, store):
    assert enqueue(store, ONE, key="k") == enqueue(store, ONE, key="k")
    running = queue.claim("w", KINDS)
    enqueue(store, ONE, key="k")
    enqueue(store, ONE, key="k")
    assert queue.claim("other", KINDS) is None
    complete(queue, running)
    complete(queue, queue.claim("w", KINDS))
    assert (queue.claim("w", KINDS), effects(store)) == (None, 2)


def test_an_unknown_kind_waits_for_a_worker_that_knows_it(queue, store):
    id = enqueue(store, Kind("newer"))
    assert queue.claim("old", KINDS) is None
    assert not queue.busy(KINDS)
    assert ids(queue.claim("new", [Kind("newer")])) == [id]


def test_a_clock_set_back_strands_nothing(queue, store, clock):
    held = enqueue(store, ONE)
    queue.claim("dies", KINDS)
    waiting = enqueue(store, ONE)
    clock.tick(-86400)
    assert [ids(queue.claim("w", KINDS)) for _ in range(2)] == [[held], [waiting]]


def test_after_a_laptops_sleep_the_holder_gets_time_to_renew(queue, store, monkeypatch):
    enqueue(store, ONE)
    batch = queue.claim("w", KINDS)
    woken = time.time() + 8 * 3600
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: woken)  # The monotonic clock stood still.
        assert queue.claim("other", KINDS) is None
        assert complete(queue, batch)


def test_pausing_one_kind_or_all(queue, store):
    enqueue(store, ONE)
    enqueue(store, MANY)
    control.pause(store)
    assert queue.claim("w", KINDS) is None
    control.resume(store)
    control.pause(store, ("one",))
    assert queue.claim("w", KINDS).kind == MANY
    assert queue.claim("w", KINDS) is None
    control.resume(store, ("one",))
    assert queue.claim("w", KINDS).kind == ONE


def test_a_cancelled_jobs_writes_are_refused_and_its_batch_goes_on(queue, store):
    cancelled, _ = enqueue(store, MANY), enqueue(store, MANY)
    batch = queue.claim("w", KINDS)
    assert control.cancel(store, Filter((cancelled,))).cancelled == 1
    assert (complete(queue, batch), effects(store)) == (1, 1)


def test_manual_retries_are_bounded_unless_forced(queue, store):
    job = Filter((enqueue(store, ONE),))
    for expected in (1, 1, 1, 0):
        complete(queue, queue.claim("w", KINDS), Failed("no", permanent=True))
        assert control.retry(store, job).retried == expected
    assert control.retry(store, job, force=True).retried == 1
    with pytest.raises(BadInput, match="no job 99"):
        control.retry(store, Filter((99,)))


def test_retrying_a_unique_job_joins_its_successor(queue, store):
    dead = enqueue(store, ONE, key="k")
    complete(queue, queue.claim("w", KINDS), Failed("no", permanent=True))
    successor = enqueue(store, ONE, key="k")
    control.retry(store, Filter((dead,)))
    assert ids(queue.claim("w", KINDS)) == [successor]
    assert queue.claim("w", KINDS) is None


def test_pruning_keeps_dead_letters_and_never_reuses_an_id(queue, store):
    dead, done = enqueue(store, ONE), enqueue(store, ONE)
    complete(queue, queue.claim("w", KINDS), Failed("100% wrong", permanent=True))
    complete(queue, queue.claim("w", KINDS))
    assert control.prune(store, before=time.time()).pruned == 1
    assert [job.id for job in list_jobs(store, Filter(error="0% wr"), limit=5).items] == [dead]
    assert statistics.total(statistics.by_kind(store))[State.DONE] == 0
    control.prune(store, before=time.time(), dead=True)
    assert store.value("SELECT count(*) FROM attempt") == 0
    assert enqueue(store, ONE) > done
