"""What a point takes of the working tree, and what it leaves out."""

import json
import os
import stat
import time
from _blake2 import blake2b
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from enum import StrEnum
from typing import NamedTuple

from agentix import files, git
from agentix.privacy.paths import PrivatePaths
from agentix.work.restore.copying import copy
from agentix.work.restore.vault import Vault
from agentix.workspace import Workspace

MANY_FILES = 2000


class Why(StrEnum):
    """A path is left out, with all that is below it."""

    IGNORED = "ignored"
    PRIVATE = "private"
    LARGE = "too large"
    REPOSITORY = "another repository"
    SPECIAL = "not a regular file"
    UNREADABLE = "unreadable"


class Modes(NamedTuple):
    """Git keeps one bit of a mode. These are the commonest ones, and those that differ."""

    file: int
    folder: int
    other: dict[str, int]


class Capture(NamedTuple):
    tree: str
    modes: Modes
    left_out: dict[str, Why]
    stats: dict[str, os.stat_result]  # Of the files and links in `tree`, from before the copy.

    @property
    def hash(self) -> str:
        return blake2b(
            json.dumps([self.tree, self.modes], sort_keys=True).encode(), digest_size=10
        ).hexdigest()


class _Seen(NamedTuple):
    stats: dict[str, os.stat_result]
    left_out: dict[str, Why]
    folders: dict[str, int]


def capture(workspace: Workspace, vault: Vault) -> Capture:
    began = time.time()
    with ThreadPoolExecutor(1) as beside:  # Git walks the folders as long as we look at the files.
        status = beside.submit(_status, vault)
        tracked = _seen(workspace, _tracked(vault))
    untracked = _seen(workspace, [path for sign, path in status.result() if sign == "?"])
    ignored = {path: Why.IGNORED for sign, path in status.result() if sign == "!"}
    stats = tracked.stats | untracked.stats
    modes = _modes(stats, tracked.folders | untracked.folders)
    left_out = ignored | tracked.left_out | untracked.left_out
    return Capture(copy(vault, stats, seen_at=began), modes, left_out, stats)


def prepare(workspace: Workspace) -> None:
    """Copy ahead of a large project's first point, for which a hook may lack the time.

    Nobody asked for it, so it takes only files that the user's git holds as they are.
    """
    vault, began = Vault(workspace.project), time.time()
    if (
        not os.path.exists(done := vault.own("prepared"))
        and len(paths := _tracked(vault)) >= MANY_FILES
    ):
        changed = {path for _, path in _status(vault)}
        copy(vault, _seen(workspace, [p for p in paths if p not in changed]).stats, seen_at=began)
        files.replace(done, b"")


def _seen(workspace: Workspace, paths: list[str]) -> _Seen:
    root = workspace.project.root
    folders = _real_folders(root, paths)
    most = workspace.settings.work.restore_file_megabytes << 20
    private = PrivatePaths(workspace.settings.privacy.deny_paths)
    stats, left_out = {}, {}
    for path in paths:
        if path.rpartition("/")[0] not in folders or not (info := look(full := f"{root}/{path}")):
            continue
        if why := _left_out(full, info, most):
            left_out[path] = why
        elif path in private:
            left_out[path] = Why.PRIVATE
        elif not stat.S_ISDIR(info.st_mode):
            stats[path] = info
    del folders[""]
    return _Seen(stats, left_out, folders)


def look(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return None


def parents(path: str) -> list[str]:
    """The outermost first."""
    return [path[:end] for end, character in enumerate(path) if character == "/"]


def _tracked(vault: Vault) -> list[str]:
    return git.records(git.run(vault.project.root, "ls-files", "-z", timeout=vault.seconds_left))


def _status(vault: Vault) -> list[tuple[str, str]]:
    """The paths that the user's git finds changed, untracked (`?`) or ignored (`!`)."""
    options = "--porcelain -z -uall --ignored=matching --no-renames --ignore-submodules=all"
    output = git.run(vault.project.root, "status", *options.split(), timeout=vault.seconds_left)
    return [(record[0], record[3:].rstrip("/")) for record in git.records(output)]


def _real_folders(root: str, paths: Iterable[str]) -> dict[str, int]:
    """With their modes. Git still tracks files in a folder that has since become a link."""
    named = {""}
    for path in paths:
        while (path := path.rpartition("/")[0]) not in named:
            named.add(path)
    found = {"": 0}
    for folder in sorted(named)[1:]:
        info = look(f"{root}/{folder}") if folder.rpartition("/")[0] in found else None
        if info and stat.S_ISDIR(info.st_mode):
            found[folder] = stat.S_IMODE(info.st_mode)
    return found


def _left_out(path: str, info: os.stat_result, most: int) -> Why | None:
    if stat.S_ISREG(info.st_mode):
        if info.st_size > most:
            return Why.LARGE
        readable = info.st_mode & 0o444 == 0o444 or os.access(path, os.R_OK)
        return None if readable else Why.UNREADABLE
    if stat.S_ISDIR(info.st_mode):
        return Why.REPOSITORY if os.path.lexists(f"{path}/.git") else None
    return None if stat.S_ISLNK(info.st_mode) else Why.SPECIAL


def _modes(stats: dict[str, os.stat_result], folders: dict[str, int]) -> Modes:
    regular = {p: stat.S_IMODE(i.st_mode) for p, i in stats.items() if stat.S_ISREG(i.st_mode)}
    usual, other = [], dict[str, int]()
    for modes, default in ((regular, 0o644), (folders, 0o755)):
        [(common, _)] = Counter(sorted(modes.values())).most_common(1) or [(default, 0)]
        usual.append(common)
        other |= {path: mode for path, mode in modes.items() if mode != common}
    return Modes(usual[0], usual[1], other)
