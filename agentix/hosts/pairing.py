"""Joining a command's result to its intent, for hosts that give a tool call no id."""

import contextlib
import os

from agentix import files
from agentix.activity import Activity, Type
from agentix.errors import NoStore
from agentix.hosts.contract import Answer, Host, Payload, Stamp
from agentix.hosts.events import digest
from agentix.project import Project

_SLOTS = 3  # Hex digits in a note's name, so that notes of denied commands cannot pile up.


class Paired:
    """An intent leaves a note of its id, which the next result of the same command takes."""

    def __init__(self, host: Host, project: Project) -> None:
        self._host, self._project = host, project

    def activities(self, payload: Payload, stamp: Stamp) -> list[Activity]:
        return [self._pair(each) for each in self._host.activities(payload, stamp)]

    def can_ask(self, payload: Payload) -> bool:
        return self._host.can_ask(payload)

    def render(self, payload: Payload, answer: Answer) -> Payload | None:
        return self._host.render(payload, answer)

    def _pair(self, activity: Activity) -> Activity:
        if not activity.command:
            return activity
        key = digest([activity.session, activity.cwd, activity.command])
        note = self._project.path("cache", "calls", key[:_SLOTS])
        # With no note a check lacks its first snapshot, so it passes no gate. It is still captured.
        with contextlib.suppress(OSError, NoStore):
            if activity.type is Type.INTENT:
                self._project.folder("cache", "calls")
                files.replace(note, f"{key} {activity.call}".encode())
                return activity
            noted, _, call = (files.read(note) or b"").decode().partition(" ")
            if noted == key:
                os.unlink(note)
                return activity._replace(call=call)
        return activity
