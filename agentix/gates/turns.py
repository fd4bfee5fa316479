"""The turn that an agent is ending, and the code that it edited in it."""

import math
import os
import re
from typing import TYPE_CHECKING, NamedTuple
from zlib import crc32

from agentix import activity as activities
from agentix import git
from agentix.activity import Activity, Origin, Snapshot, Type
from agentix.capture.snapshot import UNLISTED
from agentix.checks import shell, trust
from agentix.checks.commands import invocations
from agentix.gates import kinds, pending, unseen
from agentix.project import Project
from agentix.workspace import Workspace

if TYPE_CHECKING:
    from agentix.gates.runs import Run

_TYPES = (Type.PROMPT, Type.EDIT, Type.INTENT, Type.COMMAND, Type.BACKGROUND_RESULT)
# These write files whose content is somebody else's work.
_RESTORES = (
    r"\bgit (?:-C \S+ )?(?:stash|checkout|switch|restore|reset|pull|merge|rebase|cherry-pick)\b"
)


class Turn(NamedTuple):
    id: str
    activities: list[Activity]

    @property
    def may_have_edited(self) -> bool:
        return any(each.type is Type.COMMAND or _edits_code(each) for each in self.activities)


class Writing(NamedTuple):
    """All that a conversation may have changed, in files of any kind, by a tool or a command."""

    began_at: float
    paths: set[str]  # Those that its tools named.

    def is_absent_from(self, project: Project, run: "Run") -> bool:
        """Whether that is proved: the run came first, or its commit and its other files did."""
        if run.at < self.began_at:
            return True
        if run.doubt or not (then := run.snapshot) or UNLISTED in then.changed or not then.head:
            return False
        times = unseen.change_times(project, (file.path for file in then.changed))
        if self.paths.intersection(times) or unseen.within(times, self.began_at, math.inf):
            return False
        asked = ("log", "-1", "--no-show-signature", "--format=%ct", then.head)
        second = git.run(project.root, *asked, accept=(0, 128))
        return bool(second) and int(second) + 1 <= self.began_at


def ending(workspace: Workspace, stop: Activity) -> Turn:
    """From the last prompt on."""
    prompted = workspace.store.value(
        "SELECT at FROM activity WHERE session = ? AND host = ? AND type = ? AND at <= ? "
        "ORDER BY at DESC LIMIT 1",
        *(stop.session, stop.host, Type.PROMPT, stop.at),
    )
    latest = conversation(workspace, stop, since=prompted or 0)
    began = max((each.at for each in latest if each.type is Type.PROMPT), default=0)
    turn = [each for each in latest if each.at >= began and each.worktree == stop.worktree]
    name = crc32(f"{stop.host} {stop.session}".encode())
    # A host that tells no prompts has no turns, and only the subject limits the stop gate there.
    return Turn(f"{name:08x}-{began or stop.at:.6f}", turn)


def conversation(workspace: Workspace, stop: Activity, since: float = 0) -> list[Activity]:
    """Its prompts, edits and commands up to the stop, in order, and without their long texts."""
    waiting = list(map(_bare, pending.spooled(workspace.project, stop.session)))
    rows = workspace.store.scan(
        "SELECT body FROM activity WHERE session = ? AND host = ? AND type IN (?, ?, ?, ?, ?) "
        "AND at >= ?",
        *(stop.session, stop.host, *_TYPES, since),
    )
    own = {
        each.id: each
        for each in (*waiting, *(_bare(activities.loads(body)) for (body,) in rows))
        if (each.host, each.session, each.origin) == (stop.host, stop.session, Origin.HOOK)
    }
    return sorted((a for a in own.values() if a.at <= stop.at), key=lambda each: each.at)


def code_edits(project: Project, turn: Turn, present: Snapshot) -> dict[str, float]:
    """When each code file was last edited in the turn, by a tool or from the shell."""
    dirty, moved = {file.path for file in present.changed}, _head_moved(project, turn)
    edits = {each.path: each.at for each in turn.activities if _edits_code(each)}
    if clean := [path for path in edits if path not in dirty]:
        # An edit that was taken back is none, and neither is one to a file that git ignores.
        asked = b"".join(os.fsencode(path) + b"\0" for path in clean)
        ignored = git.run(
            project.root, "check-ignore", "-z", "--stdin", stdin=asked, accept=(0, 1, 128)
        )
        unsure = moved or UNLISTED in present.changed
        kept = set(clean).difference(git.records(ignored)) if unsure else set()
        edits = {path: at for path, at in edits.items() if path in dirty or path in kept}
    spans = _shell_spans(turn)
    written = dirty.union(_committed(project, turn) if moved and spans else ())
    for path, at in unseen.change_times(project, filter(kinds.is_code, written)).items():
        if any(start < at <= end for start, end in spans):
            edits[path] = max(at, edits.get(path, 0))
    return edits


def writing(told: list[Activity]) -> Writing:
    edits = list(filter(_may_edit, told))
    return Writing(edits[0].at if edits else math.inf, {each.path for each in edits})


def _may_edit(activity: Activity) -> bool:
    if activity.type is Type.EDIT:
        return not activity.failed and not os.path.isabs(activity.path)
    line = shell.steps(activity.command)
    checks = {call.step for call in invocations(line) if "--fix" not in line[call.step].words}
    return any(trust.may_edit(step) for number, step in enumerate(line) if number not in checks)


def _bare(activity: Activity) -> Activity:
    return activity._replace(output="", old="", new="", snapshot=None, blobs=())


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


def _committed(project: Project, turn: Turn) -> list[str]:
    since = f"--since=@{int(turn.activities[0].at)} +0000"
    asked = ("log", since, "-z", "--name-only", "--no-show-signature", "--format=")
    return git.records(git.run(project.root, *asked, accept=(0, 128)))


def _shell_spans(turn: Turn) -> list[tuple[float, float]]:
    """While the agent's commands ran. What changed at other times, the user may have changed."""
    starts = {each.call: each.at for each in turn.activities if each.type is Type.INTENT}
    commands = (a for a in turn.activities if a.type is Type.COMMAND and a.call in starts)
    return [(starts[a.call], a.at) for a in commands if not re.search(_RESTORES, a.command)]
