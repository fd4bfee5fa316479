"""The store's tables as they are today. A test keeps them equal to what the migrations build."""

from agentix.store.models import base, capture, memory, queue

MODULES = (base, queue, capture, memory)
TABLES = tuple(base.Table.__subclasses__())
