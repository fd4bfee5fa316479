"""Answering hooks from a process that has everything loaded. `respond/wire.py` has the protocol."""

import contextlib
import gc
import os
import socket
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import structlog

from agentix import files
from agentix.errors import BadInput
from agentix.project import Project
from agentix.queue import doorbell
from agentix.recall import search
from agentix.respond import request as requests
from agentix.respond import wire
from agentix.workers import presence
from agentix.workspace import Pool

# Each request has a thread. One more is turned away rather than queued, and its hook works alone.
MAX_REQUESTS = 64
_CLIENT_SECONDS = 10
# A request gives up the interpreter at each system call. Behind one that computes, Python's
# default would make it wait 5 ms every time.
_SWITCH_SECONDS = 0.0002

log = structlog.get_logger(__name__)


def run(project: Project) -> None:
    """For good. The service's current folder is the state folder."""
    sys.setswitchinterval(_SWITCH_SECONDS)
    search.keep_model_loaded()
    gc.freeze()  # A full collection of all that the service has imported takes several hooks' time.
    with socket.socket(socket.AF_UNIX) as listener:
        try:
            files.remove(wire.SOCKET)
            listener.bind(wire.SOCKET)
            os.chmod(wire.SOCKET, 0o600)
        except OSError as error:  # Some file systems hold no sockets, and never will.
            log.warning("hooks will do their own work", error=str(error))
            threading.Event().wait()
        listener.listen(MAX_REQUESTS)
        Responder(project).serve(listener)


class Responder:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._workspaces = Pool(in_hook=True)
        self._threads = ThreadPoolExecutor(MAX_REQUESTS)
        self._waiting: set[socket.socket] = set()
        self._lock = threading.Lock()  # No beat may fall into an answer.

    def serve(self, listener: socket.socket) -> None:
        """With no request under way, it sleeps until the next."""
        last_beat = time.monotonic()
        while True:
            listener.settimeout(wire.BEAT_SECONDS if self._waiting else None)
            with contextlib.suppress(TimeoutError, ConnectionError):
                self._admit(listener.accept()[0])
            if time.monotonic() - last_beat >= wire.BEAT_SECONDS:
                self._beat()
                last_beat = time.monotonic()

    def _admit(self, client: socket.socket) -> None:
        if len(self._waiting) >= MAX_REQUESTS or presence.code_was_replaced():
            client.close()
            return
        client.settimeout(_CLIENT_SECONDS)
        client.sendall(wire.GREETING)
        with self._lock:
            self._waiting.add(client)
        self._threads.submit(self._attend, client)

    def _beat(self) -> None:
        with self._lock:
            for client in self._waiting:
                with contextlib.suppress(OSError):  # Its own thread finds that it has gone.
                    os.write(client.fileno(), wire.BEAT)  # Unlike `send`, it never waits.

    def _attend(self, client: socket.socket) -> None:
        with client, contextlib.suppress(OSError):  # The hook has gone, or given up on us.
            try:
                packed = wire.receive(client)
                answer = None if packed is None else self._answer(packed)
            finally:
                with self._lock:
                    self._waiting.remove(client)
            if answer is not None:
                wire.send(client, answer)
        doorbell.ring(self._project)

    def _answer(self, packed: bytes) -> bytes | None:
        """None leaves the request to its hook, which also records what is wrong with it."""
        try:
            request = requests.read(packed)
            payload = requests.payload_of(request)
            if (project := requests.project_of(request, payload)) is None:
                return b""
            if project.common_dir == self._project.common_dir:
                with self._workspaces.lend(project) as workspace:
                    return requests.answer(workspace, request, payload)
        except BadInput:
            return None
        except Exception as error:
            log.error("a hook was left to do its own work", error=type(error).__name__)
        return None
