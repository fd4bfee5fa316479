"""Claude Code's hooks."""

import json
import re
from zlib import crc32

from agentix.activity import Activity, Type, intent_id
from agentix.errors import BadInput
from agentix.hosts.contract import Answer, Payload, Stamp, table, text

_CONVERSATION_EVENTS = {
    "SessionStart": (Type.SESSION_START, "source"),
    "SessionEnd": (Type.SESSION_END, "reason"),
    "UserPromptSubmit": (Type.PROMPT, "prompt"),
    "Stop": (Type.STOP, "last_assistant_message"),
}
_TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure")
EVENTS = (*_CONVERSATION_EVENTS, *_TOOL_EVENTS)

_ACTIONS = {
    "Bash": Type.COMMAND,
    "PowerShell": Type.COMMAND,
    "Read": Type.READ,
    "Edit": Type.EDIT,
    "Write": Type.EDIT,
    "NotebookEdit": Type.EDIT,
}
_LONGEST_WHOLE_ERROR = 10_000


def activities(payload: Payload, stamp: Stamp) -> list[Activity]:
    event, session = text(payload.get("hook_event_name")), text(payload.get("session_id"))
    if not event or not session:
        raise BadInput("the payload has no hook_event_name or no session_id")
    base = Activity(
        "claude",
        session,
        stamp.nonce,
        Type.TOOL,
        stamp.at,
        turn=text(payload.get("prompt_id")),
        agent=text(payload.get("agent_id")),
        cwd=text(payload.get("cwd")),
    )
    if event in _CONVERSATION_EVENTS:
        return [_conversation_event(base, event, payload)]
    return [_tool_event(base, event, payload)] if event in _TOOL_EVENTS else []


def render(payload: Payload, answer: Answer) -> Payload | None:
    event = payload["hook_event_name"]
    if event == "Stop":
        return {"decision": "block", "reason": answer.send_back} if answer.send_back else None
    output = {"additionalContext": answer.context} if answer.context else {}
    if reason := answer.deny or answer.ask:
        output["permissionDecision"] = "deny" if answer.deny else "ask"
        output["permissionDecisionReason"] = reason
    return {"hookSpecificOutput": {"hookEventName": event, **output}} if output else None


def can_ask(payload: Payload) -> bool:
    return True


def _conversation_event(base: Activity, event: str, payload: Payload) -> Activity:
    type, field = _CONVERSATION_EVENTS[event]
    activity = base._replace(type=type, text=text(payload.get(field)))
    if base.turn or type in (Type.SESSION_START, Type.SESSION_END):
        # A turn can hold several prompts and stops, so its id alone does not name one.
        content = crc32(json.dumps(payload, sort_keys=True).encode())
        activity = activity._replace(id=f"{type}:{base.turn}:{content:08x}")
    if type is Type.PROMPT and activity.text.startswith("<task-notification>"):
        call = re.search(r"<tool-use-id>([^<]*)<", activity.text)
        code = re.search(r"exit code (\d{1,5})\)?</summary>", activity.text)
        return activity._replace(
            type=Type.BACKGROUND_RESULT,
            call=call[1] if call else "",
            exit_code=int(code[1]) if code else None,
        )
    return activity


def _tool_event(base: Activity, event: str, payload: Payload) -> Activity:
    tool, given = text(payload.get("tool_name")), table(payload.get("tool_input"))
    call = text(payload.get("tool_use_id")) or base.id
    action = _ACTIONS.get(tool, Type.TOOL)
    activity = base._replace(id=call, type=action, call=call, tool=tool)
    if action is Type.COMMAND:
        activity = activity._replace(command=text(given.get("command")))
    elif action is Type.TOOL:
        activity = activity._replace(arguments=given)
    else:
        activity = activity._replace(
            path=text(given.get("file_path") or given.get("notebook_path")),
            old=text(given.get("old_string")),
            new=text(given.get("new_string") or given.get("content") or given.get("new_source")),
        )
    if event == "PreToolUse":
        return activity._replace(id=intent_id(call), type=Type.INTENT, action=action)
    if event == "PostToolUseFailure":
        return _failure(activity, text(payload.get("error")))
    return _success(activity, table(payload.get("tool_response")))


def _failure(activity: Activity, error: str) -> Activity:
    if activity.type is Type.COMMAND and (code := re.match(r"Exit code (\d{1,5})\n?", error)):
        return activity._replace(
            exit_code=int(code[1]),
            output=error[code.end() :],
            truncated=len(error) > _LONGEST_WHOLE_ERROR,
        )
    return activity._replace(failed=True, output=error)


def _success(activity: Activity, response: Payload) -> Activity:
    if activity.tool == "Write":
        return activity._replace(old=text(response.get("originalFile")))
    if activity.type is not Type.COMMAND:
        return activity
    background = "backgroundTaskId" in response
    # `exitMeaning` marks a non-zero exit that the host let pass, such as grep without a match.
    known = not (background or response.get("interrupted") or "exitMeaning" in response)
    streams = (text(response.get("stdout")), text(response.get("stderr")))
    return activity._replace(
        output="\n".join(filter(None, streams)),
        exit_code=0 if known else None,
        background=background,
        truncated="persistedOutputPath" in response,
    )
