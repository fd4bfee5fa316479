"""Which conversation holds a lease.

A claim comes from a shell or an MCP server, and neither knows its conversation. But the hook sees
the call begin and end. A lease is a conversation's own if it was taken during such a call under
the name that the call gave, or if the conversation has shown its token.
"""

import json
import os
import re
import time
from typing import TYPE_CHECKING, NamedTuple
from zlib import crc32

from agentix import files
from agentix.activity import Activity, Type
from agentix.project import Project

if TYPE_CHECKING:
    from agentix.work.leases.tenures import Tenure

_FOLDER = "holders"
_OPEN_SECONDS = 86400  # For a call whose end is never told, such as a wait in the background.
_KEPT_SECONDS = 30 * 86400
_OPTION = r"""--json|--[\w-]+[= ]\s*(?:"[^"]*"|'[^']*'|\S+)"""
_VERB = rf"""agentix['"]?\s+task\s+(\w+)(?:[\s\\]+(?:{_OPTION}))*[\s\\]*['"]?([\w.:/-]*)"""
_OWNER = r"""--owner[= ]\s*(?:"([^"]*)"|'([^']*)'|([^\s;&|)<>]+))"""


class Call(NamedTuple):
    agent: str
    began: float
    ended: float
    names: list[int] | None  # Checksums, as the text is not redacted. None if the shell made one.
    tokens: list[int]


def verbs(call: Activity) -> list[tuple[str, str]]:
    """What the call asks of the board, each with its first operand."""
    if call.command:
        return re.findall(_VERB, call.command)
    if isinstance(call.arguments, dict) and re.search(r"agentix\W*_*task$", call.tool):
        return [(str(call.arguments.get("action")), str(call.arguments.get("id", "")))]
    return []


def note(project: Project, call: Activity) -> None:
    """At the start of a call that takes or renews a lease, and again at its end."""
    folder = project.folder(_FOLDER, _conversation(call))
    path = os.path.join(folder, f"{_checksum(call.call):08x}")
    if call.type is Type.INTENT:
        names, tokens = _given(call)
        noted = Call(call.agent, call.at, call.at + _OPEN_SECONDS, names, tokens)
    else:
        # Some hosts give a call's start and end no common id.
        started = [(p, c) for p, c in _calls(project, call).items() if c.ended > call.at]
        same = [each for each in started if each[0] == path] or started
        if not same or call.background:
            return
        path, noted = max(same, key=lambda each: each[1].began)
        shown = [int(each) for each in re.findall(r"""\btoken"?:? ?(\d{1,18}),""", call.output)]
        if shown or call.failed or call.exit_code == 1:
            noted = noted._replace(names=[], tokens=[*noted.tokens, *shown])
        noted = noted._replace(ended=call.at)
    files.replace(path, json.dumps(noted).encode())


def own(project: Project, call: Activity, held: "list[Tenure]") -> "list[Tenure]":
    """A conversation shares its leases with its subagents, but they not with each other."""
    calls = [
        each
        for each in _calls(project, call).values()
        if not each.agent or call.agent in ("", each.agent)
    ]
    return [
        tenure
        for tenure in held
        if tenure.conversation == (call.host, call.session)
        or any(_took(each, tenure.token, tenure.owner, tenure.acquired_at) for each in calls)
    ]


def made(project: Project, call: Activity, token: int, owner: str, at: float) -> bool:
    """Whether this very agent made that claim, or had it made by an `aa:` task."""
    if owner == name_of(call.host, call.session) and not call.agent:
        return True
    calls = (each for each in _calls(project, call).values() if each.agent == call.agent)
    return any(_took(each, token, owner, at) for each in calls)


def name_of(host: str, session: str) -> str:
    """The owner of what agentix claims for a conversation."""
    return f"{host}-{session[-8:]}"


def sweep(project: Project) -> None:
    import shutil

    for name in files.names(project.path(_FOLDER)):
        if os.path.getmtime(folder := project.path(_FOLDER, name)) < time.time() - _KEPT_SECONDS:
            shutil.rmtree(folder)


def _took(call: Call, token: int, owner: str, at: float) -> bool:
    named = call.names is None or _checksum(owner) in call.names
    shown = token in call.tokens and at <= call.ended
    return shown or (named and call.began <= at <= call.ended)


def _given(call: Activity) -> tuple[list[int] | None, list[int]]:
    if call.command:
        names = ["".join(found) for found in re.findall(_OWNER, call.command)]
        tokens = re.findall(r"--token[= ]\s*['\"]?(\d{1,18})", call.command)
    else:
        names = [str(call.arguments.get("owner", ""))]
        tokens = re.findall(r"^\d{1,18}$", str(call.arguments.get("token")))
    expanded = call.command and any("$" in name or "`" in name for name in names)
    return None if expanded else [_checksum(name.strip()) for name in names], [*map(int, tokens)]


def _calls(project: Project, call: Activity) -> dict[str, Call]:
    folder = project.path(_FOLDER, _conversation(call))
    paths = (os.path.join(folder, name) for name in files.names(folder))
    return {path: Call(*json.loads(content)) for path in paths if (content := files.read(path))}


def _conversation(call: Activity) -> str:
    from _blake2 import blake2b

    return blake2b(ascii((call.host, call.session)).encode(), digest_size=12).hexdigest()


def _checksum(text: str) -> int:
    return crc32(ascii(text).encode())
