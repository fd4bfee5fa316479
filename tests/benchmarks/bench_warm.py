"""The hook with the service running."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import psutil

from agentix.respond import wire
from tests.benchmarks.measure import hook_beside_floor, report, report_timing, seconds
from tests.support import Repo, wait_for

HOOKS_AT_ONCE = 32
LOCK_SECONDS = 10
IDLE_SECONDS = 30


def run(scratch):
    repo = Repo.create(scratch / "shop").with_shop().init()
    agent = repo.agent()

    def payload(_):
        call = agent.call("Bash", command="ls -la")
        event = agent.payload("PostToolUse", **call, tool_response={"stdout": "cart.py\n"})
        return json.dumps(event).encode()

    try:
        repo.ask("worker", "start")
        wait_for((repo.state / wire.SOCKET).exists)
        repo.drain()
        timing = hook_beside_floor(repo, payload, runs=500)
        report_timing("warm capture hook", timing, most=1.6)
        report_timing("warm capture hook, p99", timing._replace(median=timing.p99), most=3)
        under_a_held_lock(repo, payload)
        report("idle service", idle_share(repo) * 100, "% core", most=0.1)
    finally:
        repo.close()


def under_a_held_lock(repo, payload):
    command, times = repo.hook_command(), []

    def hook(number):
        return seconds(["sh", "-c", command], payload(number), repo.root)

    with ThreadPoolExecutor(HOOKS_AT_ONCE) as threads:
        unlocked = max(threads.map(hook, range(HOOKS_AT_ONCE)))
        repo.drain()
        before = repo.ask("status")["activities"]
        with repo.store.transaction():
            end = time.monotonic() + LOCK_SECONDS
            while time.monotonic() < end:
                times += threads.map(hook, range(HOOKS_AT_ONCE))
    repo.drain()
    lost = len(times) - (repo.ask("status")["activities"] - before)
    name = f"{HOOKS_AT_ONCE} hooks at once, lock held {LOCK_SECONDS} s"
    note = f"of {len(times):,}; with no lock, {unlocked:.2f} s"
    report(f"{name}: slowest", max(times), "s", most=LOCK_SECONDS / 5, note=note)
    report(f"{name}: lost or doubled", abs(lost), "events", most=0)


def idle_share(repo):
    processes = [psutil.Process(p["pid"]) for p in repo.ask("worker", "status")["processes"]]

    def spent():
        return sum(sum(process.cpu_times()[:2]) for process in processes)

    before = spent()
    time.sleep(IDLE_SECONDS)
    return (spent() - before) / IDLE_SECONDS
