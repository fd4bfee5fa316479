"""The static front-end gates in pre-commit, over 100 commits of AGENTIX_BENCH_FRONTEND."""

import os
import statistics
import subprocess
import sys
import sysconfig

from agentix import git
from agentix.code import web
from tests.benchmarks.measure import report
from tests.frontend.apps import PLAIN, REACT, REGRESSIONS, build
from tests.support import ROOT, Repo

ONLY_BY_NAME = True
HOOK = [sys.executable, "-I", "-S", ROOT / "tests/benchmarks/timed_commit.py"]


def run(scratch):
    planted(build(Repo.create(scratch / "small"), PLAIN | {"Signup.jsx": REACT["Signup.jsx"]}))
    if source := os.environ.get("AGENTIX_BENCH_FRONTEND"):
        git.run(str(scratch), "clone", "-q", "--shared", "--no-checkout", source, "replay")
        replay(Repo(scratch / "replay"))
    else:
        print("  The replay is skipped: AGENTIX_BENCH_FRONTEND names no repository.")


def pre_commit(repo):
    """The findings, and the percentage that the front-end gates add to the rest of the hook."""
    command = [*HOOK, ROOT, sysconfig.get_path("purelib")]
    done = subprocess.run(command, cwd=repo.root, capture_output=True, text=True, check=True)
    *findings, seconds = done.stdout.splitlines()
    ours, rest = map(float, seconds.split())
    return findings, 100 * ours / rest


def planted(repo):
    """The rest of the hook has next to nothing to do here, and every parser is needed."""
    for path in ("index.html", "Signup.jsx"):
        repo.replace(path, *REGRESSIONS["required"][:2])
    repo.replace("style.css", "z-index: 2", "z-index: 3; color: #0a5cad")
    repo.git("add", "-A")
    runs = [pre_commit(repo) for _ in range(15)]
    assert len(runs[0][0]) == 3, runs[0]
    added = statistics.median(share for _, share in runs)
    report("time added with faults in HTML, JSX and CSS", added, "%", most=20)
    repo.close()


def replay(repo):
    repo.git("sparse-checkout", "set", "--no-cone", "/*", "!*.ttf")  # Mirrors omit large files.
    repo.init()
    globs = [f"*{ending}" for ending in (*web.HTML, *web.STYLES, ".jsx", ".tsx")]
    commits = repo.git("rev-list", "--no-merges", "-100", "HEAD", "--", *globs).split()
    shares, total = [], 0
    for commit in reversed(commits):
        repo.git("reset", "-q", "--hard", commit)
        repo.git("reset", "-q", "--soft", "HEAD^")
        findings, share = pre_commit(repo)
        shares.append(share)
        total += len(findings)
        for finding in findings:
            print(f"  {commit[:8]} {finding}", flush=True)
    report("findings", total, "", note=f"in {len(shares)} commits")
    report("time added to the median commit", statistics.median(shares), "%", most=20)
    report("time added at the 90th percentile", statistics.quantiles(shares, n=10)[-1], "%")
    repo.close()
