"""Failures that happen where nobody is watching, kept until `status` and a brief can show them.

They are plain files, as the store may be the thing that is broken.
"""

import os
import sys
from typing import NamedTuple

from agentix import files
from agentix.errors import NoStore
from agentix.project import Project


class Trouble(NamedTuple):
    kind: str
    message: str
    times: int
    at: float


def record(project: Project, kind: str, message: str) -> None:
    """Count one failure and keep its message, which must already be redacted."""
    try:
        path = os.path.join(project.folder("trouble"), kind)
        with open(f"{path}.tally", "ab") as tally:
            tally.write(b".")
        files.replace(path, message.encode(errors="replace"))
    except (OSError, NoStore) as error:
        print(f"agentix: {message} (not recorded: {error})", file=sys.stderr)


def recorded(project: Project) -> list[Trouble]:
    found = []
    for name in sorted(files.names(project.path("trouble"))):
        kind, extension = os.path.splitext(name)
        if extension == ".tally":
            tally = os.stat(project.path("trouble", name))
            message = files.read(project.path("trouble", kind)) or b"the disk may have been full"
            found.append(Trouble(kind, message.decode(), max(tally.st_size, 1), tally.st_mtime))
    return found


def clear(project: Project, *, before: float) -> None:
    for trouble in recorded(project):
        if trouble.at < before:
            forget(project, trouble.kind)


def forget(project: Project, kind: str) -> None:
    files.remove(project.path("trouble", f"{kind}.tally"))
    files.remove(project.path("trouble", kind))
