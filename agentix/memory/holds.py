"""Keeping evidence, and keeping retention away from what a verdict, a receipt or a task cites."""

import time
from collections.abc import Iterable

from agentix.memory.finding import Artifact
from agentix.store.connection import Store


def keep(store: Store, artifact: Artifact) -> str:
    """Store evidence and give its id. Unless it is cited or held, it goes after `evidence_days`."""
    id = artifact.id
    store.run(
        "INSERT INTO evidence (id, kind, content, used_at) VALUES (?, ?, ?, ?) "
        "ON CONFLICT (id) DO UPDATE SET used_at = excluded.used_at, content = excluded.content",
        *(id, artifact.kind, stored_content(store, id, *artifact), time.time()),
    )
    return id


def stored_content(store: Store, id: str, kind: str, content: str) -> str:
    """Output that is kept only so that it can be recovered stays on this machine."""
    return store.private(content, key=id) if kind == "output" else content


def hold(
    store: Store,
    holder: str,
    *,
    activities: Iterable[int] = (),
    evidence: Iterable[str] = (),
    until: float | None = None,
) -> None:
    """Keep these for `holder`, such as `task:T1`, in place of what it held. In a transaction."""
    release(store, holder)
    store.run_many(
        "INSERT INTO hold (holder, activity_id, evidence_id, until) VALUES (?, ?, ?, ?)",
        [
            *((holder, id, None, until) for id in set(activities)),
            *((holder, None, id, until) for id in set(evidence)),
        ],
    )


def release(store: Store, holder: str) -> None:
    store.run("DELETE FROM hold WHERE holder = ?", holder)


def drop_lapsed(store: Store) -> None:
    with store.transaction():
        store.run("DELETE FROM hold WHERE until <= ?", time.time())
