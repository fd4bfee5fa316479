"""Starting the project's app for a visit, and stopping it."""

import os
import signal
import socket
import subprocess
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from agentix.capture.running import kill, termination_raised
from agentix.errors import AgentixError
from agentix.gates.guard.judging import judge_command
from agentix.gates.guard.model import Decision
from agentix.workspace import Workspace


class Missing(AgentixError):
    """There is no browser or no app, so nothing can be said."""


@contextmanager
def served(workspace: Workspace) -> Iterator[None]:
    settings = workspace.settings.frontend
    if not settings.start.strip():
        raise Missing("no command starts the app. Name it as `[frontend] start`.")
    if (judged := judge_command(workspace, settings.start)).decision is not Decision.ALLOW:
        raise Missing(f"the guard stops `[frontend] start`: {judged.reason}")
    if _listens(settings.port):  # It may be another program, or other files.
        raise Missing(f"port {settings.port} is in use. Stop that, or change `[frontend] port`.")
    process = subprocess.Popen(
        settings.start,
        shell=True,
        cwd=workspace.project.root,
        env={**os.environ, "BROWSER": "none"},  # Or Vite and others would open a tab each time.
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    output = deque[bytes](maxlen=200)
    reader = threading.Thread(target=_read, args=(process.stdout, output), daemon=True)
    reader.start()

    def failed(why: str) -> Missing:
        reader.join(1)
        said = workspace.redactor.text(b"".join(tuple(output)).decode(errors="replace"))
        said = " ".join(said.split())[-400:]
        return Missing(f"{why}. Its last output: {said}" if said else f"{why}.")

    try:
        with termination_raised():
            deadline = time.monotonic() + settings.start_seconds
            while not _listens(settings.port):
                if time.monotonic() > deadline:
                    raise failed(f"the app did not listen on port {settings.port} in time")
                with suppress(subprocess.TimeoutExpired):
                    code = process.wait(0.05)
                    raise failed(f"`{settings.start}` exited with {code} before the app listened")
            yield
    finally:
        if process.returncode is None:
            kill(process, group=True)
        elif hasattr(os, "killpg"):  # What it put in the background.
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def _read(pipe: IO[bytes], output: deque[bytes]) -> None:
    with pipe:
        output.extend(pipe)


def _listens(port: int) -> bool:
    try:
        socket.create_connection(("localhost", port), timeout=1).close()
    except OSError:
        return False
    return True
