"""Building activities from the parts that all hosts' events have."""

import json
import os
from zlib import crc32

from agentix.activity import Activity, Type, intent_id
from agentix.errors import BadInput
from agentix.hosts.contract import SENT_BACK, Payload, Stamp, text


def begin(host: str, event: str, session: object, cwd: object, stamp: Stamp) -> Activity:
    if not event or not text(session):
        raise BadInput("the payload names no event or no session")
    return Activity(host, text(session), stamp.nonce, Type.TOOL, stamp.at, cwd=text(cwd))


def digest(value: object) -> str:
    return f"{crc32(json.dumps(value, sort_keys=True).encode()):08x}"


def call_at(timestamp: object, content: object) -> str:
    """An id for a tool event whose host gives only a time."""
    return f"{digest(timestamp)}{digest(content)}" if timestamp else ""


def said(base: Activity, type: Type, words: object, payload: Payload) -> list[Activity]:
    """A session's start or end, a prompt or a stop. A prompt that no person typed gives nothing."""
    activity = base._replace(type=type, text=text(words))
    if type is Type.PROMPT and (base.agent or activity.text.startswith(SENT_BACK)):
        return []
    if type is Type.STOP:
        activity = activity._replace(repeated=bool(payload.get("stop_hook_active")))
    if base.turn or "timestamp" in payload or type in (Type.SESSION_START, Type.SESSION_END):
        # A turn can hold several prompts and stops, so its id alone does not name one.
        activity = activity._replace(id=f"{type}:{base.turn}:{digest(payload)}")
    return [activity]


def called(base: Activity, call: str, tool: str, action: Type, given: Payload) -> list[Activity]:
    """A tool call, with one activity for each file that it edits."""
    call = call or base.id
    activity = base._replace(id=call, type=action, call=call, tool=tool)
    if action is Type.TOOL:
        return [activity._replace(arguments=given)]
    if action is Type.COMMAND:
        folder = _first(given, "workdir", "dir_path", "working_directory", "cwd")
        cwd = os.path.join(activity.cwd, folder) if folder else activity.cwd
        return [activity._replace(command=text(given.get("command")), cwd=cwd)]
    if tool == "apply_patch" or "patchText" in given:
        return _patched(activity, given)
    activity = activity._replace(
        path=_first(given, "file_path", "filePath", "notebook_path", "path")
    )
    if action is Type.READ:
        return [activity]
    edits = given.get("edits")
    parts = (
        [each for each in edits if isinstance(each, dict)] if isinstance(edits, list) else [given]
    )
    old = (_first(each, "old_string", "oldString", "old_str") for each in parts)
    names = ("new_string", "newString", "new_str", "content", "contents", "file_text", "new_source")
    new = (_first(each, *names) for each in parts)
    return [activity._replace(old="\n".join(old), new="\n".join(new), deleted=tool == "Delete")]


def announced(calls: list[Activity]) -> list[Activity]:
    return [c._replace(id=intent_id(c.id), type=Type.INTENT, action=c.type) for c in calls]


def failed(calls: list[Activity], why: object) -> list[Activity]:
    return [each._replace(failed=True, output=text(why)) for each in calls]


def is_command(calls: list[Activity]) -> bool:
    return calls[0].type is Type.COMMAND


def _patched(call: Activity, given: Payload) -> list[Activity]:
    from agentix.hosts import patches

    changes = patches.changes(_first(given, "command", "patchText", "input", "patch"))
    return [
        call._replace(id=f"{call.id}#{number}" if number else call.id, **change._asdict())
        for number, change in enumerate(changes)
    ] or [call._replace(type=Type.TOOL, arguments=given)]


def _first(given: Payload, *names: str) -> str:
    """Hosts have different names for the same argument."""
    return next(filter(None, (text(given.get(name)) for name in names)), "")
