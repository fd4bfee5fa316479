"""Upkeep of the task board, the leases and the restore points."""

from agentix.activity import Activity, Type
from agentix.capture.readers import Readers
from agentix.project import worktrees
from agentix.queue.job import Effect, Kind, Task
from agentix.store.connection import Store
from agentix.workspace import Workspace


def recover_claims(workspace: Workspace) -> Effect:
    from agentix.work.board import claims
    from agentix.work.leases import tenures

    def write(_: Store) -> str:
        done = claims.recover(workspace)
        tenures.reset_horizon(workspace)
        return f"{len(done.ready)} tasks ready again, {len(done.blocked)} blocked"

    return write


def expire_points(workspace: Workspace) -> Effect:
    from agentix.work.leases import holders
    from agentix.work.restore import points

    holders.sweep(workspace.project)
    if workspace.settings_error:
        return lambda _: "nothing expired: the broken config may ask to keep more"
    expired = points.expire(workspace)
    return lambda _: f"{len(expired)} restore points expired"


def file_cycle(workspace: Workspace, _activity_id: int, activity: Activity) -> Effect | None:
    if not isinstance(activity.arguments, dict) or "cycle" not in activity.arguments:
        return None
    from agentix.work.cycle import filing

    return filing.read(workspace, activity)


def prepare_points(workspace: Workspace) -> None:
    from agentix.work.restore.capture import prepare

    for project in worktrees(workspace.project):
        prepare(Workspace(project))


TASKS = (
    Task(Kind("recover_claims"), recover_claims, 5),
    Task(Kind("expire_points", timeout=600, long=True), expire_points, 15),
    Task(Kind("prepare_points", timeout=1800, long=True), prepare_points, 15),
)
READERS: Readers = {Type.VERDICT: (file_cycle,)}
