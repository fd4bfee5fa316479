"""Which paths can be leased, and when two of them collide."""

import os
import sys
from collections.abc import Iterable

from agentix.errors import BadInput, Refused
from agentix.project import Project

EVERYTHING = "."
_MAX_PATHS = 500
_IGNORES_CASE = sys.platform in ("darwin", "win32")


def checked(project: Project, given: Iterable[str]) -> list[str]:
    """From the root and through links, without those that another of them covers."""
    paths = sorted({_checked(project, each) for each in given})
    if len(paths) > _MAX_PATHS:
        raise BadInput(f"That is over {_MAX_PATHS} paths. Name the folders that hold them.")
    return [p for p in paths if not any(other != p and covers(other, p) for other in paths)]


def covers(folder: str, path: str) -> bool:
    """Whether `path` is `folder` or lies in it."""
    if _IGNORES_CASE:
        folder, path = folder.casefold(), path.casefold()
    return folder in (EVERYTHING, path) or path.startswith(f"{folder}/")


def overlap(one: str, other: str) -> bool:
    return covers(one, other) or covers(other, one)


def _checked(project: Project, given: str) -> str:
    if not given or not given.isprintable():
        raise BadInput(f"{given!r} cannot be leased: a path must be printable and not empty.")
    full = os.path.realpath(os.path.join(project.root, given))
    path = project.relative(full)
    if os.path.isabs(path) or ".git" in path.lower().split("/"):
        raise Refused(f"{given} is outside the project's files. Give a path in {project.root}.")
    if ("*" in path or "?" in path) and not os.path.lexists(full):
        raise BadInput(f"{given} is a pattern. Name files, or the folder that holds them.")
    return path
