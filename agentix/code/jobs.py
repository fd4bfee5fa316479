"""The work that keeps the code index current."""

from agentix.code.index import REINDEX, reindex
from agentix.queue.job import Task

TASKS = (Task(REINDEX, reindex),)
