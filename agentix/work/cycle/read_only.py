"""What a read-only turn refuses."""

import os
import re

from agentix.activity import Activity, Type
from agentix.gates.guard import judging, options
from agentix.gates.guard.model import Command
from agentix.workspace import Workspace

# Beyond the paths that a call names: commands whose job is to change the repository or its files.
_GIT_WRITES = (
    "add am apply bisect checkout cherry-pick clean clone commit init merge mv pull push rebase "
    "reset restore revert rm switch update-index update-ref"
).split()
_GIT_LISTS = {  # These only read without an operand, or with one of these words.
    "branch": "-l --list --contains --merged --no-merged",
    "tag": "-l --list --contains --points-at",
    "worktree": "list",
    "submodule": "status summary",
    "remote": "show get-url",
}
_WRITERS = (
    r"(?:python -m )?(?:(?:npm|pnpm|yarn|bun|pip|uv(?: pip)?|poetry|cargo|bundle|go) "
    r"(?:i|install|ci|add|remove|uninstall|update|upgrade|sync|get|mod tidy)"
    r"|(?:black|isort|rustfmt|ruff format|cargo fmt|go fmt)(?!.* --(?:check|diff))"
    r"|(?:ruff|eslint|prettier|biome|gofmt) (?:.* )?(?:--fix|--write|-w)"
    r"|agentix restore-point apply)(?: |$)"
)


def write_in(workspace: Workspace, call: Activity, home: str) -> str:
    """What the call would change, if anything."""
    for effect in judging.effects(workspace, call, home):
        if not effect.path.startswith("/dev/"):
            return effect.path
    if call.action == Type.EDIT:
        return call.path or "a file"
    if not call.command:
        return ""
    from agentix.gates.guard import reading

    cwd = os.path.join(workspace.project.root, call.cwd)
    for finding, _ in reading.read(call.command, cwd, home):
        if isinstance(finding, Command) and (
            _git_writes(finding) or re.match(_WRITERS, reading.line(finding))
        ):
            return f"the project, through `{finding.program}`"
    return ""


def _git_writes(command: Command) -> bool:
    if command.program != "git":
        return False
    outer = options.parse(command.arguments, "-C -c --git-dir --work-tree", leading=True)
    name, *rest = outer.operands or [""]
    if name in _GIT_LISTS:
        return bool(options.parse(rest).operands) and set(rest).isdisjoint(_GIT_LISTS[name].split())
    return name in _GIT_WRITES or (name == "stash" and rest[:1] not in (["list"], ["show"]))
