"""Imports on their way into memory."""

from agentix.store.fields import integer, serial, text
from agentix.store.models.base import Table


class ImportBatch(Table):
    """Redacted items, as JSON. The job that records them deletes the row in the same commit."""

    id = serial()
    validated = integer()
    items = text()
