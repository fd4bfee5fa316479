"""Where each host keeps its settings, and which hosts a project uses."""

import json
import os
import shutil
from collections.abc import Callable
from typing import Any, NamedTuple

from agentix import files
from agentix.hosts import OWN_HOOKS, claude, codex, copilot, cursor, gemini, opencode
from agentix.install.command import TIMEOUT_SECONDS
from agentix.project import Project

Entry = dict[str, Any]


def _nested(command: str, event: str) -> Entry:
    return {"hooks": [{"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}]}


def _for_codex(command: str, event: str) -> Entry:
    seconds = 3 if event == "SessionEnd" else TIMEOUT_SECONDS  # Codex warns of more.
    return {"hooks": [{"type": "command", "command": command, "timeout": seconds}]}


def _for_gemini(command: str, event: str) -> Entry:
    hook = {"name": "agentix", "type": "command", "command": command}
    return {"hooks": [{**hook, "timeout": TIMEOUT_SECONDS * 1000}]}


def _for_cursor(command: str, event: str) -> Entry:
    return {"command": command, "timeout": TIMEOUT_SECONDS}


def _for_copilot(command: str, event: str) -> Entry:
    return {"type": "command", "bash": command, "timeoutSec": TIMEOUT_SECONDS}


class Wiring(NamedTuple):
    signs: tuple[str, ...]  # Files in a project that show the host is used there.
    programs: tuple[str, ...]
    hooks_file: str
    events: tuple[str, ...]
    hook: Callable[[str, str], Entry] | None  # An event's entry. None where the file is a plugin.
    mcp_file: str
    user_mcp_file: str
    user_folder: tuple[str, str]  # The variable that moves that file's folder, and its default.
    next_step: str


WIRING = {
    "claude": Wiring(
        signs=(".claude", "CLAUDE.md"),
        programs=("claude",),
        hooks_file=".claude/settings.local.json",
        events=claude.EVENTS,
        hook=_nested,
        mcp_file=".mcp.json",
        user_mcp_file=".claude.json",
        user_folder=("CLAUDE_CONFIG_DIR", "~"),
        next_step="Claude Code: start a new session, and accept the agentix MCP server if asked.",
    ),
    "codex": Wiring(
        signs=(".codex",),
        programs=("codex",),
        hooks_file=".codex/hooks.json",
        events=codex.EVENTS,
        hook=_for_codex,
        mcp_file=".codex/config.toml",
        user_mcp_file="config.toml",
        user_folder=("CODEX_HOME", "~/.codex"),
        next_step="Codex: trust this project, then trust the hooks with /hooks. "
        "Until then it skips them and says nothing.",
    ),
    "gemini": Wiring(
        signs=(".gemini", "GEMINI.md"),
        programs=("gemini",),
        hooks_file=".gemini/settings.json",
        events=gemini.EVENTS,
        hook=_for_gemini,
        mcp_file=".gemini/settings.json",
        user_mcp_file=".gemini/settings.json",
        user_folder=("GEMINI_CLI_HOME", "~"),
        next_step="Gemini CLI: trust this folder, or it loads neither hooks nor MCP servers.",
    ),
    "opencode": Wiring(
        signs=(".opencode", "opencode.json", "opencode.jsonc"),
        programs=("opencode",),
        hooks_file=".opencode/plugins/agentix.js",
        events=opencode.EVENTS,
        hook=None,
        mcp_file="opencode.json",
        user_mcp_file="opencode/opencode.json",
        user_folder=("XDG_CONFIG_HOME", "~/.config"),
        next_step="OpenCode: restart it, so that it loads the plugin.",
    ),
    "cursor": Wiring(
        signs=(".cursor", ".cursorrules"),
        programs=("cursor", "cursor-agent"),
        hooks_file=OWN_HOOKS["cursor"],
        events=cursor.EVENTS,
        hook=_for_cursor,
        mcp_file=".cursor/mcp.json",
        user_mcp_file="mcp.json",
        user_folder=("", "~/.cursor"),
        next_step="Cursor: trust this workspace, and enable the agentix MCP server.",
    ),
    "copilot": Wiring(
        signs=(".github/copilot-instructions.md", ".github/hooks"),
        programs=("copilot",),
        hooks_file=OWN_HOOKS["copilot"],
        events=copilot.EVENTS,
        hook=_for_copilot,
        mcp_file=".mcp.json",
        user_mcp_file="mcp-config.json",
        user_folder=("COPILOT_HOME", "~/.copilot"),
        next_step="Copilot CLI: start a new session, and trust this folder if asked.",
    ),
}


def in_use(folder: str | None) -> list[str]:
    """The hosts that are on the PATH or have files in the project; failing that, Claude Code."""
    return [
        name
        for name, wiring in WIRING.items()
        if any(map(shutil.which, wiring.programs))
        or (folder and any(os.path.exists(os.path.join(folder, sign)) for sign in wiring.signs))
    ] or ["claude"]


def user_mcp_path(name: str) -> str:
    variable, default = WIRING[name].user_folder
    folder = os.environ.get(variable) or os.path.expanduser(default)
    return os.path.join(folder, WIRING[name].user_mcp_file)


def chosen(project: Project) -> list[str]:
    """The hosts that `init` was run for."""
    return list(json.loads(files.read(project.path("hosts.json")) or b"[]"))


def choose(project: Project, hosts: list[str]) -> None:
    files.replace(project.path("hosts.json"), json.dumps(hosts).encode())
