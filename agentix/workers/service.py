"""Running the service in this process."""

import os
from collections.abc import Callable

import structlog

from agentix import __version__, files, log
from agentix import project as projects
from agentix.project import MAIN_WORKTREE
from agentix.queue.storage import LeasedHuey
from agentix.respond import wire
from agentix.store import membership
from agentix.workers import autostart, control, follower, presence, responder, tasks
from agentix.workers.consumer import FORKS, Companion, ServiceConsumer
from agentix.workspace import Workspace


def run(
    workspace: Workspace,
    *,
    workers: int | None = None,
    exit_when_idle: bool = False,
    echo: bool = False,
    declare: Callable[[LeasedHuey], None] = tasks.declare,
) -> None:
    """Until it is told to stop. There is one service for all worktrees of a repository."""
    workspace.close()
    mains = [each for each in projects.worktrees(workspace.project) if each.name == MAIN_WORKTREE]
    workspace = Workspace(mains[0] if mains else workspace.project)  # Linked worktrees come and go.
    project, settings = workspace.project, workspace.settings.worker
    if not exit_when_idle:
        control.make_way(project)
    with control.exclusive(project):
        os.chdir(project.state)
        log.configure(project, workspace.redactor.text, echo=echo)
        logger = structlog.get_logger(__name__)
        companions: dict[str, Companion] = {"responder": responder.run} if FORKS else {}
        if membership.find(project):
            companions["follower"] = follower.run
        if settings.watch:
            companions["watcher"] = _watch
        consumer = ServiceConsumer(
            LeasedHuey(workspace, declare),
            workers=workers or settings.workers,
            companions=companions,
            idle_seconds=settings.idle_minutes * 60 if exit_when_idle else None,
        )
        logger.info("service started", pid=os.getpid(), version=__version__)
        try:
            consumer.run()
        finally:
            presence.withdraw(project)
            files.remove(project.path(wire.SOCKET))
            files.remove(autostart.starting_marker(project))
        if project.initialised:
            logger.info("service stopped")


def _watch(project: projects.Project) -> None:
    from agentix.workers.watcher import Watcher

    Watcher(Workspace(project)).run()
