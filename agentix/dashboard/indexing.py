"""Bringing the code index up to date as the dashboard starts, so that no page waits for it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from agentix.code import links
from agentix.code.index import CodeIndex
from agentix.project import Project
from agentix.workspace import Workspace

_QUICKLY_READ = 100  # Files.


class Behind(NamedTuple):
    read: int
    total: int


class Indexing:
    def __init__(self, project: Project) -> None:
        self._behind: Behind | None = None
        self._known = threading.Event()
        threading.Thread(target=self._run, args=(project,), daemon=True).start()

    def behind(self) -> Behind | None:
        """How far it has come, while that is too long to wait for."""
        self._known.wait()
        return self._behind

    def _run(self, project: Project) -> None:
        # The graph's own query meets any fault again, and its page shows it.
        with suppress(Exception), Workspace(project) as here, CodeIndex(here) as index:
            index.sweep(self._progress)
            links.catch_up(index)
        self._behind = None
        self._known.set()

    @contextmanager
    def _progress(self, total: int) -> Iterator[Callable[[int], None]]:
        def advance(count: int) -> None:
            if total > _QUICKLY_READ:
                self._behind = Behind(count + (self._behind.read if self._behind else 0), total)
                self._known.set()

        advance(0)
        yield advance
