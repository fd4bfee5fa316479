"""The work behind the ledger and contracts."""

from agentix.capture.readers import Readers
from agentix.queue.job import Task

TASKS: tuple[Task, ...] = ()
READERS: Readers = {}
