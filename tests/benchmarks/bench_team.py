"""The queue beside stock PostgresHuey and procrastinate on one server, and a team's delays.

AGENTIX_BENCH_PROCRASTINATE names a folder into which `pip install --target` has put procrastinate.
"""

import os
import signal
import statistics
import subprocess
import sys
import time
from contextlib import closing

import psycopg

from agentix.team import joining
from tests.benchmarks import server_row, workload
from tests.benchmarks.measure import hook_beside_floor, report, report_timing
from tests.crash.processes import read_event
from tests.postgres import Cluster, programs
from tests.support import BUG, FIX, ROOT, Repo, wait_for

ONLY_BY_NAME = True
JOBS = {"huey": 2000, "procrastinate": 1000, "ours": 30_000}
ACTIVITIES = 3000


def run(scratch):
    if not programs():
        print("  skipped: PostgreSQL is not installed")
        return
    with closing(Cluster(durable=True)) as cluster:
        beside_peers(cluster, scratch)
        with closing(member(cluster, scratch / "mix", "mix")) as repo:
            mix(repo)
        with (
            closing(member(cluster, scratch / "a", "shop")) as one,
            closing(member(cluster, scratch / "b", "shop")) as other,
        ):
            cure_delay(one, other)
            outage(cluster, other)


def member(cluster, folder, project):
    repo = Repo.create(folder).with_shop().init()
    repo.configure(worker={"watch": False})
    joining.join(repo.project, cluster.url, id=project)
    return repo


def beside_peers(cluster, scratch):
    folder = os.environ.get("AGENTIX_BENCH_PROCRASTINATE")
    if not folder:
        print("  procrastinate is skipped: AGENTIX_BENCH_PROCRASTINATE is not set")
    peers = ["huey", "procrastinate"] if folder else ["huey"]
    for workers in (1, 2, 4):
        clone = member(cluster, scratch / f"rows{workers}", f"rows{workers}")
        env = os.environ | {
            "AGENTIX_BENCH_URL": cluster.url,
            "AGENTIX_BENCH_CLONE": str(clone.root),
        }
        paths = {"procrastinate": {"PYTHONPATH": folder}}
        rates = {
            which: rate(cluster, which, workers, env | paths.get(which, {}))
            for which in (*peers, "ours")
        }
        note = ", ".join(f"{which} {value:,.0f}/s" for which, value in rates.items())
        ratio = rates["ours"] / max(rates[peer] for peer in peers)
        report(f"jobs that write one row, {workers} workers", ratio, "x peer", least=5, note=note)


def rate(cluster, which, workers, env):
    """Jobs a second, from the first row to the last."""
    command, jobs = [sys.executable, "-m", server_row.__name__, which], JOBS[which]
    with psycopg.connect(cluster.url, autocommit=True) as database:
        database.execute(f"DROP TABLE IF EXISTS public.written; {server_row.TABLE}")
        subprocess.run([*command, "fill", str(jobs)], cwd=ROOT, env=env, check=True)
        database.execute("ANALYZE")
        with subprocess.Popen(
            [*command, "work", str(workers)], cwd=ROOT, env=env, start_new_session=True
        ) as consumer:
            try:
                while database.execute("SELECT count(*) FROM written").fetchone()[0] < jobs:
                    assert consumer.poll() is None
                    time.sleep(0.2)
            finally:
                os.killpg(consumer.pid, signal.SIGKILL)
        sql = "SELECT count(*), count(DISTINCT number), max(at) - min(at) FROM written"
        rows, distinct, seconds = database.execute(sql).fetchone()
    assert rows == distinct == jobs
    return jobs / seconds


def mix(repo):
    store = repo.store
    size = (
        "SELECT sum(pg_total_relation_size(oid)) FROM pg_class "
        "WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r'"
    )
    made, own = workload.conversations(workload.project(repo), ACTIVITIES), repo.project.worktree
    before, start = store.value(size), time.perf_counter()
    workload.store_all(store, [each._replace(worktree=own) for each in made])
    assert repo.drain()["dead"] == 0
    seconds, count = time.perf_counter() - start, store.value("SELECT count(*) FROM activity")
    report("a mix of activities, stored and learned from", count / seconds, "/s")
    report("on the server, for each activity", (store.value(size) - before) / count, "bytes")


def cure_delay(one, other):
    """From the end of the passing run's hook until the other clone's hooks can read the cure."""
    for each in (one, other):
        each.ask("worker", "start")
    cures, delays, fix = "SELECT count(*) FROM node WHERE kind = 'cure'", [], FIX
    for number in range(5):
        agent = one.agent(f"s{number}")
        agent.test()
        agent.edit("cart.py", BUG, fix := f"{fix} + 0")
        agent.test()
        start = time.perf_counter()
        wait_for(lambda number=number: other.store.local.value(cures) > number)
        delays.append(time.perf_counter() - start)
        one.git("checkout", "cart.py")
    assert FIX in other.agent("theirs").test()
    note = f"median {statistics.median(delays):.2f} s"
    report("a cure reaches another clone, slowest of 5", max(delays), "s", most=2, note=note)


def outage(cluster, repo):
    up = hook_beside_floor(repo, lambda number: read_event(repo, number))
    cluster.stop()
    down = hook_beside_floor(repo, lambda number: read_event(repo, 1000 + number))
    report_timing("a hook while the server is up", up)
    report_timing(
        "a hook while the server is down", down, most=round(1.2 * up.median / up.floor, 2)
    )
