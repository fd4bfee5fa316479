"""Bringing a project up to this version of agentix, and going back to a backup."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from typing import NamedTuple

from agentix import __version__, settings
from agentix.errors import Status
from agentix.install import hosts, setup
from agentix.install.journal import Change
from agentix.project import Project
from agentix.store import backup, membership, migrate, mirror, opening
from agentix.workers import control


class Updated(NamedTuple):
    status: Status
    version: str
    checked_only: bool
    migrations: list[str]
    backup: str | None
    hooks: list[Change]
    next_steps: Sequence[str] = ()


def update(project: Project, *, check: bool = False) -> Updated:
    """Hooks go on spooling meanwhile, so no event is missed."""
    settings.load(project)
    with ExitStack() as stack:
        store, server = stack.enter_context(closing(opening.connect(project))), None
        if team := membership.find(project):
            server = stack.enter_context(closing(opening.open_server(project, team, checked=False)))
            store = server.local
        pending = sorted(
            {name for each in (store, server) if each for name in opening.pending_migrations(each)}
        )
        if check:
            changes = setup.init(project, dry_run=True).changes if hosts.chosen(project) else []
            status = Status.SCHEMA_MISMATCH if pending else Status.OK
            return Updated(status, __version__, True, pending, None, changes)
        copy = None
        with control.stopped(project):
            if pending:
                with store.transaction():  # Other writers wait, so the backup is what is migrated.
                    copy = backup.create(project, label="update").path
                    migrate.migrate(store)
                if server:
                    migrate.migrate_server(server)
                    mirror.pull(server)
            done = setup.refresh(project)
    return Updated(done.status, __version__, False, pending, copy, done.changes, done.next_steps)


def restore(project: Project, source: str | None) -> backup.Restored:
    project.folder("backups")
    with control.stopped(project):
        return backup.restore(project, source)
