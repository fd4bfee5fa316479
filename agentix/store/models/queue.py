"""The queue's tables. `queue/README.md` gives their contract."""

from peewee import SQL

from agentix.store.fields import integer, seconds, serial, text
from agentix.store.models.base import Table


class Lease(Table):
    """A right that lapses unless it is renewed. Its id is the fencing token."""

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
    payload = text()  # The handler's arguments, as a JSON array.
    state = text("pending")
    priority = integer(0)
    run_at = seconds()  # 0 is at once, whatever the clock says; -1 is first and alone.
    key = text(null=True)  # At most one unfinished job of a kind has a given key.
    machine = text("")  # On a team, the only one that can run it.
    again = integer(0)  # It was enqueued again while it ran.
    attempts = integer(0)
    forgiven = integer(0)  # The attempts made before the last manual retry.
    manual_retries = integer(0)
    token = integer(null=True)
    worker = text(null=True)
    created_at = seconds()
    started_at = seconds(null=True)
    finished_at = seconds(null=True)
    produced = text(null=True)

    class Meta:
        # Partial, so that finished jobs cost a claim nothing.
        indexes = (
            SQL(
                "CREATE INDEX job_waiting ON job (kind, priority DESC, run_at, id) "
                "WHERE state = 'pending' OR state = 'retry'"
            ),
            SQL("CREATE INDEX job_retry ON job (kind) WHERE state = 'retry'"),
            SQL("CREATE INDEX job_running ON job (token) WHERE state = 'running'"),
            SQL(
                "CREATE INDEX job_stopped ON job (state, kind) "
                "WHERE state = 'dead' OR state = 'cancelled'"
            ),
            SQL(
                "CREATE UNIQUE INDEX job_key ON job (kind, key) "
                "WHERE key IS NOT NULL AND finished_at IS NULL"
            ),
        )


class Attempt(Table):
    """An attempt that failed. A job's own row describes the one that runs or succeeded."""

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
    """Whether a kind is paused, and its totals since the store was made. `*` pauses all."""

    kind = text(primary_key=True)
    paused = integer(0)
    completed = integer(0)
    failed = integer(0)
    pruned = integer(0)
    last_done_at = seconds(null=True)


class QueueTick(Table):
    """What finished in each ten seconds in which something did."""

    at = integer(primary_key=True)
    completed = integer()
    failed = integer()
