"""Claude Code's hooks."""

import re

from agentix.activity import Activity, Type
from agentix.hosts import events
from agentix.hosts.contract import SENT_BACK, Answer, Payload, Stamp, listed, table, text

CONVERSATION_EVENTS = {
    "SessionStart": (Type.SESSION_START, "source"),
    "SessionEnd": (Type.SESSION_END, "reason"),
    "UserPromptSubmit": (Type.PROMPT, "prompt"),
    "Stop": (Type.STOP, "last_assistant_message"),
}
EVENTS = (*CONVERSATION_EVENTS, "PreToolUse", "PostToolUse", "PostToolUseFailure")

ACTIONS = {
    "Bash": Type.COMMAND,
    "PowerShell": Type.COMMAND,
    "Read": Type.READ,
    "Edit": Type.EDIT,
    "MultiEdit": Type.EDIT,
    "Write": Type.EDIT,
    "NotebookEdit": Type.EDIT,
}
_LONGEST_WHOLE_ERROR = 10_000


def activities(payload: Payload, stamp: Stamp) -> list[Activity]:
    event = text(payload.get("hook_event_name"))
    base = events.begin("claude", event, payload.get("session_id"), payload.get("cwd"), stamp)
    base = base._replace(turn=text(payload.get("prompt_id")), agent=text(payload.get("agent_id")))
    if event in CONVERSATION_EVENTS:
        type, field = CONVERSATION_EVENTS[event]
        told = events.said(base, type, payload.get(field), payload)
        return [_with_background(each, payload) for each in told]
    if event not in EVENTS:
        return []
    tool, given = text(payload.get("tool_name")), table(payload.get("tool_input"))
    call = text(payload.get("tool_use_id"))
    calls = events.called(base, call, tool, ACTIONS.get(tool, Type.TOOL), given)
    if event == "PreToolUse":
        return events.announced(calls)
    if event == "PostToolUseFailure":
        return [_failure(each, text(payload.get("error"))) for each in calls]
    return [_success(each, table(payload.get("tool_response"))) for each in calls]


def render(payload: Payload, answer: Answer) -> Payload | None:
    event = payload["hook_event_name"]
    if event == "Stop":
        reason = SENT_BACK + answer.send_back
        return {"decision": "block", "reason": reason} if answer.send_back else None
    output = {"additionalContext": answer.context} if answer.context else {}
    if answer.refusal:
        output["permissionDecision"] = "deny" if answer.deny else "ask"
        output["permissionDecisionReason"] = answer.refusal
    return {"hookSpecificOutput": {"hookEventName": event, **output}} if output else None


def can_ask(payload: Payload) -> bool:
    """In these modes nobody is expected at the prompt."""
    return payload.get("permission_mode") not in ("bypassPermissions", "dontAsk")


def _with_background(activity: Activity, payload: Payload) -> Activity:
    if activity.type is Type.STOP:
        tasks = listed(payload.get("background_tasks"))
        running = (table(task).get("status", "running") == "running" for task in tasks)
        return activity._replace(background=any(running))
    if activity.type is Type.PROMPT and activity.text.startswith("<task-notification>"):
        call = re.search(r"<tool-use-id>([^<]*)<", activity.text)
        code = re.search(r"exit code (\d{1,5})\)?</summary>", activity.text)
        return activity._replace(
            type=Type.BACKGROUND_RESULT,
            call=call[1] if call else "",
            exit_code=int(code[1]) if code else None,
        )
    return activity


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
