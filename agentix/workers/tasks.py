"""Every kind of job, declared as a Huey task."""

from huey import crontab

from agentix import activity as activities
from agentix.activity import Type
from agentix.capture.ingest import OBSERVE
from agentix.code import jobs as code
from agentix.gates import jobs as gates
from agentix.gates import ledger
from agentix.importers import jobs as importers
from agentix.memory import curation
from agentix.memory import jobs as memory
from agentix.queue.job import Effect, PermanentError, Task
from agentix.queue.storage import LeasedHuey
from agentix.recall import jobs as recall
from agentix.work import jobs as work
from agentix.workers import upkeep
from agentix.workspace import Workspace

_PACKAGES = (memory, curation, recall, gates, work)
_READERS = {
    type: [r for each in (*_PACKAGES, ledger) for r in each.READERS.get(type, ())] for type in Type
}


def observe(workspace: Workspace, activity_id: int) -> Effect | None:
    """The job that every activity gets."""
    body = workspace.store.value("SELECT body FROM activity WHERE id = ?", activity_id)
    if body is None:
        raise PermanentError(f"activity {activity_id} is not in the store")
    activity = activities.loads(body)
    readings = (reader(workspace, activity_id, activity) for reader in _READERS[activity.type])
    if not (effects := [effect for effect in readings if effect]):
        return None
    return lambda store: ", ".join(filter(None, [effect(store) for effect in effects]))


TASKS = (
    Task(OBSERVE, observe),
    *(task for each in (*_PACKAGES, importers, code, upkeep) for task in each.TASKS),
)


def declare(huey: LeasedHuey) -> None:
    for kind, handler, minutes in TASKS:
        huey.handle(kind, handler, schedule=crontab(minute=f"*/{minutes}") if minutes else None)
