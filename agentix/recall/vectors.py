"""Finding the nearest vectors in two steps, so that no process holds them all.

Only each number's sign is in memory: 48 bytes a node. Those that share the most signs with the
query are then read from the cache and compared exactly.
"""

import json
from collections.abc import Iterable, Sequence

import numpy as np

from agentix.recall.encoder import Vector
from agentix.store.connection import Store

_WORDS = 6  # 384 signs, 64 to a word.
_COMPARED = 150


class Vectors:
    def __init__(self, cache: Store) -> None:
        self._cache = cache
        self._read_through = 0
        # Those of deleted entries stay, and find no row. Ids are never used again.
        self._entries = np.empty(0, np.int64)
        self._signs = np.empty((_WORDS, 0), np.uint64)

    def add(self, vectors: Sequence[tuple[int, Vector]]) -> None:
        """An entry that has gone or got its vector meanwhile is passed over."""
        with self._cache.transaction():
            for entry, vector in vectors:
                sql = "UPDATE entry SET embedded = 1 WHERE id = ? AND embedded = 0"
                if self._cache.run(sql, entry):
                    numbers = np.round(vector * (127 / np.abs(vector).max())).astype(np.int8)
                    self._cache.run(
                        "INSERT INTO vector (entry, signs, numbers) VALUES (?, ?, ?)",
                        *(entry, np.packbits(vector > 0).tobytes(), numbers.tobytes()),
                    )

    def cosines(
        self, query: Vector, *, also: Iterable[int], at_least: int, among: list[int] | None
    ) -> dict[int, float]:
        """By entry: of the nearest, and of those in `also` that have a vector."""
        wanted = [*self._nearest(query, max(at_least, _COMPARED), among), *also]
        rows = self._cache.rows(
            "SELECT entry, numbers FROM vector WHERE entry IN (SELECT value FROM json_each(?))",
            json.dumps(wanted),
        )
        entries, blobs = zip(*rows, strict=True) if rows else ((), ())
        numbers = np.frombuffer(b"".join(blobs), np.int8)
        matrix = numbers.reshape(-1, len(query)).astype(np.float32)
        # einsum, as a matrix product would wake a pool of threads for a moment's work.
        lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))
        found = np.einsum("ij,j->i", matrix, query) / lengths
        return dict(zip(entries, found.tolist(), strict=True))

    def _nearest(self, query: Vector, count: int, among: list[int] | None) -> list[int]:
        self._read_new()
        entries, signs = self._entries, self._signs
        if among is not None:
            allowed = np.isin(entries, among)
            entries, signs = entries[allowed], signs[:, allowed]
        if len(entries) > count:
            own = np.packbits(query > 0).view(np.uint64)[:, None]
            distances = np.bitwise_count(signs ^ own).sum(axis=0, dtype=np.int16)
            entries = entries[np.argpartition(distances, count)[:count]]
        nearest: list[int] = entries.tolist()
        return nearest

    def _read_new(self) -> None:
        sql = "SELECT id, entry, signs FROM vector WHERE id > ? ORDER BY id LIMIT 10000"
        while rows := self._cache.rows(sql, self._read_through):
            ids, entries, signs = zip(*rows, strict=True)
            added = np.frombuffer(b"".join(signs), np.uint64).reshape(-1, _WORDS).T
            self._read_through = ids[-1]
            self._entries = np.concatenate([self._entries, entries])
            self._signs = np.ascontiguousarray(np.concatenate([self._signs, added], axis=1))
