"""What was shown to agents, and what compaction saved."""

from peewee import CompositeKey

from agentix.store.fields import integer, seconds, serial, text
from agentix.store.models.base import Table


class Brief(Table):
    """One time that a hook told an agent something."""

    activity_id = integer(primary_key=True)
    occasion = text()
    characters = integer()
    at = seconds(index=True)


class Shown(Table):
    """A node in a brief."""

    activity_id = integer()
    node_id = text(index=True)
    occasion = text()
    host = text()
    session = text()
    as_cure = integer(0)  # Not what only comes beside a cure, or in place of one.
    at = seconds(index=True)

    class Meta:
        primary_key = CompositeKey("activity_id", "node_id")


class Saving(Table):
    """Bytes that were printed in place of an original. A recovery's `original` is 0."""

    id = serial()
    evidence_id = text(index=True)
    original = integer()
    printed = integer()
    at = seconds()
