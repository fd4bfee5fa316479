"""`init` and `uninstall`."""

import os
import shutil
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from agentix import files, settings
from agentix import project as projects
from agentix.errors import NoStore, Status
from agentix.install import command, edits, githooks, hosts, user
from agentix.install.journal import Change, Edit, Journal, Outcome, locked
from agentix.project import Project
from agentix.store import migrate, opening
from agentix.workers import control


class Setup(NamedTuple):
    status: Status
    state: str | None  # None when only the user's own settings were changed.
    hosts: list[str]
    changes: list[Change]
    next_steps: Sequence[str] = ()
    dry_run: bool = False
    purged: bool = False
    search: str | None = None


def init(
    project: Project,
    names: Sequence[str] = (),
    *,
    dry_run: bool = False,
    for_user: bool = False,
    instructions: Sequence[str] = (),
) -> Setup:
    """Safe to run again: it brings our entries up to date and adds no second one."""
    names = list(dict.fromkeys([*hosts.chosen(project), *names])) or hosts.in_use(project.root)
    settings.load(project)
    changes = user.register(names, dry_run=dry_run) if for_user else []
    wanted = _edits(project, names, names if for_user else user.registered())
    wanted += [edits.instructions(project, file) for file in instructions]
    if dry_run:
        changes += [_journal(project).apply(edit, dry_run=True) for edit in wanted]
    else:
        with locked(project.state):
            _create_store(project)
            hosts.choose(project, names)
            changes += _apply(project, wanted)
    steps = _next_steps(project, names, wanted, changes)
    return Setup(_status(changes), project.state, names, changes, steps, dry_run)


def init_user(names: Sequence[str], *, dry_run: bool = False) -> Setup:
    """`init --global` outside any project."""
    names = list(names) or hosts.in_use(None)
    changes = user.register(names, dry_run=dry_run)
    steps = ["Run `agentix init` in each project that is to have a memory."]
    return Setup(_status(changes), None, names, changes, steps, dry_run)


def refresh(project: Project, *, tracked_too: bool = True) -> Setup:
    """Install the chosen hosts' hooks as this version and this environment need them."""
    with locked(project.state):
        names = hosts.chosen(project)
        wanted = _edits(project, names, user.registered())
        changes = _apply(project, [edit for edit in wanted if tracked_too or not edit.shared])
    steps = _next_steps(project, names, wanted, changes) if names else []
    return Setup(_status(changes), project.state, names, changes, steps)


def uninstall(project: Project, *, purge: bool = False) -> Setup:
    """Undo our edits and stop the service. Memory stays unless `purge` is given."""
    if not project.initialised:
        raise NoStore(f"agentix is not set up in {project.root}, so there is nothing to remove.")
    with locked(project.state):
        journal, names = _journal(project), hosts.chosen(project)
        changes = [journal.undo(edit) for edit in reversed(_undoable(project, journal, names))]
        files.remove(command.launcher(project))
        if (status := _status(changes)) is Status.OK:
            hosts.choose(project, [])
    control.stop(project)
    steps = githooks.lines_to_remove(project)
    if purged := purge and status is Status.OK:  # The journal is still needed after a failure.
        shutil.rmtree(project.state)
    return Setup(status, project.state, names, changes, steps, purged=purged)


def uninstall_user() -> Setup:
    names, changes = user.registered(), user.unregister()
    steps = ["Run `agentix init` again in each project that is to keep the MCP server."]
    return Setup(_status(changes), None, names, changes, steps if names else [])


def _create_store(project: Project) -> None:
    if not os.path.exists(opening.store_path(project)):
        migrate.create(f"{opening.store_path(project)}.new")
        os.replace(f"{opening.store_path(project)}.new", opening.store_path(project))
    opening.open_local(project).close()
    settings.load(project)  # Now that there is a folder for it, this leaves the copy for hooks.


def _apply(project: Project, wanted: list[Edit]) -> list[Change]:
    if wanted:
        command.write_launcher(project)
    journal = _journal(project)
    return [journal.apply(edit) for edit in wanted]


def _edits(project: Project, names: list[str], without_mcp: Iterable[str]) -> list[Edit]:
    """Tracked files change in this worktree only. The others get them with the commit."""
    if not names:
        return []
    in_worktrees = [
        edit
        for worktree in projects.worktrees(project)
        for edit in edits.for_hosts(worktree, names, without_mcp)
        if worktree == project or not edit.shared
    ]
    return [edits.exclusion(project, names), *in_worktrees, *githooks.edits(project)]


def _undoable(project: Project, journal: Journal, names: list[str]) -> list[Edit]:
    found = [edits.exclusion(project, names), *githooks.every_edit(project)]
    for worktree in projects.worktrees(project):
        found += edits.for_hosts(worktree, names)
        blocks = (edits.instructions(worktree, file) for file in edits.INSTRUCTION_FILES)
        found += filter(journal.knows, blocks)
    return found


def _next_steps(
    project: Project, names: list[str], wanted: list[Edit], changes: list[Change]
) -> list[str]:
    changed = {c.path for c in changes if c.outcome in (Outcome.CREATED, Outcome.UPDATED)}
    steps = [hosts.WIRING[n].next_step for n in names if hosts.WIRING[n].hooks_file in changed]
    shared = {project.relative(edit.path) for edit in wanted if edit.shared}
    if tracked := [path for path in edits.paths(names) if path in shared & changed]:
        steps.append(
            f"Review and commit {', '.join(tracked)}. Tracked files get entries with no path of "
            "this machine, so an MCP server named there needs `agentix` on the host's PATH."
        )
    return [*steps, *githooks.lines_to_add(project)]


def _journal(project: Project) -> Journal:
    return Journal(project.state, shown=project.relative)


def _status(changes: list[Change]) -> Status:
    return Status.DEGRADED if any(c.outcome is Outcome.SKIPPED for c in changes) else Status.OK
