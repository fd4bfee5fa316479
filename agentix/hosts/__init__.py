"""One module per host, which turns its payloads into activities and answers into its shape."""

import os
import sys
from typing import cast

from agentix import files
from agentix.activity import Activity
from agentix.errors import BadInput
from agentix.hosts.contract import CLIENT, LAUNCHER, PROBE, Answer, Host, Payload, Stamp
from agentix.project import Project

NAMES = ("claude", "codex", "gemini", "opencode", "cursor", "copilot")
# These hosts run Claude Code's hooks as well as the ones in this file of their own.
OWN_HOOKS = {"cursor": ".cursor/hooks.json", "copilot": ".github/hooks/agentix.json"}
_WITHOUT_CALL_IDS = ("gemini", "copilot")


def detect(installed_as: str, payload: Payload, project: Project) -> Host:
    """The host that sent a payload to the hook of `installed_as`. Only its module is imported."""
    if PROBE in payload:
        return _Unheard()
    name = _borrower(payload) if installed_as == "claude" else installed_as
    if name != installed_as and _has_own_hook(project, name):
        return _Unheard()  # Answering twice would also spend a one-time approval twice.
    if name in _WITHOUT_CALL_IDS:
        from agentix.hosts.pairing import Paired

        return Paired(load(name), project)
    return load(name)


def load(name: str) -> Host:
    if name not in NAMES:
        raise BadInput(f"the hook was installed for an unknown host, {name!r}")
    __import__(module := f"{__name__}.{name}")  # importlib would be one more import for each hook.
    return cast(Host, sys.modules[module])


def _borrower(payload: Payload) -> str:
    if "cursor_version" in payload or "conversation_id" in payload:
        return "cursor"
    only_claude = ("tool_use_id", "prompt_id", "permission_mode")
    if "timestamp" in payload and not any(field in payload for field in only_claude):
        return "copilot"
    return "claude"


def _has_own_hook(project: Project, name: str) -> bool:
    hooks = files.read(os.path.join(project.root, OWN_HOOKS[name])) or b""
    return CLIENT.encode() in hooks or LAUNCHER.encode() in hooks


class _Unheard:
    """For an event that is not to be recorded: a test, or one that another hook also receives."""

    def activities(self, payload: Payload, stamp: Stamp) -> list[Activity]:
        return []

    def can_ask(self, payload: Payload) -> bool:
        return False

    def render(self, payload: Payload, answer: Answer) -> Payload | None:
        return {PROBE: payload[PROBE]} if PROBE in payload else None
