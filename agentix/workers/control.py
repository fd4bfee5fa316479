"""Starting and stopping the service."""

import contextlib
import errno
import os
import time
from collections.abc import Iterator

import psutil
from filelock import FileLock, Timeout

from agentix import files, log
from agentix.errors import AgentixError, Refused
from agentix.project import Project
from agentix.store.opening import is_read_only
from agentix.workers import autostart, presence
from agentix.workers.presence import Service

_START_SECONDS = 30
_STOP_SECONDS = 8


@contextlib.contextmanager
def exclusive(project: Project, *, wait: float = 1) -> Iterator[None]:
    """Be the only service, or keep any from starting."""
    lock = FileLock(project.path("service.lock"), timeout=wait, mode=0o600)
    try:
        lock.acquire()
    except Timeout as error:
        pid = presence.find(project).pid
        raise Refused(
            f"The service is running already (pid {pid or 'not known yet'}). "
            "`agentix worker stop` ends it."
        ) from error
    try:
        yield
    finally:
        lock.release()


def start(project: Project, *options: str) -> Service:
    """Start it in the background, unless it is running, and wait until it is up."""
    if (service := presence.find(project)).running and not service.on_demand:
        return service
    if is_read_only(project):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS), project.state)
    make_way(project)
    process = autostart.spawn(project, *options)
    deadline = time.monotonic() + _START_SECONDS
    while not (service := presence.find(project)).running:
        if process.poll() not in (None, Refused.exit_code) or time.monotonic() > deadline:
            raise AgentixError(
                "The service did not start. `agentix worker run` shows why; so may "
                f"{log.path(project)}."
            )
        time.sleep(0.02)
    return service


def make_way(project: Project) -> None:
    """A service that a hook started yields to one that somebody asks for."""
    if _settled(project).on_demand:
        stop(project)


def stop(project: Project) -> Service:
    """Let jobs finish or go back to the queue. A service that does not respond is killed."""
    service = _settled(project)
    processes = []
    with contextlib.suppress(psutil.NoSuchProcess):
        processes = [psutil.Process(each.pid) for each in service.processes]
        for process in processes:
            process.resume()
        if processes:
            processes[0].terminate()
    deadline = time.monotonic() + _STOP_SECONDS
    while processes := [process for process in processes if _alive(process)]:
        if time.monotonic() > deadline:
            with contextlib.suppress(psutil.NoSuchProcess):
                processes[0].kill()
        time.sleep(0.02)
    files.remove(autostart.starting_marker(project))
    return Service(running=False)


@contextlib.contextmanager
def stopped(project: Project) -> Iterator[None]:
    """No service runs inside the block. One that was running is started again after it."""
    was_running = _settled(project).running
    try:
        with contextlib.ExitStack() as stack:
            for last_try in (False, False, True):  # A hook may be starting one just now.
                stop(project)
                with contextlib.suppress(*(() if last_try else (Refused,))):
                    stack.enter_context(exclusive(project, wait=2))
                    break
            yield
    finally:
        if was_running:
            autostart.start_on_demand(project)


def _settled(project: Project) -> Service:
    """The service, once one that was just started on demand has come up or given up."""
    if pid := files.read(autostart.starting_marker(project)):
        deadline = time.monotonic() + _START_SECONDS
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(int(pid))
            while (
                autostart.ON_DEMAND in process.cmdline()
                and presence.find(project).pid != process.pid
                and time.monotonic() < deadline
            ):
                time.sleep(0.02)
    return presence.find(project)


def _alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
