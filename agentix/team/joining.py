"""Moving a clone's memory to a team's server, and taking a copy back."""

import json
import secrets
from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

from agentix import activity, files
from agentix.errors import AgentixError, BadInput, Refused
from agentix.memory import knowledge
from agentix.project import MACHINE_FILE, Project
from agentix.queue import producer
from agentix.queue.job import Kind
from agentix.store import backup, cache, membership, meta, migrate, mirror, opening, vault
from agentix.store.connection import Row, Store
from agentix.store.membership import Membership
from agentix.team import identity
from agentix.team.merging import UNDONE, Brought, Merge, digests
from agentix.workers import control, drain
from agentix.workspace import Workspace

if TYPE_CHECKING:
    from agentix.store.postgres import PostgresStore

_FORBIDDEN = (
    "SELECT 1 FROM pg_namespace WHERE nspname = ? AND NOT has_schema_privilege(oid, 'USAGE')"
)


class Joined(NamedTuple):
    server: str
    project: str
    machine: str
    share_activity: bool
    knowledge: int
    brought: Brought | None  # None if it was a member already.
    backup: str | None  # The local memory as it was.


class Left(NamedTuple):
    server: str
    knowledge: int
    rows: int | None  # Copied and compared. None if the server was not asked.


def join(
    project: Project, url: str, *, id: str | None = None, share_activity: bool = False
) -> Joined:
    """A member joins again to change its password, its server's address or what it shares."""
    opening.require_driver()
    opening.open_local(project).close()
    before = membership.find(project)
    if before and id not in (None, before.project):
        raise Refused(f"This clone is in project {before.project}. Run `agentix team leave` first.")
    id = before.project if before else identity.project_id(project, id)
    machine = project.machine or identity.new_machine()
    team = Membership(identity.connection(url), id, machine, share_activity)
    with closing(opening.open_server(project, team, checked=False)) as server:
        if server.has_table("schema_migration"):
            opening.require_current(server)
        elif server.value(_FORBIDDEN, team.schema):
            raise Refused(f"Your role may not use {team.schema}. Ask to be added to its owner's.")
        elif before:
            raise Refused(f"{team.address} does not hold {id}. Run `agentix team leave` first.")
        elif server.value("SHOW server_encoding") != "UTF8":
            raise BadInput(f"{team.address} must be a database in the encoding UTF8.")
        else:
            migrate.migrate_server(server)
        brought = copy = None
        with control.stopped(project):
            if before:
                membership.remember(project, team)
                mirror.pull(server)
            else:
                copy, brought = _move_in(project, server)
        nodes = server.value("SELECT count(*) FROM node")
    return Joined(team.address, id, machine, share_activity, nodes, brought, copy)


def _move_in(project: Project, server: "PostgresStore") -> tuple[str, Brought]:
    """Until the local commit, which comes last, the local store has lost nothing."""
    local = server.local
    _work_off(project)
    files.replace(project.path(MACHINE_FILE), server.machine.encode(), durable=True)
    _work_off(project)  # What hooks spooled meanwhile, under their worktrees' old names.
    with local.transaction():
        _rename_worktrees(local, server.machine)
    with local.transaction():
        copy = backup.create(project, label="join").path
        with server.transaction():
            brought = Merge(local, server).run()
        membership.remember(project, server.membership)
        mirror.release(local)
        mirror.pull(server)
    return copy, brought


def _work_off(project: Project) -> None:
    with Workspace(project) as workspace:
        if drain.waiting(workspace):
            drain.drain(workspace)


def _rename_worktrees(local: Store, machine: str) -> None:
    """git allows no colon in a worktree's name."""
    bare = "worktree <> '' AND worktree NOT LIKE '%:%'"
    for (id,) in local.rows(f"SELECT id FROM activity WHERE {bare}"):
        each = activity.loads(local.value("SELECT body FROM activity WHERE id = ?", id))
        renamed = each._replace(worktree=f"{machine}:{each.worktree}")
        local.run("UPDATE activity SET body = ? WHERE id = ?", activity.dumps(renamed), id)
    for table in mirror.tables(local):
        if "worktree" in table.columns:
            sql = f'UPDATE OR REPLACE "{table.name}" SET worktree = ? || worktree WHERE {bare}'
            local.run(sql, f"{machine}:")
    for id, key in local.rows(
        "SELECT id, key FROM job WHERE finished_at IS NULL AND payload = json_array(key) "
        "AND key NOT GLOB '*[:/]*'"
    ):
        sql = "UPDATE OR IGNORE job SET key = ?1, payload = json_array(?1) WHERE id = ?2"
        local.run(sql, f"{machine}:{key}", id)


def leave(project: Project, *, offline: bool = False) -> Left:
    """The team keeps what it has. `offline` makes do with the copy that hooks read."""
    if (team := membership.find(project)) is None:
        raise Refused("This clone has not joined a team.")
    rows = None
    with control.stopped(project), closing(opening.open_server(project, team)) as server:
        local = server.local
        if not offline:
            _work_off(project)
        with local.transaction():
            if not offline:
                with server.reading():
                    rows = _copy_out(server, local)
            # Without their words, the rules would take back what teammates' activities taught.
            sql = "SELECT id FROM activity WHERE worktree NOT LIKE ?"
            local.run_many(
                "INSERT OR IGNORE INTO purged (hash) VALUES (?)",
                [(knowledge.emptied(id),) for (id,) in local.rows(sql, server.own_worktrees)],
            )
            if offline:
                _skip_cited_ids(local)
            mirror.release(local)
            meta.put(local, meta.EPOCH, secrets.randbits(62))
        membership.forget(project)
        nodes = local.value("SELECT count(*) FROM node")
    if not offline:  # Otherwise it holds what a later `join` needs to read its own rows.
        cache.delete(project.path(vault.FILE))
    return Left(team.address, nodes, rows)


def _copy_out(server: Store, local: Store) -> int:
    rows = 0
    local.run("DELETE FROM job WHERE machine <> ''")
    for table in mirror.tables(local):
        if table.name in mirror.QUEUE:
            continue
        wanted = table.select + {
            "lease": " WHERE purpose <> 'jobs'",
            "observation": f" WHERE worktree LIKE '{server.own_worktrees}'",
        }.get(table.name, "")
        local.run(f'DELETE FROM "{table.name}"')
        local.run_many(table.insert, _readable(server, table.name, wanted))
        theirs = digests(_readable(server, table.name, wanted))
        if digests(local.scan(table.select)) != theirs:
            raise AgentixError(
                f"The copy of {table.name} differs from the server's. Nothing changed."
            )
        rows += theirs.total()
    sql = f"SELECT kind, payload, priority, key FROM job WHERE machine = ? AND {UNDONE}"
    for kind, payload, priority, key in server.rows(sql, server.machine):
        key = key and key.removeprefix(f"{server.machine} ")
        producer.enqueue(local, Kind(kind), *json.loads(payload), priority=priority, key=key)
    return rows


def _readable(server: Store, table: str, sql: str) -> Iterator[Row]:
    """A version of a file that stayed on a teammate's machine has no text here."""
    return (row for row in server.scan(sql) if table != "blob" or row[-1] is not None)


def _skip_cited_ids(local: Store) -> None:
    """The copy cites teammates' activities without having them. No new one may take their ids."""
    last = local.value("SELECT max(activity_id) FROM citation") or 0
    used = local.value("SELECT seq FROM sqlite_sequence WHERE name = 'activity'") or 0
    local.run("DELETE FROM sqlite_sequence WHERE name = 'activity'")
    local.run("INSERT INTO sqlite_sequence VALUES ('activity', ?)", max(last, used))
