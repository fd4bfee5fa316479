"""Running a command ourselves, and recording it as a hook would have."""

import contextlib
import os
import shlex
import signal
import subprocess
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import IO, NamedTuple

from agentix.activity import Activity, Type, intent_id
from agentix.capture import ingest, preparation, snapshot, spool
from agentix.errors import AgentixError, BadInput
from agentix.queue.job import Priority
from agentix.store.connection import UNAVAILABLE
from agentix.workspace import Workspace

HOST = "agentix"
COMPOSED = "composed"  # The `tool` of a run whose line agentix put together, and nobody typed.
MAX_OUTPUT_BYTES = 32_000_000
TIMED_OUT = 124  # The exit code that timeout(1) gives.
_LAST_OUTPUT_SECONDS = 1


class Finished(NamedTuple):
    exit_code: int  # As a shell tells it: 128 plus the number of a signal.
    output: bytes  # Both streams as they came, not redacted.
    timed_out: bool
    truncated: bool
    seconds: float


class Ran(NamedTuple):
    intent: Activity  # With the snapshot from before.
    activity: Activity  # Redacted and bounded, with the snapshot from after.
    finished: Finished
    recorded: bool  # False where the state folder is read-only. The host's hook records it there.


def run(
    workspace: Workspace,
    command: str | Sequence[str],
    *,
    cwd: str = "",
    timeout: float | None = None,
    check: bool = False,
    stdin: int | None = subprocess.DEVNULL,
    env: Mapping[str, str] | None = None,
    recorded_as: str = "",
) -> Ran:
    """A string goes through the shell. `check` takes snapshots even for an unknown command.

    `recorded_as` is for a line that we composed: the same without what only this run needs.
    The origin is a hook's, as here too agentix saw for itself what ran and on which files.
    """
    call = os.urandom(8).hex()
    line = recorded_as or (command if isinstance(command, str) else shlex.join(command))
    told = Activity(HOST, "run", call, Type.COMMAND, time.time(), call=call, cwd=cwd, command=line)
    if recorded_as:
        told = told._replace(tool=COMPOSED)
    told = preparation.located(workspace.project, told)
    check = check or preparation.is_check(told)
    intent = told._replace(id=intent_id(call), type=Type.INTENT, action=Type.COMMAND)
    intent = _prepared(workspace, intent, check=check)
    folder = os.path.join(workspace.project.root, told.cwd)
    finished = execute(command, folder, timeout=timeout, stdin=stdin, env=env)
    result = told._replace(
        at=time.time(),
        exit_code=finished.exit_code,
        output=finished.output.decode(errors="replace"),
        truncated=finished.truncated or finished.timed_out,
    )
    result = _prepared(workspace, result, check=check)
    return Ran(intent, result, finished, _record(workspace, [intent, result]))


def execute(
    command: str | Sequence[str],
    folder: str,
    *,
    timeout: float | None = None,
    stdin: int | None = subprocess.DEVNULL,
    env: Mapping[str, str] | None = None,
) -> Finished:
    """Past the timeout, or if we are interrupted, the command is killed with all its children."""
    start, output, timed_out = time.monotonic(), _Output(), False
    try:
        process = subprocess.Popen(
            command,
            shell=isinstance(command, str),
            cwd=folder,
            env={**os.environ, **(env or {})},
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
            # Its own group lets us find orphans. Without a timeout it stays in ours, where the
            # terminal and whoever kills our group still reach it.
            start_new_session=timeout is not None,
        )
    except OSError as error:
        raise BadInput(f"{error.filename} cannot be run: {error.strerror}.") from error
    reader = threading.Thread(target=output.read, args=(process.stdout,), daemon=True)
    reader.start()
    try:
        with termination_raised():
            process.wait(timeout)
    except subprocess.TimeoutExpired:
        timed_out = True
    finally:
        if process.poll() is None:
            kill(process, group=timeout is not None)
    reader.join(_LAST_OUTPUT_SECONDS)  # A server that it started may hold the pipe for good.
    code = process.returncode if process.returncode >= 0 else 128 - process.returncode
    seconds = time.monotonic() - start
    return Finished(TIMED_OUT if timed_out else code, output.text(), timed_out, output.cut, seconds)


class _Output:
    """The start and the end of a stream. It stays in memory, as it is not redacted yet."""

    def __init__(self) -> None:
        self._head, self._tail, self.cut = bytearray(), bytearray(), False

    def read(self, stream: IO[bytes]) -> None:
        half = MAX_OUTPUT_BYTES // 2
        with stream:
            while chunk := stream.read(1 << 16):
                (self._head if len(self._head) < half else self._tail).extend(chunk)
                if len(self._tail) > half:
                    del self._tail[:-half]
                    self.cut = True

    def text(self) -> bytes:
        head, tail = bytes(self._head), bytes(self._tail)
        if not self.cut:
            return head + tail
        # Whole lines only: half a secret would pass the redactor.
        return head.rpartition(b"\n")[0] + b"\n[output cut]\n" + tail.partition(b"\n")[2]


@contextlib.contextmanager
def termination_raised() -> Iterator[None]:
    """Turns SIGTERM into an exception, so that the command does not outlive us."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def leave(number: int, _frame: object) -> None:
        raise SystemExit(128 + number)

    previous = signal.signal(signal.SIGTERM, leave)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)


def kill(process: "subprocess.Popen[bytes]", *, group: bool) -> None:
    import psutil

    # The group misses a child that left it, and the tree one whose parent has exited.
    descendants = psutil.Process(process.pid).children(recursive=True)
    if group and hasattr(os, "killpg"):
        os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    for each in descendants:
        with contextlib.suppress(psutil.NoSuchProcess):
            each.kill()
    process.wait()


def _prepared(workspace: Workspace, activity: Activity, *, check: bool) -> Activity:
    activity = preparation.redacted(workspace, activity)
    return snapshot.attached(workspace, activity) if check else activity


def _record(workspace: Workspace, activities: list[Activity]) -> bool:
    """In the store, or failing that in the spool."""
    try:
        ingest.ingest(workspace.store, activities, priority=Priority.LIVE)
    except (AgentixError, *UNAVAILABLE):
        try:
            megabytes = workspace.settings.queue.spool_megabytes
            spool.write(workspace.project, activities, megabytes=megabytes)
        except (AgentixError, OSError):
            return False
    return True
