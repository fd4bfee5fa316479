"""The turn that an agent is ending, and the code that it edited in it."""

import os
import re
from typing import NamedTuple
from zlib import crc32

from agentix import activity as activities
from agentix import git
from agentix.activity import Activity, Origin, Snapshot, Type
from agentix.gates import kinds, runs, unseen
from agentix.project import Project
from agentix.workspace import Workspace

_MAX_ACTIVITIES = 2000
_TYPES = (Type.PROMPT, Type.EDIT, Type.INTENT, Type.COMMAND, Type.BACKGROUND_RESULT)
# These write files whose content is somebody else's work.
_RESTORES = (
    r"\bgit (?:-C \S+ )?(?:stash|checkout|switch|restore|reset|pull|merge|rebase|cherry-pick)\b"
)


class Turn(NamedTuple):
    id: str
    began_at: float
    activities: list[Activity]
    session: list[Activity]  # With what came shortly before the turn.

    @property
    def may_have_edited(self) -> bool:
        return any(each.type is Type.COMMAND or _edits_code(each) for each in self.activities)


def ending(workspace: Workspace, stop: Activity) -> Turn:
    """From the last prompt on. The spool is read first, as events move from there to the store."""
    found = {
        a.id: a
        for a in runs.spooled(workspace, stop.session)
        if a.session == stop.session and a.host == stop.host
    }
    rows = workspace.store.rows(
        "SELECT body FROM activity WHERE session = ? AND host = ? AND type IN (?, ?, ?, ?, ?) "
        "ORDER BY at DESC LIMIT ?",
        *(stop.session, stop.host, *_TYPES, _MAX_ACTIVITIES),
    )
    found |= {each.id: each for each in (activities.loads(body) for (body,) in rows)}
    own = (a for a in found.values() if a.origin is Origin.HOOK and a.at <= stop.at)
    session = sorted(own, key=lambda each: each.at)
    began = max((each.at for each in session if each.type is Type.PROMPT), default=0)
    turn = [each for each in session if each.at >= began and each.worktree == stop.worktree]
    name = crc32(f"{stop.host} {stop.session}".encode())
    # A host that tells no prompts has no turns, and only the subject limits the stop gate there.
    return Turn(f"{name:08x}-{began or stop.at:.6f}", began, turn, session)


def code_edits(project: Project, turn: Turn, present: Snapshot) -> dict[str, float]:
    """When each code file was last edited in the turn, by a tool or from the shell."""
    dirty = {file.path for file in present.changed}
    edits = {each.path: each.at for each in turn.activities if _edits_code(each)}
    if clean := [path for path in edits if path not in dirty]:
        # An edit that was taken back is none, and neither is one to a file that git ignores.
        asked = b"".join(os.fsencode(path) + b"\0" for path in clean)
        ignored = git.run(
            project.root, "check-ignore", "-z", "--stdin", stdin=asked, accept=(0, 1, 128)
        )
        moved = _head_moved(project, turn)
        kept = set(clean).difference(git.records(ignored)) if moved else set()
        edits = {path: at for path, at in edits.items() if path in dirty or path in kept}
    spans = _shell_spans(turn)
    for path, at in unseen.change_times(project, filter(kinds.is_code, dirty)).items():
        if any(start < at <= end for start, end in spans):
            edits[path] = max(at, edits.get(path, 0))
    return edits


def first_edit_at(turn: Turn, edits: dict[str, float]) -> float:
    return min(*edits.values(), *(a.at for a in turn.activities if _edits_code(a)), float("inf"))


def _edits_code(activity: Activity) -> bool:
    inside = not os.path.isabs(activity.path)
    return (
        activity.type is Type.EDIT
        and not activity.failed
        and inside
        and kinds.is_code(activity.path)
    )


def _head_moved(project: Project, turn: Turn) -> bool:
    """If so, a file that equals HEAD may hold an edit that was committed."""
    log = os.path.join(project.git_dir, "logs", "HEAD")
    return os.path.exists(log) and os.stat(log).st_mtime > turn.activities[0].at


def _shell_spans(turn: Turn) -> list[tuple[float, float]]:
    """While the agent's commands ran. What changed at other times, the user may have changed."""
    starts = {each.call: each.at for each in turn.activities if each.type is Type.INTENT}
    commands = (a for a in turn.activities if a.type is Type.COMMAND and a.call in starts)
    return [(starts[a.call], a.at) for a in commands if not re.search(_RESTORES, a.command)]
