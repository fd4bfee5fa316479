"""A conversation's cycle, in a small file: a hook needs it at once and cannot write the store."""

import os
import time
from contextlib import AbstractContextManager

from agentix import files
from agentix.errors import AgentixError, BadInput
from agentix.project import Project
from agentix.work.cycle import FOLDER, model, state_path
from agentix.work.cycle.model import Cycle, Phase

SHELVED = ".shelved"  # Added to the file's name while a task is blocked, or a read-only turn runs.
_LOCK_SECONDS = 5
_KEPT_DAYS = 30


def locked(project: Project, path: str) -> AbstractContextManager[object]:
    """Reviewers report side by side."""
    from filelock import FileLock

    project.folder(FOLDER)
    return FileLock(f"{path}.lock", timeout=_LOCK_SECONDS, mode=0o600)


def path_of(project: Project, cycle: Cycle) -> str:
    return state_path(project, cycle.host, cycle.session)


def load(path: str) -> Cycle | None:
    if (content := files.read(path)) is None:
        return None
    try:
        return model.loads(content)
    except (ValueError, TypeError, AttributeError) as error:
        os.replace(path, f"{path}.damaged")
        raise AgentixError("The state of an `aa:` task was damaged. Start it again.") from error


def save(project: Project, cycle: Cycle) -> Cycle:
    """Under the lock."""
    cycle = cycle._replace(revision=cycle.revision + 1)
    files.replace(path_of(project, cycle), model.dumps(cycle).encode(), durable=True)
    return cycle


def present(project: Project) -> list[Cycle]:
    """This worktree's, the latest first."""
    names = (name for name in files.names(project.path(FOLDER)) if name.endswith(".json"))
    found = filter(None, (load(project.path(FOLDER, name)) for name in names))
    own = (cycle for cycle in found if cycle.worktree == project.worktree)
    return sorted(own, key=lambda cycle: -cycle.opened_at)


def find(project: Project, id: str) -> Cycle | None:
    """Without an id, the only one that is open."""
    found = [c for c in present(project) if (c.id == id if id else c.phase is Phase.OPEN)]
    if len(found) > 1:
        raise BadInput(f"Several are open here. Give an id: {', '.join(c.id for c in found[:10])}.")
    return next(iter(found), None)


def sweep(project: Project) -> None:
    from agentix.recall import seen

    seen.sweep(project.path(FOLDER), before=time.time() - _KEPT_DAYS * 86400)
