"""The work that keeps knowledge true."""

from agentix.capture.readers import Readers
from agentix.queue.job import Task

TASKS: tuple[Task, ...] = ()
READERS: Readers = {}
