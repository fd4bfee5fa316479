"""After a commit: queue its SHA, so that what it teaches is learned in the background."""

from collections.abc import Sequence

from agentix.importers import history, repository
from agentix.workers.autostart import wake
from agentix.workspace import Workspace


def run(workspace: Workspace, _arguments: Sequence[str]) -> int:
    repository.request(workspace, history.RECENT)
    wake(workspace)
    return 0
