"""The gates that need a commit's message."""

from agentix.hooks.git import pre_commit
from agentix.workspace import Workspace


def run(workspace: Workspace, arguments: list[str]) -> int:
    with open(arguments[0], encoding="utf-8", errors="replace") as file:
        return pre_commit.run(workspace, arguments, file.read())
