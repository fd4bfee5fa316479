"""What a use case works with: a worktree, its settings and the store."""

from functools import cached_property
from typing import TYPE_CHECKING, Self

from agentix import project as projects
from agentix import settings
from agentix.project import Project

if TYPE_CHECKING:
    from agentix.privacy.redactor import Redactor
    from agentix.store.connection import Store


class Workspace:
    """For one thread. Each part is loaded when it is first used."""

    def __init__(self, project: Project, *, in_hook: bool = False) -> None:
        self.project = project
        self._in_hook = in_hook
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

    @cached_property
    def store(self) -> "Store":
        from agentix.store.opening import open_local, open_store

        return (open_local if self._in_hook else open_store)(self.project)

    @cached_property
    def redactor(self) -> "Redactor":
        from agentix.privacy.redactor import redactor_for

        return redactor_for(self.settings.privacy)

    def close(self) -> None:
        if store := self.__dict__.pop("store", None):
            store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
