"""The first schema: a frozen copy of the models, which later migrations start from."""

from typing import Any

from peewee import SQL, CompositeKey, Model

from agentix.store.fields import integer, seconds, serial, text


class Table(Model):
    class Meta:
        legacy_table_names = False


class StoreMeta(Table):
    name = text(primary_key=True)
    value = integer()

    class Meta:
        table_name = "meta"


class Lease(Table):
    token = serial()
    purpose = text()
    owner = text()
    acquired_at = seconds()
    expires_at = seconds()

    class Meta:
        indexes = ((("purpose", "expires_at"), False),)


class Job(Table):
    id = serial()
    kind = text()
    payload = text()
    state = text("pending")
    priority = integer(0)
    run_at = seconds()
    key = text(null=True)
    machine = text("")
    again = integer(0)
    attempts = integer(0)
    forgiven = integer(0)
    manual_retries = integer(0)
    token = integer(null=True)
    worker = text(null=True)
    created_at = seconds()
    started_at = seconds(null=True)
    finished_at = seconds(null=True)
    produced = text(null=True)

    class Meta:
        indexes = (
            SQL(
                "CREATE INDEX job_waiting ON job (kind, priority DESC, run_at, id) WHERE state = "
                "'pending' OR state = 'retry'"
            ),
            SQL("CREATE INDEX job_retry ON job (kind) WHERE state = 'retry'"),
            SQL("CREATE INDEX job_running ON job (token) WHERE state = 'running'"),
            SQL(
                "CREATE INDEX job_stopped ON job (state, kind) WHERE state = 'dead' OR state = "
                "'cancelled'"
            ),
            SQL(
                "CREATE UNIQUE INDEX job_key ON job (kind, key) WHERE key IS NOT NULL AND "
                "finished_at IS NULL"
            ),
        )


class Attempt(Table):
    id = serial()
    job_id = integer(index=True)
    number = integer()
    worker = text()
    token = integer()
    started_at = seconds()
    finished_at = seconds()
    error = text()
    traceback = text("")


class QueueKind(Table):
    kind = text(primary_key=True)
    paused = integer(0)
    completed = integer(0)
    failed = integer(0)
    pruned = integer(0)
    last_done_at = seconds(null=True)


class QueueTick(Table):
    at = integer(primary_key=True)
    completed = integer()
    failed = integer()


class Activity(Table):
    id = serial()
    host = text()
    session = text()
    event_id = text()
    type = text()
    worktree = text()
    at = seconds()
    received_at = seconds()
    body = text()

    class Meta:
        indexes = ((("session", "host", "event_id"), True), (("session", "at"), False))


class Blob(Table):
    id = text(primary_key=True)
    used_at = seconds(index=True)
    text = text()


class Observation(Table):
    id = serial()
    activity_id = integer(index=True)
    group_key = text(null=True)
    kind = text()
    host = text()
    session = text()
    worktree = text()
    at = seconds()
    count = integer(1)
    learned = integer(1)
    summary = text()
    detail = text("")

    class Meta:
        indexes = (
            (("worktree", "kind", "at"), False),
            SQL(
                "CREATE UNIQUE INDEX observation_group ON observation (group_key) WHERE "
                "group_key IS NOT NULL"
            ),
            SQL("CREATE INDEX observation_new ON observation (worktree, at) WHERE learned = 0"),
        )


class Node(Table):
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
    quarantine = text("")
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
    node_id = text(primary_key=True)
    revision = integer(unique=True)


class Occurrence(Table):
    node_id = text()
    source = text(index=True)
    validated = integer()
    weight = integer(0)
    at = seconds()
    draft = text()

    class Meta:
        primary_key = CompositeKey("node_id", "source")
        indexes = ((("node_id", "weight", "at"), False),)


class Anchor(Table):
    node_id = text()
    path = text(index=True)
    symbol = text()
    hash = text()

    class Meta:
        primary_key = CompositeKey("node_id", "path", "symbol")
        indexes = (SQL("CREATE INDEX anchor_hashed ON anchor (path) WHERE hash <> ''"),)


class Signature(Table):
    node_id = text()
    source = text()
    signature = text(index=True)

    class Meta:
        primary_key = CompositeKey("node_id", "source", "signature")


class Citation(Table):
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
    id = text(primary_key=True)
    kind = text()
    used_at = seconds(index=True)
    content = text()


class Ruling(Table):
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
    node_id = text()
    source = text()
    helped = integer()
    at = seconds()

    class Meta:
        primary_key = CompositeKey("node_id", "source")


class Purged(Table):
    hash = text(primary_key=True)


class Hold(Table):
    holder = text(index=True)
    activity_id = integer(null=True, index=True)
    evidence_id = text(null=True, index=True)
    until = seconds(null=True)


class ImportBatch(Table):
    id = serial()
    validated = integer()
    items = text()


class Brief(Table):
    activity_id = integer(primary_key=True)
    occasion = text()
    characters = integer()
    at = seconds(index=True)


class Shown(Table):
    activity_id = integer()
    node_id = text(index=True)
    occasion = text()
    host = text()
    session = text()
    as_cure = integer(0)
    at = seconds(index=True)

    class Meta:
        primary_key = CompositeKey("activity_id", "node_id")


class Saving(Table):
    id = serial()
    evidence_id = text(index=True)
    original = integer()
    printed = integer()
    at = seconds()


class Ledger(Table):
    id = serial()
    event = text(unique=True)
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


class CheckRun(Table):
    id = text(primary_key=True)
    worktree = text()
    at = seconds()
    counted = integer()
    digest = text()
    body = text()

    class Meta:
        indexes = ((("worktree", "at"), False),)


class Contract(Table):
    id = text(primary_key=True)
    sketch = text()
    versions = text()
    in_suite = integer()
    passed_at = seconds()
    overridden_at = seconds()
    override = text()


class ContractOutcome(Table):
    contract_id = text()
    worktree = text()
    outcome = text()
    at = seconds()
    subject = text()
    branch = text()

    class Meta:
        primary_key = CompositeKey("contract_id", "worktree")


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
    paths = text()
    tier = text()
    priority = integer(0)
    state = text()
    revision = integer(1)
    parent_id = text("")
    parked = integer(0)
    archived = integer(0)
    owner = text("")
    token = integer(null=True)
    worktree = text("")
    scope = text("[]")
    subject = text("")
    reviewer = text("")
    reason = text("")
    lapses = integer(0)
    worked = seconds()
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
    pending = integer(0)
    told_token = integer(null=True)
    at = seconds()

    class Meta:
        indexes = ((("pending", "task_id"), False),)


class TaskEvent(Table):
    id = serial()
    task_id = text(index=True)
    action = text()
    actor = text()
    state = text()
    token = integer(null=True)
    at = seconds()


class Tenure(Table):
    token = integer(primary_key=True)
    length = seconds()
    host = text("")
    session = text("")


class LeasedPath(Table):
    path = text(primary_key=True)
    token = integer(index=True)


class Prediction(Table):
    id = text(primary_key=True)
    task = text()
    tier = text()
    worktree = text()
    at = seconds(index=True)


class Cycle(Table):
    id = text(primary_key=True)
    revision = integer()
    token = integer(null=True)
    at = seconds(index=True)
    body = text()


def up(migrator: Any, db: Any) -> None:
    tables = (
        StoreMeta,
        Activity,
        Blob,
        Prediction,
        Cycle,
        CheckRun,
        Contract,
        ContractOutcome,
        ImportBatch,
        Ledger,
        Observation,
        Node,
        NodeChange,
        Occurrence,
        Anchor,
        Signature,
        Citation,
        Evidence,
        Ruling,
        Trial,
        Purged,
        Hold,
        Lease,
        Job,
        Attempt,
        QueueKind,
        QueueTick,
        Brief,
        Shown,
        Saving,
        Board,
        Task,
        TaskDependency,
        TaskNote,
        TaskEvent,
        Tenure,
        LeasedPath,
    )
    with db.bind_ctx(tables):
        db.create_tables(tables)
