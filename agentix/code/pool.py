"""Spreading batches of work over child processes.

`multiprocessing` cannot do it: the service's workers are daemonic, so it refuses them children,
and they have threads, so a fork is unsafe. These children are new interpreters that read a pipe,
and so end when their parent does, however it dies.
"""

import contextlib
import marshal
import subprocess
import sys
from collections import deque
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from typing import IO, Any

from agentix.errors import AgentixError


def send(pipe: IO[bytes], message: Any) -> None:
    data = marshal.dumps(message)
    pipe.write(len(data).to_bytes(4) + data)
    pipe.flush()


def received(pipe: IO[bytes]) -> Iterator[Any]:
    while header := pipe.read(4):
        yield marshal.loads(pipe.read(int.from_bytes(header)))


class _Child:
    def __init__(self, module: str, setup: Any) -> None:
        self._setup = [setup]
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    def ask(self, batch: list[str]) -> Any:
        """None if the child died."""
        assert self._process.stdin and self._process.stdout
        messages, self._setup = [*self._setup, batch], []
        try:
            for message in messages:
                send(self._process.stdin, message)
            return next(received(self._process.stdout), None)
        except (OSError, EOFError, ValueError):
            return None

    def end(self) -> None:
        self._process.kill()
        with contextlib.suppress(BrokenPipeError), self._process:
            pass  # Leaving closes its pipes and reaps it.


def mapped(
    module: str, setup: Any, batches: list[list[str]], count: int
) -> Iterator[tuple[list[str], Any]]:
    """Each batch with its answer, in any order. A single item that kills its child gets None."""
    waiting = deque(batches)
    with ThreadPoolExecutor(count) as threads, contextlib.ExitStack() as children:

        def start() -> _Child:
            child = _Child(module, setup)
            children.callback(child.end)
            if child.ask([]) is None:
                raise AgentixError(
                    f"`{sys.executable} -m {module}` does not start. Reinstall agentix."
                )
            return child

        idle = [future.result() for future in [threads.submit(start) for _ in range(count)]]
        busy: dict[Any, tuple[_Child, list[str]]] = {}
        answered: list[tuple[list[str], Any]] = []
        while waiting or busy or answered:
            while idle and waiting:
                child, batch = idle.pop(), waiting.popleft()
                busy[threads.submit(child.ask, batch)] = child, batch
            yield from answered  # Only now, so that the children work while the caller does.
            answered = []
            for future in wait(busy, return_when=FIRST_COMPLETED).done:
                child, batch = busy.pop(future)
                if (answer := future.result()) is None:
                    child.end()
                    child = start()
                idle.append(child)
                if answer is None and len(batch) > 1:
                    waiting += [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
                else:
                    answered.append((batch, answer))
