"""A connection, on which statements written once and peewee's queries both run.

Hot paths pass SQL that both engines understand, since building a peewee query costs fifty times
as much as running it, and importing peewee more than a whole hook.
"""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

import apsw

if TYPE_CHECKING:
    from peewee import Database, Node

Row = tuple[Any, ...]

StoreError = apsw.Error


class ServerError(StoreError):
    """A team's server refused a statement."""


class GatheredFailed(ServerError):
    """One of several gathered rows was refused, and the server does not say which."""


class Unreachable(ServerError):
    """A team's server is away or busy."""


# The store cannot be used just now, through no fault of the statement.
UNAVAILABLE = (
    apsw.BusyError,
    apsw.FullError,
    apsw.IOError,
    apsw.ReadOnlyError,
    apsw.CantOpenError,
    Unreachable,
)
DAMAGED = (apsw.CorruptError, apsw.NotADBError)

BUSY_SECONDS = 5.0
_BUSY_RETRIES = 3


class Store:
    """For one thread of one process. Never carry it over a fork."""

    machine = ""  # This clone's name, where other machines share the store.
    skip_locked = ""  # Ends a SELECT whose rows no concurrent transaction may take too.

    def __init__(
        self, path: str, *, create: bool = False, busy_seconds: float = BUSY_SECONDS
    ) -> None:
        self.path = path
        flags = apsw.SQLITE_OPEN_READWRITE | (apsw.SQLITE_OPEN_CREATE if create else 0)
        self.connection = apsw.Connection(path, flags=flags)
        self.connection.set_busy_timeout(int(busy_seconds * 1000))
        self.read_only = False

    def close(self) -> None:
        self.connection.close()

    def rows(self, sql: str, *values: Any) -> list[Row]:
        return self.connection.execute(sql, values).fetchall()

    def row(self, sql: str, *values: Any) -> Row | None:
        rows = self.connection.execute(sql, values).fetchall()
        return rows[0] if rows else None

    def value(self, sql: str, *values: Any) -> Any:
        rows = self.connection.execute(sql, values).fetchall()
        return rows[0][0] if rows else None

    def run(self, sql: str, *values: Any) -> int:
        """Run a statement that returns no rows. Gives the number of rows it changed."""
        self.connection.execute(sql, values)
        return self.connection.changes()

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self.connection.executemany(sql, rows)

    def scan(self, sql: str, *values: Any) -> Iterator[Row]:
        """Rows that need not all fit in memory."""
        return self.connection.execute(sql, values)

    def has_table(self, name: str) -> bool:
        return bool(self.value("SELECT 1 FROM sqlite_master WHERE name = ?", name))

    def schema_version(self) -> object:
        return self.value("PRAGMA schema_version")

    def now(self) -> float:
        """The time by which leases and jobs fall due: one clock for all who share the store."""
        return time.time()

    def private(self, text: str, shared: str | None = "", *, key: str = "") -> str:
        """The value to write for a text that stays on this machine. Teammates read `shared`.

        Call it in the transaction that writes it, for a column in `vault.COLUMNS`. `key` is for
        a row that is named by its content: each machine that has written it reads the text.
        """
        return text

    def announce_job(self, machine: str) -> None:
        """Wake that machine's workers, or everyone's, when the transaction commits."""

    @property
    def own_worktrees(self) -> str:
        """A LIKE pattern for the names of this machine's worktrees."""
        return f"{self.machine}:%" if self.machine else "%"

    def select(self, query: "Node") -> list[Row]:
        sql, values = _compiled(query)
        return self.rows(sql, *values)

    def execute(self, query: "Node") -> int:
        sql, values = _compiled(query)
        return self.run(sql, *values)

    @contextmanager
    def transaction(self, *, concurrent: bool = False) -> Iterator[None]:
        """Hold the write lock, and commit all or nothing. An inner one joins the outer.

        A server runs `concurrent` ones beside each other, though never beside any other.
        """
        if self.connection.in_transaction:
            yield
            return
        self._begin()
        try:
            yield
            self.connection.execute("COMMIT")
        finally:
            if self.connection.in_transaction:
                self.connection.execute("ROLLBACK")

    @contextmanager
    def reading(self) -> Iterator[None]:
        """See one state of the store across several queries."""
        with self.connection:
            yield

    @contextmanager
    def gathering(self) -> Iterator[None]:
        """Inside a transaction, let consecutive plain INSERTs reach a server as one."""
        yield

    def is_locked(self) -> bool:
        """Whether another writer holds the lock for longer than this connection waits."""
        try:
            self.connection.execute("BEGIN IMMEDIATE; ROLLBACK")
        except UNAVAILABLE as error:
            return isinstance(error, apsw.BusyError)
        return False

    def _begin(self) -> None:
        try:
            self.connection.execute("BEGIN IMMEDIATE")
        except apsw.BusyError:
            import tenacity

            tenacity.Retrying(
                retry=tenacity.retry_if_exception_type(apsw.BusyError),
                stop=tenacity.stop_after_attempt(_BUSY_RETRIES),
                wait=tenacity.wait_random(0, 0.2),
                reraise=True,
            )(self.connection.execute, "BEGIN IMMEDIATE")


def in_memory_copy(path: str) -> Store:
    """One committed state of a database whose folder cannot be written.

    SQLite reads such a database only while its log exists. With no log nobody has it open, so it
    is read without locks, and read again if somebody has changed it meanwhile.
    """
    from urllib.parse import quote

    while True:
        before, logged = os.stat(path).st_mtime_ns, os.path.exists(f"{path}-wal")
        address = f"file:{quote(os.fsencode(path))}?immutable={int(not logged)}"
        flags = apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI
        copy = Store(":memory:", create=True)
        with (
            closing(apsw.Connection(address, flags=flags)) as source,
            copy.connection.backup("main", source, "main") as copying,
        ):
            copying.step(-1)
        if logged or os.stat(path).st_mtime_ns == before:
            copy.path = path
            return copy
        copy.close()


def marks(values: Sequence[object]) -> str:
    """The placeholders of an `IN (...)`."""
    return ",".join("?" * len(values)) or "NULL"


def _compiled(query: "Node") -> tuple[str, list[Any]]:
    context: Any = _compiler().get_sql_context()
    sql, values = context.sql(query).query()
    return sql, values


@cache
def _compiler() -> "Database":
    from agentix.store.orm import APSWDatabase

    database: Database = APSWDatabase(None)
    return database
