"""Copying the working tree into the vault."""

import contextlib
import json
import os
import stat
from _blake2 import blake2b
from collections import Counter
from collections.abc import Iterable
from enum import StrEnum
from typing import Any, NamedTuple

from agentix import files, git
from agentix.privacy.paths import PrivatePaths
from agentix.work.restore.vault import Vault
from agentix.workspace import Workspace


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
        return blake2b(json.dumps([self.tree, self.modes]).encode(), digest_size=10).hexdigest()


def capture(workspace: Workspace, vault: Vault) -> Capture:
    vault.make()
    root, (paths, ignored) = workspace.project.root, _listed(vault)
    left_out = dict.fromkeys(ignored, Why.IGNORED)
    folders = _real_folders(root, paths)
    most = workspace.settings.work.restore_file_megabytes << 20
    private = PrivatePaths(workspace.settings.privacy.deny_paths)
    stats = {}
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
    return Capture(_tree(vault, stats), _modes(stats, folders), left_out, stats)


def look(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return None


def parents(path: str) -> list[str]:
    """The outermost first."""
    return [path[:end] for end, character in enumerate(path) if character == "/"]


def _listed(vault: Vault) -> tuple[list[str], list[str]]:
    """What the user's git tracks or would track, and what it ignores."""
    root = vault.project.root
    paths = git.records(git.run(root, "ls-files", "-z", timeout=vault.seconds_left))
    options = "--porcelain -z -uall --ignored=matching --no-renames --ignore-submodules=all"
    status = git.records(git.run(root, "status", *options.split(), timeout=vault.seconds_left))
    untracked, ignored = (
        [record[3:].rstrip("/") for record in status if record[0] == sign] for sign in "?!"
    )
    return sorted({*paths, *untracked}), ignored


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
        [(common, _)] = Counter(modes.values()).most_common(1) or [(default, 0)]
        usual.append(common)
        other |= {path: mode for path, mode in modes.items() if mode != common}
    return Modes(usual[0], usual[1], other)


def _tree(vault: Vault, paths: Iterable[str]) -> str:
    """The index only saves reading unchanged files again.

    Each capture works on its own link to it, so none waits for another or leaves a lock behind.
    """
    shared = vault.own("index")
    index, wanted = f"{shared}.{os.urandom(4).hex()}.part", set(paths)
    try:
        with contextlib.suppress(OSError):  # None yet, or a file system without links.
            os.link(shared, index)
        known = git.records(vault.git("ls-files", "-z", index=index))
        if gone := [path for path in known if path not in wanted]:
            vault.git("update-index", "--force-remove", "-z", "--stdin", **_fed(gone, index))
        # Thousands of first copies go into one pack rather than a file each.
        packed = () if known else ("-c", "core.bigFileThreshold=0")
        update = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
        vault.git(*packed, *update, **_fed(paths, index))
        tree = vault.git("write-tree", index=index).decode().strip()
        with contextlib.suppress(FileNotFoundError):  # Git writes none for an empty tree.
            os.replace(index, shared)
        return tree
    finally:
        files.remove(index)


def _fed(paths: Iterable[str], index: str) -> dict[str, Any]:
    return {"stdin": os.fsencode("".join(f"{path}\0" for path in paths)), "index": index}
