"""Codex's hooks. They have Claude Code's shapes, but a result does not tell its exit code."""

import mmap
import os
import re

from agentix.activity import Activity, Type
from agentix.hosts import claude, events
from agentix.hosts.contract import Answer, Payload, Stamp, encoded_table, number, table, text

EVENTS = (*claude.CONVERSATION_EVENTS, "PreToolUse", "PostToolUse")

_ACTIONS = {"Bash": Type.COMMAND, "apply_patch": Type.EDIT}
_CUT = r"…\d+ (?:tokens|chars) truncated…"
_SEARCHED_BYTES = 16_000_000


def activities(payload: Payload, stamp: Stamp) -> list[Activity]:
    event = text(payload.get("hook_event_name"))
    base = events.begin("codex", event, payload.get("session_id"), payload.get("cwd"), stamp)
    base = base._replace(turn=text(payload.get("turn_id")), agent=text(payload.get("agent_id")))
    if event in claude.CONVERSATION_EVENTS:
        type, field = claude.CONVERSATION_EVENTS[event]
        return events.said(base, type, payload.get(field), payload)
    if event not in EVENTS:
        return []
    tool, given = text(payload.get("tool_name")), table(payload.get("tool_input"))
    call = text(payload.get("tool_use_id"))
    calls = events.called(base, call, tool, _ACTIONS.get(tool, Type.TOOL), given)
    if event == "PreToolUse":
        return events.announced(calls)
    return [_result(calls[0], payload)] if events.is_command(calls) else calls


def render(payload: Payload, answer: Answer) -> Payload | None:
    """Codex runs the command when it is told to ask, and when it meets a key it does not know."""
    return claude.render(payload, answer._replace(deny=answer.refusal, ask=""))


def can_ask(payload: Payload) -> bool:
    return False


def _result(command: Activity, payload: Payload) -> Activity:
    output = text(payload.get("tool_response"))
    item = _execution(text(payload.get("transcript_path")), command.call)
    if _is_cut(output):
        output = text(item.get("aggregated_output")) or output
    code = number(item.get("exit_code"))
    return command._replace(output=output, exit_code=code, truncated=_is_cut(output))


def _is_cut(output: str) -> bool:
    return " truncated…" in output and re.search(_CUT, output) is not None


def _execution(transcript: str, call: str) -> Payload:
    """The transcript's record of a finished command. Without it the exit code stays unknown."""
    if not (os.path.isfile(transcript) and os.access(transcript, os.R_OK)):
        return {}
    if not (end := os.path.getsize(transcript)):
        return {}
    with (
        open(transcript, "rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as rows,
    ):
        floor, needle = max(end - _SEARCHED_BYTES, 0), call.encode(errors="replace")
        while (found := rows.rfind(needle, floor, end)) >= 0:
            rows.seek(end := rows.rfind(b"\n", 0, found) + 1)
            row = encoded_table(rows.readline().decode(errors="replace"))
            item = table(table(row.get("payload")).get("item"))
            if item.get("type") == "CommandExecution" and item.get("id") == call:
                return item
    return {}
