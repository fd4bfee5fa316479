"""What was observed and learned."""

from peewee import SQL, CompositeKey

from agentix.store.fields import integer, seconds, serial, text
from agentix.store.models.base import Table


class Observation(Table):
    id = serial()
    activity_id = integer(index=True)  # Of a group, the first.
    group_key = text(null=True)
    kind = text()
    host = text()
    session = text()
    worktree = text()
    at = seconds()
    count = integer(1)
    learned = integer(1)  # 0 until the learning rules have seen it.
    summary = text()
    detail = text("")  # For a check, its result as JSON.

    class Meta:
        indexes = (
            (("worktree", "kind", "at"), False),
            SQL(
                "CREATE UNIQUE INDEX observation_group ON observation (group_key) "
                "WHERE group_key IS NOT NULL"
            ),
            SQL("CREATE INDEX observation_new ON observation (worktree, at) WHERE learned = 0"),
        )


class Node(Table):
    """A piece of knowledge, as its leading occurrence and the rulings on it tell it."""

    id = text(primary_key=True)
    kind = text()
    state = text()
    origin = text()
    title = text()
    ref = text(null=True)
    occurrences = integer()
    created_at = seconds()
    updated_at = seconds(index=True)
    pinned = integer(0)
    helped = integer(0)
    harmed = integer(0)
    expires_at = seconds(null=True)
    quarantine = text("")  # What was found in it.
    successor = text(null=True)
    text = text()

    class Meta:
        indexes = (
            (("kind", "updated_at"), False),
            (("state", "quarantine", "occurrences", "updated_at", "kind", "expires_at"), False),
            SQL("CREATE INDEX node_pinned ON node (updated_at) WHERE pinned = 1"),
            SQL("CREATE INDEX node_expiring ON node (expires_at) WHERE expires_at IS NOT NULL"),
        )


class NodeChange(Table):
    """When each node last changed or went. Caches follow the store by this."""

    node_id = text(primary_key=True)
    revision = integer(unique=True)


class Occurrence(Table):
    """One time that a node was learned or stated."""

    node_id = text()
    source = text(index=True)
    validated = integer()
    weight = integer(0)  # The weightiest occurrence leads, and of those the latest.
    at = seconds()
    draft = text()

    class Meta:
        primary_key = CompositeKey("node_id", "source")
        indexes = ((("node_id", "weight", "at"), False),)


class Anchor(Table):
    """A file or symbol that a node is about. With no hash it cannot make the node suspect."""

    node_id = text()
    path = text(index=True)
    symbol = text()
    hash = text()

    class Meta:
        primary_key = CompositeKey("node_id", "path", "symbol")
        indexes = (SQL("CREATE INDEX anchor_hashed ON anchor (path) WHERE hash <> ''"),)


class Signature(Table):
    """A failure that an occurrence is about."""

    node_id = text()
    source = text()
    signature = text(index=True)

    class Meta:
        primary_key = CompositeKey("node_id", "source", "signature")


class Citation(Table):
    """An activity or a piece of evidence that an occurrence rests on."""

    node_id = text()
    source = text()
    position = integer()
    role = text()
    activity_id = integer(null=True, index=True)
    evidence_id = text(null=True, index=True)
    subject = text("")

    class Meta:
        primary_key = CompositeKey("node_id", "source", "position")


class Evidence(Table):
    """A redacted artifact, named by the SHA-256 of its content."""

    id = text(primary_key=True)
    kind = text()
    used_at = seconds(index=True)
    content = text()


class Ruling(Table):
    """What a person or upkeep decided about a node. It outlives the node's occurrences."""

    id = serial()
    node_id = text(index=True)
    at = seconds()
    action = text()
    actor = text()
    reason = text("")
    other = text(null=True)
    expires_at = seconds(null=True)
    draft = text(null=True)

    class Meta:
        indexes = ((("action", "node_id"), False),)


class Trial(Table):
    """One time that a node helped or harmed."""

    node_id = text()
    source = text()
    helped = integer()
    at = seconds()

    class Meta:
        primary_key = CompositeKey("node_id", "source")


class Purged(Table):
    """The id of an erased node, or the hash of its text."""

    hash = text(primary_key=True)


class Hold(Table):
    """An activity or a piece of evidence that something other than knowledge still needs."""

    holder = text(index=True)
    activity_id = integer(null=True, index=True)
    evidence_id = text(null=True, index=True)
    until = seconds(null=True)
