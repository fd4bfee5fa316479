"""Everyday commands as whole processes, in a new project and with 100,000 activities."""

import sys
from pathlib import Path

from tests.benchmarks import workload
from tests.benchmarks.measure import beside_floor, report_timing
from tests.support import Repo

TARGETS = {
    "--help": 8,
    "status": 13,
    "queue status": 13,
    "memory list": None,
    "ledger": None,
    "stats": None,
}


def run(scratch):
    repo = Repo.create(scratch / "shop")
    head = workload.project(repo)
    repo.init()
    program = Path(sys.executable).with_name("agentix")
    for size in ("new", "100,000 waiting"):
        for command, most in TARGETS.items():
            timing = beside_floor([program, *command.split()], cwd=repo.root, runs=15)
            report_timing(f"{command} ({size})", timing, most=most)
        workload.store_all(repo.store, workload.conversations(head, 100_000))
