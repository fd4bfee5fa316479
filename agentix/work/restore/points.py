"""Making, listing and deleting restore points. None of it needs the store, so a hook may do it.

A point is a commit without parents. Its message has a line that describes it, and a line with
what a tree cannot hold: exact modes, and the paths that were left out.
"""

import json
import time
from enum import StrEnum
from typing import NamedTuple

from agentix import files
from agentix.errors import BadInput
from agentix.results import Page
from agentix.work.restore.capture import Capture, Modes, Why, capture
from agentix.work.restore.copying import LAST, last
from agentix.work.restore.vault import Vault
from agentix.workspace import Workspace

MAX_AUTOMATIC = 200
_REFS = "refs/points/"
_ID_LENGTH = 12
_SHORTEST_ID = 4
_MAX_LABEL = 200
_MAX_NAMED = 3
_GRACE_SECONDS = 3600  # What a capture or an apply that still runs may need.


class Kind(StrEnum):
    MANUAL = "manual"
    AUTOMATIC = "automatic"
    RESCUE = "rescue"


class Point(NamedTuple):
    id: str
    label: str
    kind: Kind
    worktree: str
    created_at: float
    files: int
    left_out: int
    hash: str


class Contents(NamedTuple):
    entries: dict[str, tuple[str, str]]
    modes: Modes
    left_out: dict[str, Why]


def create(
    workspace: Workspace, label: str = "", *, kind: Kind = Kind.MANUAL, seconds: float | None = None
) -> Point:
    """Past `seconds` it gives up with a GitError."""
    vault = Vault(workspace.project, seconds)
    return save(workspace, vault, capture(workspace, vault), label, kind)


def before_loss(workspace: Workspace, label: str, seconds: float) -> str:
    """Make an automatic point, and say what it could not take."""
    vault = Vault(workspace.project, seconds)
    taken = capture(workspace, vault)
    point = save(workspace, vault, taken, label, Kind.AUTOMATIC)
    usual = (Why.IGNORED, Why.PRIVATE)
    odd = [f"{path!r} ({why})" for path, why in sorted(taken.left_out.items()) if why not in usual]
    odd[_MAX_NAMED:] = [f"{len(odd) - _MAX_NAMED} more"] if len(odd) > _MAX_NAMED else []
    told = f"Restore point {point.id} has the files as they are, but for ignored and private ones."
    return f"{told} It also lacks {', '.join(odd)}." if odd else told


def save(workspace: Workspace, vault: Vault, taken: Capture, label: str, kind: Kind) -> Point:
    label = label and " ".join(workspace.redactor.text(label).split())[:_MAX_LABEL]
    counts = (len(taken.stats), len(taken.left_out))
    point = Point("", label, kind, workspace.project.name, time.time(), *counts, taken.hash)
    message = f"{json.dumps(point[1:])}\n\n{json.dumps([taken.modes, taken.left_out])}\n"
    commit = vault.git("commit-tree", taken.tree, stdin=message.encode()).decode().strip()
    ref = vault.path(_REFS + commit[:_ID_LENGTH])  # A new name needs no lock, and so no git.
    files.replace(ref, f"{commit}\n".encode(), durable=True)
    return point._replace(id=commit[:_ID_LENGTH])


def listed(workspace: Workspace, *, limit: int, offset: int = 0) -> Page[Point]:
    """Those of every worktree, the latest first."""
    found = _matching(Vault(workspace.project), "")
    return Page(found[offset : offset + limit], len(found), offset)


def get(workspace: Workspace, id: str) -> Point:
    usable = len(id) >= _SHORTEST_ID and id.isalnum()
    found = _matching(Vault(workspace.project), id.lower()) if usable else []
    if len(found) != 1:
        problem = (
            f"Several restore points start with {id}"
            if found
            else f"There is no restore point {id}"
        )
        raise BadInput(f"{problem}. See `agentix restore-point list`.")
    return found[0]


def contents(vault: Vault, point: Point) -> Contents:
    last_line = vault.git("cat-file", "commit", _REFS + point.id).splitlines()[-1]
    modes, left_out = json.loads(last_line)
    reasons = {path: Why(why) for path, why in left_out.items()}
    return Contents(vault.entries(_REFS + point.id), Modes(*modes), reasons)


def delete(workspace: Workspace, id: str) -> Point:
    point = get(workspace, id)
    _drop(Vault(workspace.project), [point])
    return point


def expire(workspace: Workspace) -> list[Point]:
    """Old points that nobody asked for. One that an unfinished apply made is its only way back."""
    vault = Vault(workspace.project)
    names = (name for name in files.names(vault.folder) if name.startswith("applying-"))
    needed = {(files.read(vault.path(name)) or b"").decode() for name in names}
    oldest = time.time() - workspace.settings.work.restore_point_days * 86400
    unasked = [p for p in _matching(vault, "") if p.kind is not Kind.MANUAL and p.id not in needed]
    surplus = [p for p in unasked if p.kind is Kind.AUTOMATIC][MAX_AUTOMATIC:]
    if old := [point for point in unasked if point.created_at < oldest or point in surplus]:
        _drop(vault, old)
    return old


def _matching(vault: Vault, prefix: str) -> list[Point]:
    if not vault.exists:
        return []
    output = vault.git(
        "for-each-ref", "--format=%(refname:lstrip=2) %(subject)", f"{_REFS}{prefix}*"
    )
    found = []
    for id, _, description in (line.partition(" ") for line in output.decode().splitlines()):
        label, kind, *rest = json.loads(description)
        found.append(Point(id, label, Kind(kind), *rest))
    return sorted(found, key=lambda point: -point.created_at)


def _drop(vault: Vault, points: list[Point]) -> None:
    """With the contents that no other point has."""
    vault.git(
        "update-ref", "--stdin", stdin="".join(f"delete {_REFS}{p.id}\n" for p in points).encode()
    )
    for name in files.names(vault.folder):
        if name.startswith(f"{LAST}-"):  # The next copy builds on it, so what it names must stay.
            vault.git("update-ref", f"refs/{name}", last(vault.path(name))[0])
    vault.git(
        "-c", "gc.writeCommitGraph=false", "gc", "--quiet", f"--prune={_GRACE_SECONDS}.seconds.ago"
    )
