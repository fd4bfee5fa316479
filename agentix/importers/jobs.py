"""Imports, as jobs."""

from agentix.importers.repository import READ_HISTORY, read_history
from agentix.importers.staging import IMPORT, record_batch
from agentix.queue.job import Task

TASKS = (Task(IMPORT, record_batch), Task(READ_HISTORY, read_history))
