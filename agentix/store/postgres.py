"""The store on a team's PostgreSQL server, where each project has a schema."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import chain, groupby, islice
from operator import itemgetter
from typing import Any

import psycopg
from psycopg import errors
from psycopg.abc import Buffer
from psycopg.adapt import Loader

from agentix.errors import SchemaMismatch
from agentix.project import Project
from agentix.store import dialect, mirror, opening, vault
from agentix.store.connection import (
    BUSY_SECONDS,
    GatheredFailed,
    Row,
    ServerError,
    Store,
    Unreachable,
)
from agentix.store.membership import Membership

# A cut cable is noticed within about ten seconds.
_PATIENCE = {
    "connect_timeout": "3",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "keepalives_count": "3",
    "tcp_user_timeout": "10000",
}
# A laptop that falls asleep in a transaction keeps the team waiting for no longer than this.
_IDLE_WITH_THE_LOCK = "10s"
_IDLE_IN_TRANSACTION = "10min"  # While reading, joining or migrating.
_ROWS_PER_INSERT = 128
_CLOCK = "extract(epoch FROM clock_timestamp())::float8"
_PASSING = (
    psycopg.OperationalError,
    psycopg.InterfaceError,
    errors.ReadOnlySqlTransaction,
    errors.IdleInTransactionSessionTimeout,
)


class PostgresStore(Store):
    """It connects when it is first used, and again after it has lost its connection.

    `checked` refuses a schema that is not this version's, at each connection and each write.
    """

    skip_locked = " FOR UPDATE SKIP LOCKED"

    def __init__(
        self,
        project: Project,
        membership: Membership,
        *,
        checked: bool = True,
        busy_seconds: float = BUSY_SECONDS,
    ) -> None:
        self.path = opening.store_path(project)
        self.read_only = False
        self.machine = membership.machine
        self.membership = membership
        self.vault = vault.Vault(project.state)
        self._checked, self._busy_seconds = checked, busy_seconds
        self._lock = int.from_bytes(hashlib.sha256(membership.schema.encode()).digest()[:7])
        self._cursor: psycopg.RawCursor[Row] | None = None
        self._within = self._writing = False
        self._written: set[str] = set()
        self._wanted: set[str] = set()
        self._gathered: list[tuple[str, Sequence[Any]]] | None = None

    @property
    def server(self) -> psycopg.Connection[Row]:
        return self._connected().connection

    @cached_property
    def local(self) -> Store:
        """The copy that hooks read."""
        return mirror.open_for_writing(self.path, self._busy_seconds)

    def close(self) -> None:
        self._disconnect()
        self.vault.close()
        if local := self.__dict__.pop("local", None):
            local.close()

    def rows(self, sql: str, *values: Any) -> list[Row]:
        return self._execute(sql, values)[0]

    def row(self, sql: str, *values: Any) -> Row | None:
        return next(iter(self.rows(sql, *values)), None)

    def value(self, sql: str, *values: Any) -> Any:
        return (self.row(sql, *values) or (None,))[0]

    def run(self, sql: str, *values: Any) -> int:
        if self._gathered is not None and dialect.statement(sql).row:
            self._gathered.append((sql, values))
            return 1
        return self._execute(sql, values)[1]

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        if sent := [list(map(dialect.sent, row)) for row in rows]:
            self._send_gathered()
            statement = dialect.statement(sql)
            with self.transaction(), self.errors():
                self._written |= statement.writes
                self._connected().executemany(statement.sql, sent)

    def scan(self, sql: str, *values: Any) -> Iterator[Row]:
        with self.reading():
            self.script(f"DECLARE scan NO SCROLL CURSOR FOR {sql}", *values)
            while rows := self.script("FETCH 2000 FROM scan"):
                yield from rows
            self.script("CLOSE scan")

    def script(self, sql: str, *values: Any) -> list[Row]:
        """Statements that cannot be prepared, as they stand. Gives the last one's rows."""
        self._send_gathered()
        with self.errors():
            cursor = self._connected()
            if values:
                sql = dialect.statement(sql).sql
            cursor.execute(sql, list(map(dialect.sent, values)) or None, prepare=False)
            while cursor.nextset():
                pass
            return cursor.fetchall() if cursor.description else []

    def has_table(self, name: str) -> bool:
        return self.value("SELECT to_regclass(?) IS NOT NULL", name) is True

    def schema_version(self) -> object:
        return self.value("SELECT count(*) FROM schema_migration")

    def now(self) -> float:
        return float(self.value(f"SELECT {_CLOCK}"))

    def private(self, text: str, shared: str | None = "", *, key: str = "") -> str:
        if self.membership.share_activity or text == shared:
            return text
        return dialect.reference(self.vault.keep(text, key), shared)

    def announce_job(self, machine: str) -> None:
        self._wanted.add(machine)

    def is_locked(self) -> bool:
        try:
            with self.transaction():
                return False
        except Unreachable as error:
            return isinstance(error.__cause__, errors.LockNotAvailable)

    @contextmanager
    def transaction(self, *, concurrent: bool = False) -> Iterator[None]:
        """When it ends, this machine's hooks see what it wrote."""
        if self._writing:
            yield
            return
        if self._within:
            raise ServerError("a write inside `reading`")
        lock = f"pg_advisory_xact_lock{'_shared' * concurrent}({self._lock})"
        self._written.clear()
        limit = f"SET LOCAL idle_in_transaction_session_timeout = '{_IDLE_WITH_THE_LOCK}'; "
        begin = f"BEGIN ISOLATION LEVEL READ COMMITTED; {limit * self._checked}SELECT {lock}"
        with self._begun(begin):
            self._writing = True
            if self._checked:  # A migration holds the same lock, so none can come in between.
                self._require_current()
            yield
            self.vault.save()
            while self._wanted:
                channel = self.membership.schema
                self.rows("SELECT pg_notify(?, ?)", channel, f"job {self._wanted.pop()}")
        if self._checked and not concurrent and self._written - mirror.NOT_COPIED:
            mirror.pull(self)

    @contextmanager
    def reading(self) -> Iterator[None]:
        if self._within:
            yield
            return
        with self._begun("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"):
            yield

    @contextmanager
    def gathering(self) -> Iterator[None]:
        self._gathered = []
        try:
            yield
            self._send_gathered()
        finally:
            self._gathered = None

    def sweep_vault(self) -> None:
        """Delete the private texts that no row refers to any more."""
        start = len(dialect.REFERENCE) + 1
        with self.transaction(concurrent=True):  # Whoever adds a text holds the lock alone.
            self.vault.keep_only(
                {
                    id
                    for table, columns in vault.COLUMNS.items()
                    for column in columns
                    for (id,) in self.scan(
                        f'SELECT substr("{column}", {start}, {vault.ID_LENGTH}) FROM {table} '
                        f"WHERE starts_with(\"{column}\", '{dialect.REFERENCE}')"
                        + f" AND worktree LIKE '{self.own_worktrees}'"
                        * (table in mirror.OWN)
                    )
                }
            )

    @contextmanager
    def errors(self) -> Iterator[None]:
        """psycopg's errors, as the store's own."""
        try:
            yield
        except psycopg.Error as error:
            raise self._translated(error) from error

    def _translated(self, error: psycopg.Error) -> ServerError:
        # Only the first line: the others quote the statement and its values.
        message = f"{self.membership.address}: {str(error).strip().partition(chr(10))[0]}"
        oversized = isinstance(error, errors.ProgramLimitExceeded)
        passing = isinstance(error, _PASSING) and not oversized
        return (Unreachable if passing else ServerError)(message)

    def _send_gathered(self) -> None:
        if not self._gathered:
            return
        gathered, self._gathered = self._gathered, []
        for sql, alike in groupby(gathered, key=itemgetter(0)):
            rows, more = map(itemgetter(1), alike), f", {dialect.statement(sql).row}"
            while some := list(islice(rows, _ROWS_PER_INSERT)):
                try:
                    self._execute(sql + more * (len(some) - 1), list(chain(*some)))
                except Unreachable:
                    raise
                except ServerError as error:
                    raise GatheredFailed(str(error)) from error

    def _execute(self, sql: str, values: Sequence[Any]) -> tuple[list[Row], int]:
        self._send_gathered()
        statement = dialect.statement(sql)
        if statement.writes:
            if not self._writing:
                with self.transaction():
                    return self._execute(sql, values)
            self._written |= statement.writes
        try:
            cursor = self._connected().execute(statement.sql, list(map(dialect.sent, values)))
            has_rows = cursor.pgresult is not None and cursor.pgresult.nfields
            return cursor.fetchall() if has_rows else [], cursor.rowcount
        except psycopg.Error as error:
            raise self._translated(error) from error

    @contextmanager
    def _begun(self, begin: str) -> Iterator[None]:
        with self.errors():
            self._connected()
        self._within = True
        try:
            self.script(begin)
            yield
            if self.server.info.transaction_status == psycopg.pq.TransactionStatus.INERROR:
                raise ServerError("a statement failed, so its transaction was rolled back")
            self.script("COMMIT")
        except BaseException:
            try:
                self.script("ROLLBACK")
            except ServerError:
                self._disconnect()
            raise
        finally:
            self._within = self._writing = False
            self.vault.discard()

    def _connected(self) -> psycopg.RawCursor[Row]:
        # A transaction must fail with its connection, and not go on in another.
        if self._cursor is not None and (self._within or not self._cursor.connection.closed):
            return self._cursor
        given: dict[str, Any] = _PATIENCE | self.membership.connection
        given |= {"application_name": self.machine, "client_encoding": "UTF8"}
        connection = psycopg.connect(autocommit=True, **given)
        self._adapt(connection)
        self._cursor = psycopg.RawCursor(connection)
        try:
            self.script(
                f'SET search_path = "{self.membership.schema}"; SET jit = off; '
                f"SET lock_timeout = {int(self._busy_seconds * 4000)}; "
                f"SET idle_in_transaction_session_timeout = '{_IDLE_IN_TRANSACTION}'"
            )
            if self._checked:
                opening.require_current(self)
        except BaseException:
            self._disconnect()
            raise
        return self._cursor

    def _require_current(self) -> None:
        if self.schema_version() != len(opening.known_migrations()):
            opening.require_current(self)
            raise SchemaMismatch("The team's schema has just changed. Try again.")

    def _disconnect(self) -> None:
        if self._cursor is not None:
            with suppress(psycopg.Error):
                self._cursor.connection.close()
        self._cursor = None

    def _adapt(self, connection: psycopg.Connection[Row]) -> None:
        look_up = self.vault.get

        class Text(Loader):
            def load(self, data: Buffer) -> str | None:
                return dialect.received(str(data, "utf-8"), look_up)

        class Number(Loader):
            """A sum of integers is `numeric` here, and an integer in SQLite."""

            def load(self, data: Buffer) -> float:
                return float(text) if b"." in (text := bytes(data)) else int(text)

        connection.adapters.register_loader("text", Text)
        connection.adapters.register_loader("numeric", Number)
