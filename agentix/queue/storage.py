"""Huey on our job table.

Huey's own storages delete a job when they hand it out. This one leases a batch, hands its jobs out
one by one, collects their acknowledgements, and commits them with the next claim.
"""

import json
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial, update_wrapper
from typing import Any, TypeVar

import structlog
from huey import Huey, signals
from huey.api import Task
from huey.exceptions import TaskTimeout
from huey.serializer import JSONSerializer
from huey.storage import BaseStorage

from agentix.privacy.redactor import cut
from agentix.queue import producer
from agentix.queue.claims import Claims, EffectFailed, Outcome
from agentix.queue.job import Batch, Effect, Failed, Job, Kind, PermanentError, Priority
from agentix.workspace import Workspace

Handler = TypeVar("Handler", bound=Callable[..., Effect | None])

log = structlog.get_logger(__name__)


class LeasedStorage(BaseStorage):
    def __init__(self, name: str, workspace: Workspace) -> None:
        super().__init__(name)
        self.workspace = workspace
        self.batch: Batch | None = None
        self.outcomes: dict[int, Outcome] = {}
        self._unreserved: Iterator[Job] = iter(())
        self._claims: Claims | None = None

    @property
    def claims(self) -> Claims:
        if self._claims is None:
            self._claims = Claims(self.workspace.store, self.workspace.settings.queue)
        self._claims.policy = self.workspace.settings.queue
        return self._claims

    def turn(self, owner: str, kinds: Sequence[Kind]) -> Batch | None:
        """Settle the batch in hand and claim the next: in SQLite, in one transaction."""
        claims, batch = self.claims, self.batch
        while batch is not None:
            # A server has other writers to let in, who would wait for the claim to no purpose.
            together = nullcontext() if claims.store.machine else claims.store.transaction()
            try:
                with together:
                    held = claims.settle(batch, self.outcomes)
                    claimed = claims.claim(owner, kinds)
                break
            except EffectFailed as failure:
                self.fail(failure.job_id, failure.__cause__ or failure)
        else:
            claimed = claims.claim(owner, kinds)
        if batch and held < len(batch.jobs):
            log.warning("late writes refused", token=batch.token, jobs=len(batch.jobs) - held)
        self.batch, self.outcomes = claimed, {}
        self._unreserved = iter(claimed.jobs if claimed else ())
        return claimed

    def fail(self, job_id: int, error: BaseException) -> None:
        redact = self.workspace.redactor.text
        failed = Failed(
            cut(redact(f"{type(error).__name__}: {error}"), 500),
            cut(redact("".join(traceback.format_exception(error))), 8000),
            permanent=isinstance(error, PermanentError),
        )
        self.outcomes[job_id] = failed
        assert self.batch is not None
        kind, token, _ = self.batch
        log.warning("job failed", job=job_id, kind=kind.name, token=token, error=failed.error)

    # Huey's storage interface.

    def reserve(self) -> tuple[Job | None, int | None]:
        job = next(self._unreserved, None)
        return job, job and job.id

    def ack(self, receipt: int, effect: Effect | None = None) -> None:
        self.outcomes.setdefault(receipt, effect)

    def enqueue(self, data: tuple[Kind, Sequence[Any]], priority: int | None = None) -> None:
        """Huey's scheduler comes here with periodic tasks, of which one at a time is enough."""
        kind, arguments = data
        with (store := self.workspace.store).transaction():
            key = json.dumps(arguments)
            producer.enqueue(store, kind, *arguments, priority=priority or Priority.NORMAL, key=key)

    def close(self) -> None:
        self._claims = None
        self.workspace.close()

    # A job's due time and its cancellation are in its row, so Huey has no schedule to move and no
    # revocation to look up.

    def read_schedule(self, ts: object) -> list[object]:
        return []

    def peek_many(self, keys: object) -> dict[str, object]:
        return {}

    def delete_data(self, key: str) -> bool:
        return False


class LeasedHuey(Huey):
    """`declare` adds the tasks. Each worker calls it for a Huey and a connection of its own."""

    storage: LeasedStorage

    def __init__(self, workspace: Workspace, declare: Callable[["LeasedHuey"], None]) -> None:
        super().__init__(
            "agentix",
            results=False,
            serializer=JSONSerializer(),
            storage_class=LeasedStorage,
            workspace=workspace,
        )
        self.workspace = workspace
        self.kinds: dict[str, Kind] = {}
        self._declare = declare
        self._tasks: dict[str, Any] = {}
        self.signal(signals.SIGNAL_ERROR, signals.SIGNAL_TIMEOUT)(self._record_failure)
        declare(self)

    def twin(self) -> "LeasedHuey":
        return LeasedHuey(Workspace(self.workspace.project), self._declare)

    def handle(self, kind: Kind, handler: Handler, *, schedule: Any = None) -> None:
        """Declare `handler(workspace, *arguments)` as a task; with a crontab, a periodic one."""
        function = update_wrapper(partial(handler, self.workspace), handler)
        if schedule:
            declaration = self.periodic_task(schedule, name=kind.name, priority=Priority.BULK)
        else:
            declaration = self.task(name=kind.name)
        self.kinds[kind.name] = kind
        self._tasks[kind.name] = declaration(function).task_class

    def serialize_task(self, task: Any) -> tuple[Kind, Sequence[Any]]:
        return self.kinds[task.name], task.args

    def deserialize_task(self, data: Job) -> Any:
        assert self.storage.batch is not None
        try:
            arguments = json.loads(data.payload)
        except ValueError as error:
            self.storage.fail(data.id, PermanentError(f"the payload is not JSON: {error}"))
            return _Unreadable(id=data.id)
        return self._tasks[self.storage.batch.kind.name](arguments, None, data.id)

    def _record_failure(self, _signal: str, task: Any, error: Exception | None = None) -> None:
        timeout = self.kinds[task.name].timeout
        self.storage.fail(task.id, error or TaskTimeout(f"still running after {timeout:g} s"))


class _Unreadable(Task):
    """Stands in for a job that has failed before it could start."""

    def execute(self) -> None:
        return None
