"""The search index: a cache that follows the store by revision."""

from agentix.memory.knowledge import REVISION
from agentix.recall.terms import match_expression, terms
from agentix.store import meta
from agentix.store.cache import open_cache
from agentix.workspace import Workspace

_CHANGES_PER_TRANSACTION = 5000
_SCHEMA = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value INTEGER NOT NULL);
CREATE TABLE entry (id INTEGER PRIMARY KEY, node_id TEXT NOT NULL UNIQUE);
CREATE VIRTUAL TABLE words USING fts5 (
    text, content = '', contentless_delete = 1, tokenize = 'porter unicode61 remove_diacritics 2'
)
"""


class SearchIndex:
    def __init__(self, workspace: Workspace) -> None:
        self._store = workspace.store
        self._cache = open_cache(workspace.project.path("cache", "search.db"), _SCHEMA)

    def close(self) -> None:
        self._cache.close()

    def search(self, query: str, limit: int) -> tuple[list[str], int]:
        """The ids of the best matches, and how many nodes match."""
        if not (expression := match_expression(query)):
            return [], 0
        self.catch_up()
        rows = self._cache.rows(
            "SELECT node_id FROM (SELECT rowid, rank FROM words(?) ORDER BY rank LIMIT ?) AS best "
            "JOIN entry ON entry.id = best.rowid ORDER BY best.rank, node_id",
            *(expression, limit),
        )
        return [id for (id,) in rows], self._cache.value(
            "SELECT count(*) FROM words(?)", expression
        )

    def catch_up(self) -> int:
        """Gives the number of nodes in the index."""
        store, cache = self._store, self._cache
        epoch, revision = meta.get(store, meta.EPOCH), meta.get(store, REVISION)
        while meta.get(cache, meta.EPOCH) != epoch or meta.get(cache, REVISION) < revision:
            with cache.transaction():
                if meta.get(cache, meta.EPOCH) != epoch:
                    cache.run("DELETE FROM meta; DELETE FROM entry; DELETE FROM words")
                    meta.put(cache, meta.EPOCH, epoch)
                meta.put(cache, REVISION, self._apply_changes() or revision)
        return int(cache.value("SELECT count(*) FROM entry"))

    def _apply_changes(self) -> int | None:
        cache = self._cache
        changes = self._store.rows(
            "SELECT revision, node_id, text FROM node_change "
            "LEFT JOIN node ON node.id = node_id AND state <> 'obsolete' "
            "WHERE revision > ? ORDER BY revision LIMIT ?",
            *(meta.get(cache, REVISION), _CHANGES_PER_TRANSACTION),
        )
        for _, node_id, text in changes:
            if old := cache.value("DELETE FROM entry WHERE node_id = ? RETURNING id", node_id):
                cache.run("DELETE FROM words WHERE rowid = ?", old)
            if text is not None:
                id = cache.value("INSERT INTO entry (node_id) VALUES (?) RETURNING id", node_id)
                cache.run(
                    "INSERT INTO words (rowid, text) VALUES (?, ?)", id, " ".join(terms(text))
                )
        return changes[-1][0] if changes else None
