"""Whether the service is running, and as which processes."""

import json
import os
from typing import NamedTuple

import agentix
from agentix import __version__, files
from agentix.project import Project
from agentix.workers.autostart import ON_DEMAND


class Process(NamedTuple):
    role: str
    pid: int
    frozen: bool


class Service(NamedTuple):
    running: bool
    pid: int | None = None
    version: str | None = None
    started_at: float | None = None
    processes: tuple[Process, ...] = ()
    on_demand: bool = False  # A hook started it, and it exits when idle.


def announce(project: Project, children: dict[str, int]) -> None:
    import psutil

    me = psutil.Process()
    record = {
        "version": __version__,
        "started_at": me.create_time(),
        "command": me.cmdline(),
        "pids": {"supervisor": os.getpid(), **children},
    }
    files.replace(_path(project), json.dumps(record).encode())


def withdraw(project: Project) -> None:
    files.remove(_path(project))


def find(project: Project) -> Service:
    if not (content := files.read(_path(project))):
        return Service(running=False)
    import psutil

    record = json.loads(content)
    supervisor, alive = record["pids"]["supervisor"], []
    for role, pid in record["pids"].items():
        try:
            process = psutil.Process(pid)
            # After a crash the number may belong to another program, or another project's service.
            ours = process.cmdline() == record["command"] and supervisor in (pid, process.ppid())
            if ours and os.path.realpath(process.cwd()) == os.path.realpath(project.state):
                alive.append(Process(role, pid, process.status() == psutil.STATUS_STOPPED))
        except psutil.Error:
            continue  # It has gone.
    if not alive or alive[0].pid != supervisor:
        return Service(running=False)
    version, on_demand = record["version"], ON_DEMAND in record["command"]
    return Service(True, supervisor, version, record["started_at"], tuple(alive), on_demand)


def code_was_replaced() -> bool:
    """Whether agentix was upgraded or removed since this process loaded it."""
    return _code_stamp() != _LOADED


def _code_stamp() -> int | None:
    try:
        return os.stat(agentix.__file__).st_mtime_ns
    except OSError:
        return None


_LOADED = _code_stamp()


def _path(project: Project) -> str:
    return project.path("service.json")
