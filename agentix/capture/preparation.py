"""Making an activity fit to be written down."""

import os
import re

from agentix.activity import Activity, Type
from agentix.checks.commands import invocation
from agentix.privacy.redactor import MAX_OUTPUT
from agentix.project import Project
from agentix.workspace import Workspace

MAX_CHECK_OUTPUT = 256_000
MAX_PATH = 4096
RECALLED_TAG = "agentix-memory"  # Whatever agentix tells an agent stands between these tags.


def located(project: Project, activity: Activity) -> Activity:
    """With its worktree, and paths from that worktree's root."""
    cwd = project.relative(openable(activity.cwd)) if activity.cwd else "."
    return activity._replace(
        worktree=project.worktree,
        cwd="" if cwd == "." else cwd,
        path=project.relative(openable(activity.path), cwd) if activity.path else "",
    )


def openable(path: str) -> str:
    """JSON can spell a path that the system refuses to look at."""
    path = path.replace("\0", "").encode(errors="replace").decode()
    return path if len(path) <= MAX_PATH else os.path.normpath(path)[:MAX_PATH]


def redacted(workspace: Workspace, activity: Activity) -> Activity:
    if activity.type is Type.INTENT:  # The tool's result repeats these.
        activity = activity._replace(old="", new="", arguments=None)
    activity = _without_echoes(activity)
    limit = MAX_CHECK_OUTPUT if is_check(activity) else MAX_OUTPUT
    return workspace.redactor.activity(activity, max_output=limit)


def is_check(activity: Activity) -> bool:
    return bool(activity.command) and invocation(activity.command) is not None


def _without_echoes(activity: Activity) -> Activity:
    """What agentix said comes back in prompts, replies and its own tools' results.

    Kept, it would be learned again and count as its own confirmation.
    """
    if activity.type is Type.TOOL and re.match(r"(?i)(mcp(_+|:))?agentix[_:/-]", activity.tool):
        return activity._replace(output="")
    if f"<{RECALLED_TAG}>" not in activity.text:
        return activity
    block = rf"(?ms)<{RECALLED_TAG}>\r?$.*?(</{RECALLED_TAG}>|\Z)"  # A host may cut its end off.
    return activity._replace(text=re.sub(block, "", activity.text))
