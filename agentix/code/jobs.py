"""The work that keeps the code index current."""

from collections.abc import Collection

from agentix import project as projects
from agentix.code import links
from agentix.code.index import CodeIndex
from agentix.queue import producer
from agentix.queue.job import Effect, Kind, Priority, Task
from agentix.store.connection import Store
from agentix.workspace import Workspace

REINDEX = Kind("reindex", timeout=1800, long=True, concurrent=True)
# A save is indexed without a sweep, which takes longer than reading the file.
REINDEX_FILE = Kind("reindex_file", timeout=300, long=True, concurrent=True)
_MOST_SINGLE_FILES = 8


def request_reindex(store: Store, root: str, paths: Collection[str] = ()) -> None:
    """Of these files, or of the whole worktree if none or many are named."""
    with store.transaction():
        if not 0 < len(paths) <= _MOST_SINGLE_FILES:
            producer.enqueue(store, REINDEX, root, priority=Priority.BULK, key=root)
            return
        for path in filter(str.isprintable, paths):
            producer.enqueue(store, REINDEX_FILE, root, path, key=f"{root}/{path}")


def reindex(_workspace: Workspace, root: str, *paths: str) -> Effect | None:
    """It writes to the cache alone, where doing so twice changes nothing."""
    project = projects.find(root)
    if project is None or project.root != root:
        return None  # The worktree has been removed.
    with CodeIndex(Workspace(project)) as index:
        indexed = index.refresh(paths) if paths else index.sweep()
        links.catch_up(index)
    return lambda _: f"{indexed.changed} files indexed, {indexed.removed} removed"


TASKS = (Task(REINDEX, reindex), Task(REINDEX_FILE, reindex))
