"""Gemini CLI's hooks."""

import re

from agentix.activity import Activity, Type
from agentix.hosts import events
from agentix.hosts.contract import SENT_BACK, Answer, Payload, Stamp, table, text

# `PreCompress` is left out: it fires before every request, whether or not anything is compressed.
_CONVERSATION_EVENTS = {
    "SessionStart": (Type.SESSION_START, "source"),
    "SessionEnd": (Type.SESSION_END, "reason"),
    "BeforeAgent": (Type.PROMPT, "prompt"),
    "AfterAgent": (Type.STOP, "prompt_response"),
}
EVENTS = (*_CONVERSATION_EVENTS, "BeforeTool", "AfterTool")

_ACTIONS = {
    "run_shell_command": Type.COMMAND,
    "read_file": Type.READ,
    "replace": Type.EDIT,
    "write_file": Type.EDIT,
}
_FOOTER = ("Process Group PGID", "Background PIDs", "Signal", "Exit Code")  # From the last line up.


def activities(payload: Payload, stamp: Stamp) -> list[Activity]:
    event = text(payload.get("hook_event_name"))
    base = events.begin("gemini", event, payload.get("session_id"), payload.get("cwd"), stamp)
    if event in _CONVERSATION_EVENTS:
        type, field = _CONVERSATION_EVENTS[event]
        # What a hook said at the start is put in front of the first prompt.
        words = re.sub(r"(?s)\A<hook_context>.*?</hook_context>\s*", "", text(payload.get(field)))
        return events.said(base, type, words, payload)
    if event not in EVENTS:
        return []
    tool, given = text(payload.get("tool_name")), table(payload.get("tool_input"))
    call = events.call_at(payload.get("timestamp"), [event, tool, given])
    calls = events.called(base, call, tool, _ACTIONS.get(tool, Type.TOOL), given)
    if event == "BeforeTool":
        return events.announced(calls)
    response = table(payload.get("tool_response"))
    if error := response.get("error"):
        return events.failed(calls, table(error).get("message", error))
    if tool == "write_file":
        before = text(table(response.get("returnDisplay")).get("originalContent"))
        return [calls[0]._replace(old=before)]
    if events.is_command(calls):
        return [_result(calls[0], text(response.get("llmContent")))]
    return calls


def render(payload: Payload, answer: Answer) -> Payload | None:
    """An `ask` would hang a run that has no terminal."""
    event = payload["hook_event_name"]
    if event == "AfterAgent":
        reason = SENT_BACK + answer.send_back
        return {"decision": "block", "reason": reason} if answer.send_back else None
    if answer.refusal:
        return {"decision": "deny", "reason": answer.refusal}
    if answer.context and event != "BeforeTool":
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": answer.context}}
    return None


def can_ask(payload: Payload) -> bool:
    return False


def _result(command: Activity, content: str) -> Activity:
    content = content.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
    if not content.startswith("Output: "):  # It was cancelled, summarised or left running.
        background = content.startswith(("Command is running in", "Command moved to background"))
        return command._replace(output=content, background=background)
    output, footer = content.removeprefix("Output: "), {}
    for name in _FOOTER:
        rest, _, last = output.rpartition("\n")
        if rest and (found := re.fullmatch(rf"{name}: (-?\d{{1,10}})[\d, ]*|{name}: SIG\w+", last)):
            output, footer[name] = rest, found[1]
    code = None if "Signal" in footer else int(footer.get("Exit Code") or 0)
    return command._replace(output="" if output == "(empty)" else output, exit_code=code)
