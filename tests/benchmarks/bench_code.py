"""Indexing Django, beside codegraph.

AGENTIX_BENCH_DJANGO names a git checkout of Django, and AGENTIX_BENCH_CODEGRAPH the `codegraph`
executable of `@colbymchenry/codegraph@1.6.1`. `code_scale` measures ten times the files.
"""

import os
import statistics
import subprocess
import threading
import time
from contextlib import closing, suppress
from typing import NamedTuple

import psutil

from agentix.store import cache
from agentix.store.connection import Store
from tests.benchmarks.measure import report, seconds
from tests.benchmarks.projects import cloned, named
from tests.support import AGENTIX, wait_for

INDEX = [*AGENTIX, "code", "index"]
EDITED = "django/utils/text.py"
# Left alone, it sends usage figures, looks for updates and may start a daemon.
OFFLINE = ["env", "DO_NOT_TRACK=1", "CODEGRAPH_TELEMETRY=0"] + [
    f"CODEGRAPH_NO_{name}=1" for name in ("UPDATE_CHECK", "DOWNLOAD", "DAEMON", "INSTALL_REFRESH")
]


class Figures(NamedTuple):
    cold: float
    megabytes: float
    unchanged: float
    one_file: float


def with_peak_memory(command, cwd):
    """Seconds, and the greatest sum of resident megabytes over the process and its children."""
    start, peak, ended = time.perf_counter(), [0], threading.Event()

    def sample(process):
        while not ended.wait(0.1):
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak.append(sum(each.memory_info().rss for each in family))

    with psutil.Popen(
        command, cwd=cwd, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL
    ) as process:
        threading.Thread(target=sample, args=[process]).start()
        code = process.wait()
        ended.set()
    assert code == 0, command
    return time.perf_counter() - start, max(peak) / 1e6


def add_function(repo, name):
    with (repo.root / EDITED).open("a") as file:
        file.write(f"\n\ndef {name}():\n    return slugify('{name}')\n")


def measure(repo, cold, again):
    figures = with_peak_memory(cold, repo.root)
    unchanged, one_file = [], []
    for number in range(5):
        add_function(repo, f"added_{number}")
        one_file.append(seconds(again, cwd=repo.root))
        unchanged.append(seconds(again, cwd=repo.root))
    return Figures(*figures, statistics.median(unchanged), statistics.median(one_file))


def save_to_index(repo):
    repo.ask("worker", "start")
    wait_for(lambda: repo.ask("queue", "list", "--kind", "reindex", "--state", "done")["total"])
    delays = []
    with closing(Store(repo.project.cache("code.db"))) as index:
        for number in range(20):
            name, start = f"saved_{number}", time.perf_counter()
            add_function(repo, name)
            sql = "SELECT 1 FROM symbol WHERE path = ? AND name = ?"
            wait_for(lambda: index.value(sql, EDITED, name))  # noqa: B023
            delays.append(time.perf_counter() - start)
            wait_for(lambda: not repo.store.value("SELECT 1 FROM job WHERE finished_at IS NULL"))
    return delays


def run(scratch):
    if not (django := named("AGENTIX_BENCH_DJANGO")):
        return
    with closing(cloned(django, scratch / "ours")) as repo:
        cache.delete(repo.project.cache("code.db"))
        ours = measure(repo, INDEX, INDEX)
        delays = save_to_index(repo)
    note = f"median of {len(delays)}; the slowest took {max(delays) * 1000:.0f} ms"
    report("a save reaches the index", statistics.median(delays) * 1000, "ms", most=100, note=note)
    peer = None
    if codegraph := named("AGENTIX_BENCH_CODEGRAPH"):
        command = [*OFFLINE, os.path.abspath(codegraph)]
        with closing(cloned(django, scratch / "peer")) as repo:
            peer = measure(repo, [*command, "init"], [*command, "sync"])
    for number, (name, unit, most) in enumerate(
        [
            ("cold index", "s", 1 / 4),
            ("peak memory", "MB", 1 / 4),
            ("no change", "s", 1 / 3),
            ("one changed file", "s", 1 / 10),
        ]
    ):
        if peer:
            note = f"{ours[number]:.3g} {unit}, codegraph {peer[number]:.4g} {unit}"
            report(name, ours[number] / peer[number], "x peer", most=most, note=note)
        else:
            report(name, ours[number], unit)
