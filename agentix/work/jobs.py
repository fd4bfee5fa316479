"""The work behind the task board."""

from agentix.capture.readers import Readers
from agentix.queue.job import Task

TASKS: tuple[Task, ...] = ()
READERS: Readers = {}
