"""Indexing and querying ten copies of Django (AGENTIX_BENCH_DJANGO), against one."""

import shutil
import time
from contextlib import closing
from statistics import fmean
from typing import NamedTuple

from agentix.store import cache
from tests.benchmarks import tenfold
from tests.benchmarks.bench_code import EDITED, add_function
from tests.benchmarks.measure import report
from tests.benchmarks.projects import cloned, named
from tests.support import AGENTIX

ONLY_BY_NAME = True
TARGET = f"{EDITED}::slugify"
QUERIES = (
    ["find", "slugify"],
    ["inspect", TARGET],
    ["impact", TARGET],
    ["affected", TARGET],
    ["map"],
    ["graph"],
)


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # The peak of the largest process.


def cost(repo, *arguments):
    start = time.perf_counter()
    used = tenfold.cost(repo, [*AGENTIX, "code", *arguments, "--json"], '"OK"')
    return Cost(time.perf_counter() - start, *used)


def costs(repo, copies):
    """Of the quicker of two runs. The cold index is the mean over as many files at either size,
    since one short run says more of the machine's moment than of growth."""

    def cold(_):
        cache.delete(repo.project.cache("code.db"))
        return cost(repo, "index")

    def saved(number):
        add_function(repo, f"added_{number}")
        return cost(repo, "index")

    def added(number):
        repo.write(f"django/utils/added_{number}.py", "from django.utils import text\n")
        return cost(repo, "index")

    return {
        "cold index": Cost(*map(fmean, zip(*map(cold, range(10 // copies)), strict=True))),
        "one changed file": min(map(saved, range(2))),
        "one new file": min(map(added, range(2))),
        "no change": min(cost(repo, "index") for _ in range(2)),
        **{query[0]: min(cost(repo, *query) for _ in range(2)) for query in QUERIES},
    }


def run(scratch):
    if not (django := named("AGENTIX_BENCH_DJANGO")):
        return
    figures = []
    for copies in (1, 10):
        with closing(cloned(django, scratch / str(copies))) as repo:
            for number in range(1, copies):
                ignore = shutil.ignore_patterns(".git")
                shutil.copytree(scratch / "1", repo.root / f"copy{number}", True, ignore)
            repo.git("add", "-A")
            figures.append(costs(repo, copies))
    for name, one in figures[0].items():
        ten = figures[1][name]
        note = ", ".join(
            f"{small:.3g} to {large:.3g} {unit}"
            for small, large, unit in zip(one, ten, ("s", "CPU s", "MB"), strict=True)
        )
        report(f"{name}, ten times the files", ten.seconds / one.seconds, "x", most=10, note=note)
