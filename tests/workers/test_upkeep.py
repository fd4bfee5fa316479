import os
from datetime import UTC, datetime, timedelta

from freezegun import freeze_time

from agentix import log
from agentix.queue.storage import LeasedHuey
from agentix.workers import tasks, upkeep
from tests.support import edit, failing_run, passing_run


def size(repo):
    return sum(path.stat().st_size for path in repo.state.rglob("*") if path.is_file())


def run_upkeep(repo):
    upkeep.enqueue_overdue(repo.store, tasks.TASKS)
    assert repo.drain()["retry"] == 0


def test_ninety_days_stay_bounded_and_the_store_shrinks(repo, monkeypatch):
    monkeypatch.setattr(log, "MAX_BYTES", 20_000)
    repo.configure(retention={"activity_days": 10, "backups": 2})
    output = "ok line of output\n" * 280_000
    sizes = []
    repo.capture(failing_run(), edit(), passing_run())  # pydantic cannot load on a frozen clock.
    with freeze_time(tick=True) as clock:
        for _ in range(30):
            repo.capture({**passing_run(), "output": output})
            run_upkeep(repo)
            with open(log.path(repo.project), "a") as file:
                file.write("{}\n" * 8000)
            repo.ask("db", "backup")
            sizes.append(size(repo))
            clock.tick(timedelta(days=3))
        full = (repo.state / "store.db").stat().st_size
        for _ in range(2):
            clock.tick(timedelta(days=20))
            run_upkeep(repo)

    assert max(sizes[20:]) < 1.1 * max(sizes[:10])
    assert (repo.state / "store.db").stat().st_size < full / 2
    assert len(os.listdir(repo.state / "logs")) <= 1 + log.OLD_FILES
    assert len(os.listdir(repo.state / "backups")) == 2
    [cure] = repo.nodes("cure")
    assert repo.ask("memory", "timeline", cure["id"])["total"] == 3
    assert repo.ask("memory", "evidence", cure["id"])["status"] == "OK"
    assert repo.ask("status")["activities"] == 3


def test_what_a_dead_or_waiting_job_needs_is_kept(repo):
    repo.capture(*({"type": "prompt", "text": str(number)} for number in range(3)))
    repo.store.run("UPDATE job SET state = 'dead', finished_at = 1 WHERE id = 1")
    repo.ask("queue", "cancel", 2)
    with freeze_time(datetime.now(UTC) + timedelta(days=100)):
        upkeep.expire(repo.workspace)
    assert repo.store.rows("SELECT id FROM activity ORDER BY id") == [(1,), (3,)]
    assert repo.store.rows("SELECT id FROM job ORDER BY id") == [(1,), (3,)]


def test_hueys_scheduler_enqueues_each_chore_once(repo):
    huey = LeasedHuey(repo.workspace, tasks.declare)
    upkeep.enqueue_overdue(repo.store, tasks.TASKS)
    on_the_hour = huey.read_periodic(datetime(2027, 1, 2, 3, 0))
    for task in on_the_hour:
        huey.enqueue(task)
    assert huey.read_periodic(datetime(2027, 1, 2, 3, 1)) == []
    assert repo.drain()["done"] == len(on_the_hour) >= len(upkeep.TASKS)
    upkeep.enqueue_overdue(repo.store, tasks.TASKS)
    assert repo.ask("queue", "status")["counts"]["pending"] == 0
