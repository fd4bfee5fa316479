"""Waking idle workers through a named pipe. A missed ring costs one slow poll, never a job."""

import contextlib
import os
from enum import StrEnum

from agentix.project import Project


class Lane(StrEnum):
    """A ring reaches one listener, so workers that take different jobs have different bells."""

    LIVE = "live"
    ANY = "any"


def ring(project: Project, *lanes: Lane) -> bool:
    """Ring the given bells, or all. False if no worker is listening."""
    heard = False
    for lane in lanes or Lane:
        try:
            bell = os.open(_path(project, lane), os.O_WRONLY | getattr(os, "O_NONBLOCK", 0))
        except OSError:
            continue
        heard = True
        with contextlib.suppress(OSError):  # A full pipe has been rung enough.
            os.write(bell, b".")
        os.close(bell)
    return heard


class Doorbell:
    def __init__(self, project: Project, lanes: tuple[Lane, ...]) -> None:
        self._bells = []
        for lane in lanes:
            with contextlib.suppress(FileExistsError):
                os.mkfifo(_path(project, lane), 0o600)
            # Holding the writing end too keeps the pipe from reporting its end after each ring.
            self._bells.append(os.open(_path(project, lane), os.O_RDWR | os.O_NONBLOCK))

    def wait(self, seconds: float) -> bool:
        """True if it rang."""
        import select

        return bool(select.select(self._bells, [], [], seconds)[0])

    def silence(self) -> None:
        for bell in self._bells:
            with contextlib.suppress(BlockingIOError):
                os.read(bell, 1 << 16)


def _path(project: Project, lane: Lane) -> str:
    return project.path(f"doorbell.{lane}")
