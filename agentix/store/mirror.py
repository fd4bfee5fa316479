"""On a team, `store.db` is a copy of the server's tables, so that hooks never wait for it.

Triggers on the server log the key of every changed row with the id of its transaction. The copy
remembers the snapshot that it was last read in, and asks for the changes that this snapshot could
not see. So the order in which transactions commit does not matter.
"""

import json
from collections import defaultdict
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import apsw

from agentix.store import meta
from agentix.store.connection import Store, marks

if TYPE_CHECKING:
    from agentix.store.postgres import PostgresStore

QUEUE = frozenset({"job", "attempt", "queue_kind", "queue_tick"})
OUTBOX = "job"  # What a git hook enqueues waits in the copy until a worker sends it on.
# A batch's lease is nothing to a hook, and other leases change along with a table that is copied.
NOT_COPIED = QUEUE | {"blob", "lease"}
OWN = ("activity", "observation")  # Only this machine's rows are copied.

_POSITION = "mirror_position"
_LOG_SECONDS = 7 * 86400
_NOTED_SECONDS = 60  # With nothing new, the position is written no more often.
_KEYS_PER_QUERY = 500
_REFUSAL = "'this is a copy of a team store, which only its server can change'"


class Table(NamedTuple):
    name: str
    columns: list[str]
    keys: list[str]

    @property
    def select(self) -> str:
        return f'SELECT {listed(self.columns)} FROM "{self.name}"'

    @property
    def insert(self) -> str:
        return f'INSERT INTO "{self.name}" ({listed(self.columns)}) VALUES ({marks(self.columns)})'


class Position(NamedTuple):
    source: str  # Changes when the server's schema is migrated, made anew or restored.
    snapshot: str
    at: float


def listed(columns: list[str]) -> str:
    return ", ".join(f'"{column}"' for column in columns)


def open_for_writing(path: str, busy_seconds: float) -> Store:
    local = Store(path, busy_seconds=busy_seconds)
    local.connection.config(apsw.SQLITE_DBCONFIG_ENABLE_TRIGGER, 0)
    local.rows("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON")
    return local


def tables(local: Store) -> list[Table]:
    """The store's tables, as an SQLite file has them."""
    found: dict[str, Table] = {}
    for name, column, in_key in local.rows(
        "SELECT t.name, c.name, c.pk FROM sqlite_master t, pragma_table_info(t.name) c "
        "WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%' "
        f"AND t.name NOT IN ('schema_migration', '{_POSITION}') ORDER BY t.name, c.cid"
    ):
        table = found.setdefault(name, Table(name, [], []))
        table.columns.append(column)
        if in_key:
            table.keys.append(column)
    return list(found.values())


def log_changes(server: "PostgresStore") -> None:
    """Give each table its trigger, and a column that says who wrote a row. Safe to do again."""
    statements = [
        "CREATE TABLE IF NOT EXISTS change_log (xid xid8 NOT NULL DEFAULT pg_current_xact_id(), "
        "at timestamptz NOT NULL DEFAULT now(), name text NOT NULL, machine text NOT NULL, "
        "key text NOT NULL)",
        "CREATE INDEX IF NOT EXISTS change_log_xid ON change_log (machine, xid)",
    ]
    for table in tables(server.local):
        if table.name not in QUEUE:
            statements.append(
                f'ALTER TABLE "{table.name}" ADD COLUMN IF NOT EXISTS written_by text NOT NULL '
                "DEFAULT session_user || ' ' || current_setting('application_name')"
            )
        if _is_copied(table):
            statements += _trigger(table, server.membership.schema)
    server.script("; ".join(statements))


def prune_log(server: "PostgresStore") -> None:
    """A copy that has been away for half as long is made anew."""
    server.run(f"DELETE FROM change_log WHERE at < now() - interval '{_LOG_SECONDS} s'")


def pull(server: "PostgresStore") -> None:
    """Bring the copy to the server's present state."""
    local = server.local
    with local.transaction(), server.reading():
        last = position(local)
        [(source, snapshot, at, continues)] = server.rows(
            "SELECT concat_ws(' ', 'change_log'::regclass::oid, count(*)), "
            "pg_current_snapshot()::text, extract(epoch FROM now())::float8, "
            "pg_snapshot_xmax(?::pg_snapshot) <= pg_snapshot_xmax(pg_current_snapshot()) "
            "FROM schema_migration",
            last and last.snapshot,
        )
        _note_purges(server)
        if last and continues and last.source == source and at - last.at < _LOG_SECONDS / 2:
            changed = _apply_changes(server, last.snapshot) or at - last.at > _NOTED_SECONDS
        else:
            _copy_all(server)
            changed = True
        _copy_urgent_jobs(server)
        if not changed:
            return
        local.run(
            f"DELETE FROM {_POSITION}; INSERT INTO {_POSITION} VALUES (?, ?, ?)",
            source,
            snapshot,
            at,
        )


def position(local: Store) -> Position | None:
    row = local.row(f"SELECT * FROM {_POSITION}") if local.has_table(_POSITION) else None
    return Position(*row) if row else None


def release(local: Store) -> None:
    """Make a copy a store of its own."""
    for (name,) in local.rows("SELECT name FROM sqlite_master WHERE name LIKE 'mirror_guard_%'"):
        local.run(f'DROP TRIGGER "{name}"')
    local.run(
        "UPDATE job SET machine = '', state = replace(state, 'running', 'pending') "
        "WHERE machine <> ''"
    )
    local.run(f"DROP TABLE IF EXISTS {_POSITION}")


def _is_copied(table: Table) -> bool:
    return table.name == "lease" or table.name not in NOT_COPIED


def _trigger(table: Table, channel: str) -> list[str]:
    def logged(row: str) -> str:
        machine = f"split_part({row}.worktree, ':', 1)" if table.name in OWN else "''"
        wanted = f"{row}.purpose <> 'jobs'" if table.name == "lease" else "true"
        return (
            f"IF {wanted} THEN INSERT INTO change_log (name, machine, key) VALUES "
            f"('{table.name}', {machine}, json_build_array({key(row)})); "
            f"PERFORM pg_notify('{channel}', 'change ' || {machine}); END IF;"
        )

    def key(row: str) -> str:
        return ", ".join(f'{row}."{column}"' for column in table.keys)

    function = f'"log_{table.name}"()'
    return [
        f"CREATE OR REPLACE FUNCTION {function} RETURNS trigger LANGUAGE plpgsql "
        "SET search_path FROM CURRENT AS $$ BEGIN "
        f"IF TG_OP <> 'INSERT' THEN {logged('OLD')} END IF; "
        f"IF TG_OP = 'INSERT' OR ({key('NEW')}) <> ({key('OLD')}) THEN {logged('NEW')} END IF; "
        "RETURN NULL; END $$",
        "CREATE OR REPLACE TRIGGER log_change AFTER INSERT OR UPDATE OR DELETE "
        f'ON "{table.name}" FOR EACH ROW EXECUTE FUNCTION {function}',
    ]


def _apply_changes(server: "PostgresStore", since: str) -> bool:
    changed = defaultdict(list)
    for name, key in server.rows(
        "SELECT DISTINCT name, key FROM change_log WHERE machine IN ('', ?) "
        "AND xid >= pg_snapshot_xmin(?::pg_snapshot) "
        "AND NOT pg_visible_in_snapshot(xid, ?::pg_snapshot)",
        *(server.machine, since, since),
    ):
        changed[name].append(json.loads(key))
    for table in tables(server.local) if changed else ():
        one = " AND ".join(f'"{column}" = ?' for column in table.keys)
        server.local.run_many(f'DELETE FROM "{table.name}" WHERE {one}', changed[table.name])
        keys = iter(changed[table.name])
        while some := list(islice(keys, _KEYS_PER_QUERY)):
            among = ", ".join(f"({marks(key)})" for key in some)
            sql = f"{table.select} WHERE ({listed(table.keys)}) IN ({among})"
            rows = server.rows(sql, *(value for key in some for value in key))
            server.local.run_many(table.insert, rows)
    return bool(changed)


def _copy_all(server: "PostgresStore") -> None:
    local, first = server.local, not server.local.has_table(_POSITION)
    local.run(f"CREATE TABLE IF NOT EXISTS {_POSITION} (source TEXT, snapshot TEXT, at REAL)")
    for table in tables(local):
        if first or table.name != OUTBOX:
            local.run(f'DELETE FROM "{table.name}"')
        if _is_copied(table):
            own = f" WHERE worktree LIKE '{server.own_worktrees}'" * (table.name in OWN)
            held = " WHERE purpose <> 'jobs'" * (table.name == "lease")
            local.run_many(table.insert, server.scan(table.select + own + held))
        for event in () if table.name == OUTBOX else ("INSERT", "UPDATE", "DELETE"):
            local.run(
                f'CREATE TRIGGER IF NOT EXISTS "mirror_guard_{table.name}_{event}" BEFORE {event} '
                f'ON "{table.name}" BEGIN SELECT RAISE(ABORT, {_REFUSAL}); END'
            )


def _copy_urgent_jobs(server: "PostgresStore") -> None:
    """A gate finds by these the events that have left the spool and have not been read yet.

    Unlike the jobs that wait here to be sent on, they name their machine.
    """
    jobs = Table("job", "kind payload state priority run_at machine created_at".split(), [])
    ours = f"{jobs.select} WHERE machine = ? AND priority > 0 AND key IS NULL"
    states = ("pending", "retry", "running", "dead", "cancelled")  # Each has a partial index.
    sql = " UNION ALL ".join(f"{ours} AND state = '{state}'" for state in states)
    rows = server.rows(sql, *[server.machine] * len(states))
    server.local.run("DELETE FROM job WHERE machine <> ''")
    server.local.run_many(jobs.insert, rows)


def _note_purges(server: "PostgresStore") -> None:
    """What a teammate purged is about to leave the copy. Only its text can find its quotations."""
    local = server.local
    if meta.get(local, meta.EPOCH) == meta.get(server, meta.EPOCH):
        return
    sql = "SELECT hash FROM purged WHERE written_by NOT LIKE ? AND hash NOT LIKE 'activity:%'"
    for (id,) in server.rows(sql, f"% {server.machine}"):
        drafts = local.rows(
            "SELECT node_id, draft FROM occurrence WHERE node_id = ? AND source NOT LIKE "
            "'merged:%' UNION SELECT node_id, draft FROM ruling WHERE node_id = ? AND draft NOT "
            "NULL",
            *(id, id),
        )
        server.vault.store.run_many("INSERT OR IGNORE INTO doomed VALUES (?, ?)", drafts)
