"""A file that says when the last lease ends, so that a hook need not open the store to see none.

It is written under the store's write lock, and may be late but is never early.
"""

import os
import time

from agentix import files
from agentix.project import TEAM_FILE, Project

_NAME = "leased-until"


def any_lease(project: Project) -> bool:
    """Whether there may be one. A teammate's lease arrives without this file being written."""
    return time.time() <= read(project) or os.path.exists(project.path(TEAM_FILE))


def read(project: Project) -> int:
    content = files.read(project.path(_NAME)) or b""
    return int(content) if content.isdigit() else 0


def move(project: Project, until: float) -> None:
    if until:
        files.replace(project.path(_NAME), b"%d" % (until + 1))
    else:
        files.remove(project.path(_NAME))
