"""Claude Code's transcripts. Each row is told to the host's module as the hook payload it was."""

from collections.abc import Iterable, Iterator

from agentix.activity import Activity, Type
from agentix.hosts import claude
from agentix.hosts.contract import Payload, Stamp, table, text
from agentix.importers.item import when

FOLDER = ".claude/projects"


def recognises(row: Payload) -> bool:
    return "sessionId" in row and "type" in row


def activities(rows: Iterable[Payload]) -> Iterator[Activity]:
    calls: dict[str, Payload] = {}
    for row in rows:
        if row.get("type") in ("user", "assistant") and (at := when(row.get("timestamp"))):
            common = {
                "session_id": row.get("sessionId"),
                "cwd": row.get("cwd"),
                "agent_id": row.get("agentId"),
            }
            for payload in _payloads(row, calls):
                for activity in claude.activities(
                    common | payload, Stamp(at, text(row.get("uuid")))
                ):
                    if activity.type is not Type.TOOL:
                        yield activity


def _payloads(row: Payload, calls: dict[str, Payload]) -> Iterator[Payload]:
    message = table(row.get("message"))
    content = message.get("content")
    blocks = list(map(table, content)) if isinstance(content, list) else [{"text": content}]
    for block in blocks:
        if block.get("type") == "tool_use":
            calls[text(block.get("id"))] = {
                "tool_name": block.get("name"),
                "tool_input": block.get("input"),
            }
        elif (
            call := calls.pop(text(block.get("tool_use_id")), None)
        ) and "toolDenialKind" not in row:
            failed = block.get("is_error")
            yield call | {
                "hook_event_name": "PostToolUseFailure" if failed else "PostToolUse",
                "tool_use_id": block.get("tool_use_id"),
                "error" if failed else "tool_response": block.get("content")
                if failed
                else row.get("toolUseResult"),
            }
    said = "\n".join(filter(None, (text(block.get("text")) for block in blocks)))
    # These rows look like the user's, but the host or a parent agent wrote them.
    if not said or any(row.get(flag) for flag in ("isSidechain", "isMeta", "isCompactSummary")):
        return
    if row["type"] == "user" and not said.startswith(
        ("<command-", "<local-command", "[Request inter")
    ):
        yield {"hook_event_name": "UserPromptSubmit", "prompt": said}
    elif message.get("stop_reason") == "end_turn":
        yield {"hook_event_name": "Stop", "last_assistant_message": said}
