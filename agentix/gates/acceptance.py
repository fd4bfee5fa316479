"""Settings that loosen a safety rule count only once a person on this machine has accepted them.

The acceptance is a file in the state folder, which a clone cannot bring along.
"""

import json
import os
from hashlib import sha256
from importlib import import_module
from typing import NamedTuple

from agentix import files
from agentix.project import Project
from agentix.workspace import Workspace

# Each has `loosenings(workspace)`: what its settings loosen, whether accepted or not.
_SOURCES = ("agentix.gates.guard.policies", "agentix.gates.policy")


class Loosening(NamedTuple):
    setting: str  # Such as `guard.policies`.
    value: str


def is_accepted(project: Project, loosening: Loosening) -> bool:
    return os.path.exists(_path(project, loosening))


def waiting(workspace: Workspace) -> list[Loosening]:
    found = (each for name in _SOURCES for each in import_module(name).loosenings(workspace))
    return [each for each in found if not is_accepted(workspace.project, each)]


def accept(workspace: Workspace, loosenings: list[Loosening]) -> None:
    """For a person."""
    from agentix.checks.result import Verdict
    from agentix.gates import ledger

    workspace.project.folder("accepted")
    for each in loosenings:
        entry = ledger.Entry("settings", Verdict.SKIP, each.value, "It loosens a built-in rule.")
        ledger.write(workspace, entry._replace(rule=each.setting, override="a person accepted it"))
        files.replace(_path(workspace.project, each), b"", durable=True)


def withdraw(project: Project, loosening: Loosening) -> None:
    files.remove(_path(project, loosening))


def _path(project: Project, loosening: Loosening) -> str:
    return project.path("accepted", sha256(json.dumps(loosening).encode()).hexdigest())
