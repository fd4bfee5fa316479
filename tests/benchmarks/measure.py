"""Timing whole processes beside the floor, and printing a figure beside its target."""

import shlex
import statistics
import subprocess
import sys
import time
from typing import NamedTuple

FLOOR = [sys.executable, "-I", "-S", "-c", "pass"]


class Timing(NamedTuple):
    """In seconds."""

    median: float
    p99: float
    floor: float


def seconds(command, stdin=b"", cwd=None):
    start = time.perf_counter()
    subprocess.run(command, input=stdin, cwd=cwd, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def peak_megabytes(command, stdin=b"", cwd=None):
    """Through a small launcher, as a child's peak starts at its parent's size."""
    launch = (
        "import os, sys; silent = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]; "
        "pid = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=silent); "
        "print(os.wait4(pid, 0)[2].ru_maxrss)"
    )
    done = subprocess.run(
        [*FLOOR[:-1], launch, *command], input=stdin, cwd=cwd, capture_output=True
    )
    return int(done.stdout) / 1000


def beside_floor(command, *, stdin=lambda _: b"", cwd=None, runs=60, floor=FLOOR):
    """The two alternate, so that a machine's drift falls on both."""
    seconds(command, stdin(-1), cwd)
    pairs = [(seconds(command, stdin(number), cwd), seconds(floor)) for number in range(runs)]
    ours, floors = (sorted(times) for times in zip(*pairs, strict=True))
    return Timing(statistics.median(ours), ours[int(runs * 0.99)], statistics.median(floors))


def hook_beside_floor(repo, payload, **options):
    """Hosts run a hook through a shell, so the floor goes through one too."""
    floor = ["sh", "-c", f"{shlex.join(FLOOR)} || true"]
    return beside_floor(
        ["sh", "-c", repo.hook_command()], stdin=payload, cwd=repo.root, floor=floor, **options
    )


def report(name, value, unit, *, most=None, least=None, note=""):
    missed = (most is not None and value > most) or (least is not None and value < least)
    target = (
        f"at most {most:g}"
        if most is not None
        else f"at least {least:g}"
        if least is not None
        else ""
    )
    verdict = "MISSED" if missed else "met" if target else ""
    print(
        f"  {name:52} {value:>10,.2f} {unit:8} {target:14} {verdict:6} {note}".rstrip(), flush=True
    )


def report_timing(name, timing, *, most=None):
    note = f"{timing.median * 1000:.1f} ms, floor {timing.floor * 1000:.1f} ms"
    report(name, timing.median / timing.floor, "x floor", most=most, note=note)
