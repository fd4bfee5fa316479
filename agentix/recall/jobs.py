"""The work behind search and briefs."""

import subprocess
import sys
import time

from agentix.activity import Activity, Type
from agentix.capture.readers import Readers
from agentix.errors import AgentixError
from agentix.queue import producer
from agentix.queue.job import Effect, Kind, Priority, Task
from agentix.recall import budget, model, seen, shown
from agentix.recall.index import SearchIndex
from agentix.store.connection import Store
from agentix.workspace import Workspace

EMBED = Kind("embed", timeout=900, long=True)

_LEFT_TO_QUERIES = 200  # A query takes in this many changes without a noticeable wait.


def request_embedding(store: Store) -> None:
    """Have the search index brought up to date, with vectors if there is a model."""
    with store.transaction():
        producer.enqueue(store, EMBED, priority=Priority.BULK, key="[]")


def embed(workspace: Workspace) -> Effect | None:
    """It writes to the cache alone, where doing so twice changes nothing."""
    index, folder = workspace.kept(SearchIndex), model.location(workspace.project)
    index.update()
    if not (folder and index.unembedded(1)):
        return None
    done = subprocess.run(
        [sys.executable, "-E", "-P", "-m", "agentix.recall.embedding", folder],
        cwd=workspace.project.root,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=EMBED.timeout - 60,
    )
    if done.returncode:
        why = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise AgentixError(f"Embedding failed: {why}. Run `agentix init --model`.")
    # A share at a time, so that other long jobs get their turn.
    return request_embedding if index.unembedded(1) else None


def _keep_index_fresh(workspace: Workspace, _id: int, _activity: Activity) -> Effect | None:
    index = workspace.kept(SearchIndex)
    if model.location(workspace.project):
        return request_embedding if index.behind() or index.unembedded(1) else None
    return request_embedding if index.behind() > _LEFT_TO_QUERIES else None


def expire(workspace: Workspace) -> Effect | None:
    if workspace.settings_error:
        return None  # The broken config may ask to keep more.
    before = time.time() - workspace.settings.retention.activity_days * 86400
    for name in (seen.FOLDER, budget.ACCOUNTS):
        seen.sweep(workspace.project.path("cache", name), before=before)

    def delete(store: Store) -> None:
        for table in ("brief", "shown", "saving"):
            store.run(f"DELETE FROM {table} WHERE at < ?", before)

    return delete


TASKS = (
    Task(EMBED, embed, 15),
    Task(Kind("expire_briefs", long=True), expire, 60),
)
READERS: Readers = {
    Type.SHOWN: (shown.read,),
    **dict.fromkeys((Type.SESSION_START, Type.PROMPT, Type.STOP), (_keep_index_fresh,)),
}
