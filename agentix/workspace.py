"""What a use case works with: a worktree, its settings and the store."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

from agentix import project as projects
from agentix import settings, trouble
from agentix.errors import AgentixError, SchemaMismatch
from agentix.project import Project

if TYPE_CHECKING:
    from agentix.privacy.redactor import Redactor
    from agentix.store.connection import Store

Part = TypeVar("Part")
_IDLE_PER_WORKTREE = 4


class Workspace:
    """For one thread at a time. Each part is loaded when it is first used."""

    def __init__(self, project: Project, *, in_hook: bool = False) -> None:
        self.project = project
        self.in_hook = in_hook
        self._kept: dict[object, Any] = {}
        self._opened: object = None
        self._stamp = settings.file_stamp(project)
        self.settings, self.settings_error = settings.load_leniently(project)

    @classmethod
    def here(cls) -> Self:
        """For a command, which stops at a missing store or a broken config."""
        project = projects.here()
        settings.load(project)
        workspace = cls(project)
        _ = workspace.store
        return workspace

    def refresh_settings(self) -> None:
        """For a process that outlives edits to the config."""
        if self._stamp != (stamp := settings.file_stamp(self.project)):
            self._stamp = stamp
            self.settings, self.settings_error = settings.load_leniently(self.project)
            self.__dict__.pop("redactor", None)
            self._close_kept()

    def refresh(self) -> None:
        """Also for one that outlives the store: it may be migrated, purged or replaced."""
        self.refresh_settings()
        if "store" in self.__dict__ and self._store_stamp(self.store) != self._opened:
            self.close()

    def settle_for_the_copy(self) -> None:
        """Before a query: while a team's server is away, read what hooks read, until `refresh`."""
        if not os.path.exists(self.project.path(projects.TEAM_FILE)):
            return
        from agentix.store.connection import Unreachable
        from agentix.store.opening import open_local

        try:
            self.store.now()
        except Unreachable:
            self.close()
            self.store, self._opened = open_local(self.project), object()
            self.store.run("PRAGMA query_only = ON")
            self.store.read_only = True

    def kept(self, make: Callable[["Workspace"], Part]) -> Part:
        """`make(self)`, made once: an open index, a compiled policy. The caller never closes it.

        It is dropped, and closed if it can be, with the store and when the settings change.
        """
        if make not in self._kept:
            self._kept[make] = make(self)
        return cast(Part, self._kept[make])

    @cached_property
    def store(self) -> "Store":
        from agentix.store.opening import open_local, open_store

        store = (open_local if self.in_hook else open_store)(self.project)
        self._opened = self._store_stamp(store)
        return store

    @cached_property
    def redactor(self) -> "Redactor":
        from agentix.privacy.redactor import redactor_for

        return redactor_for(self.settings.privacy)

    @contextmanager
    def noting_trouble(self, kind: str) -> Iterator[None]:
        """For a step whose failure must not stop the next. `status` shows it."""
        try:
            yield
        except Exception as error:
            ours = isinstance(error, AgentixError)
            message = str(error) if ours else f"{type(error).__name__}: {error}"
            trouble.record(self.project, kind, self.redactor.text(message)[:500])

    def close(self) -> None:
        self._close_kept()
        if store := self.__dict__.pop("store", None):
            store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _close_kept(self) -> None:
        while self._kept:
            if close := getattr(self._kept.popitem()[1], "close", None):
                close()

    def _store_stamp(self, store: "Store") -> object:
        from agentix.store import meta
        from agentix.store.connection import StoreError

        try:
            return (
                os.stat(store.path).st_ino,
                store.machine and os.path.exists(self.project.path(projects.TEAM_FILE)),
                store.schema_version(),
                meta.get(store, meta.EPOCH),
            )
        except (OSError, StoreError, SchemaMismatch):
            return object()  # Equal to no other, so that opening it again tells what is wrong.


class Pool:
    """Workspaces that stay open between the calls of a server. Each call has one to itself."""

    def __init__(self, *, in_hook: bool = False) -> None:
        self._in_hook = in_hook
        self._idle: dict[Project, list[Workspace]] = {}

    @contextmanager
    def lend(self, project: Project) -> Iterator[Workspace]:
        if project not in self._idle:
            self._drop_removed_worktrees()
        idle = self._idle.setdefault(project, [])
        try:
            workspace = idle.pop()  # Atomic, so threads need no lock.
        except IndexError:
            workspace = Workspace(project, in_hook=self._in_hook)
        workspace.refresh()
        try:
            yield workspace
        finally:
            if len(idle) < _IDLE_PER_WORKTREE:
                idle.append(workspace)
            else:
                workspace.close()

    def _drop_removed_worktrees(self) -> None:
        for project in list(self._idle):
            if not os.path.isdir(project.git_dir):
                for workspace in self._idle.pop(project, ()):
                    workspace.close()
