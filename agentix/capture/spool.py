"""Events on their way to the store: one durable file each, written without any lock."""

import os
from collections.abc import Sequence
from itertools import islice

from agentix import activity, files
from agentix.activity import Activity
from agentix.errors import AgentixError, Status
from agentix.project import Project

_BLOCK = 4096


class SpoolFull(AgentixError):
    status = Status.BACKPRESSURE


def write(project: Project, activities: Sequence[Activity], *, megabytes: float) -> None:
    """When this returns, the activities survive a power cut."""
    content = "".join(f"{activity.dumps(each)}\n" for each in activities).encode()
    # Listing the folder would make a hook slower the more events wait, so a file beside it
    # grows by a byte for each block that is spooled.
    if files.size(_gauge(project)) * _BLOCK >= megabytes * 1e6:
        raise SpoolFull(
            f"The spool is full ({megabytes:g} MB), so events are being refused. "
            "Run `agentix queue drain`."
        )
    name = f"{activities[0].at:017.6f}-{os.urandom(6).hex()}.jsonl"
    files.replace(os.path.join(project.folder("spool"), name), content, durable=True)
    with open(_gauge(project), "ab") as gauge:
        gauge.write(b"." * blocks(len(content)))


def waiting(project: Project, limit: int | None = None) -> list[str]:
    """The paths of waiting files, in no order: activities carry their own time."""
    try:
        with os.scandir(project.path("spool")) as entries:
            return list(islice((e.path for e in entries if not e.name.startswith(".")), limit))
    except FileNotFoundError:
        return []


def depth(project: Project) -> int:
    return len(files.names(project.path("spool")))


def read(path: str) -> list[Activity]:
    """Empty if another process has taken the file in meanwhile."""
    try:
        with open(path, "rb") as file:
            lines = file.read().splitlines()
    except FileNotFoundError:
        return []
    activities = [activity.loads(line) for line in lines]
    if not activities or not all(map(_is_sound, activities)):
        raise ValueError("it holds no whole activity")
    return activities


def remove(project: Project, paths: Sequence[str]) -> None:
    """Delete files whose activities are committed."""
    freed = sum(blocks(files.size(path)) for path in paths)
    for path in paths:
        files.remove(path)
    if level := files.size(_gauge(project)):
        os.truncate(_gauge(project), max(level - freed, 0) if waiting(project, 1) else 0)


def set_aside(project: Project, path: str) -> str:
    destination = os.path.join(project.folder("unreadable"), os.path.basename(path))
    os.replace(path, destination)
    return destination


def sweep(project: Project, *, before: float) -> None:
    """Delete what hooks that were killed mid-write left behind."""
    with os.scandir(project.folder("spool")) as entries:
        for entry in entries:
            if entry.name.endswith(".part") and entry.stat().st_mtime < before:
                files.remove(entry.path)


def blocks(size: int) -> int:
    return -(-size // _BLOCK)


def _gauge(project: Project) -> str:
    return project.path("spool.gauge")


def _is_sound(each: Activity) -> bool:
    texts = (each.host, each.session, each.id, each.worktree, *(t for b in each.blobs for t in b))
    return isinstance(each.at, float | int) and all(isinstance(text, str) for text in texts)
