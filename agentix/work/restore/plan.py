"""What going back to a point would do. It changes only what a rescue point can give back."""

import os
import stat
from collections.abc import Mapping
from typing import NamedTuple

from agentix import files
from agentix.errors import Refused
from agentix.work.restore import points
from agentix.work.restore.capture import Capture, Modes, Why, capture, look, parents
from agentix.work.restore.points import Point
from agentix.work.restore.vault import Vault
from agentix.workspace import Workspace

LINK = "120000"


class Wanted(NamedTuple):
    blob: str
    mode: int | None  # None for a link.


class Excepted(NamedTuple):
    path: str
    reason: str


class Plan(NamedTuple):
    point: Point
    now: Capture
    write: dict[str, Wanted]
    delete: list[str]
    folders: dict[str, int]  # Those that the point has files in, with their modes.
    chmod: list[str]  # Folders that are there with another mode.
    leave: list[Excepted]
    lost: list[Excepted]


class Preview(NamedTuple):
    id: str
    current_hash: str
    write: list[str]
    delete: list[str]
    leave: list[Excepted]  # There now, and never touched.
    cannot_restore: list[Excepted]
    counts: dict[str, int]  # Of the whole lists, and of the files that stay the same.
    interrupted: str  # The rescue point of an apply that did not finish.


def preview(workspace: Workspace, id: str, *, limit: int = 100) -> Preview:
    vault = Vault(workspace.project)
    plan = make(workspace, vault, id)
    write = [*plan.write, *(f"{folder}/" for folder in plan.chmod)]
    counts = {
        "write": len(write),
        "delete": len(plan.delete),
        "leave": len(plan.leave),
        "cannot_restore": len(plan.lost),
        "unchanged": len(plan.now.stats.keys() - plan.write.keys()) - len(plan.delete),
    }
    return Preview(
        *(plan.point.id, plan.now.hash, write[:limit], plan.delete[:limit]),
        *(plan.leave[:limit], plan.lost[:limit], counts),
        interrupted=(files.read(vault.own("applying")) or b"").decode(),
    )


def make(workspace: Workspace, vault: Vault, id: str) -> Plan:
    point, root = points.get(workspace, id), workspace.project.root
    if point.worktree != workspace.project.name:
        raise Refused(f"{point.id} is of the worktree {point.worktree!r}. Go there to use it.")
    then, now = points.contents(vault, point), capture(workspace, vault)
    wanted, present = _wanted(then.entries, then.modes), _wanted(vault.entries(now.tree), now.modes)
    leave: dict[str, str] = dict(now.left_out)
    delete = []
    for path in sorted(present.keys() - wanted.keys()):
        if why := _covering(then.left_out, path):
            leave[path] = f"{why} when the point was made"
        else:
            delete.append(path)
    lost = {p: f"{why}, and gone" for p, why in then.left_out.items() if not look(f"{root}/{p}")}
    write, going = {}, set(delete)
    for path in (path for path in wanted if wanted[path] != present.get(path)):
        if obstacle := _obstacle(root, path, now, going):
            lost[path] = obstacle
        else:
            write[path] = wanted[path]
    named = {folder for path in wanted if path not in lost for folder in parents(path)}
    folders = {folder: then.modes.other.get(folder, then.modes.folder) for folder in sorted(named)}
    chmod = [
        folder
        for folder, mode in folders.items()
        if _folder_mode(root, folder, going) not in (None, mode)
        and not _covering(now.left_out, folder)
    ]
    excepted = (list(map(Excepted._make, sorted(each.items()))) for each in (leave, lost))
    return Plan(point, now, write, delete, folders, chmod, *excepted)


def _wanted(entries: Mapping[str, tuple[str, str]], modes: Modes) -> dict[str, Wanted]:
    return {
        path: Wanted(blob, None if kind == LINK else modes.other.get(path, modes.file))
        for path, (kind, blob) in entries.items()
    }


def _covering(left_out: Mapping[str, Why], path: str) -> Why | None:
    return next(filter(None, map(left_out.get, (*parents(path), path))), None)


def _folder_mode(root: str, folder: str, going: set[str]) -> int | None:
    info = look(f"{root}/{folder}") if going.isdisjoint(parents(folder)) else None
    return stat.S_IMODE(info.st_mode) if info and stat.S_ISDIR(info.st_mode) else None


def _obstacle(root: str, path: str, now: Capture, going: set[str]) -> str:
    """What is in the way of writing a file, and is in no rescue point."""
    for folder in parents(path):
        if folder in going or not (info := look(f"{root}/{folder}")):
            return ""
        if not stat.S_ISDIR(info.st_mode) or now.left_out.get(folder) is Why.REPOSITORY:
            return f"{folder} is in the way, and is left alone"
    if path in now.stats or not (info := look(f"{root}/{path}")):
        return ""
    if stat.S_ISDIR(info.st_mode) and path not in now.left_out:
        return "" if _empties(root, path, going) else "a folder with left-out files is in the way"
    return f"what is there now is {_covering(now.left_out, path) or 'in no point'}"


def _empties(root: str, folder: str, going: set[str]) -> bool:
    with os.scandir(f"{root}/{folder}") as entries:
        inside = [(f"{folder}/{e.name}", e.is_dir(follow_symlinks=False)) for e in entries]
    return all(_empties(root, p, going) if is_folder else p in going for p, is_folder in inside)
