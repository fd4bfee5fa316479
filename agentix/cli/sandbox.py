"""What a command says when it must write, and an agent's sandbox has made the state read-only."""

import os
from collections.abc import Sequence

from agentix import project as projects
from agentix.errors import Refused
from agentix.store.faults import is_denied_write
from agentix.store.opening import is_read_only

_TASK_VERBS = "add claim next lease renew release note block split submit approve reject"
# The MCP server runs outside the sandbox. A command's first words, and the tool that does the same.
TOOLS: dict[tuple[str, ...], str] = {
    **{("task", verb): "task" for verb in _TASK_VERBS.split()},
    ("restore-point", "create"): "restore_point",
    ("restore-point", "preview"): "restore_point",
    ("remember",): "remember",
    ("memory", "feedback"): "feedback",
    ("verify",): "verify",
    ("cycle",): "cycle",
}


def refusal(error: Exception, arguments: Sequence[str]) -> Refused | None:
    project = projects.find(os.getcwd()) if is_denied_write(error) else None
    if project is None or not is_read_only(project):
        return None
    tool = next((t for words, t in TOOLS.items() if tuple(arguments[: len(words)]) == words), None)
    instead = (
        f"Call the `{tool}` tool of the agentix MCP server instead."
        if tool
        else "No MCP tool does this: the user must run it in a terminal of their own."
    )
    return Refused(f"{project.state} is read-only here, as in an agent's sandbox. {instead}")
