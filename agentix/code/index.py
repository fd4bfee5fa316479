"""One worktree's index of file hashes and symbols. It is a cache, and queries refresh it first."""

import os
import stat
import time
from collections.abc import Iterable, Sequence
from contextlib import closing
from typing import NamedTuple

from agentix import files, git
from agentix import project as projects
from agentix.code.anchors import Anchor
from agentix.code.symbols import Symbol, digest, symbols_of
from agentix.errors import BadInput
from agentix.queue import producer
from agentix.queue.job import Effect, Kind, Priority
from agentix.store.cache import open_cache
from agentix.store.connection import Store, marks
from agentix.workspace import Workspace

REINDEX = Kind("reindex", timeout=1800, long=True)

_MAX_FILE_BYTES = 2_000_000
_FILES_PER_TRANSACTION = 200
# A file can change again within the tick of its timestamp, so a recent one is always read.
_RECENT_NANOSECONDS = 50_000_000
_SCHEMA = """
CREATE TABLE file (path TEXT PRIMARY KEY, stamp TEXT NOT NULL, hash TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE symbol (
    path TEXT NOT NULL, name TEXT NOT NULL, kind TEXT NOT NULL,
    start_line INTEGER NOT NULL, end_line INTEGER NOT NULL, hash TEXT NOT NULL
);
CREATE INDEX symbol_path ON symbol (path, name)
"""


class Indexed(NamedTuple):
    files: int
    changed: int
    removed: int


class CodeIndex:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._root = workspace.project.root
        self._cache = open_cache(workspace.project.cache("code.db"), _SCHEMA)

    def close(self) -> None:
        self._cache.close()

    def sweep(self) -> Indexed:
        """Bring every file that git does not ignore up to date."""
        paths = [path for path in git.listed_files(self._root) if path.isprintable()]
        known: dict[str, str] = dict(self._cache.rows("SELECT path, stamp FROM file"))
        return self._update(list(dict.fromkeys([*paths, *known])), known, set(paths))

    def refresh(self, paths: Iterable[str]) -> None:
        wanted = [path for path in set(paths) if not os.path.isabs(path)]
        sql = f"SELECT path, stamp FROM file WHERE path IN ({marks(wanted)})"
        self._update(wanted, dict(self._cache.rows(sql, *wanted)), set(wanted))

    def symbols(self, path: str) -> list[Symbol]:
        self.refresh([path])
        if not os.path.isfile(os.path.join(self._root, path)):
            raise BadInput(f"There is no file {path} in {self._root}.")
        sql = (
            "SELECT name, kind, start_line, end_line, hash FROM symbol "
            "WHERE path = ? ORDER BY rowid"
        )
        return [Symbol(*row) for row in self._cache.rows(sql, path)]

    def anchor(self, path: str, symbol: str = "") -> Anchor:
        """An anchor to a file or a symbol as it is now."""
        self.refresh([path])
        hashes = self._hashes(path, symbol)
        if symbol and not hashes:
            raise BadInput(f"{path} has no symbol {symbol}. See `agentix code symbols {path}`.")
        return Anchor(path, symbol, hashes[-1] if hashes else "")

    def broken(self, anchors: Sequence[Anchor]) -> set[Anchor]:
        """The anchors whose code is no longer what it was."""
        hashed = [anchor for anchor in anchors if anchor.hash]
        self.refresh(anchor.path for anchor in hashed)
        return {a for a in hashed if a.hash not in self._hashes(a.path, a.symbol)}

    def _hashes(self, path: str, symbol: str) -> list[str]:
        if symbol:
            rows = self._cache.rows(
                "SELECT hash FROM symbol WHERE path = ? AND name = ?", path, symbol
            )
        else:
            rows = self._cache.rows("SELECT hash FROM file WHERE path = ?", path)
        return [hash for (hash,) in rows]

    def _update(self, paths: list[str], known: dict[str, str], listed: set[str]) -> Indexed:
        stamps = {path: self._stamp(path) if path in listed else None for path in paths}
        stale = [path for path, stamp in stamps.items() if stamp != known.get(path) or stamp == ""]
        for start in range(0, len(stale), _FILES_PER_TRANSACTION):
            chunk = stale[start : start + _FILES_PER_TRANSACTION]
            read = {path: self._read(path) for path in chunk if stamps[path] is not None}
            with self._cache.transaction():
                for table in ("file", "symbol"):
                    self._cache.run(f"DELETE FROM {table} WHERE path IN ({marks(chunk)})", *chunk)
                for path, (hash, symbols) in read.items():
                    self._cache.run("INSERT INTO file VALUES (?, ?, ?)", path, stamps[path], hash)
                    rows = [(path, *symbol) for symbol in symbols]
                    self._cache.run_many("INSERT INTO symbol VALUES (?, ?, ?, ?, ?, ?)", rows)
        removed = sum(stamps[path] is None for path in stale)
        present = sum(stamp is not None for stamp in stamps.values())
        return Indexed(present, len(stale) - removed, removed)

    def _stamp(self, path: str) -> str | None:
        try:
            info = os.lstat(os.path.join(self._root, path))
        except OSError:
            return None
        if not stat.S_ISREG(info.st_mode):
            return None
        if abs(time.time_ns() - info.st_ctime_ns) < _RECENT_NANOSECONDS:
            return ""
        return f"{info.st_size}:{info.st_mtime_ns}:{info.st_ctime_ns}"

    def _read(self, path: str) -> tuple[str, tuple[Symbol, ...]]:
        full = os.path.join(self._root, path)
        if (size := files.size(full)) > _MAX_FILE_BYTES or not os.access(full, os.R_OK):
            return f"size-{size}", ()
        content = files.read(full) or b""
        text = self._workspace.redactor.source(path, content)
        return (
            (digest(content.hex()), ()) if text is None else (digest(text), symbols_of(path, text))
        )


def request_reindex(store: Store, root: str) -> None:
    with store.transaction():
        producer.enqueue(store, REINDEX, root, priority=Priority.BULK, key=root)


def reindex(_workspace: Workspace, root: str) -> Effect | None:
    """The job. It writes to the cache alone, where doing so twice changes nothing."""
    project = projects.find(root)
    if project is None or project.root != root:
        return None  # The worktree has been removed.
    with closing(CodeIndex(Workspace(project))) as index:
        indexed = index.sweep()
    return lambda _: f"{indexed.changed} files indexed, {indexed.removed} removed"
