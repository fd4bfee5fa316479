"""One worktree's index of files and symbols. It is a cache, and queries refresh it first."""

import os
import stat
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple, Self
from zlib import crc32

from agentix import __version__, git
from agentix.code import languages
from agentix.code.anchors import Anchor
from agentix.code.symbols import Symbol
from agentix.errors import BadInput
from agentix.store.cache import open_cache
from agentix.store.connection import marks
from agentix.workspace import Workspace

Progress = Callable[[int], AbstractContextManager[Callable[[int], None]]]

SYMBOL_COLUMNS = "name, kind, start_line, end_line, hash, signature, doc"
_PATHS_PER_QUERY = 5000
# A file can change again within the tick of its timestamp, so a recent one is always read.
_RECENT_NANOSECONDS = 50_000_000
_SWEEP_NANOSECONDS = 60_000_000_000  # A time further ahead is a wrong clock, not a new change.
_RECENT = "?"
_MOST_READ_IN_A_HOOK = 100
_SECONDS_THAT_HOOKS_LOOK = 600
_NO_CODE = "e3b0c44298fc1c14"  # The hash of an empty file, which says nothing of where it went.
# `shift` holds what `links` has not caught up with: files that came or went, or else changed.
_SCHEMA = """
CREATE TABLE file (
    path TEXT PRIMARY KEY, stamp TEXT NOT NULL, hash TEXT NOT NULL, frame TEXT NOT NULL,
    reading TEXT NOT NULL, has_tests INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE usage (path TEXT PRIMARY KEY, imports TEXT, calls TEXT, bases TEXT);
CREATE TABLE symbol (
    path TEXT NOT NULL, position INTEGER NOT NULL, name TEXT NOT NULL, kind TEXT NOT NULL,
    start_line INTEGER NOT NULL, end_line INTEGER NOT NULL, hash TEXT NOT NULL,
    signature TEXT NOT NULL, doc TEXT NOT NULL, PRIMARY KEY (path, position)
) WITHOUT ROWID;
CREATE TABLE web_use (
    path TEXT, name TEXT, line INTEGER, form TEXT, PRIMARY KEY (path, name, form)
) WITHOUT ROWID;
CREATE INDEX web_use_name ON web_use (name);
CREATE TABLE link (path TEXT PRIMARY KEY, edges TEXT, gaps TEXT, bindings TEXT, asked BLOB);
CREATE TABLE lost (hash TEXT PRIMARY KEY, since REAL NOT NULL) WITHOUT ROWID;
CREATE TABLE shift (path TEXT PRIMARY KEY, came_or_went INTEGER NOT NULL) WITHOUT ROWID
"""
_SHIFT = (
    "INSERT INTO shift VALUES (?, ?) "
    "ON CONFLICT DO UPDATE SET came_or_went = came_or_went OR excluded.came_or_went"
)


class Indexed(NamedTuple):
    files: int
    changed: int
    removed: int


def no_progress(_total: int) -> AbstractContextManager[Callable[[int], None]]:
    return nullcontext(lambda _: None)


class CodeIndex:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.root = workspace.project.root
        # With other privacy rules or another parser, nothing that the index holds may stay.
        made_by = crc32(f"{__version__} {workspace.settings.privacy}".encode())
        self.cache = open_cache(workspace.project.cache("code.db"), f"/* {made_by} */{_SCHEMA}")

    def close(self) -> None:
        self.cache.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def sweep(self, progress: Progress = no_progress, *, most: int | None = None) -> Indexed:
        """Bring every file that git does not ignore up to date, or the `most` recent of them."""
        from concurrent.futures import ThreadPoolExecutor  # Most hooks make no sweep.

        with ThreadPoolExecutor(1) as beside:  # Git walks the folders while we look at the files.
            listing = beside.submit(git.listed_files, self.root)
            known: dict[str, str] = dict(self.cache.rows("SELECT path, stamp FROM file"))
            looked = dict(self._stamps(known))
        looked.update(self._stamps(path for path in listing.result() if path not in known))
        stamps = {path: looked[path] for path in listing.result() if path in looked}
        return self._update(stamps, known, progress, most)

    def refresh(self, paths: Iterable[str]) -> Indexed:
        wanted = [path for path in set(paths) if path.isprintable()]
        known: dict[str, str] = {}
        for start in range(0, len(wanted), _PATHS_PER_QUERY):
            part = wanted[start : start + _PATHS_PER_QUERY]
            sql = f"SELECT path, stamp FROM file WHERE path IN ({marks(part)})"
            known.update(self.cache.rows(sql, *part))
        return self._update(
            dict(self._stamps(filter(self._inside, wanted))), known, no_progress, None
        )

    def symbols(self, path: str) -> list[Symbol]:
        if not self.refresh([path]).files:
            raise BadInput(f"There is no file {path} in {self.root}.")
        return self.stored_symbols(path)

    def stored_symbols(self, path: str) -> list[Symbol]:
        """For a caller that has just swept."""
        sql = f"SELECT {SYMBOL_COLUMNS} FROM symbol WHERE path = ? ORDER BY position"
        return [Symbol(*row) for row in self.cache.rows(sql, path)]

    def anchor(self, path: str, symbol: str = "") -> Anchor:
        """An anchor to a file or a symbol as it is now."""
        self.refresh([path])
        hashes = self._hashes(path, symbol)
        if symbol and not hashes:
            raise BadInput(f"{path} has no symbol {symbol}. See `agentix code symbols {path}`.")
        return Anchor(path, symbol, hashes[-1] if hashes else "")

    def broken(self, anchors: Sequence[Anchor]) -> set[Anchor]:
        """The anchors whose code is no longer what it was, here or anywhere that it moved to."""
        return {anchor for anchor, path in self.locate(anchors).items() if path is None}

    def locate(self, anchors: Sequence[Anchor]) -> dict[Anchor, str | None]:
        """The file that holds each anchor's code now, or None if that has changed or gone.

        It reads only the anchors' own files, unless a symbol or a file has left its place.
        """
        places: dict[Anchor, str | None] = {anchor: anchor.path for anchor in anchors}
        hashed = [anchor for anchor in places if anchor.hash]
        self.refresh(anchor.path for anchor in hashed)
        gone = []
        for anchor in hashed:
            if anchor.hash not in (hashes := self._hashes(anchor.path, anchor.symbol)):
                places[anchor] = None
                gone += [] if hashes or anchor.hash == _NO_CODE else [anchor]
        if gone:
            self.refresh(path for paths in self._copies(gone).values() for path in paths)
            copies = self._copies(gone)
            if self._worth_a_sweep([anchor.hash for anchor in gone if anchor not in copies]):
                self.sweep(most=_MOST_READ_IN_A_HOOK if self.workspace.in_hook else None)
                copies = self._copies(gone)
            places |= {anchor: _likeliest(anchor, paths) for anchor, paths in copies.items()}
        return places

    def whereabouts(self, anchors: Sequence[Anchor]) -> dict[Anchor, str]:
        """The file to show each anchor under. Code that moved and then changed goes by its name."""
        places = self.locate(anchors)
        lost = [a for a in places if not places[a] and a.symbol and not self._hashes(*a[:2])]
        names = list({anchor.symbol for anchor in lost})[:_PATHS_PER_QUERY]
        sql = f"SELECT DISTINCT name, path FROM symbol WHERE name IN ({marks(names)})"
        rows = self.cache.rows(sql, *names) if names else []
        for anchor in lost:
            places[anchor] = _likeliest(anchor, [p for name, p in rows if name == anchor.symbol])
        return {anchor: path or anchor.path for anchor, path in places.items()}

    def _worth_a_sweep(self, missing: list[str]) -> bool:
        """Hooks soon stop looking, or one deleted function would slow them all for good."""
        if not missing or not self.workspace.in_hook:
            return bool(missing)
        now = time.time()
        lost: dict[str, float] = dict(self.cache.rows("SELECT hash, since FROM lost"))
        new = ((hash, now) for hash in missing if hash not in lost)
        self.cache.run_many("REPLACE INTO lost VALUES (?, ?)", new)
        return any(now - lost.get(hash, now) < _SECONDS_THAT_HOOKS_LOOK for hash in missing)

    def _copies(self, anchors: list[Anchor]) -> dict[Anchor, list[str]]:
        hashes = list({anchor.hash for anchor in anchors})[:_PATHS_PER_QUERY]
        among = f"WHERE hash IN ({marks(hashes)})"
        sql = f"SELECT name, hash, path FROM symbol {among} UNION "
        sql += f"SELECT '', hash, path FROM file {among}"
        found: dict[tuple[str, str], list[str]] = {}
        for name, hash, path in self.cache.rows(sql, *hashes, *hashes):
            found.setdefault((name, hash), []).append(path)
        return {anchor: found[anchor[1:]] for anchor in anchors if anchor[1:] in found}

    def _hashes(self, path: str, symbol: str) -> list[str]:
        if symbol:
            sql = "SELECT hash FROM symbol WHERE path = ? AND name = ? ORDER BY position"
            return [hash for (hash,) in self.cache.rows(sql, path, symbol)]
        return [hash for (hash,) in self.cache.rows("SELECT hash FROM file WHERE path = ?", path)]

    def _update(
        self, stamps: dict[str, str], known: dict[str, str], progress: Progress, most: int | None
    ) -> Indexed:
        stale = [
            path
            for path, stamp in stamps.items()
            if stamp != known.get(path) or stamp[-1] == _RECENT
        ]
        if most is not None:
            stale = sorted(stale, key=stamps.__getitem__, reverse=True)[:most]
        if removed := [(path,) for path in known.keys() - stamps.keys()]:
            with self.cache.transaction():
                self._forget(removed)
                self.cache.run_many(_SHIFT, ((path, True) for (path,) in removed))
        if stale:
            self._read(stale, stamps, progress)
        return Indexed(len(stamps), len(stale), len(removed))

    def _read(self, paths: list[str], stamps: dict[str, str], progress: Progress) -> None:
        from agentix.code.reading import read_all

        cache = self.cache
        with progress(len(paths)) as advance:
            for entries in read_all(self.workspace, paths, parallel=not self.workspace.in_hook):
                names = [entry.path for entry in entries]
                with cache.transaction():
                    sql = f"SELECT path FROM file WHERE path IN ({marks(names)})"
                    present = cache.rows(sql, *names)
                    self._forget(present)
                    cache.run_many(_SHIFT, ((path, (path,) not in present) for path in names))
                    rows = ((e.path, stamps[e.path], *e[1:5]) for e in entries)
                    cache.run_many("INSERT INTO file VALUES (?,?,?,?,?,?)", rows)
                    uses = (
                        (e.path, e.imports, e.calls, e.bases)
                        for e in entries
                        if languages.name_of(e.path)
                    )
                    cache.run_many("INSERT INTO usage VALUES (?,?,?,?)", uses)
                    symbols = (symbol for entry in entries for symbol in entry.symbols)
                    cache.run_many("INSERT INTO symbol VALUES (?,?,?,?,?,?,?,?,?)", symbols)
                    web_uses = (use for entry in entries for use in entry.web_uses)
                    cache.run_many("INSERT INTO web_use VALUES (?,?,?,?)", web_uses)
                advance(len(entries))

    def _forget(self, paths: Sequence[Sequence[str]]) -> None:
        for table in ("file", "usage", "symbol", "web_use", "link"):
            self.cache.run_many(f"DELETE FROM {table} WHERE path = ?", paths)

    def _inside(self, path: str) -> bool:
        """Not through `..`, nor through a link that leads elsewhere."""
        folder = os.path.dirname(os.path.join(self.root, path))
        return (
            not os.path.isabs(path)
            and os.path.realpath(folder) == os.path.normpath(folder)
            and ".." not in path.split("/")
        )

    def _stamps(self, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
        """Of regular files. They sort by the time of the last change, which a rename also sets."""
        now, root = time.time_ns(), self.root + os.sep
        for path in filter(str.isprintable, paths):
            try:
                info = os.lstat(root + path)
            except OSError:
                continue
            if stat.S_ISREG(info.st_mode):
                stamp = f"{info.st_ctime_ns}:{info.st_mtime_ns}:{info.st_size}"
                recent = -_SWEEP_NANOSECONDS < now - info.st_ctime_ns < _RECENT_NANOSECONDS
                yield path, stamp + _RECENT if recent else stamp


def _likeliest(anchor: Anchor, paths: list[str]) -> str | None:
    """The only copy, or the only one in a file of the same name. Any other choice is a guess."""
    name = anchor.path.rpartition("/")[2]
    alike = paths if len(paths) == 1 else [p for p in paths if p.rpartition("/")[2] == name]
    return alike[0] if len(alike) == 1 else None
