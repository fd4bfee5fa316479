"""The store's tables as they are today. A test keeps them equal to what the migrations build."""

import agentix.store.orm  # noqa: F401
from agentix.store.models import (
    base,
    capture,
    cycle,
    gates,
    importers,
    ledger,
    memory,
    queue,
    recall,
    work,
)

MODULES = (base, queue, capture, memory, importers, recall, ledger, gates, work, cycle)
TABLES = tuple(base.Table.__subclasses__())
