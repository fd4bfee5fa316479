"""Real processes die, and every acknowledged event still takes effect exactly once."""

import os
import signal
import subprocess

import pytest

from agentix.queue import doorbell
from agentix.queue.producer import enqueue
from agentix.store import meta
from tests.crash.processes import read_event, rig, start_service, tally
from tests.crash.rig import HOOK_POINTS, PLAY, WORKER_POINTS
from tests.crash.storm import Storm
from tests.support import wait_for


def counts(repo):
    return repo.ask("queue", "status")["counts"]


def play(repo, *acts):
    with repo.store.transaction():
        ids = [enqueue(repo.store, PLAY, act) for act in acts]
    doorbell.ring(repo.project)
    return ids


def played(repo):
    [kind] = [each for each in repo.ask("queue", "status")["kinds"] if each["kind"] == "play"]
    return kind["counts"]["done"], kind["counts"]["dead"]


@pytest.mark.parametrize("point", HOOK_POINTS)
def test_a_hook_is_killed_and_its_event_is_sent_again(repo, point):
    hook = rig(repo, "hook", crash=point, stdin=subprocess.PIPE)
    hook.communicate(read_event(repo, 0))
    assert hook.returncode == -signal.SIGKILL
    repo.hook(read_event(repo, 0))
    assert repo.drain()["done"] == 1
    assert tally(repo, [0]) == (0, 0)
    assert repo.ask("status")["trouble"] == []


@pytest.mark.parametrize("point", WORKER_POINTS)
def test_a_worker_is_killed(repo, point):
    repo.configure(worker={"watch": False})
    for number in range(3):
        repo.hook(read_event(repo, number))
    start_service(repo, 1, crash=point)
    wait_for((repo.root / "crashed").exists, point)
    wait_for(lambda: repo.ask("status")["observations"] == 3 and not repo.ask("status")["spooled"])
    assert repo.drain()["dead"] == 0
    assert tally(repo, range(3)) == (0, 0)


def test_a_storm_of_faults_loses_and_doubles_nothing(repo):
    assert Storm(repo, seed=1).run(events=3000, faults=12) == (0, 0)
    assert counts(repo)["dead"] == 0


def test_a_job_whose_worker_dies_finishes_without_waiting_for_the_lease(repo):
    repo.configure(queue={"lease_seconds": 3600})
    start_service(repo)
    [id] = play(repo, "die once")
    wait_for(lambda: played(repo) == (1, 0))
    assert [each["error"] for each in repo.ask("queue", "show", id)["attempts"]] == [
        "the worker died",
        None,
    ]


def wake_after_the_lease(repo, *, fence):
    repo.configure(queue={"lease_seconds": 0.3, "max_attempts": 100})
    start_service(repo, fence=fence)
    play(repo, "freeze once")
    wait_for(lambda: played(repo) == (1, 0))
    os.kill(int((repo.root / "pid").read_text()), signal.SIGCONT)


def test_a_worker_that_wakes_after_its_lease_has_its_write_refused(repo):
    wake_after_the_lease(repo, fence=True)
    wait_for(lambda: "late writes refused" in repo.say("worker", "logs")[1])
    assert meta.get(repo.store, "did freeze once") == 1


def test_without_the_token_check_the_same_fault_doubles_the_write(repo):
    wake_after_the_lease(repo, fence=False)
    wait_for(lambda: meta.get(repo.store, "did freeze once") > 1, "a doubled effect")


def test_a_worker_that_freezes_with_the_write_lock_is_replaced(make_repo):
    """On SQLite. A server takes its lock back by itself."""
    repo = make_repo().with_shop().init()
    start_service(repo, 1)
    play(repo, "freeze in its writes")
    wait_for(lambda: played(repo) == (1, 0))
    assert meta.get(repo.store, "did freeze in its writes") == 1


def test_poison_jobs_take_no_good_job_with_them(repo):
    repo.configure(queue={"max_attempts": 2, "backoff_seconds": 0.01})
    ids = play(repo, *["good"] * 30, "nothing", "raise", "kill", *["good"] * 70)
    start_service(repo)
    wait_for(lambda: played(repo) == (101, 2))
    assert meta.get(repo.store, "did good") == 100
    assert [job["id"] for job in repo.ask("queue", "list", "--state", "dead")["items"]] == [
        ids[32],
        ids[31],
    ]
    assert b"hunter2" not in repo.state_bytes()


def test_a_bad_effect_or_payload_fails_alone(repo):
    repo.configure(queue={"max_attempts": 1})
    ids = play(repo, "good", "bad effect", "good", "good")
    repo.store.run("UPDATE job SET payload = '{' WHERE id = ?", ids[3])
    assert rig(repo, "drain").wait() == 0
    assert (played(repo), meta.get(repo.store, "did good")) == ((2, 2), 2)


@pytest.mark.parametrize(
    ("act", "error"), [("hang", "still running after 1 s"), ("hang for good", "the worker")]
)
def test_a_hung_handler_cannot_keep_its_job(repo, act, error):
    repo.configure(queue={"max_attempts": 1, "lease_seconds": 0.5})
    start_service(repo, 1)
    hung, _ = play(repo, act, "good")
    wait_for(lambda: played(repo) == (1, 1))
    assert error in repo.ask("queue", "show", hung)["attempts"][-1]["error"]
