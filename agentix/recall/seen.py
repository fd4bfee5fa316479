"""What one conversation has been told since it was last compacted.

A file that only grows, as hooks run side by side and take no lock. Of two that claim the same
thing, the first line wins.
"""

import os
from collections.abc import Iterable
from zlib import crc32

from agentix import files
from agentix.activity import Activity
from agentix.project import Project

FOLDER = "seen"
_FILE = "file:"


class Seen:
    def __init__(self, project: Project, activity: Activity, scope: str = "", by: str = "") -> None:
        """Keys in one `scope` are not seen from another. `by` tells one event's advisers apart."""
        self._scope = scope
        # A subagent has a context of its own.
        who = f"{activity.host} {activity.session} {activity.agent}".encode()
        self._project, self._name = project, f"{crc32(who):08x}{crc32(who[::-1]):08x}"
        self._path = project.path("cache", FOLDER, self._name)
        # An event that is handled twice keeps its stamp, and so gets the same answer.
        self._event = f"{crc32(f'{activity.id} {activity.at}{by}'.encode()):08x}"

    def keys(self) -> list[str]:
        """What other events have claimed, oldest first."""
        owners: dict[str, str] = {}
        for line in self._text().split(f"\n{self._scope} ")[1:]:
            key, _, rest = line.partition("\t")
            owners.setdefault(key, rest[: len(self._event)])
        return [key for key, event in owners.items() if event != self._event]

    def claim(self, keys: Iterable[str]) -> set[str]:
        """Gives those that another event had first."""
        if lines := {f"\n{self._scope} {key}\t": key for key in keys}:
            known = self._text()
            if new := "".join(line + self._event for line in lines if line not in known):
                self._project.folder("cache", FOLDER)
                with open(self._path, "ab", buffering=0) as file:
                    file.write(new.encode())
                known = self._text()
        return {
            key for line, key in lines.items() if known.find(line) != known.find(line + self._event)
        }

    def first_visit(self, path: str) -> bool:
        return not self.claim([_FILE + path])

    def files_in_hand(self) -> list[str]:
        return [key.removeprefix(_FILE) for key in self.keys() if key.startswith(_FILE)][-10:]

    def forget(self) -> None:
        files.remove(self._path)

    def _text(self) -> str:
        return (files.read(self._path) or b"").decode(errors="replace")


def sweep(folder: str, *, before: float) -> None:
    for name in files.names(folder):
        if os.path.getmtime(path := os.path.join(folder, name)) < before:
            files.remove(path)
