"""A hook's process: it answers in time and exits 0, whatever is broken."""

import _signal  # type: ignore[import-not-found]  # `signal` builds enums for a millisecond.
import json
import os
import sys
import time
from typing import NoReturn

from agentix import project as projects
from agentix import trouble
from agentix.errors import AgentixError, BadInput
from agentix.hosts import detect
from agentix.hosts.contract import Payload, Stamp, text
from agentix.project import Project
from agentix.respond.handling import recorded, respond
from agentix.workers.autostart import wake
from agentix.workspace import Workspace

DEADLINE_SECONDS = 8
MAX_PAYLOAD_BYTES = 64_000_000


class Overdue(BaseException):
    """Not an Exception, so that no step on the way swallows it."""


def main(host: str) -> NoReturn:
    stamp = Stamp(time.time(), os.urandom(8).hex())
    project = _project("")
    try:
        _set_alarm(DEADLINE_SECONDS)
        payload = _payload()
        if project := _project(text(payload.get("cwd"))):
            _answer(Workspace(project, in_hook=True), host, payload, stamp)
    except BaseException as error:
        _set_alarm(0)
        if project:
            # Only our own messages are known to hold nothing of the payload.
            why = str(error) if isinstance(error, AgentixError) else type(error).__name__
            trouble.record(project, "hook", f"A {host} hook captured nothing: {why}")
    finally:
        os._exit(0)  # Tearing the interpreter down would only keep the host waiting.


def _answer(workspace: Workspace, host: str, payload: Payload, stamp: Stamp) -> None:
    if answer := respond(workspace, detect(host, payload, workspace.project), payload, stamp):
        print(json.dumps(answer), flush=True)
    with recorded(workspace, "service"):
        wake(workspace)


def _payload() -> Payload:
    data = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
    if len(data) > MAX_PAYLOAD_BYTES:
        raise BadInput(f"the payload is over {MAX_PAYLOAD_BYTES:,} bytes")
    try:
        payload = json.loads(data.decode(errors="replace").lstrip("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise BadInput("the payload is not JSON" if data else "the payload is empty") from error
    if not isinstance(payload, dict):
        raise BadInput("the payload is not a JSON object")
    return payload


def _project(cwd: str) -> Project | None:
    """The agent may have left the project, or entered a repository inside it."""
    for folder in (cwd, os.environ.get("CLAUDE_PROJECT_DIR"), "."):
        if (
            folder
            and os.path.isdir(folder)
            and (found := projects.find(folder))
            and found.initialised
        ):
            return found
    return None


def _set_alarm(seconds: int) -> None:
    def expire(*_: object) -> None:
        raise Overdue

    if hasattr(_signal, "alarm"):
        _signal.signal(_signal.SIGALRM, expire)
        _signal.alarm(seconds)
