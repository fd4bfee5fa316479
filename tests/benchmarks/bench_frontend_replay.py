"""The static front-end gates, replayed over 100 commits of AGENTIX_BENCH_FRONTEND."""

import os
import time

from agentix import git
from agentix.gates import change, table
from agentix.gates.gate import Case
from tests.benchmarks.measure import report
from tests.support import Repo

ONLY_BY_NAME = True


def run(scratch):
    if not (source := os.environ.get("AGENTIX_BENCH_FRONTEND")):
        return print("  Skipped: AGENTIX_BENCH_FRONTEND names no repository.")
    git.run(str(scratch), "clone", "-q", "--shared", "--no-checkout", source, "replay")
    repo = Repo(scratch / "replay")
    repo.git("sparse-checkout", "set", "--no-cone", "*.ts*", "*.js", "*.jsx", "*css", "*.html")
    repo.init()
    ours = [gate for gate in table.GATES if gate.judge.startswith("frontend.")]
    ours = [gate for gate in ours if table.Stage.COMMIT in gate.stages]
    commits = repo.git(
        "rev-list", "--no-merges", "-100", "HEAD", "--", "*.tsx", "*.jsx", "*css", "*.html"
    )
    seconds, findings = [], 0
    for commit in reversed(commits.split()):
        repo.git("-c", "core.hooksPath=", "reset", "-q", "--hard", commit)
        repo.git("reset", "-q", "--soft", "HEAD^")
        case, began = Case(repo.workspace, change=change.staged(repo.project)), time.perf_counter()
        for state in table.judge(case, ours):
            findings += state.total
            for told in state.findings or [state.reason] * (state.verdict == "ERROR"):
                print(f"  {commit[:8]} {state.gate} {state.level}: {told}", flush=True)
        seconds.append(time.perf_counter() - began)
    report("findings", findings, "", note=f"in {len(seconds)} commits")
    report("median time of the four gates", sorted(seconds)[len(seconds) // 2] * 1000, "ms")
    return repo.close()
