"""Texts that stay on this machine while their rows are on a team's server.

In the row stands a reference to the text, and after it what teammates read in its place.
"""

import hashlib
import os
import secrets
from collections.abc import Collection
from functools import cached_property

from agentix.store.connection import Store

FILE = "private.db"
_SCHEMA = """
PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS kept (id TEXT PRIMARY KEY, text TEXT);
CREATE TABLE IF NOT EXISTS salt (one INTEGER PRIMARY KEY, value BLOB);
CREATE TABLE IF NOT EXISTS doomed (node_id TEXT, draft TEXT, PRIMARY KEY (node_id, draft));
"""
ID_LENGTH = 32
# The columns in which a reference can stand.
COLUMNS = {
    "activity": ("body",),
    "blob": ("text",),
    "observation": ("summary", "detail"),
    "evidence": ("content",),
    "prediction": ("task",),
}


class Vault:
    def __init__(self, folder: str) -> None:
        self._path = os.path.join(folder, FILE)
        self._unsaved: dict[str, str] = {}

    @cached_property
    def store(self) -> Store:
        from filelock import FileLock

        with FileLock(f"{self._path}.lock"):  # Turning to WAL does not wait for other openers.
            store = Store(self._path, create=True)
            store.rows(_SCHEMA)
            if not store.value("SELECT 1 FROM salt"):
                store.run("INSERT INTO salt VALUES (1, ?)", secrets.token_bytes(32))
        return store

    @cached_property
    def _salt(self) -> bytes:
        """Without it, whoever can read the server could confirm a guess at a short prompt."""
        return bytes(self.store.value("SELECT value FROM salt"))

    def keep(self, text: str, key: str) -> str:
        """Gives the text's id. It is on disk after `save`."""
        content, salt = (key, b"") if key else (text, self._salt)
        id = hashlib.blake2b(content.encode(), key=salt, digest_size=ID_LENGTH // 2).hexdigest()
        self._unsaved[id] = text
        return id

    def get(self, id: str) -> str | None:
        if id in self._unsaved:
            return self._unsaved[id]
        text: str | None = self.store.value("SELECT text FROM kept WHERE id = ?", id)
        return text

    def save(self) -> None:
        if self._unsaved:
            with self.store.transaction():
                self.store.run_many(
                    "INSERT INTO kept VALUES (?, ?) ON CONFLICT DO UPDATE SET text = excluded.text",
                    self._unsaved.items(),
                )
        self.discard()

    def discard(self) -> None:
        self._unsaved.clear()

    def keep_only(self, ids: Collection[str]) -> None:
        with self.store.transaction():
            unused = [row for row in self.store.rows("SELECT id FROM kept") if row[0] not in ids]
            self.store.run_many("DELETE FROM kept WHERE id = ?", unused)

    def close(self) -> None:
        if store := self.__dict__.pop("store", None):
            store.close()
