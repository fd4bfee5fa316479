"""Verified copies of the store, and going back to one."""

import os
import secrets
import shutil
import time
from contextlib import closing
from typing import NamedTuple

from agentix import files
from agentix.errors import AgentixError, BadInput, Refused
from agentix.project import Project
from agentix.store import cache, membership, meta, mirror, opening
from agentix.store.connection import DAMAGED, Store, StoreError


class Backup(NamedTuple):
    path: str
    bytes: int


class Restored(NamedTuple):
    source: str
    rescue: str | None  # What the store held until now.
    needs_update: bool


def create(project: Project, destination: str | None = None, *, label: str = "manual") -> Backup:
    """A copy of one committed state, whatever is being written meanwhile.

    On a team it is of this machine's copy, and can be restored after leaving.
    """
    path = os.path.abspath(destination) if destination else _new_path(project, label)
    if os.path.exists(path):
        raise BadInput(f"{path} exists already. Name a new file.")
    if not os.path.isdir(os.path.dirname(path)):
        raise BadInput(f"There is no folder {os.path.dirname(path)}. Make it first.")
    partial = os.path.join(os.path.dirname(path), f".{os.path.basename(path)}.part")
    try:
        files.replace(partial, b"")  # Private from its first byte.
        with closing(opening.connect(project)) as store:
            store.run("VACUUM INTO ?", partial)
        with closing(Store(partial)) as copy:
            mirror.release(copy)
            _verify(copy)
        os.replace(partial, path)
    finally:
        files.remove(partial)
    return Backup(path, files.size(path))


def listed(project: Project) -> list[str]:
    """The backups in the state folder, oldest first."""
    names = sorted(name for name in files.names(project.path("backups")) if name.endswith(".db"))
    return [project.path("backups", name) for name in names]


def prune(project: Project, keep: int) -> None:
    for path in listed(project)[:-keep]:
        files.remove(path)


def restore(project: Project, source: str | None = None) -> Restored:
    """Replace the store's content, by default with the newest backup that is not a rescue copy."""
    if membership.find(project):
        raise Refused(
            "The store is a team's. Restore its server, or run `agentix team leave` first."
        )
    candidates = [source] if source else [p for p in listed(project) if "-rescue." not in p]
    if not candidates:
        raise BadInput("There is no backup in the state folder. Name a backup file.")
    path = os.path.abspath(candidates[-1])
    if not os.path.isfile(path):
        raise BadInput(f"There is no file {path}.")
    target = opening.store_path(project)
    if os.path.exists(target) and os.path.samefile(path, target):
        raise BadInput(f"{path} is the store itself. Name a backup file.")
    with closing(Store(path)) as backup:
        try:
            _verify(backup)
            meta.get(backup, meta.EPOCH)
        except (StoreError, AgentixError) as error:
            raise BadInput(f"{path} is not a whole agentix backup: {error}") from error
        pending = opening.pending_migrations(backup)
        rescue = _rescue(project) if os.path.exists(target) else None
        with closing(Store(target, create=True)) as store:
            with store.connection.backup("main", backup.connection, "main") as copying:
                copying.step(-1)
            store.rows("PRAGMA journal_mode = WAL")
            meta.put(store, meta.EPOCH, secrets.randbits(62))
    return Restored(path, rescue, bool(pending))


def _rescue(project: Project) -> str:
    try:
        return create(project, label="rescue").path
    except (AgentixError, *DAMAGED) as error:
        if not isinstance(error, DAMAGED) and not isinstance(error.__cause__, DAMAGED):
            raise
    # SQLite cannot read it, so keep its bytes. The name keeps it out of `prune`.
    damaged, path = opening.store_path(project), _new_path(project, "rescue") + ".damaged"
    for ending in ("", "-wal"):
        if os.path.exists(damaged + ending):
            shutil.copy2(damaged + ending, path + ending)
    cache.delete(damaged)
    return path


def _verify(store: Store) -> None:
    if (verdict := store.value("PRAGMA integrity_check(1)")) != "ok":
        raise DAMAGED[0](verdict)


def _new_path(project: Project, label: str) -> str:
    now = time.time()
    stamp = time.strftime("%Y%m%d-%H%M%S", time.gmtime(now)) + f"-{int(now % 1 * 1e6):06}"
    return os.path.join(project.folder("backups"), f"{stamp}-{label}.db")
