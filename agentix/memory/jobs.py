"""The work that turns activities into knowledge."""

from agentix.activity import Type
from agentix.capture.readers import Readers
from agentix.memory.learning import LEARN, learn
from agentix.memory.observations import observe
from agentix.memory.rules.revalidation import REVALIDATE, revalidate
from agentix.queue.job import Task

TASKS = (Task(LEARN, learn), Task(REVALIDATE, revalidate))
READERS: Readers = dict.fromkeys(Type, (observe,))
