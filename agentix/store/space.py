"""Giving disk space back."""

from agentix.store.connection import Store

_PAGES_PER_STEP = 2000


def reclaim(store: Store) -> int:
    """Return free pages to the disk, a few at a time, and empty the WAL. Gives the bytes freed."""
    free = before = store.value("PRAGMA freelist_count")
    for _ in range(-(-free // _PAGES_PER_STEP)):
        with store.transaction():
            store.rows(f"PRAGMA incremental_vacuum({_PAGES_PER_STEP})")
    # The passive pass does the copying, so that the one that blocks writers has little to do.
    store.rows("PRAGMA wal_checkpoint(PASSIVE); PRAGMA wal_checkpoint(TRUNCATE)")
    return int(
        max(before - store.value("PRAGMA freelist_count"), 0) * store.value("PRAGMA page_size")
    )
