"""Finding a repository, its worktrees and the folder that holds agentix's state."""

import os
from typing import NamedTuple

from agentix import files
from agentix.errors import NoStore

MAIN_WORKTREE = "."
MACHINE_FILE, TEAM_FILE = "machine", "team.json"


class Project(NamedTuple):
    """One worktree of a repository. All worktrees share `state`."""

    root: str
    git_dir: str
    common_dir: str

    @property
    def state(self) -> str:
        return os.path.join(self.common_dir, "agentix")

    @property
    def machine(self) -> str:
        """This clone's name, from the day it first joins a team."""
        return (files.read(self.path(MACHINE_FILE)) or b"").decode()

    @property
    def worktree(self) -> str:
        """The worktree's name in the store, where a teammate's clone may have one like it."""
        return f"{machine}:{self.name}" if (machine := self.machine) else self.name

    @property
    def name(self) -> str:
        """The worktree's name in its clone, which stays the same when the project is moved."""
        return MAIN_WORKTREE if self.git_dir == self.common_dir else os.path.basename(self.git_dir)

    @property
    def initialised(self) -> bool:
        return os.path.isdir(self.state)

    def path(self, *parts: str) -> str:
        """A path in the state folder."""
        return os.path.join(self.state, *parts)

    def folder(self, *parts: str) -> str:
        """A folder in the state folder, made if it is missing."""
        if not self.initialised:
            raise NoStore(f"agentix is not set up in {self.root}. Run `agentix init` there.")
        path = self.path(*parts)
        os.makedirs(path, mode=0o700, exist_ok=True)
        return path

    def cache(self, name: str) -> str:
        """The path of one of this worktree's caches, which may be deleted at any time."""
        prefix = "main" if self.name == MAIN_WORKTREE else f"worktree-{self.name}"
        return self.path("cache", f"{prefix}.{name}")

    def keep(self, name: str, content: bytes) -> bool:
        """Write a small cache. False where the state folder is missing, read-only or full."""
        try:
            self.folder("cache")
            files.replace(self.cache(name), content)
        except (OSError, NoStore):
            return False
        return True

    def relative(self, path: str, cwd: str = "") -> str:
        """A path from the root, with forward slashes. One outside the project stays absolute."""
        full = os.path.normpath(os.path.join(self.root, cwd, path))
        if not self._holds(full):
            full = os.path.realpath(full)
        if self._holds(full):
            full = full[len(self.root) + 1 :] or "."
        return full.replace(os.sep, "/")

    def _holds(self, path: str) -> bool:
        return path == self.root or path.startswith(self.root + os.sep)


def find(start: str) -> Project | None:
    """The repository around a folder. Reads git's files, as starting git would slow a hook."""
    folder = os.path.realpath(start)
    while (git_dir := _git_dir(folder)) is None:
        if folder == (folder := os.path.dirname(folder)):
            return None
    shared = files.read(os.path.join(git_dir, "commondir"))
    return Project(folder, git_dir, _follow(git_dir, shared) if shared else git_dir)


def here() -> Project:
    if project := find(os.getcwd()):
        return project
    raise NoStore(
        f"{os.getcwd()} is not inside a git repository. "
        "Change to your project's folder, or run `git init` first."
    )


def worktrees(project: Project) -> list[Project]:
    """Every worktree of the repository that is still on disk."""
    linked = os.path.join(project.common_dir, "worktrees")
    roots = [project.root, os.path.dirname(project.common_dir)]
    for name in sorted(files.names(linked)):
        if marker := files.read(os.path.join(linked, name, "gitdir")):
            roots.append(os.path.dirname(_follow(os.path.join(linked, name), marker)))
    found = dict.fromkeys(find(root) for root in roots if os.path.isdir(root))
    return [each for each in found if each and each.common_dir == project.common_dir]


def _git_dir(folder: str) -> str | None:
    marker = os.path.join(folder, ".git")
    if os.path.isfile(os.path.join(marker, "HEAD")):
        return os.path.realpath(marker)
    pointer = files.read(marker) if os.path.isfile(marker) else None
    if pointer and pointer.startswith(b"gitdir:"):
        return _follow(folder, pointer.removeprefix(b"gitdir:"))
    return None


def _follow(base: str, pointer: bytes) -> str:
    return os.path.realpath(os.path.join(base, os.fsdecode(pointer.strip())))
