"""The work behind search and briefs."""

from agentix.capture.readers import Readers
from agentix.queue.job import Task

TASKS: tuple[Task, ...] = ()
READERS: Readers = {}
