"""Writing knowledge. A node is a function of its occurrences, so their order does not matter."""

import json
import time

from agentix.memory.finding import Finding, State
from agentix.store import meta
from agentix.store.connection import Store

REVISION = "revision"
_ONE = "node_id = ? AND source = ?"


def record(store: Store, finding: Finding) -> None:
    """Add an occurrence, or correct the one from the same source. Needs a transaction."""
    id, source = key = finding.node_id, finding.source
    known = _erase(store, *key)
    store.run(
        "INSERT INTO occurrence (node_id, source, validated, at, draft) VALUES (?, ?, ?, ?, ?)",
        *(id, source, int(finding.validated), finding.at, json.dumps(finding.draft)),
    )
    store.run_many(
        "INSERT INTO signature (node_id, source, signature) VALUES (?, ?, ?)",
        [(*key, signature) for signature in set(finding.signatures)],
    )
    for position, (role, activity_id, artifact, subject) in enumerate(finding.citations):
        evidence_id = artifact.id if artifact else None
        if artifact:
            store.run(
                "INSERT INTO evidence (id, kind, content, used_at) VALUES (?, ?, ?, ?) "
                "ON CONFLICT (id) DO UPDATE SET used_at = excluded.used_at",
                *(evidence_id, *artifact, time.time()),
            )
        store.run(
            "INSERT INTO citation (node_id, source, position, role, activity_id, evidence_id, "
            "subject) VALUES (?, ?, ?, ?, ?, ?, ?)",
            *(*key, position, role, activity_id, evidence_id, subject),
        )
    _settle(store, id, added=0 if known else 1)


def retract(store: Store, node_id: str, source: str) -> None:
    """Take back an occurrence that a late activity has disproved."""
    if _erase(store, node_id, source):
        _settle(store, node_id, added=-1)


def _erase(store: Store, node_id: str, source: str) -> bool:
    if not store.run(f"DELETE FROM occurrence WHERE {_ONE}", node_id, source):
        return False
    store.run(f"DELETE FROM signature WHERE {_ONE}", node_id, source)
    store.run(f"DELETE FROM citation WHERE {_ONE}", node_id, source)
    return True


def _settle(store: Store, id: str, *, added: int) -> None:
    """The latest validated occurrence leads, so an agent's repeating a node cannot alter it."""
    store.run(
        "INSERT INTO node_change (node_id, revision) VALUES (?, ?) "
        "ON CONFLICT (node_id) DO UPDATE SET revision = excluded.revision",
        *(id, meta.advance(store, REVISION)),
    )
    store.run("DELETE FROM anchor WHERE node_id = ?", id)
    lead = store.row(
        "SELECT validated, at, draft FROM occurrence WHERE node_id = ? "
        "ORDER BY validated DESC, at DESC LIMIT 1",
        id,
    )
    if lead is None:
        store.run("DELETE FROM node WHERE id = ?", id)
        return
    validated, at, draft = lead
    kind, title, text, origin, anchors, ref = json.loads(draft)
    earliest = "SELECT min(at) FROM occurrence WHERE node_id = ? AND validated = ?"
    firsts = (store.value(earliest, id, flag) for flag in (0, 1))
    created_at = min(first for first in firsts if first is not None)
    state = State.VALIDATED if validated else State.PROPOSED
    store.run(
        "INSERT INTO node (id, kind, state, origin, title, text, ref, occurrences, created_at, "
        "updated_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET "
        "state = excluded.state, origin = excluded.origin, title = excluded.title, "
        "text = excluded.text, ref = excluded.ref, created_at = excluded.created_at, "
        "updated_at = excluded.updated_at, occurrences = node.occurrences + excluded.occurrences",
        *(id, kind, state, origin, title, text, ref, added, created_at, at),
    )
    store.run_many(
        "INSERT INTO anchor (node_id, path, symbol, hash) VALUES (?, ?, ?, ?) ON CONFLICT DO "
        "NOTHING",
        [(id, *anchor) for anchor in anchors],
    )
