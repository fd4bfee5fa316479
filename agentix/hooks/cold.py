"""A hook that does the work itself, because no responder did."""

import sys

from agentix import trouble
from agentix.errors import AgentixError, BadInput
from agentix.respond import request as requests
from agentix.workers.autostart import wake
from agentix.workspace import Workspace


def answer(packed: bytes) -> None:
    request = requests.read(packed)
    payload = requests.payload_of(request)
    if project := requests.project_of(request, payload):
        workspace = Workspace(project, in_hook=True)
        sys.stdout.buffer.write(requests.answer(workspace, request, payload))
        sys.stdout.flush()
        with workspace.noting_trouble("service"):
            wake(workspace)


def record_failure(packed: bytes, error: BaseException) -> None:
    request = requests.read(packed)
    try:
        payload = requests.payload_of(request)
    except BadInput:
        payload = {}
    if project := requests.project_of(request, payload):
        # Only our own messages are known to hold nothing of the payload.
        why = str(error) if isinstance(error, AgentixError) else type(error).__name__
        trouble.record(project, "hook", f"A {request.installed_as} hook captured nothing: {why}")
