"""The gates on what is staged."""

import os
import sys

from agentix import person
from agentix.gates import commits
from agentix.workspace import Workspace


def run(workspace: Workspace, arguments: list[str], message: str | None = None) -> int:
    # An editor's commit button has no terminal, and is a person all the same.
    by_person = not person.inside_host()
    blocked, lines = commits.decide(workspace, os.environ, person=by_person, message=message)
    for line in lines:
        print(line if line.isprintable() else ascii(line)[1:-1], file=sys.stderr)
    return int(blocked)
