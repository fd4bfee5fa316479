"""What agentix's plugin forwards from OpenCode: a handler's `hook` name, `input` and `output`.

The plugin adds `cwd`, and `root` for a subagent: the session that the person started.
"""

from agentix.activity import Activity, Type
from agentix.hosts import events
from agentix.hosts.contract import SENT_BACK, Answer, Payload, Stamp, listed, number, table, text

EVENTS = ("chat.message", "tool.execute.before", "tool.execute.after", "event")

_BOUNDARIES = {
    "session.created": (Type.SESSION_START, "startup"),
    "session.compacted": (Type.SESSION_START, "compact"),
    "session.idle": (Type.STOP, ""),
}
_ACTIONS = {
    "bash": Type.COMMAND,
    "read": Type.READ,
    **dict.fromkeys(("edit", "multiedit", "write", "patch", "apply_patch"), Type.EDIT),
}


def activities(payload: Payload, stamp: Stamp) -> list[Activity]:
    hook = text(payload.get("hook"))
    given, output = table(payload.get("input")), table(payload.get("output"))
    event = table(given.get("event"))
    session = text(table(event.get("properties") or given).get("sessionID"))
    if hook and not session:
        return []
    root = text(payload.get("root")) or session
    base = events.begin("opencode", hook, root, payload.get("cwd"), stamp)
    base = base._replace(agent="" if root == session else session)
    if hook == "chat.message":
        return _prompt(base, output)
    if hook == "tool.execute.before":
        return events.announced(_called(base, given, output.get("args")))
    if hook == "tool.execute.after":
        return [_result(each, output) for each in _called(base, given, given.get("args"))]
    return _from_bus(base, event, payload)


def render(payload: Payload, answer: Answer) -> Payload | None:
    send_back = answer.send_back and SENT_BACK + answer.send_back
    parts = {"context": answer.context, "deny": answer.refusal, "send_back": send_back}
    return {name: part for name, part in parts.items() if part} or None


def can_ask(payload: Payload) -> bool:
    return False


def _prompt(base: Activity, output: Payload) -> list[Activity]:
    typed = [
        text(part.get("text"))
        for part in map(table, listed(output.get("parts")))
        if part.get("type") == "text" and not part.get("synthetic")
    ]
    words = "\n".join(typed)
    if (
        len(words) > 2
        and words[0] == words[-1] == '"'
        and '"' not in words[1:-1].replace('\\"', "")
    ):
        words = words[1:-1].replace('\\"', '"')  # `opencode run` quotes an argument with spaces.
    base = base._replace(turn=text(table(output.get("message")).get("id")))
    return events.said(base, Type.PROMPT, words, output) if words else []


def _called(base: Activity, call: Payload, arguments: object) -> list[Activity]:
    tool = text(call.get("tool"))
    action = _ACTIONS.get(tool, Type.TOOL)
    return events.called(base, text(call.get("callID")), tool, action, table(arguments))


def _result(call: Activity, output: Payload) -> Activity:
    if call.type is not Type.COMMAND:
        return call
    metadata, printed = table(output.get("metadata")), text(output.get("output"))
    return call._replace(
        output="" if printed == "(no output)" else printed,
        exit_code=number(metadata.get("exit")),
        truncated=bool(metadata.get("truncated")),
    )


def _from_bus(base: Activity, event: Payload, payload: Payload) -> list[Activity]:
    part = table(table(event.get("properties")).get("part"))
    if (state := table(part.get("state"))).get("status") == "error":
        return events.failed(_called(base, part, state.get("input")), state.get("error"))
    if base.agent or (name := text(event.get("type"))) not in _BOUNDARIES:
        return []
    type, words = _BOUNDARIES[name]
    [activity] = events.said(
        base._replace(id=text(event.get("id")) or base.id), type, words, payload
    )
    return [activity._replace(failed=bool(payload.get("aborted")))]
