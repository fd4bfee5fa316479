"""Where each host keeps its settings, what it can do, and which hosts a project uses."""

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


class Abilities(NamedTuple):
    """What `agentix hosts` says."""

    tested: str = "real host"  # Or from its documentation alone.
    exit_codes: str = "yes"
    context: str = "start, prompt, after a tool"  # When the model can be told something.
    guard: str = "deny"
    stop_gate: str = "yes"
    compaction: bool = True  # Whether it tells that it has compacted the conversation.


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
    abilities: Abilities
    mcp_section: str = "mcpServers"
    skills_folder: str = ".agents/skills"
    reads_comments: bool = False  # In its JSON.
    versioned: bool = False  # Its hooks file needs `"version": 1`.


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
        abilities=Abilities(guard="deny, ask"),
        skills_folder=".claude/skills",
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
        abilities=Abilities(exit_codes="from transcript"),
        mcp_section="mcp_servers",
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
        abilities=Abilities(compaction=False),
        reads_comments=True,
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
        abilities=Abilities(stop_gate="not under `run`"),
        mcp_section="mcp",
        reads_comments=True,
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
        abilities=Abilities("docs only", "when given", "start, after a tool"),
        versioned=True,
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
        abilities=Abilities(
            "docs only", "when printed", "start, after a tool", "deny, ask", compaction=False
        ),
        versioned=True,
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
