"""Claiming on a large board, and a restore point of a large project."""

import os
import statistics
import subprocess

from agentix.work.board import planning
from agentix.work.board.model import Draft
from tests.benchmarks.measure import FLOOR, report, seconds
from tests.support import AGENTIX, Repo


def medians(repo, commands, runs):
    times = [[seconds(each, cwd=repo.root) for each in commands(n)] for n in range(runs)]
    return map(statistics.median, zip(*times, strict=True))


def run(scratch):
    repo = Repo.create(f"{scratch}/board").with_shop().init()
    with repo.store.transaction():
        for n in range(10_000):
            planning.add(repo.workspace, Draft(f"T{n}", "Work", paths=[f"f{n}"]))
    claim = [*AGENTIX, "task", "claim", "--owner", "ann"]
    ours, floor = medians(repo, lambda n: ([*claim, f"T{n}"], FLOOR), 15)
    report("task claim, 10,000 tasks", ours / floor, "x floor", most=15, note=f"{ours:.3f} s")
    if not (source := os.environ.get("AGENTIX_BENCH_DJANGO")):
        print("  The restore point is skipped: AGENTIX_BENCH_DJANGO is not set.")
        return
    subprocess.run(["git", "clone", "-q", source, f"{scratch}/django"], check=True)
    repo, points = Repo(f"{scratch}/django").init(), [*AGENTIX, "restore-point"]
    report("first restore point", seconds([*points, "create"], cwd=repo.root), "s")

    def commands(number):
        repo.write("django/shortcuts.py", f"# {number}\n")
        stash = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com", "stash", "create"]
        return [*points, "create"], stash, [*points, "--help"]

    ours, stash, start = medians(repo, commands, 7)
    report(
        "restore point, less start-up",
        (ours - start) / stash,
        "x stash",
        most=3,
        note=f"{ours:.3f} s",
    )
