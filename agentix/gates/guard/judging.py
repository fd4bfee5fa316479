"""From a tool call to one decision."""

import os
import time
from typing import NamedTuple

from agentix import project as projects
from agentix import trouble
from agentix.activity import Activity, Type
from agentix.capture.preparation import openable
from agentix.gates.guard.model import (
    UNKNOWN,
    Access,
    Command,
    Concern,
    Decision,
    Rule,
    Touch,
    real,
    typed,
)
from agentix.gates.guard.places import Places
from agentix.workspace import Workspace

_MAX_REASONS = 3
_PATH_KEYS = ("path", "file_path", "filePath", "source", "destination", "target_file")
_WRITING_TOOLS = ("write", "edit", "create", "move", "rename", "replace", "patch")


class Effect(NamedTuple):
    """A path that a tool call changes, as far as its text tells.

    What a program writes of its own accord, as a build or a project's script does, is not seen.
    """

    access: Access  # Never READ.
    path: str  # From the worktree's root, or absolute outside it. It may be a glob.
    recursive: bool  # All that is below it too.
    known: bool  # False if it holds a variable, as typed, whose value only the shell has.
    old: str = ""  # The text that `new` replaces, if it replaces a part.
    new: str = ""  # What is written, where the call spells it out. Not redacted.


class Judgement(NamedTuple):
    decision: Decision  # Never WARN: a warning allows.
    reason: str = ""
    rules: tuple[Rule, ...] = ()  # Those that gave the decision.
    warnings: tuple[str, ...] = ()
    effects: tuple[Effect, ...] = ()

    @property
    def destroys_work(self) -> bool:
        """Whether going ahead would lose something in the working tree."""
        return Rule.DISCARD in self.rules or Rule.DELETE in self.rules


def judge_command(workspace: Workspace | None, command: str, cwd: str = "") -> Judgement:
    """`cwd` is absolute, or from the worktree's root. Nothing is run, and no store is needed."""
    activity = Activity("", "", "", Type.INTENT, 0, action=Type.COMMAND, command=command, cwd=cwd)
    return judge(workspace, activity)


def judge(workspace: Workspace | None, call: Activity, home: str = "") -> Judgement:
    """`call` is a tool's intent as the host told it, with its paths from the worktree's root."""
    project = workspace.project if workspace else projects.find(call.cwd)
    root = real(project.root if project else call.cwd)
    protected = workspace.settings.guard.protected if workspace else []
    places = Places(project, root, home or os.path.expanduser("~"), protected)
    command = call.command or _argument(call, "command", "cmd")
    if not command:
        touches = _touches(call, root)
        concerns = [concern for touch in touches if (concern := places.judge(touch))]
        return _decided([*concerns, *_statements(call)], _effects(touches, places, root))
    from agentix.gates.guard import reading

    try:
        return _judge_shell(workspace, command, os.path.join(root, call.cwd), places, root)
    except Exception as error:
        # A fault of ours must neither stop every command nor wave a risky one through.
        if workspace:
            message = f"The guard could not read a command ({type(error).__name__})."
            trouble.record(workspace.project, "guard", message)
        return _decided(list(filter(None, [reading.unreadable(command)])), ())


def effects(workspace: Workspace, call: Activity, home: str = "") -> tuple[Effect, ...]:
    """The paths that a tool call writes, moves or deletes."""
    return judge(workspace, call, home).effects


def _judge_shell(
    workspace: Workspace | None, text: str, cwd: str, places: Places, root: str
) -> Judgement:
    from agentix.gates.guard import reading

    concerns: list[tuple[Concern, tuple[str, ...]]] = []
    touches, lines = [], []
    seen = reading.read(text, cwd.rstrip("/") or "/", places.home)
    deadline = time.monotonic() + reading.MAX_SECONDS
    for finding, within in seen:
        if time.monotonic() > deadline:
            concerns += [(each, ()) for each in [reading.unreadable(text)] if each]
            break
        if isinstance(finding, Command):
            lines.append(within[-1])
        elif isinstance(finding, Touch):
            touches.append(finding._replace(path=openable(finding.path)))
            if concern := places.judge(touches[-1]):
                concerns.append((concern, within))
        elif not (finding.folder and places.is_scratch(finding.folder)):
            concerns.append((finding, within))
    if workspace and workspace.settings.guard.policies:
        from agentix.gates.guard import policies

        return _decided(
            policies.applied(workspace, lines, concerns), _effects(touches, places, root)
        )
    return _decided([concern for concern, _ in concerns], _effects(touches, places, root))


def _touches(call: Activity, root: str) -> list[Touch]:
    """Of a tool that is no shell."""
    if call.path:
        path = os.path.join(root, call.path)
        if call.action != Type.EDIT:
            return [Touch(Access.READ, path)]
        # A patch tells a move as a deletion, and the host shows the user what it removes.
        inside = not os.path.isabs(call.path)
        removal = Access.MOVE if inside else Access.DELETE
        return [Touch(removal if call.deleted else Access.WRITE, path, old=call.old, new=call.new)]
    paths = [path for key in _PATH_KEYS if (path := _argument(call, key))]
    name = call.tool.lower()
    if "delete" in name or "remove" in name:
        access = Access.DELETE
    elif any(word in name for word in _WRITING_TOOLS):
        access = Access.WRITE
    else:
        access, paths = Access.READ, paths if "read" in name or "grep" in name else []
    folder = os.path.join(root, call.cwd)
    return [
        Touch(access, os.path.join(folder, openable(path)), access is Access.DELETE)
        for path in paths
    ]


def _statements(call: Activity) -> list[Concern]:
    """Of a tool, such as an MCP server's, that runs SQL."""
    is_database = any(word in call.tool.lower() for word in ("sql", "postgres", "database"))
    if not (text := _argument(call, "sql", *["query"] * is_database)):
        return []
    from agentix.gates.guard.programs.databases import sql

    return list(sql(text))


def _argument(call: Activity, *keys: str) -> str:
    given = call.arguments if isinstance(call.arguments, dict) else {}
    return next((value for key in keys if isinstance(value := given.get(key), str)), "")


def _effects(touches: list[Touch], places: Places, root: str) -> tuple[Effect, ...]:
    found = []
    for touch in touches:
        if touch.access is not Access.READ:
            known = UNKNOWN not in touch.path
            path = places.resolved(touch) if known else typed(touch.path)
            path = "." if path == root else path.removeprefix(f"{root}/")
            new = "" if touch.new.startswith(UNKNOWN) else typed(touch.new)
            found.append(Effect(touch.access, path, touch.recursive, known, touch.old, new))
    return tuple(dict.fromkeys(found))


def _decided(concerns: list[Concern], effects: tuple[Effect, ...]) -> Judgement:
    def reasons(decision: Decision) -> list[str]:
        return list(dict.fromkeys(each.reason for each in concerns if each.decision is decision))

    warnings = tuple(reasons(Decision.WARN))
    for decision in (Decision.DENY, Decision.ASK):
        if found := reasons(decision):
            more = [f"({len(found) - _MAX_REASONS} more.)"] * (len(found) > _MAX_REASONS)
            rules = dict.fromkeys(each.rule for each in concerns if each.decision is decision)
            reason = typed(" ".join(found[:_MAX_REASONS] + more))
            return Judgement(decision, reason, tuple(rules), warnings, effects)
    return Judgement(Decision.ALLOW, warnings=warnings, effects=effects)
