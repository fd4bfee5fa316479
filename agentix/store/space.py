"""Giving disk space back."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

from agentix.store import mirror
from agentix.store.connection import Store

if TYPE_CHECKING:
    from agentix.store.postgres import PostgresStore

_PAGES_PER_STEP = 2000


def reclaim(store: Store) -> int:
    """Return free pages to the disk, a few at a time, and empty the WAL. Gives the bytes freed."""
    if store.machine:  # The server vacuums itself.
        server = cast("PostgresStore", store)
        mirror.prune_log(server)
        server.sweep_vault()
        return reclaim(server.local)
    free = before = store.value("PRAGMA freelist_count")
    for _ in range(-(-free // _PAGES_PER_STEP)):
        with store.transaction():
            store.rows(f"PRAGMA incremental_vacuum({_PAGES_PER_STEP})")
    # The passive pass does the copying, so that the one that blocks writers has little to do.
    store.rows("PRAGMA wal_checkpoint(PASSIVE); PRAGMA wal_checkpoint(TRUNCATE)")
    return int(
        max(before - store.value("PRAGMA freelist_count"), 0) * store.value("PRAGMA page_size")
    )


def rewrite(store: Store) -> bool:
    """Leave no byte of a deleted row in the file or its WAL. False if a reader is in the way."""
    if store.machine:
        server = cast("PostgresStore", store)
        mirror.pull(server)
        server.sweep_vault()
        return all([rewrite(server.local), rewrite(server.vault.store)])
    store.run("VACUUM")
    busy, *_ = store.rows("PRAGMA wal_checkpoint(TRUNCATE)")[0]
    return not busy


def every_text(store: Store) -> Iterator[str]:
    """Each text value of each table of any database."""
    for (table,) in store.rows("SELECT name FROM sqlite_master WHERE type = 'table'"):
        for row in store.scan(f'SELECT * FROM "{table}"'):
            yield from (value for value in row if isinstance(value, str))
