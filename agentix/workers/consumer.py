"""Huey's consumer and workers, made to sleep until needed and to die with their supervisor."""

import multiprocessing
import multiprocessing.connection
import os
import signal
import socket
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import structlog
from huey.consumer import Consumer, ConsumerStopped, Scheduler

from agentix import trouble
from agentix.capture.ingest import ingest_spool
from agentix.errors import AgentixError
from agentix.project import Project
from agentix.queue import doorbell
from agentix.queue.claims import running_kinds
from agentix.queue.doorbell import Doorbell, Lane
from agentix.queue.storage import LeasedHuey
from agentix.queue.worker import BatchWorker, owner_name
from agentix.store.connection import StoreError, Unreachable
from agentix.store.opening import explain
from agentix.workers import presence
from agentix.workers.tasks import TASKS
from agentix.workers.upkeep import enqueue_overdue
from agentix.workspace import Workspace

Companion = Callable[[Project], None]

FORKS = hasattr(os, "fork")
WORKER_ROLE = "worker-"
_POLL_SECONDS = 5.0 if FORKS else 0.5
_GRACE_SECONDS = 3
_CHORES = {task.kind for task in TASKS if task.every_minutes}

log = structlog.get_logger(__name__)


class Family:
    """What the supervisor shares with its children."""

    def __init__(self, workers: int) -> None:
        self.workers = workers
        self.last_work = multiprocessing.RawValue("d", time.monotonic())
        self._lifeline = os.pipe()

    def join(self, role: str) -> None:
        """Called first in each child. The pipe ends when the supervisor does, however it dies."""
        structlog.contextvars.bind_contextvars(process=role)
        if FORKS:
            signal.set_wakeup_fd(-1)
            os.close(self._lifeline[1])
            threading.Thread(target=self._exit_with_supervisor, daemon=True).start()

    def _exit_with_supervisor(self) -> None:
        os.read(self._lifeline[0], 1)
        os._exit(0)


class ServiceWorker(BatchWorker):
    """With several workers, the first takes in the spool and never starts a long job."""

    def __init__(self, huey: LeasedHuey, stop_flag: Any, *, family: Family, **polling: Any) -> None:
        super().__init__(huey, stop_flag, **polling)
        self._family = family

    def initialize(self) -> None:
        role = (
            multiprocessing.current_process() if FORKS else threading.current_thread()
        ).name.lower()
        self._family.join(role)
        self.huey = self.huey.twin()
        self._first, self._alone = role == f"{WORKER_ROLE}1", self._family.workers == 1
        kinds = self.huey.kinds.values()
        self.begin(
            owner_name(self.huey.workspace.project, role),
            [k for k in kinds if self._alone or not (self._first and k.long)],
        )
        lanes = tuple(Lane) if self._alone else (Lane.LIVE if self._first else Lane.ANY,)
        self._bell = Doorbell(self.huey.workspace.project, lanes) if FORKS else None
        self._arrived = False
        self._take_in = self._first

    def loop(self, now: object = None) -> None:
        try:
            if not self._arrived:
                self._arrive()
            spooled = self._take_in and ingest_spool(self.huey.workspace)
            self._take_in = self._first
            if batch := self.work():
                if batch.kind not in _CHORES:
                    self._family.last_work.value = time.monotonic()
                if len(batch.jobs) == batch.kind.batch > 1:
                    doorbell.ring(self.huey.workspace.project, Lane.ANY)
            elif not spooled:
                self.sleep()
        except (StoreError, AgentixError, OSError) as error:
            message = explain(error) if isinstance(error, StoreError) else str(error)
            log.error("worker is waiting", error=message)
            if not isinstance(error, Unreachable):  # The follower tells, for as long as it lasts.
                trouble.record(self.huey.workspace.project, "service", message)
            self._take_in = not self._take_in  # Whichever step failed, give the other a turn.
            self.stop_flag.wait(1)

    def sleep(self) -> None:
        claims = self.huey.storage.claims
        due = claims.next_due(self.kinds)
        left = _POLL_SECONDS if due is None else due - claims.store.now()
        seconds = min(max(left, 0.02), _POLL_SECONDS)
        if self._bell is None:
            self.stop_flag.wait(seconds)
        else:
            # With no ring, the first worker may be stuck, so any worker looks at the spool.
            self._take_in |= not self._bell.wait(seconds)
            if not self.stop_flag.is_set():  # The ring that ends the service is for everyone.
                self._bell.silence()
        self.huey.workspace.refresh_settings()

    def given_up(self) -> None:
        if FORKS:
            log.error("a handler ignored its timeout; restarting the worker")
            os._exit(1)

    def _arrive(self) -> None:
        predecessor = self.owner.rpartition("/")[0] + "/"
        self.huey.storage.claims.take_back_from(predecessor)
        if self._first:
            enqueue_overdue(self.huey.workspace.store, TASKS)
            doorbell.ring(self.huey.workspace.project, Lane.ANY)
        self._arrived = True


class ServiceScheduler(Scheduler):
    huey: LeasedHuey

    def __init__(self, *, family: Family, **options: Any) -> None:
        super().__init__(**options)
        self._family = family

    def initialize(self) -> None:
        self._family.join("scheduler")
        self.huey = self.huey.twin()


class ServiceConsumer(Consumer):
    """Also supervises `companions`, which run beside the workers and hold no jobs."""

    def __init__(
        self,
        huey: LeasedHuey,
        *,
        workers: int,
        companions: Mapping[str, Companion],
        idle_seconds: float | None = None,
    ) -> None:
        self._family = Family(workers)
        self.worker_class = partial(ServiceWorker, family=self._family)
        self.scheduler_class = partial(ServiceScheduler, family=self._family)
        super().__init__(
            huey,
            workers=workers,
            worker_type="process" if FORKS else "thread",
            scheduler_interval=60,
            graceful_signal="TERM",
            shutdown_timeout=_GRACE_SECONDS,
        )
        self._project: Project = huey.workspace.project
        self._idle_seconds = idle_seconds
        self._companions = companions
        self._running: dict[str, Any] = {}
        self._wakeup, self._wakeup_writer = socket.socketpair()

    def run(self) -> None:
        try:
            super().run()
        finally:  # Python would wait at exit for children that wait for it.
            for child in multiprocessing.active_children():
                child.kill()
                child.join()

    def start(self) -> None:
        super().start()
        self._wakeup_writer.setblocking(False)
        signal.set_wakeup_fd(self._wakeup_writer.fileno())
        if FORKS:  # Huey would answer by starting its own script again.
            signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
            signal.signal(signal.SIGCHLD, lambda *_: None)  # Wakes the loop when a child freezes.
        self._start_companions()
        self._announce()

    def loop(self, health_check_ts: object = None) -> None:
        """Huey wakes ten times a second. We wake for a signal, a child's death or the slow poll."""
        sentinels = [child.sentinel for child in self._children().values()] if FORKS else []
        woken = multiprocessing.connection.wait([self._wakeup, *sentinels], _POLL_SECONDS)
        if self._wakeup in woken:
            self._wakeup.recv(64)
        if woken or not FORKS:
            super().loop()
            self._free_the_store()
            if self._project.initialised and not all(
                [self.check_worker_health(), self._start_companions()]
            ):
                self._announce()
        if not self._project.initialised or self._may_leave():
            self.stop(graceful=True)
            raise ConsumerStopped

    def stop(self, graceful: bool = False) -> None:
        self.stop_flag.set()
        doorbell.ring(self._project)
        super().stop(graceful)

    def _free_the_store(self) -> None:
        """A lease can be taken from a frozen child, but the write lock only by ending it."""

        def frozen() -> set[int]:
            return {each.pid for each in presence.find(self._project).processes if each.frozen}

        if suspects := frozen():
            with Workspace(self._project) as workspace, suppress(StoreError, AgentixError):
                for pid in suspects & frozen() if workspace.store.is_locked() else ():
                    log.error("a frozen process may hold the write lock; replacing it", pid=pid)
                    os.kill(pid, signal.SIGKILL)

    def _may_leave(self) -> bool:
        """Only a service that a hook started leaves, as the next hook starts another."""
        if not self._idle_seconds:
            return False
        idle = time.monotonic() - self._family.last_work.value
        return presence.code_was_replaced() or (idle > self._idle_seconds and self._at_rest())

    def _at_rest(self) -> bool:
        """A long job shows no sign of life until it ends, except for its lease."""
        with Workspace(self._project) as workspace:
            try:
                return not running_kinds(workspace.store)
            except Unreachable:
                return False  # It stays to send the spool on.

    def _children(self) -> dict[str, Any]:
        processes = [*(process for _, process in self.worker_threads), self.scheduler]
        return {process.name.lower(): process for process in processes} | self._running

    def _start_companions(self) -> bool:
        """True if all were running."""
        missing = [
            r for r in self._companions if r not in self._running or not self._running[r].is_alive()
        ]
        for role in missing:
            self._running[role] = self.environment.create_process(
                partial(self._accompany, role), role
            )
            self._running[role].start()
        return not missing

    def _accompany(self, role: str) -> None:
        self._family.join(role)
        if FORKS:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            self._companions[role](self._project)
        except Exception:
            log.exception("companion died")
            time.sleep(_POLL_SECONDS)  # It may well die again at once.

    def _announce(self) -> None:
        pids = {
            role: child.pid if FORKS else os.getpid() for role, child in self._children().items()
        }
        try:
            presence.announce(self._project, pids)
        except OSError as error:
            log.error("`worker status` will be out of date", error=str(error))
