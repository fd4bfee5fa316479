"""Cursor's hooks, from its documentation."""

from agentix.activity import Activity, Type
from agentix.hosts import claude, events
from agentix.hosts.contract import SENT_BACK, Answer, Payload, Stamp, encoded_table, number, text

_CONVERSATION_EVENTS = {
    "sessionStart": (Type.SESSION_START, "source"),
    "sessionEnd": (Type.SESSION_END, "reason"),
    "beforeSubmitPrompt": (Type.PROMPT, "prompt"),
    "stop": (Type.STOP, "text"),
    "preCompact": (Type.SESSION_START, ""),
}
# `afterShellExecution` and `afterFileEdit` repeat these tool events, without the call's id.
EVENTS = (*_CONVERSATION_EVENTS, "preToolUse", "postToolUse", "postToolUseFailure")

_ACTIONS = {**claude.ACTIONS, "Shell": Type.COMMAND, "StrReplace": Type.EDIT, "Delete": Type.EDIT}


def activities(payload: Payload, stamp: Stamp) -> list[Activity]:
    event = _event(payload)
    session = payload.get("conversation_id") or payload.get("session_id")
    base = events.begin("cursor", event, session, payload.get("cwd"), stamp)
    base = base._replace(turn=text(payload.get("generation_id")))
    if event in _CONVERSATION_EVENTS:
        type, field = _CONVERSATION_EVENTS[event]
        told = events.said(base, type, payload.get(field) if field else "compact", payload)
        if type is not Type.STOP:
            return told
        aborted = payload.get("status") in ("aborted", "error")
        return [told[0]._replace(repeated=bool(payload.get("loop_count")), failed=aborted)]
    if event not in EVENTS:
        return []
    tool, given = text(payload.get("tool_name")), encoded_table(payload.get("tool_input"))
    call = text(payload.get("tool_use_id"))
    calls = events.called(base, call, tool, _ACTIONS.get(tool, Type.TOOL), given)
    if event == "preToolUse":
        return events.announced(calls)
    if event == "postToolUseFailure":
        # It is not documented which event a failing command gives. Its output is read either way.
        ran = events.is_command(calls) and payload.get("failure_type", "error") == "error"
        why = text(payload.get("error_message"))
        return [calls[0]._replace(output=why)] if ran else events.failed(calls, why)
    return [_result(calls[0], payload.get("tool_output"))] if events.is_command(calls) else calls


def render(payload: Payload, answer: Answer) -> Payload | None:
    if _event(payload) == "stop":
        return {"followup_message": SENT_BACK + answer.send_back} if answer.send_back else None
    if reason := answer.refusal:
        return {"permission": "deny", "user_message": reason, "agent_message": reason}
    return {"additional_context": answer.context} if answer.context else None


def can_ask(payload: Payload) -> bool:
    return False  # `preToolUse` accepts `ask` and does not enforce it.


def _event(payload: Payload) -> str:
    """Hooks borrowed from Claude Code may come with its names."""
    name = text(payload.get("hook_event_name"))
    return "beforeSubmitPrompt" if name == "UserPromptSubmit" else name[:1].lower() + name[1:]


def _result(command: Activity, output: object) -> Activity:
    result = encoded_table(output)
    streams = (text(result.get(name)) for name in ("stdout", "stderr", "output"))
    printed = "\n".join(filter(None, streams)) if result else text(output)
    return command._replace(output=printed, exit_code=number(result.get("exitCode")))
