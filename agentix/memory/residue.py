"""Finding what is left of a purged text in the state folder, and removing it where that is safe."""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from agentix import files
from agentix.memory import private
from agentix.memory.scrubbing import Scrubber
from agentix.project import MACHINE_FILE, TEAM_FILE, Project
from agentix.store import space
from agentix.store.connection import Store, StoreError, marks
from agentix.workspace import Workspace

_LEFT_ALONE = ("-wal", "-shm", os.sep + TEAM_FILE, os.sep + MACHINE_FILE)
_BLOCK, _OVERLAP = 16 << 20, 1 << 16


def scrub_tables(store: Store, scrubber: Scrubber) -> list[tuple[str, dict[str, Any]]]:
    """Every table, so that one added later is covered too. Gives the changed rows' keys."""
    from agentix.store.models import TABLES

    changed = []
    for model in TABLES:
        table: Any = model._meta
        keys = [field.column_name for field in table.get_primary_keys()]
        texts = [field.column_name for field in table.sorted_fields if field.field_type == "TEXT"]
        for row in _quoting(store, table.table_name, keys + texts, scrubber):
            new = {name: scrubber.field(name, row[name]) for name in texts}
            if new := {name: value for name, value in new.items() if value != row[name]}:
                changed.append((table.table_name, {key: row[key] for key in keys}))
                whole = private.stored(store, table.table_name, row | new)
                _replace(store, *changed[-1], {name: whole[name] for name in new})
    return changed


def clean_files(workspace: Workspace, scrubber: Scrubber) -> list[str]:
    """Gives the files that hold the text even so."""
    project, store = workspace.project, workspace.store
    remaining = [] if space.rewrite(store) else [f"{store.path}-wal"]
    # An index holds the text as words or as numbers, where no search of its bytes would find it.
    shutil.rmtree(project.path("cache"), ignore_errors=True)
    for path in _files(project.state):
        if path.startswith(project.path("backups") + os.sep) or path.endswith(_LEFT_ALONE):
            continue
        if _holds(path, scrubber) and not _scrub_file(path, scrubber):
            remaining.append(path)
    return remaining


def backups_with(project: Project, ids: list[str], scrubber: Scrubber) -> list[str]:
    paths = _files(project.path("backups"))
    return [path for path in paths if _has_node(path, ids) or _holds(path, scrubber)]


def _quoting(
    store: Store, table: str, columns: list[str], scrubber: Scrubber
) -> list[dict[str, Any]]:
    listed = ", ".join(f'"{column}"' for column in columns)
    return [
        dict(zip(columns, row, strict=True))
        for row in store.scan(f'SELECT {listed} FROM "{table}"')
        if scrubber.finds("\0".join(value for value in row if isinstance(value, str)).encode())
    ]


def _replace(store: Store, table: str, key: dict[str, Any], new: dict[str, Any]) -> None:
    one = " AND ".join(f'"{name}" = ?' for name in key)
    # An altered version of a file would be false, and an altered key could collide.
    if table == "blob" or not key.keys().isdisjoint(new):
        store.run(f'DELETE FROM "{table}" WHERE {one}', *key.values())
    else:
        assigned = ", ".join(f'"{name}" = ?' for name in new)
        store.run(f'UPDATE "{table}" SET {assigned} WHERE {one}', *new.values(), *key.values())


def _scrub_file(path: str, scrubber: Scrubber) -> bool:
    """A database, or what is not text, is some part's exact bytes, and is left to be reported."""
    if path.endswith(".db") or b"\0" in (content := files.read(path) or b""):
        return False
    lines = map(scrubber.scrub, content.decode(errors="replace").split("\n"))
    files.replace(path, scrubber.scrub("\n".join(lines)).encode(), durable=True)
    return not _holds(path, scrubber)


def _has_node(path: str, ids: list[str]) -> bool:
    try:
        with closing(Store(path)) as copy:
            return bool(copy.value(f"SELECT 1 FROM node WHERE id IN ({marks(ids)})", *ids))
    except StoreError:
        return False  # No database, so its bytes are all there is to go by.


def _holds(path: str, scrubber: Scrubber) -> bool:
    # Closing a database's file by any other way than SQLite drops this process's locks on it.
    if path.endswith(".db"):
        try:
            with closing(Store(path)) as database:
                return any(scrubber.finds(text.encode()) for text in space.every_text(database))
        except StoreError:
            return True  # It cannot be shown to be clean.
    try:
        with open(path, "rb") as file:
            tail = b""
            while block := file.read(_BLOCK):
                if scrubber.finds(tail + block):
                    return True
                tail = block[-_OVERLAP:]
    except FileNotFoundError:
        return False
    return False


def _files(folder: str) -> Iterator[str]:
    for parent, _, names in os.walk(folder):
        paths = (os.path.join(parent, name) for name in sorted(names))
        yield from (path for path in paths if os.path.isfile(path) and not os.path.islink(path))
