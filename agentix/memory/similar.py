"""Pairs of statements that look alike or conflict, in a cache that follows the store by revision.

MinHash bands bring likely pairs together, and each node is compared with a bounded number of
others. So the work grows in step with the nodes, even when they are all alike.
"""

import hashlib
import json
import struct
from collections import Counter
from contextlib import closing
from functools import lru_cache
from typing import NamedTuple

from agentix.memory import claims, nodes
from agentix.memory.claims import Claim, Likeness
from agentix.memory.finding import STATED, State, text_hash
from agentix.memory.knowledge import REVISION
from agentix.memory.nodes import Node
from agentix.store import meta
from agentix.store.cache import open_cache
from agentix.store.connection import marks
from agentix.workspace import Workspace

# Statements that share 60% of their words meet in some band 98% of the time, at 70% 99.9%.
_BANDS, _ROWS = 16, 3
_READ_PER_BAND = 8
_COMPARED = 8
_PAIRS_PER_NODE = 3
_CHANGES_PER_TRANSACTION = 2000
_SCHEMA = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value INTEGER NOT NULL);
CREATE TABLE entry (
    id INTEGER PRIMARY KEY, node_id TEXT NOT NULL UNIQUE, digest TEXT NOT NULL, claim TEXT NOT NULL
);
CREATE TABLE band (key INTEGER, entry INTEGER, PRIMARY KEY (key, entry)) WITHOUT ROWID;
CREATE TABLE pair (
    newer TEXT, older TEXT, overlap REAL NOT NULL, conflict TEXT NOT NULL,
    PRIMARY KEY (newer, older)
) WITHOUT ROWID;
CREATE INDEX pair_older ON pair (older)
"""
_NEIGHBOURS = " UNION ALL ".join(
    [
        "SELECT * FROM (SELECT entry FROM band WHERE key = ? "
        f"ORDER BY entry DESC LIMIT {_READ_PER_BAND})"
    ]
    * _BANDS
)


class Pair(NamedTuple):
    newer: str
    older: str
    overlap: float
    conflict: str


class SimilarIndex:
    def __init__(self, workspace: Workspace) -> None:
        self._store = workspace.store
        self._cache = open_cache(workspace.project.path("cache", "similar.db"), _SCHEMA)

    def close(self) -> None:
        self._cache.close()

    def pairs(self, node_id: str | None = None) -> list[Pair]:
        """The closest first, without those that a person has chosen to keep both of."""
        self.catch_up()
        sql = "SELECT node_id, other FROM ruling WHERE action = 'keep_both'"
        settled = set(map(frozenset, self._store.rows(sql)))
        of_one, values = ("WHERE newer = ?1 OR older = ?1", [node_id]) if node_id else ("", [])
        rows = self._cache.rows(f"SELECT * FROM pair {of_one} ORDER BY overlap DESC, 1, 2", *values)
        return [Pair(*row) for row in rows if frozenset(row[:2]) not in settled]

    def is_far_behind(self) -> bool:
        sql = "SELECT 1 FROM node_change WHERE revision > ? ORDER BY revision LIMIT 1 OFFSET ?"
        return bool(self._store.value(sql, self._position(), _CHANGES_PER_TRANSACTION))

    def catch_up(self) -> None:
        cache, revision = self._cache, meta.get(self._store, REVISION)
        while self._position() < revision or not self._is_of_this_store():
            with cache.transaction():
                if not self._is_of_this_store():
                    for table in ("meta", "entry", "band", "pair"):
                        cache.run(f"DELETE FROM {table}")
                    meta.put(cache, meta.EPOCH, meta.get(self._store, meta.EPOCH))
                meta.put(cache, REVISION, self._apply_changes() or max(revision, self._position()))

    def _is_of_this_store(self) -> bool:
        return meta.get(self._cache, meta.EPOCH) == meta.get(self._store, meta.EPOCH)

    def _position(self) -> int:
        return meta.get(self._cache, REVISION) if self._is_of_this_store() else 0

    def _apply_changes(self) -> int | None:
        store, cache = self._store, self._cache
        changes = store.rows(
            "SELECT revision, node_id, text FROM node_change LEFT JOIN node ON node.id = node_id "
            f"AND {nodes.IN_USE} AND kind IN ({marks(STATED)}) "
            "WHERE revision > ? ORDER BY revision LIMIT ?",
            *(*STATED, self._position(), _CHANGES_PER_TRANSACTION),
        )
        for _, node_id, text in changes:
            sql = "SELECT DISTINCT path FROM anchor WHERE node_id = ? ORDER BY path"
            paths = [path for (path,) in store.rows(sql, node_id)] if text else []
            digest = text and text_hash(f"{paths} {text}")[:16]
            known = cache.row("SELECT id, digest, claim FROM entry WHERE node_id = ?", node_id)
            if known and known[1] == digest:
                continue
            if known:
                self._remove(node_id, known[0], _decoded(known[2])[0])
            if text and (claim := claims.claim(text)).subject:
                self._add(node_id, digest, claim, paths)
        return changes[-1][0] if changes else None

    def _remove(self, node_id: str, entry: int, claim: Claim) -> None:
        keys = [(key, entry) for key in _band_keys(claim)]
        self._cache.run_many("DELETE FROM band WHERE key = ? AND entry = ?", keys)
        self._cache.run("DELETE FROM entry WHERE id = ?", entry)
        self._cache.run("DELETE FROM pair WHERE newer = ?1 OR older = ?1", node_id)

    def _add(self, node_id: str, digest: str, claim: Claim, paths: list[str]) -> None:
        cache, keys = self._cache, _band_keys(claim)
        met = Counter(entry for (entry,) in cache.rows(_NEIGHBOURS, *keys))
        if likely := [entry for entry, _ in met.most_common(_COMPARED)]:
            cache.run_many(
                "INSERT INTO pair VALUES (?, ?, ?, ?)",
                [(node_id, other, *how) for other, how in self._alike(claim, paths, likely)],
            )
        entry = cache.value(
            "INSERT INTO entry (node_id, digest, claim) VALUES (?, ?, ?) RETURNING id",
            *(node_id, digest, json.dumps([*map(list, claim), paths])),
        )
        cache.run_many("INSERT OR IGNORE INTO band VALUES (?, ?)", [(key, entry) for key in keys])

    def _alike(
        self, claim: Claim, paths: list[str], entries: list[int]
    ) -> list[tuple[str, Likeness]]:
        found = []
        sql = f"SELECT node_id, claim FROM entry WHERE id IN ({marks(entries)})"
        for other, stored in self._cache.rows(sql, *entries):
            theirs, their_paths = _decoded(stored)
            elsewhere = paths and their_paths and set(paths).isdisjoint(their_paths)
            if not elsewhere and (likeness := claims.compare(claim, theirs)):
                found.append((other, likeness))
        found.sort(key=lambda each: (not each[1].conflict, -each[1].overlap))
        return found[:_PAIRS_PER_NODE]


def compared(workspace: Workspace, node: Node) -> Node:
    """The node with its `conflicts` and `similar`. Just after a large import they stay unknown."""
    if node.kind not in STATED or node.state is State.OBSOLETE:
        return node._replace(conflicts=[], similar=[])
    with closing(SimilarIndex(workspace)) as index:
        if index.is_far_behind():
            return node
        pairs = index.pairs(node.id)
    others = [(p.older if p.newer == node.id else p.newer, p.conflict) for p in pairs]
    return node._replace(
        conflicts=[id for id, conflict in others if conflict],
        similar=[id for id, conflict in others if not conflict],
    )


def _decoded(stored: str) -> tuple[Claim, list[str]]:
    subject, negated, opposed, numbers, paths = json.loads(stored)
    return Claim(frozenset(subject), frozenset(negated), frozenset(opposed), tuple(numbers)), paths


def _band_keys(claim: Claim) -> list[int]:
    least = list(map(min, zip(*map(_hashes, claim.subject), strict=True)))
    # Each position has a hash function of its own, so sums from two bands do not coincide.
    return [sum(least[start : start + _ROWS]) >> 16 for start in range(0, len(least), _ROWS)]


@lru_cache(maxsize=4096)
def _hashes(word: str) -> tuple[int, ...]:
    count = _BANDS * _ROWS
    return struct.unpack(f"<{count}Q", hashlib.shake_128(word.encode()).digest(count * 8))
