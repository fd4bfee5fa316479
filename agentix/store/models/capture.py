"""What was captured."""

from agentix.store.fields import seconds, serial, text
from agentix.store.models.base import Table


class Activity(Table):
    id = serial()
    host = text()
    session = text()
    event_id = text()
    type = text()
    worktree = text()
    at = seconds()
    received_at = seconds()
    body = text()  # The whole activity, as JSON.

    class Meta:
        indexes = ((("session", "host", "event_id"), True), (("session", "at"), False))


class Blob(Table):
    """The redacted text of a file version that an activity names, by git's id for it."""

    id = text(primary_key=True)
    used_at = seconds(index=True)
    text = text()
