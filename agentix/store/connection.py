"""A connection, on which statements written once and peewee's queries both run.

Hot paths pass SQL that both engines understand, since building a peewee query costs fifty times
as much as running it, and importing peewee more than a whole hook.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

import apsw

if TYPE_CHECKING:
    from peewee import Database, Node

Row = tuple[Any, ...]

StoreError = apsw.Error
# The store cannot be used just now, through no fault of the statement.
UNAVAILABLE = (
    apsw.BusyError,
    apsw.FullError,
    apsw.IOError,
    apsw.ReadOnlyError,
    apsw.CantOpenError,
)
DAMAGED = (apsw.CorruptError, apsw.NotADBError)

BUSY_SECONDS = 5.0
_BUSY_RETRIES = 3


class Store:
    """For one thread of one process. Never carry it over a fork."""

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

    def select(self, query: "Node") -> list[Row]:
        sql, values = _compiled(query)
        return self.rows(sql, *values)

    def execute(self, query: "Node") -> int:
        sql, values = _compiled(query)
        return self.run(sql, *values)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Hold the write lock, and commit all or nothing. An inner one joins the outer."""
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
    from playhouse.apsw_ext import APSWDatabase

    database: Database = APSWDatabase(None)
    return database
