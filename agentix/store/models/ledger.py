"""The ledger of verdicts."""

from agentix.store.fields import seconds, serial, text
from agentix.store.models.base import Table


class Ledger(Table):
    id = serial()
    event = text(unique=True)  # Writing the same event again adds nothing.
    gate = text()
    verdict = text()
    subject = text()
    reason = text()
    evidence = text()
    override = text()
    source = text()
    outcome = text()
    rule = text()
    at = seconds(index=True)
    worktree = text()
    host = text()
    session = text()

    class Meta:
        indexes = ((("gate", "at"), False),)
