"""Telling a person at a terminal from an agent."""

import os
import sys

# What hosts set for the commands that their agent runs.
HOST_VARIABLES = (
    "CLAUDECODE",
    "CODEX_THREAD_ID",
    "CODEX_SANDBOX",
    "GEMINI_CLI",
    "OPENCODE",
    "CURSOR_AGENT",
    "COPILOT_CLI",
    "COPILOT_AGENT",  # Copilot inside VS Code.
    "AI_AGENT",  # A convention that several hosts share.
)


def inside_host() -> bool:
    return any(os.environ.get(name) for name in HOST_VARIABLES)


def is_person(*, as_user: bool) -> bool:
    return as_user or (bool(sys.stdin and sys.stdin.isatty()) and not inside_host())
