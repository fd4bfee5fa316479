"""Telling whose transcript a file is, and whether it is about this project."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from types import ModuleType

from agentix import project as projects
from agentix.activity import Activity, Origin
from agentix.capture.preparation import located, openable
from agentix.hosts.contract import Payload, text
from agentix.importers.item import Entries, Skipped
from agentix.importers.transcripts import claude, codex, gemini
from agentix.project import Project

HOSTS = (gemini, codex, claude)


def host_of(rows: list[Payload]) -> ModuleType | None:
    """By a file's first rows."""
    return next((host for host in HOSTS if any(map(host.recognises, rows))), None)


def folders() -> list[str]:
    """Where this user's hosts keep their transcripts."""
    paths = (os.path.join(os.path.expanduser("~"), host.FOLDER) for host in HOSTS)
    return [path for path in paths if os.path.isdir(path)]


def read(
    project: Project, host: ModuleType, first: Payload, rows: Iterable[object], *, named: bool
) -> Entries:
    """One that was `named` may also come from a folder that is gone: the project has moved."""
    worktrees = sorted(projects.worktrees(project), key=lambda each: -len(each.root))
    unread = 0

    def readable(row: object) -> bool:
        nonlocal unread
        unread += not isinstance(row, dict)
        return isinstance(row, dict)

    activities: Iterator[Activity] = host.activities(filter(readable, rows))
    if host is gemini:  # It records no folder, only a hash of one.
        roots = {hashlib.sha256(each.root.encode()).hexdigest(): each.root for each in worktrees}
        folder = roots.get(text(first["projectHash"]), "")
        opening = list(activities) if folder or named else []
        folder = folder or openable(_common_folder(opening))
    else:
        opening = list(islice(activities, 1))
        folder = openable(opening[0].cwd) if opening else ""
    homes = [each for each in worktrees if folder and not os.path.isabs(each.relative(folder))]
    if named and not os.path.isdir(folder):
        homes.append(project._replace(root=folder or project.root))
    if not homes:
        yield Skipped("a conversation about another project")
        return
    for activity in chain(opening, activities):
        yield located(homes[0], activity)._replace(origin=Origin.IMPORT)
    yield from [Skipped("an unreadable line of a transcript")] * unread


def _common_folder(activities: list[Activity]) -> str:
    folders = [os.path.dirname(each.path) for each in activities if os.path.isabs(each.path)]
    return os.path.commonpath(folders) if folders else ""
