"""The effort router's predictions, and the receipts of `aa:` tasks."""

from agentix.store.fields import integer, seconds, text
from agentix.store.models.base import Table


class Prediction(Table):
    """The tier that a task was given. Only the latest are kept."""

    id = text(primary_key=True)
    task = text()
    tier = text()
    worktree = text()
    at = seconds(index=True)


class Cycle(Table):
    """The latest state of an `aa:` task or an audit that has reached the store."""

    id = text(primary_key=True)
    revision = integer()
    token = integer(null=True)  # Of its claim on the board.
    at = seconds(index=True)
    body = text()
