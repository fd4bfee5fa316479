"""The runs that gates rest on, and contracts."""

from peewee import CompositeKey

from agentix.store.fields import integer, seconds, text
from agentix.store.models.base import Table


class CheckRun(Table):
    """A check that agentix saw for itself. Only a worktree's latest are kept."""

    id = text(primary_key=True)
    worktree = text()
    at = seconds()
    counted = integer()  # 0 until contracts have taken it in.
    digest = text()
    body = text()

    class Meta:
        indexes = ((("worktree", "at"), False),)


class Contract(Table):
    """A test that has passed at least once."""

    id = text(primary_key=True)  # `path::name`
    sketch = text()
    versions = text()  # A digest of the code that it depends on, for each pass that counted.
    in_suite = integer()  # It has passed in a run of the whole suite.
    passed_at = seconds()
    overridden_at = seconds()
    override = text()


class ContractOutcome(Table):
    """How a contract's test last ended in a worktree."""

    contract_id = text()
    worktree = text()
    outcome = text()
    at = seconds()
    subject = text()
    branch = text()

    class Meta:
        primary_key = CompositeKey("contract_id", "worktree")
