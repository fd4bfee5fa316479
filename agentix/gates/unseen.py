"""What can change a check's result and still leave the subject as it was.

A snapshot leaves out ignored files, and cannot see an edit that was undone. A file's change time,
which no program can set, shows both.
"""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress

from agentix import git
from agentix.capture import snapshot
from agentix.gates import kinds
from agentix.project import Project

_SETTINGS = (".ini", ".cfg", ".toml")
# These runners compile a file again only if its modification time is later than their last build.
BUILT_BY_TIME = {"cargo": ".rs", "maven": ".java"}
_SAVE_SECONDS = 0.1  # Between an editor's write and its rename.


def listed(project: Project) -> list[str]:
    return [path for path in git.listed_files(project.root) if not snapshot.is_by_product(path)]


def untracked(project: Project) -> list[str]:
    paths = _list(project, "--others", "--exclude-standard")
    return [path for path in paths if not snapshot.is_by_product(path)]


def ignored_code(project: Project) -> list[str]:
    """Ignored code and settings that lie among the project's own files, as a `conftest.py` may."""
    paths = _list(project, "--others", "--ignored", "--exclude-standard", "--directory")
    return [path for path in paths if kinds.is_code(path) or path.endswith(_SETTINGS)]


def change_times(project: Project, paths: Iterable[str]) -> dict[str, float]:
    """For a file that is gone, the time of the nearest folder that is left."""
    times = {}
    for path in paths:
        full = os.path.join(project.root, path)
        while not os.path.lexists(full):
            full = os.path.dirname(full)
        times[path] = os.lstat(full).st_ctime
    return times


def file_times(project: Project) -> dict[str, float]:
    """The change time of every file that is part of the subject."""
    return {path: status.st_ctime for path, status in _statuses(project, listed(project))}


def backdated(project: Project) -> dict[str, tuple[float, float]]:
    """Compiled sources that came with an older time, as by `mv x.bak x`: that, and the true one."""
    globs = (f"*{ending}" for ending in BUILT_BY_TIME.values())
    paths = _list(project, "--cached", "--others", "--exclude-standard", "--", *globs)
    return {
        path: (status.st_mtime, status.st_ctime)
        for path, status in _statuses(project, paths)
        if status.st_mtime < status.st_ctime - _SAVE_SECONDS
    }


def redate(project: Project) -> None:
    """Make the next build see the backdated files."""
    for path in backdated(project):
        with suppress(OSError):  # A tree that is read-only has not been edited here.
            os.utime(os.path.join(project.root, path))


def within(times: dict[str, float], start: float, end: float) -> list[str]:
    return [path for path, at in times.items() if start < at <= end]


def _statuses(project: Project, paths: list[str]) -> Iterator[tuple[str, os.stat_result]]:
    """Of those that are there. A folder is a submodule, whose time says nothing."""
    for path in paths:
        with suppress(FileNotFoundError, NotADirectoryError):
            if not stat.S_ISDIR((status := os.lstat(f"{project.root}/{path}")).st_mode):
                yield path, status


def _list(project: Project, *options: str) -> list[str]:
    return git.records(git.run(project.root, "ls-files", "-z", *options))
