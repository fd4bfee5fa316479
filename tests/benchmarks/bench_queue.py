"""The queue beside stock SqliteHuey, both at synchronous=FULL with two worker processes."""

import statistics
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import psutil

from agentix.store.connection import Store
from tests.benchmarks import one_row, workload
from tests.benchmarks.measure import report
from tests.crash.processes import members, read_event
from tests.support import ROOT, Repo, wait_for

WORKERS = 2


def run(scratch):
    rates = {"stock": [], "ours": []}
    for number in range(3):
        rates["stock"].append(stock_rate(scratch / f"stock{number}"))
        rates["ours"].append(our_rate(scratch / f"ours{number}"))
    stock, ours = (statistics.median(each) for each in rates.values())
    report(
        "jobs that write one row",
        ours / stock,
        "x stock",
        least=20,
        note=f"{ours:,.0f}/s, stock {stock:,.0f}/s",
    )

    mix = mix_rate(make(scratch / "mix"))
    report(
        "a mix of activities, into knowledge", mix / stock, "x stock", least=2, note=f"{mix:,.0f}/s"
    )
    long = mix_rate(make(scratch / "long"), sessions=1)
    report("the same, all 50,000 in one conversation", 100 * long / mix, "%", least=70)
    full = make(scratch / "full")
    for seed in range(1, 11):
        workload.store_all(
            full.store, workload.conversations(full.head, 100_000, seed=seed, days_ago=11 - seed)
        )
        full.drain()
    report("the same, with 1,000,000 stored", 100 * mix_rate(full) / mix, "%", least=70)
    at_rest(Repo.create(scratch / "idle").with_shop().init())


def make(folder):
    repo = Repo.create(folder)
    repo.head = workload.project(repo)
    repo.init()
    repo.configure(worker={"watch": False})
    return repo


def consume(which, folder, database, jobs):
    """Jobs a second, from the first row to the last."""
    command = [sys.executable, "-m", one_row.__name__, which, folder, WORKERS, jobs]
    with closing(Store(str(database), create=True)) as store:
        store.rows(f"PRAGMA journal_mode = WAL; {one_row.TABLE}")
        with subprocess.Popen(list(map(str, command)), cwd=ROOT) as consumer:
            while store.value("SELECT max(id) FROM row") != jobs:
                assert consumer.poll() is None
                time.sleep(0.2)
            consumer.terminate()
        return jobs / store.value("SELECT max(at) - min(at) FROM row")


def stock_rate(folder):
    folder.mkdir()
    return consume("stock", folder, folder / "rows.db", 10_000)


def our_rate(folder):
    repo = make(folder)
    return consume("ours", repo.root, repo.state / "store.db", 200_000)


def mix_rate(repo, **shape):
    """Activities a second, from the first claim until the last cure is stored."""
    store = repo.store
    first = store.value("SELECT coalesce(max(id), 0) FROM job")
    cures = store.value("SELECT count(*) FROM node WHERE kind = 'cure'")
    workload.store_all(store, workload.conversations(repo.head, 50_000, **shape))
    for chore in ("expire", "reclaim_space"):
        repo.ask("queue", "pause", "--kind", chore)
    repo.ask("worker", "start")
    unfinished = (
        "SELECT 1 FROM job WHERE id > ? AND finished_at IS NULL "
        "AND kind IN ('observe', 'learn', 'contracts') ORDER BY id DESC LIMIT 1"
    )
    while store.value(unfinished, first):
        time.sleep(0.5)
    assert store.value("SELECT count(*) FROM node WHERE kind = 'cure'") - cures >= 50_000 // 47
    span = store.value("SELECT max(finished_at) - min(started_at) FROM job WHERE id > ?", first)
    repo.close()
    return 50_000 / span


def at_rest(repo):
    repo.write(".gitignore", "node_modules/\n")
    for number in range(50_000):
        repo.write(f"node_modules/{number // 10}/{number}.js", "")
    repo.ask("worker", "start")
    repo.drain()
    delays = []
    for number in range(50):
        time.sleep(0.1)
        repo.hook(read_event(repo, number))
        start = time.perf_counter()
        while repo.store.value("SELECT count(*) FROM observation") <= number:
            time.sleep(0.0005)
        delays.append(time.perf_counter() - start)
    report(
        "from a hook's exit to its observation, median",
        statistics.median(delays) * 1000,
        "ms",
        most=20,
    )

    wait_for(lambda: not repo.ask("queue", "status")["counts"]["running"])
    family = [psutil.Process(pid) for pid in members(repo).values()]
    jobs, before = repo.ask("queue", "list", "--kind", "reindex")["total"], cpu_seconds(family)
    time.sleep(60)
    report(
        "idle service, 50,000 ignored files",
        (cpu_seconds(family) - before) / 60 * 100,
        "% core",
        most=0.1,
    )
    report(
        "re-index jobs meanwhile",
        repo.ask("queue", "list", "--kind", "reindex")["total"] - jobs,
        "",
        most=0,
    )
    report(
        "idle service, all processes",
        sum(p.memory_full_info().pss for p in family) / 1e6,
        "MB PSS",
        most=150,
    )
    repo.close()


def cpu_seconds(processes):
    """The scheduler's own count, in nanoseconds: the usual one moves in steps of 10 ms."""
    paths = (
        f"/proc/{p.pid}/task/{thread.id}/schedstat" for p in processes for thread in p.threads()
    )
    return sum(int(Path(path).read_text().split()[0]) for path in paths) / 1e9
