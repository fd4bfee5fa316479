"""Waking the service, and starting it when it is missing. Hooks call this, so it stays light."""

import os
import sys
import time
from typing import TYPE_CHECKING

from agentix import files, git
from agentix.project import Project
from agentix.queue import doorbell
from agentix.workspace import Workspace

if TYPE_CHECKING:
    from subprocess import Popen

ON_DEMAND = "--exit-when-idle"
_STARTING_SECONDS = 10


def wake(workspace: Workspace, *lanes: doorbell.Lane) -> None:
    project = workspace.project
    heard = doorbell.ring(project, *lanes)
    if not heard and workspace.settings.worker.autostart and not is_starting(project):
        start_on_demand(project)


def is_starting(project: Project) -> bool:
    try:
        return abs(time.time() - os.path.getmtime(starting_marker(project))) < _STARTING_SECONDS
    except FileNotFoundError:
        return False


def start_on_demand(project: Project) -> None:
    """The marker names the process, which takes a while to announce itself."""
    marker = starting_marker(project)
    files.replace(marker, b"")
    files.replace(marker, b"%d" % spawn(project, ON_DEMAND).pid)


def starting_marker(project: Project) -> str:
    return project.path("service.starting")


def spawn(project: Project, *options: str) -> "Popen[bytes]":
    """Start `worker run` apart from this process, its terminal and its pipes."""
    import subprocess

    # -P keeps a `json.py` in the user's project from being imported.
    return subprocess.Popen(
        [sys.executable, "-E", "-P", "-m", "agentix", "worker", "run", *options],
        cwd=project.root,
        env=git.clean_environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
