"""A file that says when the last lease ends, so that a hook need not open the store to see none.

It is written under the store's write lock, and may be late but is never early.
"""

import time

from agentix import files
from agentix.project import Project

_NAME = "leased-until"


def any_lease(project: Project) -> bool:
    return time.time() <= read(project)


def read(project: Project) -> int:
    content = files.read(project.path(_NAME)) or b""
    return int(content) if content.isdigit() else 0


def move(project: Project, until: float) -> None:
    if until:
        files.replace(project.path(_NAME), b"%d" % (until + 1))
    else:
        files.remove(project.path(_NAME))
