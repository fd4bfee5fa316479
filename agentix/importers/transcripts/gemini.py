"""Gemini CLI's chats. Each row is told to the host's module as the hook payload it was."""

from collections.abc import Iterable, Iterator

from agentix.activity import Activity, Type
from agentix.hosts import gemini
from agentix.hosts.contract import Payload, Stamp, listed, table, text
from agentix.importers.item import when

FOLDER = ".gemini/tmp"


def recognises(row: Payload) -> bool:
    return "projectHash" in row


def activities(rows: Iterable[Payload]) -> Iterator[Activity]:
    session, messages = "", dict[str, Payload]()
    for row in rows:
        session = session or text(row.get("sessionId"))
        # A message is written again as it grows. Older versions keep them all in one object.
        for message in map(table, listed(row.get("messages")) or [row]):
            messages[text(message.get("id"))] = message
    for message in messages.values():
        for part, payload in _payloads(message):
            if at := when(part.get("timestamp")):
                payload |= {"session_id": session, "timestamp": part["timestamp"]}
                told = gemini.activities(payload, Stamp(at, text(part.get("id"))))
                yield from (activity for activity in told if activity.type is not Type.TOOL)


def _payloads(message: Payload) -> Iterator[tuple[Payload, Payload]]:
    content = message.get("content")
    said = (
        "".join(text(table(p).get("text")) for p in content)
        if isinstance(content, list)
        else text(content)
    )
    calls = list(map(table, listed(message.get("toolCalls"))))
    if message.get("type") == "user" and said and not said.startswith("<session_context>"):
        yield message, {"hook_event_name": "BeforeAgent", "prompt": said}
    elif message.get("type") == "gemini" and said and not calls:
        yield message, {"hook_event_name": "AfterAgent", "prompt_response": said}
    for call in calls:
        if call.get("status") == "success":
            results = (table(table(r).get("functionResponse")) for r in listed(call.get("result")))
            output = "".join(
                text(table(result.get("response")).get("output")) for result in results
            )
            given = {"tool_name": call.get("name"), "tool_input": call.get("args")}
            yield (
                call,
                {"hook_event_name": "AfterTool", **given, "tool_response": {"llmContent": output}},
            )
