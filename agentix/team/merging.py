"""Bringing a local store's rows into a team's. Doing it twice adds nothing."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from typing import TYPE_CHECKING, Any, NamedTuple

from agentix.capture.ingest import OBSERVE
from agentix.errors import AgentixError
from agentix.memory import knowledge, private
from agentix.memory.learning import PRUNED_THROUGH
from agentix.queue import producer
from agentix.queue.job import Kind
from agentix.store import meta, mirror
from agentix.store.connection import Row, Store, marks
from agentix.store.mirror import Table

if TYPE_CHECKING:
    from agentix.store.postgres import PostgresStore

UNDONE = "state NOT IN ('done', 'cancelled')"
# Computed again from the rest, or about the store that they are in.
_NOT_BROUGHT = mirror.QUEUE | {"meta", "node", "node_change", "anchor"}
# How `source`, `event` and `hash` columns name an activity.
_NAMED = re.compile(r"(^|:)(check|said|handoff|passed|activity):(\d+)$")


class Brought(NamedTuple):
    added: int  # Rows, each read back from the server and compared.
    merged: int  # The team had a row with the same key, which stands.
    purged: int  # Nodes left out, as the team has purged them.


class Merge:
    """For one transaction of each store."""

    def __init__(self, local: Store, server: "PostgresStore") -> None:
        self._local, self._server = local, server
        self._last_activity = self._last_id(Table("activity", [], ["id"])) or 0
        sql = "SELECT id, session, host, event_id FROM activity"
        ours = {row[1:]: row[0] for row in local.scan(sql)}
        self._twins = {ours[row[1:]]: row[0] for row in server.scan(sql) if row[1:] in ours}
        self._tokens = self._new_tokens()
        self._taken_tasks = self._tasks_with_taken_ids()
        self._purged = {
            id
            for id, text in local.rows("SELECT id, text FROM node")
            if knowledge.is_purged(server, id, text)
        }
        sql = f"SELECT evidence_id FROM citation WHERE node_id IN ({marks(list(self._purged))})"
        self._purged_evidence = {id for (id,) in local.rows(sql, *self._purged)}

    def run(self) -> Brought:
        tables = [each for each in mirror.tables(self._local) if each.name not in _NOT_BROUGHT]
        counts = [self._bring(table) for table in tables]
        self._settle_nodes()
        self._bring_jobs()
        if horizon := meta.get(self._local, PRUNED_THROUGH):
            known = meta.get(self._server, PRUNED_THROUGH)
            meta.put(self._server, PRUNED_THROUGH, max(known, self._activity(horizon)))
        added, merged = map(sum, zip(*counts, strict=True))
        return Brought(added, merged, len(self._purged))

    def _bring(self, table: Table) -> tuple[int, int]:
        if not (total := self._local.value(f'SELECT count(*) FROM "{table.name}"')):
            return 0, 0
        server, last = self._server, self._last_id(table)
        if last and table.name not in (
            "activity",
            "lease",
        ):  # The team has used these ids, so it gives new ones.
            table = table._replace(columns=[c for c in table.columns if c not in table.keys])
        before = digests(server.scan(table.select))
        expected: Counter[bytes] = Counter()
        for row in self._rows(table):
            digest = _digest(row.values())
            if before[digest] > 0:
                before[digest] -= 1
            elif server.run(
                f"{table.insert} ON CONFLICT DO NOTHING",
                *private.stored(server, table.name, row).values(),
            ):
                expected[digest] += 1
        if expected - digests(server.scan(table.select)):
            raise AgentixError(f"The server gave back other rows of {table.name}. Nothing changed.")
        if last is not None:
            self._continue_ids(table)
        return expected.total(), total - expected.total()

    def _rows(self, table: Table) -> Iterator[dict[str, Any]]:
        """With the ids that their activities have on the server."""
        for values in self._local.scan(table.select):
            row = dict(zip(table.columns, values, strict=True))
            if row.get("node_id") in self._purged or row.get("id") in self._purged_evidence:
                continue
            if row.get("task_id") in self._taken_tasks:
                continue
            if table.name == "observation" and row["activity_id"] in self._twins:
                continue
            for name, value in row.items():
                if value and (name == "activity_id" or (table.name, name) == ("activity", "id")):
                    row[name] = self._activity(value)
                elif name.endswith("token"):
                    row[name] = self._tokens.get(value, value)
                elif name in ("source", "event", "hash") and isinstance(value, str):
                    row[name] = _NAMED.sub(self._renamed, value)
            yield row

    def _new_tokens(self) -> dict[int, int]:
        """For leases that are held here. One that came from this server keeps its token."""
        last = self._last_id(Table("lease", [], ["token"])) or 0
        sql = "SELECT token, purpose, owner, acquired_at FROM lease"
        own = set(self._local.rows(sql)) - set(self._server.rows(sql))
        return {token: token + last for token, *_ in own}

    def _tasks_with_taken_ids(self) -> set[str]:
        """Their notes and dependencies must not attach to the team's task of that id."""
        if not self._local.has_table("task"):
            return set()
        sql = "SELECT id, created_at FROM task"
        theirs: dict[str, float] = dict(self._server.rows(sql))
        return {id for id, at in self._local.rows(sql) if theirs.get(id, at) != at}

    def _activity(self, id: int) -> int:
        return int(self._twins.get(id, id + self._last_activity))

    def _renamed(self, name: re.Match[str]) -> str:
        return f"{name[1]}{name[2]}:{self._activity(int(name[3]))}"

    def _sequence(self, table: Table) -> str | None:
        sql = "SELECT pg_get_serial_sequence(?, ?)"
        name: str | None = self._server.value(sql, f'"{table.name}"', table.keys[0])
        return name

    def _last_id(self, table: Table) -> int | None:
        """None for a table whose rows are not numbered."""
        sql = "SELECT coalesce(pg_sequence_last_value(?::regclass), 0)"
        return self._server.value(sql, name) if (name := self._sequence(table)) else None

    def _continue_ids(self, table: Table) -> None:
        # Also past the ids of pruned rows, which other rows may still name.
        used = self._local.value("SELECT seq FROM sqlite_sequence WHERE name = ?", table.name) or 1
        self._server.rows(
            f'SELECT setval(?::regclass, greatest(max("{table.keys[0]}"), ?, ?)) '
            f'FROM "{table.name}"',
            self._sequence(table),
            self._last_id(table),
            used + self._last_activity * (table.name == "activity"),
        )

    def _settle_nodes(self) -> None:
        server = self._server
        count = "SELECT count(*) FROM occurrence WHERE node_id = ?"
        for (id,) in self._local.rows("SELECT node_id FROM node_change ORDER BY revision"):
            if id not in self._purged:
                counted = server.value("SELECT occurrences FROM node WHERE id = ?", id) or 0
                knowledge.settle(server, id, added=server.value(count, id) - counted)

    def _bring_jobs(self) -> None:
        """Those that are paused, delayed or dead, which get a fresh start."""
        for kind, payload, priority, key in self._local.rows(
            f"SELECT kind, payload, priority, key FROM job WHERE {UNDONE}"
        ):
            arguments = json.loads(payload)
            if kind == OBSERVE.name and isinstance(arguments[0], int):
                if arguments[0] in self._twins:
                    continue
                arguments = [self._activity(arguments[0])]
            producer.enqueue(self._server, Kind(kind), *arguments, priority=priority, key=key)


def digests(rows: Iterable[Row]) -> Counter[bytes]:
    return Counter(map(_digest, rows))


def _digest(row: Iterable[object]) -> bytes:
    return blake2b(repr(tuple(row)).encode(), digest_size=16).digest()
