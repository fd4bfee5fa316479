"""The commit gates: their time on 20 files, and false secret blocks over whole projects."""

import os
import subprocess
from pathlib import Path

from agentix import git
from agentix.checks.paths import is_test
from agentix.gates import kinds, table
from agentix.gates.change import FileChange
from agentix.gates.gate import Case
from tests.benchmarks.measure import beside_floor, report, report_timing, seconds
from tests.support import Repo

PROJECTS = ("AGENTIX_BENCH_DJANGO", "AGENTIX_BENCH_JS")
ADDED = "\n\ndef added_{n}(rows):\n" + "".join(
    f"    total_{line} = sum(row[{line}] * {{n}} for row in rows if row)\n" for line in range(12)
)


def run(scratch):
    for variable in PROJECTS:
        if folder := os.environ.get(variable):
            sweep(scratch / variable, folder)
        else:
            print(f"  {variable} is not set, so its secrets are not swept.")
    if folder := os.environ.get(PROJECTS[0]):
        commit_time(scratch / "django", folder)
    else:
        print(f"  {PROJECTS[0]} is not set, so pre-commit is not timed.")


def sweep(root, folder):
    """Every file as if it were new. Each block is printed, for a reader to judge."""
    repo = Repo.create(root).init()
    paths = [path for path in git.listed_files(folder) if Path(folder, path).is_file()]
    change = tuple(FileChange(path, None, Path(folder, path).read_bytes()) for path in paths)
    case = Case(repo.workspace, change=change)
    [state] = table.judge(case, [table.named("secrets")], limit=10_000)
    assert state.verdict != "ERROR", state.reason
    blocks = [finding for finding in state.findings if not finding.minor]
    note = f"of {len(paths):,} files; {state.total - len(blocks)} warnings"
    report(f"secret blocks in {Path(folder).name}", len(blocks), "", note=note)
    for finding in blocks:
        print(f"    {finding}")


def commit_time(root, folder):
    subprocess.run(["git", "clone", "-q", folder, root], check=True)
    repo = Repo(root).init()
    python = [path for path in git.listed_files(str(root)) if path.endswith(".py")]
    sources = [path for path in python if kinds.is_source(path) and "__init__" not in path]
    tests = [path for path in python if "/test" in path and is_test(path)]
    for number, path in enumerate([*sources[::30][:15], *tests[::150][:5]]):
        repo.write(path, (root / path).read_text() + ADDED.format(n=number))
    repo.git("add", "-A")
    assert len(repo.git("diff", "--cached", "--name-only").split()) == 20
    hook = [str(root / ".git/hooks/pre-commit")]
    report("first pre-commit, which indexes Django", seconds(hook, cwd=root), "s")
    seconds(hook, cwd=root)  # A slow machine takes two commits to finish the index.
    report_timing(
        "pre-commit on 20 files of Django", beside_floor(hook, cwd=root, runs=20), most=35
    )
