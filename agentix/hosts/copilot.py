"""Copilot CLI's hooks, from its documentation.

Under Claude Code's event names, which agentix registers, the input names its event and is in
snake case. Under Copilot's own it does neither, so the fields tell the event.
"""

import re

from agentix.activity import Activity, Type
from agentix.hosts import claude, events
from agentix.hosts.contract import SENT_BACK, Answer, Payload, Stamp, encoded_table, table, text

EVENTS = claude.EVENTS

_ACTIONS = {
    **claude.ACTIONS,
    **dict.fromkeys(("bash", "powershell"), Type.COMMAND),
    **dict.fromkeys(("create", "edit", "apply_patch"), Type.EDIT),
    "view": Type.READ,
}
_TELLING_FIELDS = {
    "toolResult": "PostToolUse",
    "error": "PostToolUseFailure",
    "toolName": "PreToolUse",
    "source": "SessionStart",
    "prompt": "UserPromptSubmit",
    "stopReason": "Stop",
    "reason": "SessionEnd",
}


def activities(payload: Payload, stamp: Stamp) -> list[Activity]:
    event, session = _event(payload), payload.get("session_id") or payload.get("sessionId")
    base = events.begin("copilot", event, session, payload.get("cwd"), stamp)
    if event in claude.CONVERSATION_EVENTS:
        type, field = claude.CONVERSATION_EVENTS[event]
        return events.said(base, type, payload.get(field), payload)
    if event not in EVENTS:
        return []
    tool = text(payload.get("tool_name") or payload.get("toolName"))
    arguments = payload.get("tool_input") or payload.get("toolArgs")
    given = encoded_table(arguments)
    if text(arguments).startswith("*** Begin Patch"):
        tool, given = "apply_patch", {"patch": arguments}
    call = events.call_at(payload.get("timestamp"), [event, tool, given])
    calls = events.called(base, call, tool, _ACTIONS.get(tool, Type.TOOL), given)
    if event == "PreToolUse":
        return events.announced(calls)
    if event == "PostToolUseFailure":
        return events.failed(calls, payload.get("error"))
    return [_result(calls[0], payload)] if events.is_command(calls) else calls


def render(payload: Payload, answer: Answer) -> Payload | None:
    event = _event(payload)
    if event == "Stop":
        reason = SENT_BACK + answer.send_back
        return {"decision": "block", "reason": reason} if answer.send_back else None
    if answer.refusal:
        decision = "deny" if answer.deny else "ask"
        return {"permissionDecision": decision, "permissionDecisionReason": answer.refusal}
    heard = event not in ("UserPromptSubmit", "PreToolUse")
    return {"additionalContext": answer.context} if answer.context and heard else None


def can_ask(payload: Payload) -> bool:
    return True


def _event(payload: Payload) -> str:
    implied = (event for field, event in _TELLING_FIELDS.items() if field in payload)
    return text(payload.get("hook_event_name")) or next(implied, "")


def _result(command: Activity, payload: Payload) -> Activity:
    """No field holds the exit code. It is known only where the text ends by telling it."""
    result = table(payload.get("tool_result") or payload.get("toolResult"))
    output = text(result.get("text_result_for_llm") or result.get("textResultForLlm"))
    rest, _, last = output.rstrip().rpartition("\n")
    if code := re.fullmatch(r"<.*with exit code (\d{1,5})>", last):
        return command._replace(output=rest, exit_code=int(code[1]))
    return command._replace(output=output)
