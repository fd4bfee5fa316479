"""A hook's request, read and answered in the same way by the responder and by the hook itself."""

import json
import os
from collections.abc import Mapping
from typing import NamedTuple

from agentix import hosts
from agentix import project as projects
from agentix.errors import BadInput
from agentix.hosts.contract import Payload, Stamp, text
from agentix.project import Project
from agentix.respond import wire
from agentix.respond.handling import respond
from agentix.workspace import Workspace


class Request(NamedTuple):
    installed_as: str  # Some hosts also run the hooks that were installed for another.
    stamp: Stamp
    folder: str
    environment: Mapping[str, str]
    body: bytes


def read(packed: bytes) -> Request:
    installed_as, at, nonce, folder, environment, body = wire.unpack(packed)
    return Request(installed_as, Stamp(at, nonce), folder, environment, body)


def payload_of(request: Request) -> Payload:
    try:
        payload = json.loads(request.body.decode(errors="replace").lstrip("\ufeff"))
    except (ValueError, RecursionError) as error:
        why = "not JSON" if request.body else "empty"
        raise BadInput(f"the payload is {why}") from error
    if not isinstance(payload, dict):
        raise BadInput("the payload is not a JSON object")
    return payload


def project_of(request: Request, payload: Payload) -> Project | None:
    """None where agentix is not set up, or is switched off.

    The agent may have left the project, or entered a repository inside it.
    """
    named = (text(payload.get("cwd")), request.environment.get("CLAUDE_PROJECT_DIR"), ".")
    for folder in (os.path.join(request.folder, each) for each in named if each):
        if os.path.isdir(folder) and (found := projects.find(folder)) and found.initialised:
            return None if os.path.exists(found.path("off")) else found
    return None


def answer(workspace: Workspace, request: Request, payload: Payload) -> bytes:
    """What the hook prints."""
    host = hosts.detect(request.installed_as, payload, workspace.project)
    given = respond(workspace, host, payload, request.stamp, request.environment)
    return f"{json.dumps(given)}\n".encode() if given else b""
