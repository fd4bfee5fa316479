"""Local databases that can always be made again."""

import contextlib
import os
from zlib import crc32

from agentix import files
from agentix.store.connection import DAMAGED, UNAVAILABLE, Store, in_memory_copy


def open_cache(path: str, schema: str) -> Store:
    """An outdated or damaged cache starts empty. Where none can be written, it is in memory,
    and starts from what the file holds.
    """
    try:
        with contextlib.suppress(FileExistsError):  # Not its parents: the project may be gone.
            os.mkdir(os.path.dirname(path), 0o700)
        if os.access(os.path.dirname(path), os.W_OK):
            try:
                return _open(path, schema)
            except (*DAMAGED, _Outdated):
                delete(path)
                return _open(path, schema)
        if (copy := in_memory_copy(path)).value("PRAGMA user_version") == _version(schema):
            return copy
        copy.close()
    except (OSError, *UNAVAILABLE, *DAMAGED):
        return _open(":memory:", schema)
    return _open(":memory:", schema)


def delete(path: str) -> None:
    for ending in ("", "-wal", "-shm"):
        files.remove(path + ending)


class _Outdated(Exception):
    pass


def _version(schema: str) -> int:
    return crc32(schema.encode()) >> 1


def _open(path: str, schema: str) -> Store:
    version = _version(schema)
    cache = Store(path, create=True)
    try:
        cache.run("PRAGMA synchronous = NORMAL")
        if cache.value("PRAGMA user_version") != version:
            cache.rows("PRAGMA journal_mode = WAL")
            with cache.transaction():
                if (found := cache.value("PRAGMA user_version")) == 0:
                    cache.run(f"{schema}; PRAGMA user_version = {version}")
                elif found != version:
                    raise _Outdated
    except BaseException:
        cache.close()
        raise
    return cache
