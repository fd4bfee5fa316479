"""Codex's rollout files."""

import shlex
from collections.abc import Iterable, Iterator
from urllib.parse import urlparse
from urllib.request import url2pathname

from agentix.activity import Activity, Type
from agentix.hosts.contract import Payload, number, table, text
from agentix.hosts.patches import sides
from agentix.importers.item import when

FOLDER = ".codex/sessions"


def recognises(row: Payload) -> bool:
    return row.get("type") == "session_meta"


def activities(rows: Iterable[Payload]) -> Iterator[Activity]:
    session = cwd = ""
    by_person = True
    for row in rows:
        payload = table(row.get("payload"))
        if row.get("type") == "session_meta":
            session, cwd = text(payload.get("id")), text(payload.get("cwd"))
            by_person = not isinstance(payload.get("source"), dict)  # A subagent's is an object.
        item, turn = table(payload.get("item")), text(payload.get("turn_id"))
        if payload.get("type") in ("item_completed", "task_complete") and (
            at := when(row.get("timestamp"))
        ):
            base = Activity(
                "codex", session, text(item.get("id")), Type.TOOL, at, turn=turn, cwd=cwd
            )
            if not item:
                yield base._replace(
                    id=f"stop:{turn}", type=Type.STOP, text=text(payload.get("last_agent_message"))
                )
            elif by_person or item.get("type") != "UserMessage":
                yield from _item(base, item)


def _item(base: Activity, item: Payload) -> Iterator[Activity]:
    match item:
        case {"type": "UserMessage", "content": list(parts)}:
            yield base._replace(
                type=Type.PROMPT, text="\n".join(text(table(p).get("text")) for p in parts)
            )
        case {"type": "CommandExecution", "command": list(words)}:
            through_shell = len(words) == 3 and words[1] in ("-c", "-lc")
            yield base._replace(
                type=Type.COMMAND,
                command=text(words[2]) if through_shell else shlex.join(map(text, words)),
                cwd=url2pathname(urlparse(text(item.get("cwd"))).path) or base.cwd,
                exit_code=number(item.get("exit_code")),
                output=text(item.get("aggregated_output")),
            )
        case {"type": "FileChange", "status": "completed", "changes": dict(changes)}:
            for path, change in changes.items():
                for position, (old, new) in enumerate(_hunks(table(change))):
                    yield base._replace(
                        id=f"{base.id}:{path}:{position}",
                        type=Type.EDIT,
                        path=path,
                        old=old,
                        new=new,
                    )


def _hunks(change: Payload) -> Iterator[tuple[str, str]]:
    if content := text(change.get("content")):
        yield (content, "") if change.get("type") == "delete" else ("", content)
    for hunk in f"\n{text(change.get('unified_diff'))}".split("\n@@")[1:]:
        yield sides(hunk.partition("\n")[2])
