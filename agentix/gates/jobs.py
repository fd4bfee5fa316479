"""The work behind gates: keeping each check that a hook saw, and counting it for contracts."""

from agentix.activity import Activity, Type
from agentix.capture.readers import Readers
from agentix.gates import runs
from agentix.queue import producer
from agentix.queue.job import Effect, Kind, Task
from agentix.store.connection import Store
from agentix.workspace import Workspace

COUNT = Kind("contracts", timeout=600, long=True)
_RUNS_PER_JOB = 200


def keep_runs(workspace: Workspace, _activity_id: int, activity: Activity) -> Effect | None:
    if not runs.is_witnessed(activity):
        return None
    from agentix.gates.contracts.counting import counts

    found = runs.of(activity, runs.start_of(workspace, activity))

    def write(store: Store) -> None:
        for run in found:
            runs.save(store, activity.worktree, run, counted=not counts(run))
        if any(map(counts, found)):
            producer.enqueue(store, COUNT, activity.worktree, key=activity.worktree)

    return write if found else None


def count(workspace: Workspace, worktree: str) -> Effect | None:
    from agentix.gates.contracts.book import Book
    from agentix.gates.contracts.counting import catch_up

    if not (waiting := runs.uncounted(workspace.store, worktree, _RUNS_PER_JOB)):
        return None
    tallies = catch_up(workspace, Book(workspace.store, worktree), filter(None, waiting.values()))

    def write(store: Store) -> str:
        book = Book(store, worktree)  # Again, as `verify` may have written meanwhile.
        for tally in tallies:
            book.apply(tally)
        book.save()
        runs.mark_counted(store, waiting)
        if len(waiting) == _RUNS_PER_JOB:
            producer.enqueue(store, COUNT, worktree, key=worktree)
        return f"{len(waiting)} runs counted"

    return write


TASKS = (Task(COUNT, count),)
READERS: Readers = {Type.COMMAND: (keep_runs,)}
