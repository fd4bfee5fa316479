"""`init` and `uninstall`."""

import os
import re
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple

from filelock import FileLock

from agentix import project as projects
from agentix import settings
from agentix.errors import NoStore, Status
from agentix.install import githooks, hosts
from agentix.install.journal import Change, Edit, Journal, Outcome
from agentix.project import Project
from agentix.store import migrate, opening
from agentix.workers import control

_BLOCK = re.compile(r"(?ms)^# agentix begin\n.*?^# agentix end\n")


class Setup(NamedTuple):
    status: Status
    state: str
    hosts: list[str]
    changes: list[Change]
    dry_run: bool = False


def init(project: Project, names: Sequence[str] = (), *, dry_run: bool = False) -> Setup:
    """Safe to run again: it brings our entries up to date and adds no second one."""
    names = list(dict.fromkeys([*hosts.chosen(project), *names])) or ["claude"]
    settings.load(project)
    if dry_run:
        changes = [Journal(project).apply(edit, dry_run=True) for edit in _edits(project, names)]
        return Setup(_status(changes), project.state, names, changes, dry_run=True)
    os.makedirs(project.state, mode=0o700, exist_ok=True)
    with _locked(project):
        if not os.path.exists(opening.store_path(project)):
            migrate.create(f"{opening.store_path(project)}.new")
            os.replace(f"{opening.store_path(project)}.new", opening.store_path(project))
        opening.open_store(project).close()
        settings.load(project)  # Now that there is a folder for it, this leaves the copy for hooks.
        hosts.choose(project, names)
    changes = refresh(project)
    return Setup(_status(changes), project.state, names, changes)


def refresh(project: Project) -> list[Change]:
    """Install the chosen hosts' hooks as this version and this environment need them."""
    with _locked(project):
        journal = Journal(project)
        return [journal.apply(edit) for edit in _edits(project, hosts.chosen(project))]


def uninstall(project: Project) -> Setup:
    """Undo our edits and stop the service. Memory stays."""
    if not project.initialised:
        raise NoStore(f"agentix is not set up in {project.root}, so there is nothing to remove.")
    with _locked(project):
        journal, names = Journal(project), hosts.chosen(project)
        changes = [journal.undo(edit) for edit in _edits(project, list(hosts.INSTALLERS))]
        hosts.choose(project, [])
    control.stop(project)
    return Setup(_status(changes), project.state, names, changes)


def _edits(project: Project, names: list[str]) -> list[Edit]:
    def for_hosts(worktree: Project) -> list[Edit]:
        return [edit for name in names for edit in hosts.INSTALLERS[name].edits(worktree)]

    edits = [edit for worktree in projects.worktrees(project) for edit in for_hosts(worktree)]
    private = [project.relative(edit.path) for edit in for_hosts(project)]
    return [_exclusion(project, private), *edits, *githooks.edits(project)] if names else []


def _exclusion(project: Project, paths: list[str]) -> Edit:
    """These files hold this machine's paths, so git must not offer them for a commit."""
    block = "".join(["# agentix begin\n", *(f"/{path}\n" for path in paths), "# agentix end\n"])
    return Edit(
        os.path.join(project.common_dir, "info", "exclude"),
        add=lambda text: text + ("\n" if text and not text.endswith("\n") else "") + block,
        remove=lambda text: _BLOCK.sub("", text),
    )


def _status(changes: list[Change]) -> Status:
    return Status.DEGRADED if any(c.outcome is Outcome.SKIPPED for c in changes) else Status.OK


def _locked(project: Project) -> AbstractContextManager[object]:
    return FileLock(project.path("install.lock"), timeout=60, mode=0o600)
