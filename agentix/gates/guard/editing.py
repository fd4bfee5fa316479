"""Adding and removing policies. The rest of `agentix.toml` stays as it was written."""

import os
from typing import Any

import tomlkit

from agentix import files, settings
from agentix.errors import BadInput
from agentix.gates import acceptance
from agentix.gates.guard import policies
from agentix.gates.guard.model import Decision
from agentix.gates.guard.policies import Listed
from agentix.settings.patterns import checked
from agentix.settings.validation import validate
from agentix.workspace import Workspace


def add(
    workspace: Workspace,
    pattern: str,
    decision: Decision,
    *,
    reason: str = "",
    instead: str = "",
    by_person: bool,
) -> Listed:
    """It takes the place of a policy with the same pattern."""
    try:
        checked(pattern)
    except ValueError as error:
        raise BadInput(f"The pattern {pattern!r} {error}.") from error
    given = {"pattern": pattern, "decision": str(decision), "reason": reason, "instead": instead}
    _rewrite(workspace, pattern, [given])
    if decision is Decision.ALLOW and by_person:
        acceptance.accept(workspace, [policies.allowing(pattern)])
    return _find(workspace, pattern)


def adopt(workspace: Workspace, given: list[dict[str, str]]) -> None:
    """Another tool's policies. One of the project's own with the same pattern stays as it is."""
    known = {each.pattern for each in policies.listed(workspace)}
    if new := {each["pattern"]: each for each in given if each["pattern"] not in known}:
        _rewrite(workspace, "", list(new.values()))


def remove(workspace: Workspace, pattern: str) -> Listed:
    policy = _find(workspace, pattern)
    _rewrite(workspace, pattern, [])
    acceptance.withdraw(workspace.project, policies.allowing(pattern))
    return policy._replace(active=False)


def _find(workspace: Workspace, pattern: str) -> Listed:
    for each in policies.listed(workspace):
        if each.pattern == pattern:
            return each
    raise BadInput(f"No policy has the pattern {pattern!r}. `agentix guard list` lists them.")


def _rewrite(workspace: Workspace, dropped: str, added: list[dict[str, str]]) -> None:
    path = os.path.join(workspace.project.root, settings.FILE_NAME)
    document: Any = tomlkit.parse((files.read(path) or b"").decode("utf-8-sig"))
    guard = document.setdefault("guard", tomlkit.table(is_super_table=True))
    if not guard.get("policies"):
        guard.pop("policies", None)
        guard["policies"] = tomlkit.aot()
    listed = guard["policies"]
    for number in reversed(range(len(listed))):
        if listed[number]["pattern"] == dropped:
            del listed[number]
    for policy in added:
        listed.append({name: value for name, value in policy.items() if value})
    content = tomlkit.dumps(document).encode()
    if error := validate(content, last_valid={})[1]:
        raise BadInput(f"Nothing was changed, as the result would not load. {error}")
    mode = os.stat(path).st_mode & 0o777 if os.path.exists(path) else 0o644
    files.replace(os.path.realpath(path), content, mode=mode)
    workspace.refresh_settings()
