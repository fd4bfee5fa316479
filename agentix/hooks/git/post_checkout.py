"""A new worktree gets the hosts' files, which git does not carry as they are never committed."""

import sys

from agentix import git
from agentix.workspace import Workspace


def run(workspace: Workspace, arguments: list[str]) -> int:
    if arguments and not arguments[0].strip("0"):  # No commit was checked out here before.
        import subprocess

        command = [sys.executable, "-E", "-P", "-m", "agentix.install"]
        subprocess.run(command, cwd=workspace.project.root, env=git.clean_environment())
    return 0
