"""Claude Code's settings."""

import os

from agentix import files
from agentix.hosts import claude
from agentix.install import command, jsontext
from agentix.install.journal import Edit
from agentix.project import Project

SETTINGS = ".claude/settings.local.json"


def edits(project: Project) -> list[Edit]:
    return [Edit(os.path.join(project.root, SETTINGS), _add, _remove, empty="{}\n")]


def installed_commands(project: Project) -> dict[str, str]:
    """Our command for each event that has one."""
    hooks = jsontext.load((files.read(os.path.join(project.root, SETTINGS)) or b"{}").decode())
    return {
        event: hook["command"]
        for event, groups in hooks.get("hooks", {}).items()
        for group in groups
        for hook in group.get("hooks", ())
        if command.is_ours(hook.get("command"))
    }


def events() -> tuple[str, ...]:
    return claude.EVENTS


def _add(text: str) -> str:
    hook = {
        "type": "command",
        "command": command.hook_command("claude"),
        "timeout": command.TIMEOUT_SECONDS,
    }
    text = text if text.strip() else f"{{}}{text}"
    for event in claude.EVENTS:
        text = jsontext.append(text, ("hooks", event), {"hooks": [hook]})
    return text


def _remove(text: str) -> str:
    return jsontext.remove(text, lambda hook: command.is_ours(hook.get("command")))
