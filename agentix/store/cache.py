"""Local databases that can always be made again."""

import os
from zlib import crc32

from agentix import files
from agentix.store.connection import DAMAGED, UNAVAILABLE, Store


def open_cache(path: str, schema: str) -> Store:
    """An outdated or damaged cache starts empty. Where none can be written, it is in memory."""
    try:
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        if os.access(os.path.dirname(path), os.W_OK):
            try:
                return _open(path, schema)
            except (*DAMAGED, _Outdated):
                delete(path)
                return _open(path, schema)
    except (OSError, *UNAVAILABLE):
        return _open(":memory:", schema)
    return _open(":memory:", schema)


def delete(path: str) -> None:
    for ending in ("", "-wal", "-shm"):
        files.remove(path + ending)


class _Outdated(Exception):
    pass


def _open(path: str, schema: str) -> Store:
    version = crc32(schema.encode()) >> 1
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
