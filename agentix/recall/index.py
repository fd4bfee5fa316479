"""The search index: a cache of words and vectors that follows the store by revision."""

import json
import math
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple
from zlib import crc32

from agentix.memory.knowledge import REVISION
from agentix.memory.nodes import IN_USE
from agentix.recall.terms import indexed
from agentix.store import meta
from agentix.store.cache import open_cache
from agentix.store.connection import marks
from agentix.workspace import Workspace

if TYPE_CHECKING:
    from agentix.recall.vectors import Vectors

_CHANGES_PER_TRANSACTION = 2000
_RAREST_TERMS = 24
_MAX_POSTINGS = 12_000  # Scoring takes about a microsecond for each node that has a term.
# BM25 gives no weight to a word that half of all rows have, as any word of the first node does.
# Rows that no query can match give a small memory the statistics of a larger one.
_BALLAST = 300
_SCHEMA = f"""
CREATE TABLE meta (name TEXT PRIMARY KEY, value INTEGER NOT NULL);
CREATE TABLE entry (
    id INTEGER PRIMARY KEY AUTOINCREMENT, node_id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL,
    state TEXT NOT NULL, digest INTEGER NOT NULL, embedded INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX entry_waiting ON entry (id) WHERE embedded = 0;
CREATE TABLE vector (
    id INTEGER PRIMARY KEY AUTOINCREMENT, entry INTEGER NOT NULL UNIQUE,
    signs BLOB NOT NULL, numbers BLOB NOT NULL
);
CREATE VIRTUAL TABLE words USING fts5 (
    text, content = '', contentless_delete = 1, tokenize = 'porter unicode61 remove_diacritics 2'
);
WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {_BALLAST})
INSERT INTO words (rowid, text) SELECT -i, '{(chr(0xE000) + " ") * 24}' FROM n
"""


class WordMatches(NamedTuple):
    """BM25 by entry, on a scale that is the same for any size of memory and length of query."""

    scores: dict[int, float]
    total: int


class SearchIndex:
    def __init__(self, workspace: Workspace) -> None:
        self._store = workspace.store
        self._path = workspace.project.path("cache", "search.db")
        self._vectors: Vectors | None = None
        self._open()

    def close(self) -> None:
        self.cache.close()

    def vectors(self) -> "Vectors":
        from agentix.recall.vectors import Vectors

        self._vectors = self._vectors or Vectors(self.cache)
        return self._vectors

    def behind(self) -> int:
        """At most how many changes the index lacks. Asking also notices a deleted cache."""
        if self._inode != _inode(self._path):
            self.close()
            self._open()
        revision = meta.get(self._store, REVISION)
        if meta.get(self.cache, meta.EPOCH) != meta.get(self._store, meta.EPOCH):
            return revision + 1
        return revision - meta.get(self.cache, REVISION)

    def catch_up(self) -> int:
        """Also counts the nodes in the index, which takes longer than a search."""
        self.update()
        return int(self.cache.value("SELECT count(*) FROM entry"))

    def update(self) -> None:
        while self.behind() > 0:
            cache = self.cache
            epoch, revision = meta.get(self._store, meta.EPOCH), meta.get(self._store, REVISION)
            with cache.transaction():
                if meta.get(cache, meta.EPOCH) != epoch:
                    cache.run("DELETE FROM meta; DELETE FROM entry; DELETE FROM vector")
                    cache.run("DELETE FROM words WHERE rowid > 0")
                    meta.put(cache, meta.EPOCH, epoch)
                meta.put(cache, REVISION, self._apply_changes() or revision)

    def size(self) -> int:
        return meta.get(self.cache, "size")

    def unembedded(self, limit: int) -> list[tuple[int, str]]:
        """Entries without a vector, the latest first, with their nodes' text."""
        sql = "SELECT node_id, id FROM entry WHERE embedded = 0 ORDER BY id DESC LIMIT ?"
        entries: dict[str, int] = dict(self.cache.rows(sql, limit))
        sql = f"SELECT id, text FROM node WHERE id IN ({marks(list(entries))})"
        return [(entries[id], text) for id, text in self._store.rows(sql, *entries)]

    def has_vectors(self) -> bool:
        return self.cache.value("SELECT 1 FROM vector LIMIT 1") is not None

    def entries(self, kinds: Sequence[str], state: str | None, ids: set[str] | None) -> list[int]:
        """Those that pass a filter."""
        rows = self.cache.rows(
            f"SELECT id, node_id FROM entry WHERE (? OR kind IN ({marks(kinds)})) "
            "AND state = coalesce(?, state)",
            *(not kinds, *kinds, state),
        )
        return [entry for entry, id in rows if ids is None or id in ids]

    def node_ids(self, entries: Sequence[int]) -> dict[int, str]:
        sql = "SELECT id, node_id FROM entry WHERE id IN (SELECT value FROM json_each(?))"
        return dict(self.cache.rows(sql, json.dumps(entries)))

    def search(
        self, terms: Sequence[str], limit: int, among: list[int] | None = None
    ) -> WordMatches:
        """Each term is quoted, so none can be an operator."""
        if not (phrases := self._rarest([f'"{term}"' for term in terms])):
            return WordMatches({}, 0)
        found, values = "FROM words(?)", [" OR ".join(phrases)]
        if among is not None:
            found += " WHERE +rowid IN (SELECT value FROM json_each(?))"
            values.append(json.dumps(among))
        sql = f"SELECT rowid, bm25(words) AS score {found} ORDER BY score, rowid DESC LIMIT ?"
        rows = self.cache.rows(sql, *values, limit)
        total = len(rows)
        if total == limit:
            total = self.cache.value(f"SELECT count(*) {found}", *values)
        scale = math.log(self.size() + _BALLAST) * math.sqrt(min(len(terms), _RAREST_TERMS))
        return WordMatches({entry: -score / scale for entry, score in rows}, total)

    def having_all(self, terms: Sequence[str]) -> set[int]:
        expression = " AND ".join(f'"{term}"' for term in terms)
        sql = f"SELECT rowid FROM words(?) LIMIT {_MAX_POSTINGS}"
        return {entry for (entry,) in self.cache.rows(sql, expression)}

    def _rarest(self, phrases: list[str]) -> list[str]:
        """Common terms cost the most and tell the least."""
        if len(phrases) <= _RAREST_TERMS and self.size() < _MAX_POSTINGS:
            return phrases
        sql = f"SELECT count(*) FROM (SELECT 1 FROM words(?) LIMIT {_MAX_POSTINGS})"
        counts = sorted((self.cache.value(sql, phrase), phrase) for phrase in phrases)
        kept: list[str] = []
        postings = 0
        for count, phrase in counts:
            postings += count
            if len(kept) == _RAREST_TERMS or (len(kept) >= 3 and postings > _MAX_POSTINGS):
                break
            if count:
                kept.append(phrase)
        return kept

    def _open(self) -> None:
        self.cache = open_cache(self._path, _SCHEMA)
        self._inode = _inode(self._path)
        self._vectors = None

    def _apply_changes(self) -> int | None:
        changes = self._store.rows(
            "SELECT revision, node_id, kind, state, text FROM node_change "
            f"LEFT JOIN node ON node.id = node_id AND {IN_USE} "
            "WHERE revision > ? ORDER BY revision LIMIT ?",
            *(meta.get(self.cache, REVISION), _CHANGES_PER_TRANSACTION),
        )
        meta.put(self.cache, "size", self.size() + sum(self._apply(*row[1:]) for row in changes))
        return changes[-1][0] if changes else None

    def _apply(self, node_id: str, kind: str, state: str, text: str | None) -> int:
        """Gives the change in size. An entry whose text is the same keeps its vector."""
        cache = self.cache
        digest = None if text is None else crc32(text.encode())
        old = cache.row("SELECT id, digest FROM entry WHERE node_id = ?", node_id)
        if old and old[1] == digest:
            cache.run("UPDATE entry SET state = ? WHERE id = ?", state, old[0])
            return 0
        if old:
            cache.run("DELETE FROM entry WHERE id = ?", old[0])
            cache.run("DELETE FROM words WHERE rowid = ?", old[0])
            cache.run("DELETE FROM vector WHERE entry = ?", old[0])
        if text is not None:
            cache.run(
                "INSERT INTO entry (node_id, kind, state, digest) VALUES (?, ?, ?, ?)",
                *(node_id, kind, state, digest),
            )
            id = cache.connection.last_insert_rowid()
            cache.run("INSERT INTO words (rowid, text) VALUES (?, ?)", id, indexed(text))
        return (text is not None) - bool(old)


def _inode(path: str) -> int | None:
    try:
        return os.stat(path).st_ino
    except OSError:
        return None
