"""Making a store, and bringing an older one up to date without losing a row."""

import hashlib
import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any, cast

from agentix.errors import AgentixError
from agentix.store import meta, mirror, opening
from agentix.store.connection import Store
from agentix.store.orm import APSWDatabase, PostgresqlDatabase, without_psycopg

with without_psycopg():
    from playhouse.migrations import Runner

if TYPE_CHECKING:
    from agentix.store.postgres import PostgresStore

_HISTORY = "schema_migration"


def create(path: str) -> None:
    with closing(Store(path, create=True)) as store:
        store.rows("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL")
        _prepare(store)


def migrate_server(server: "PostgresStore") -> None:
    """Make the project's schema, or bring it up to date. The local file must be up to date."""
    schema = server.membership.schema
    with server.transaction():
        if not server.value("SELECT 1 FROM pg_namespace WHERE nspname = ?", schema):
            server.script(f'CREATE SCHEMA "{schema}"')
        if opening.pending_migrations(server):
            _prepare(server)
            mirror.log_changes(server)


def _prepare(store: Store) -> None:
    with store.transaction():
        migrate(store)
        if not meta.get(store, meta.EPOCH):
            meta.put(store, meta.EPOCH, secrets.randbits(62))


def migrate(store: Store) -> list[str]:
    """Apply what is pending in one transaction. It is undone if any stored value would change.

    A migration that means to rewrite or drop data names it: `CHANGES = {"table", "table.column"}`.
    """
    with store.transaction(), (_on_server if store.machine else _on_file)(store) as database:
        pending = opening.pending_migrations(store)
        runner = Runner(database, opening.MIGRATIONS, _HISTORY)
        scripts = [each.load() for each in runner.migrations() if each.name in pending]
        changes = {_HISTORY, "change_log"}.union(
            *(getattr(script, "CHANGES", ()) for script in scripts)
        )
        kept = {
            table: [
                c.name for c in database.get_columns(table) if f"{table}.{c.name}" not in changes
            ]
            for table in database.get_tables()
            if pending and table not in changes and not table.startswith("sqlite_")
        }
        before = {table: fingerprint(store, table, columns) for table, columns in kept.items()}
        try:
            runner.up()
            after = {table: fingerprint(store, table, columns) for table, columns in kept.items()}
        except Exception as error:
            raise AgentixError(f"A migration failed ({error}). The store is as it was.") from error
        if altered := [table for table in kept if before[table] != after[table]]:
            raise AgentixError(
                f"A migration would have changed the rows of {', '.join(altered)}. "
                "The store is as it was."
            )
    return pending


def fingerprint(store: Store, table: str, columns: list[str]) -> tuple[int, int]:
    """The number of rows, and a digest of their values that does not depend on their order."""
    listed = ", ".join(f'"{table}"."{column}"' for column in columns)
    count = digest = 0
    for row in store.scan(f'SELECT {listed} FROM "{table}"'):
        count += 1
        digest += int.from_bytes(hashlib.blake2b(repr(row).encode(), digest_size=16).digest())
    return count, digest


@contextmanager
def _on_server(store: Store) -> Iterator[Any]:
    server = cast("PostgresStore", store)

    class Borrowed(PostgresqlDatabase):
        def _connect(self) -> Any:
            return server.server

        def _set_server_version(self, connection: Any) -> None:
            self.server_version = connection.info.server_version

        def cursor(self, *_: Any, **__: Any) -> Any:
            return server.server.cursor()

        def atomic(self, *_: Any, **__: Any) -> Any:
            return self.savepoint()

    # Text is compared by its bytes, as in SQLite, whatever the server's language.
    database = Borrowed("agentix", field_types={"TEXT": 'TEXT COLLATE "C"'})
    database.connect()
    yield database


@contextmanager
def _on_file(store: Store) -> Iterator[Any]:
    """The store's own connection as a peewee database, inside the transaction that is open."""

    class Borrowed(APSWDatabase):
        def _connect(self) -> Any:
            return store.connection

        def atomic(self) -> Any:
            return self.savepoint()

    database = Borrowed(store.path)
    database.connect()
    # The runner's history has a datetime, which apsw does not convert by itself.
    store.connection.convert_binding = lambda _cursor, _number, value: str(value)
    try:
        yield database
    finally:
        store.connection.convert_binding = None
