"""Events pour in while hooks, workers and the supervisor are killed, frozen and starved."""

import contextlib
import json
import os
import random
import resource
import signal
import time
from collections import Counter
from functools import partial

import psutil

from agentix.capture import spool
from agentix.hosts import claude
from agentix.hosts.contract import Stamp
from agentix.queue import doorbell, statistics
from agentix.respond.handling import respond
from tests.crash.processes import alive, members, race_hook, read_event, start_service, tally
from tests.support import wait_for

LEASE_SECONDS = 0.3


class Storm:
    def __init__(self, repo, *, seed, fence=True):
        repo.configure(
            queue={"lease_seconds": LEASE_SECONDS, "max_attempts": 1000}, worker={"watch": False}
        )
        self.repo, self.random, self.fence = repo, random.Random(seed), fence
        self.acknowledged, self.faults, self.sent = [], Counter(), 0
        self.service = start_service(repo, 3, fence=fence)

    def run(self, *, events, faults):
        kinds = [
            self.kill_hook,
            self.kill_worker,
            self.kill_supervisor,
            self.freeze_worker,
            self.hold_lock,
            self.fill_disk,
        ]
        try:
            for number in range(faults):
                fault = kinds[number] if number < len(kinds) else self.random.choice(kinds)
                fault(events // faults)
                self.faults[fault.__name__] += 1
            self.repo.drain()
        finally:
            self.service.terminate()
            self.service.wait()
        return tally(self.repo, self.acknowledged)

    def send(self, count):
        """Through the hook's own function, all before the bell, so workers get a real batch."""
        for number in range(self.sent, self.sent + count):
            payload = json.loads(read_event(self.repo, number))
            respond(self.repo.workspace, claude, payload, Stamp(time.time(), str(number)))
            self.acknowledged.append(number)
        self.sent += count
        doorbell.ring(self.repo.project)

    def kill_hook(self, count):
        self.send(count - 1)
        number, self.sent = self.sent, self.sent + 1
        if race_hook(self.repo, read_event(self.repo, number), self.random.uniform(0.005, 0.05)):
            self.acknowledged.append(number)

    def kill_worker(self, count):
        self._signal_a_worker(count, signal.SIGKILL)

    def kill_supervisor(self, count):
        family = members(self.repo).values()
        self.send(count)
        time.sleep(self.random.uniform(0, 0.02))
        self.service.kill()
        self.service.wait()
        wait_for(lambda: not any(map(alive, family)), "the orphans to exit")
        self.service = start_service(self.repo, 3, fence=self.fence)

    def freeze_worker(self, count):
        if lease := self._signal_a_worker(count, signal.SIGSTOP):
            doorbell.ring(self.repo.project)
            wait_for(lambda: lease.token not in self._tokens(), "the lease to be taken away")
            os.kill(_pid(lease), signal.SIGCONT)
            self.faults["frozen past its lease"] += 1

    def hold_lock(self, count):
        self.send(count // 2)
        with self.repo.store.transaction():
            self.send(count - count // 2)
            time.sleep(LEASE_SECONDS * 1.5)

    def fill_disk(self, count):
        workers = [
            psutil.Process(pid) for role, pid in members(self.repo).items() if "worker" in role
        ]
        for limit in (0, resource.RLIM_INFINITY):
            for worker in workers:
                with contextlib.suppress(psutil.NoSuchProcess):
                    worker.rlimit(psutil.RLIMIT_FSIZE, (limit, resource.RLIM_INFINITY))
            if not limit:
                self.send(count)
                time.sleep(self.random.uniform(0.02, 0.2))

    def _signal_a_worker(self, count, number):
        """One that is mid-batch. We hold the write lock, so it stays so until the signal lands."""
        store = self.repo.store
        self.send(count)
        deadline = time.monotonic() + 2
        while time.monotonic() < deadline:
            if self._tokens():
                with store.transaction():
                    for lease in statistics.held_leases(store):
                        if alive(_pid(lease)):
                            os.kill(_pid(lease), number)
                            wait_for(partial(_has_halted, _pid(lease)), "the signal to land")
                            return lease
            elif not (spool.depth(self.repo.project) or statistics.oldest_age(store)):
                break  # The workers were quicker.
        return None

    def _tokens(self):
        return [token for (token,) in self.repo.store.rows("SELECT token FROM lease")]


def _pid(lease):
    return int(lease.worker.rpartition("/")[2])


def _has_halted(pid):
    """Every thread: one that ran on could take the write lock and be frozen with it."""
    try:
        states = [psutil.Process(thread.id).status() for thread in psutil.Process(pid).threads()]
    except psutil.NoSuchProcess:
        return not alive(pid)
    return set(states) <= {psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE, psutil.STATUS_DEAD}
