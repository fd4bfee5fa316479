"""Telling open pages that something changed, and sampling the queue for their charts."""

import time
from collections import deque
from typing import NamedTuple

from agentix.capture import spool
from agentix.gates.guard import approvals
from agentix.memory.knowledge import REVISION
from agentix.queue import statistics
from agentix.queue.job import State
from agentix.store import meta
from agentix.work.board import reading
from agentix.work.leases import tenures
from agentix.workspace import Workspace

BEAT_SECONDS = 1


class Sample(NamedTuple):
    at: float
    depth: int
    latency: float | None


class Pulse:
    """The store keeps no history of depth or latency, so these start when a page is first open."""

    def __init__(self) -> None:
        self.samples: deque[Sample] = deque(maxlen=120)

    def take(self, here: Workspace) -> str:
        """A text that differs whenever a page would."""
        store = here.store
        kinds, spooled = statistics.by_kind(store), spool.depth(here.project)
        counts = statistics.total(kinds)
        if not self.samples or time.time() - self.samples[-1].at >= BEAT_SECONDS:
            latency = statistics.latency(store)
            depth = spooled + counts[State.PENDING] + counts[State.RETRY]
            self.samples.append(Sample(time.time(), depth, latency and latency.p90))
        newest = [store.value(f"SELECT max(id) FROM {table}") for table in ("activity", "ledger")]
        newest += [reading.boards(store), tenures.live(store)]
        return repr(
            (kinds, spooled, newest, meta.get(store, REVISION), approvals.pending(here.project))
        )
