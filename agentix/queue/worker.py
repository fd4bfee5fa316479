"""A Huey worker that runs leased batches, keeps their lease alive and enforces their timeout."""

import contextlib
import os
import signal
import socket
import threading
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import structlog
from huey.consumer import Worker
from huey.exceptions import TaskTimeout

from agentix.project import Project
from agentix.queue.claims import Claims
from agentix.queue.job import Batch, Kind
from agentix.queue.storage import LeasedHuey
from agentix.store.connection import StoreError
from agentix.workspace import Workspace

# A batch is cut short after this long, so that more urgent jobs get their turn.
SLICE_SECONDS = 0.05

log = structlog.get_logger(__name__)


class BatchWorker(Worker):
    huey: LeasedHuey

    def __init__(self, huey: LeasedHuey, stop_flag: Any, **_polling: Any) -> None:
        super().__init__(huey, stop_flag, default_delay=0, max_delay=0, backoff=1)
        self.owner = ""
        self.kinds: list[Kind] = []
        self._deadline = float("inf")
        self._finished = threading.Event()

    def begin(self, owner: str, kinds: list[Kind]) -> None:
        self.owner, self.kinds = owner, kinds
        threading.Thread(target=self._keep_lease, name="lease", daemon=True).start()

    def work(self) -> Batch | None:
        """Commit the last batch, then claim and run the next, if there is one."""
        batch = self.huey.storage.turn(self.owner, self.kinds)
        if batch is not None:
            self._deadline = time.monotonic() + batch.kind.timeout
            try:
                with contextlib.suppress(TaskTimeout), _alarm(batch.kind.timeout):
                    self._run()
            finally:
                self._deadline = float("inf")
        return batch

    def shutdown(self) -> None:
        """Commit what ran, and hand back what did not."""
        try:
            if self.huey.storage.batch:
                self.huey.storage.turn(self.owner, ())
        except StoreError as error:
            log.error("jobs left to their lease", error=str(error))
        self._finished.set()

    def given_up(self) -> None:
        """Called from another thread when a handler has ignored its timeout for a whole lease."""

    def _run(self) -> None:
        huey, ack = self.huey, self.huey.storage.ack
        ends = time.monotonic() + SLICE_SECONDS
        now = datetime.now(UTC).replace(tzinfo=None)
        while (task := huey.dequeue()) is not None:
            effect = huey.execute(task, now)
            if task.receipt is None:
                raise KeyboardInterrupt  # Huey caught it, and dropped the receipt to say so.
            ack(task.receipt, effect)
            if time.monotonic() > ends:
                break

    def _keep_lease(self) -> None:
        workspace = self.huey.workspace
        while not self._finished.wait(workspace.settings.queue.lease_seconds / 3):
            policy, batch = workspace.settings.queue, self.huey.storage.batch
            overrun = time.monotonic() - self._deadline
            if overrun > policy.lease_seconds:
                self.given_up()
            elif batch is not None and overrun < 0:
                try:
                    with Workspace(workspace.project) as own:
                        Claims(own.store, policy).renew(batch.token)
                except Exception:
                    log.exception("lease not renewed", token=batch.token)


def owner_name(project: Project, role: str) -> str:
    """`machine/role/pid`. All but the pid is the same for a process and its replacement."""
    return f"{machine_name(project)}/{role}/{os.getpid()}"


def machine_name(project: Project) -> str:
    return project.machine or socket.gethostname()


@contextlib.contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    """One timer for a batch: Huey's, set for each task, would take longer than most jobs."""
    if (
        not hasattr(signal, "setitimer")
        or threading.current_thread() is not threading.main_thread()
    ):
        yield  # The lease of an overdue job still lapses.
        return

    def expire(*_: object) -> None:
        raise TaskTimeout

    previous = signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, seconds + SLICE_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
