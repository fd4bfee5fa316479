"""The queue's nouns."""

from collections.abc import Callable
from enum import IntEnum, StrEnum
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from agentix.store.connection import Store

# What a handler returns: its writes, to run in the transaction that completes its job.
# It may say what it produced. It runs again if that transaction is rolled back.
Effect = Callable[["Store"], str | None]


class State(StrEnum):
    PENDING = "pending"
    RUNNING = "running"
    RETRY = "retry"
    DONE = "done"
    DEAD = "dead"
    CANCELLED = "cancelled"


class Priority(IntEnum):
    BULK = -10
    NORMAL = 0
    LIVE = 10


class Kind(NamedTuple):
    name: str
    timeout: float = 60
    batch: int = 1  # How many may share a lease and a transaction.
    long: bool = False  # Kept away from the worker that serves live conversations.
    # These matter on a team:
    anywhere: bool = False  # It needs nothing of the machine that enqueued it.
    concurrent: bool = False  # Its effects only add rows, so they need not exclude one another.


class Task(NamedTuple):
    """A kind with its handler, which is called with the workspace and a job's arguments."""

    kind: Kind
    handler: Callable[..., Effect | None]
    every_minutes: int | None = None  # Makes it periodic. A divisor of 60.


class Job(NamedTuple):
    id: int
    payload: str


class Batch(NamedTuple):
    """Jobs of one kind under one lease."""

    kind: Kind
    token: int
    jobs: list[Job]


class Failed(NamedTuple):
    """Why an attempt failed, redacted."""

    error: str
    traceback: str = ""
    permanent: bool = False


class PermanentError(Exception):
    """Raised by a handler when trying again cannot help."""


# SQLite uses a partial index only for a query that repeats its condition.
WAITING = "(state = 'pending' OR state = 'retry')"
STOPPED = "(state = 'dead' OR state = 'cancelled')"
OURS = "machine IN ('', ?)"
AT_ONCE = 0
FIRST_AND_ALONE = -1
