"""Indexing ten copies of Django (AGENTIX_BENCH_DJANGO), against one."""

import shutil
from contextlib import closing

from tests.benchmarks.bench_code import INDEX, measure
from tests.benchmarks.measure import report
from tests.benchmarks.projects import cloned, named

ONLY_BY_NAME = True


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
            figures.append(measure(repo, INDEX, INDEX))
    for name, one, ten in zip(figures[0]._fields, *figures, strict=True):
        report(
            f"{name}, ten times the files",
            ten / one,
            "x",
            most=10,
            note=f"{ten:.3g} against {one:.3g}",
        )
