"""The task board and file leases."""

from peewee import CompositeKey

from agentix.store.fields import integer, seconds, serial, text
from agentix.store.models.base import Table


class Board(Table):
    name = text(primary_key=True)
    state = text("open")


class Task(Table):
    id = text(primary_key=True)
    board = text()
    title = text()
    objective = text()
    acceptance = text()
    verify = text()
    paths = text()  # A JSON array.
    tier = text()
    priority = integer(0)
    state = text()
    revision = integer(1)
    parent_id = text("")  # The task that this one was split from.
    parked = integer(0)  # It stays in the backlog even when it waits for no other task.
    archived = integer(0)
    owner = text("")  # Who holds it, or held it last.
    token = integer(null=True)
    worktree = text("")
    scope = text("[]")  # The paths that `subject` digests, as JSON. None means every file.
    subject = text("")
    reviewer = text("")
    reason = text("")  # Why it is blocked, or came back.
    lapses = integer(0)
    worked = seconds()  # Under claims that have ended.
    created_at = seconds()
    updated_at = seconds()
    started_at = seconds(null=True)
    finished_at = seconds(null=True)

    class Meta:
        indexes = ((("board", "state", "priority"), False), (("token",), True))


class TaskDependency(Table):
    task_id = text()
    needed_id = text(index=True)

    class Meta:
        primary_key = CompositeKey("task_id", "needed_id")


class TaskNote(Table):
    id = serial()
    task_id = text(index=True)
    kind = text()
    author = text()
    text_ = text(column_name="text")
    evidence_id = text("")
    pending = integer(0)  # A correction that no submission has answered yet.
    told_token = integer(null=True)  # The claim whose holder has been given it.
    at = seconds()

    class Meta:
        indexes = ((("pending", "task_id"), False),)


class TaskEvent(Table):
    id = serial()
    task_id = text(index=True)
    action = text()
    actor = text()
    state = text()  # The one that it led to.
    token = integer(null=True)  # Of a claim.
    at = seconds()


class Tenure(Table):
    """What a lease on a task or on files has beyond its row in `lease`."""

    token = integer(primary_key=True)
    length = seconds()
    host = text("")  # With `session`: the conversation, where the claim itself could tell.
    session = text("")


class LeasedPath(Table):
    path = text(primary_key=True)
    token = integer(index=True)
