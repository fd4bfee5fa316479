"""30 minutes of hooks, edits, queries and kills, in which nothing may grow or be lost.

Any process may be killed in the first third. After it only hooks and one worker are, so that the
others live long enough to show a leak. Retention is two minutes, and upkeep runs every minute.
AGENTIX_BENCH_MINUTES sets another length.
"""

import contextlib
import json
import os
import random
import signal
import statistics
import time
from collections import Counter
from typing import NamedTuple

import psutil

from agentix.queue import doorbell, producer
from agentix.workers.tasks import TASKS
from tests.benchmarks import workload
from tests.benchmarks.measure import report
from tests.crash.processes import members, race_hook
from tests.dashboard.conftest import serving
from tests.dashboard.test_server import fetch
from tests.mcp.client import Client
from tests.support import Repo, failing_run, passing_run, wait_for

ONLY_BY_NAME = True
KEPT_DAYS = 2 / (24 * 60)
BUGS = 20
TURN_SECONDS = 2


class Sample(NamedTuple):
    megabytes: float
    descriptors: int
    processes: int
    threads: int
    disk_megabytes: float


def run(scratch):
    minutes = int(os.environ.get("AGENTIX_BENCH_MINUTES", "30"))
    repo = Repo.create(scratch / "soak")
    workload.project(repo)
    repo.init().configure(
        worker={"autostart": True},
        retention=dict.fromkeys(("job_days", "activity_days", "evidence_days"), KEPT_DAYS),
    )
    samples = []
    with contextlib.closing(repo), Client(repo.root) as client, serving(repo) as address:
        soak = Soak(repo, client, address)
        for minute in range(minutes):
            soak.minute(spare=minute >= minutes // 3)
            samples.append(soak.sample())
            print(f"  minute {minute + 1}: {', '.join(f'{each:.1f}' for each in samples[-1])}")
        dead = repo.drain()["dead"]
    report("turns", soak.turns, "", note=f"{soak.tally['sent']:,} hooks, kills: {dict(soak.kills)}")
    for name in ("lost", "doubled"):
        report(name, soak.tally[name], "events", most=0)
    report("dead jobs", dead, "", most=0)
    sixth = minutes // 6
    middle, end = samples[2 * sixth + sixth // 2 :][:sixth], samples[-sixth:]
    for field in Sample._fields:
        before, after = (
            statistics.median(getattr(s, field) for s in part) for part in (middle, end)
        )
        note = f"{before:,.1f} halfway, {after:,.1f} at the end"
        report(
            f"{field.replace('_', ' ')}, growth",
            100 * (after / before - 1),
            "%",
            most=10,
            note=note,
        )


class Soak:
    def __init__(self, repo, client, address):
        self.repo, self.client, self.address = repo, client, address
        self.chance, self.turns = random.Random(2027), 0
        self.tally, self.kills, self.unchecked = Counter(), Counter(), []

    def minute(self, *, spare):
        end = time.monotonic() + 60
        while (start := time.monotonic()) < end:
            self.turn()
            self.ask()
            if self.chance.random() < 0.2:
                self.kill(spare=spare)
            time.sleep(max(start + TURN_SECONDS - time.monotonic(), 0))  # The pace, not a wait.
        self.repo.agent().start()  # Starts the service, if it was the last to be killed.
        wait_for(lambda: members(self.repo), "the service")
        self.repo.drain()
        self.count()
        with self.repo.store.transaction():
            for kind in (kind for kind, _, minutes in TASKS if minutes):
                producer.enqueue(self.repo.store, kind, key="[]")
        doorbell.ring(self.repo.project)
        wait_for(lambda: not self.repo.store.value("SELECT 1 FROM job WHERE finished_at IS NULL"))

    def turn(self):
        """Every tenth mends a bug. Memory keeps that for good, with its evidence."""
        agent, bug = self.repo.agent(f"soak-{self.turns // 5}"), self.chance.randrange(BUGS)
        path, good, bad = f"src/module_{bug}.py", "return total + 0\n", "return total * 0\n"
        if self.turns % 5 == 0:
            agent.start()
        self.turns += 1
        agent.prompt(f"The test of {path} fails. Please look.")
        self.repo.replace(path, good, bad)
        failure = failing_run(f"tests/test_{bug}.py::test_step", "assert 0")["output"]
        if self.turns % 10 == 0:
            self.use(agent, "Bash", {"command": "pytest -q"}, error=f"Exit code 1\n{failure}")
        for number in self.chance.sample(range(200), 3):
            self.use(agent, "Read", {"file_path": f"{self.repo.root}/src/module_{number}.py"})
        self.use(agent, "Bash", {"command": "grep -rn step src"}, stdout=workload.LISTING * 20)
        self.repo.replace(path, bad, good)
        edit = {"file_path": f"{self.repo.root}/{path}", "old_string": bad, "new_string": good}
        self.use(agent, "Edit", edit)
        self.use(agent, "Bash", {"command": "pytest -q"}, stdout=passing_run()["output"])
        agent.answer("Stop", last_assistant_message="It passes.")
        self.tally["sent"] += 2

    def use(self, agent, tool, given, *, error="", stdout=""):
        call = agent.call(tool, **given)
        if tool != "Read":
            agent.answer("PreToolUse", **call)
            self.tally["sent"] += 1
        if error:
            agent.answer("PostToolUseFailure", **call, error=error)
        else:
            agent.answer("PostToolUse", **call, tool_response={"stdout": stdout})
        self.tally["sent"] += 1
        self.unchecked.append((agent.session, call["tool_use_id"], "pytest" in str(given)))

    def ask(self):
        target = f"src/module_{self.chance.randrange(200)}.py"
        assert not self.client.call("recall", query=f"test_step {target}").code
        assert not self.client.call("code", action="impact", target=target).code
        page = self.chance.choice(["overview", "queue", "memory", "graph", "conversations"])
        assert fetch(self.address, f"/{page}")[0] == 200
        command = self.chance.choice([["status"], ["recall", target], ["code", "inspect", target]])
        assert (done := self.repo.run(*command)).returncode == 0, done

    def kill(self, *, spare):
        running = members(self.repo)
        role = self.chance.choice(["hook", *(set(running) & {"worker-2"} if spare else running)])
        self.kills[role] += 1
        if role != "hook":
            with contextlib.suppress(ProcessLookupError):
                os.kill(running[role], signal.SIGKILL)
            return
        payload = json.dumps(self.repo.agent().payload("UserPromptSubmit", prompt="Go on")).encode()
        race_hook(self.repo, payload, self.chance.uniform(0.005, 0.02))

    def count(self):
        """Each tool call is stored, and each check has exactly one observation."""
        sql = (
            "SELECT count(observation.id) FROM activity LEFT JOIN observation ON activity_id = "
            "activity.id WHERE activity.session = ? AND event_id = ? GROUP BY activity.id"
        )
        for session, id, is_check in self.unchecked:
            seen = self.repo.store.value(sql, session, id)
            self.tally["lost"] += seen is None or seen < is_check
            self.tally["doubled"] += (seen or 0) > 1
        self.unchecked.clear()

    def sample(self):
        """Of the service with whatever it has started, the MCP server and the dashboard."""
        folders = (str(self.repo.root), str(self.repo.state))
        family = [p for p in psutil.process_iter(["cwd"]) if p.info["cwd"] in folders]
        return Sample(
            sum(each.memory_full_info().pss for each in family) / 1e6,
            sum(each.num_fds() for each in family),
            len(family),
            sum(each.num_threads() for each in family),
            sum(path.stat().st_size for path in self.repo.state.rglob("*")) / 1e6,
        )
