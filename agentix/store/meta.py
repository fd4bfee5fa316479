"""Single numbers that the store keeps about itself."""

from agentix.store.connection import Store

# Random, and drawn again by a restore: it tells caches that their store is another one.
EPOCH = "epoch"


def get(store: Store, name: str) -> int:
    return store.value("SELECT value FROM meta WHERE name = ?", name) or 0


def put(store: Store, name: str, value: int) -> None:
    store.run(
        "INSERT INTO meta (name, value) VALUES (?, ?) "
        "ON CONFLICT (name) DO UPDATE SET value = excluded.value",
        name,
        value,
    )


def advance(store: Store, name: str) -> int:
    """The counter's next value. Its row stays locked, so values commit in order."""
    value: int = store.value(
        "INSERT INTO meta (name, value) VALUES (?, 1) "
        "ON CONFLICT (name) DO UPDATE SET value = meta.value + 1 RETURNING value",
        name,
    )
    return value
