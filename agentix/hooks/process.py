"""A hook's process: it answers in time and exits 0, whatever is broken.

Until the responder has failed it, this loads only `os` and `_socket` beyond Python's own start.
"""

import _signal  # type: ignore[import-not-found]  # `signal` builds enums for a millisecond.
import os
import sys
import time

from agentix.respond import wire

DEADLINE_SECONDS = 8
MAX_PAYLOAD_BYTES = 64_000_000


class Overdue(BaseException):
    """Not an Exception, so that no step on the way swallows it."""


def main(host: str) -> None:
    """Never returns."""
    # Whoever does the work, and however often, the event has this one time and name.
    known = (host, time.time(), os.urandom(8).hex(), _folder())
    payload = b""
    try:
        _set_alarm(DEADLINE_SECONDS)
        payload = _payload()
        request = wire.pack(*known, payload)
        state = _state(known[-1]) or _state(os.environ.get("CLAUDE_PROJECT_DIR", ""))
        if state and (answer := wire.ask(state, request)) is not None:
            sys.stdout.buffer.write(answer)
            sys.stdout.flush()
        else:
            import gc

            gc.disable()  # The imports would start collections that find nothing.
            from agentix.hooks import cold

            cold.answer(request)
    except BaseException as error:
        _set_alarm(0)
        from agentix.hooks import cold

        cold.record_failure(wire.pack(*known, payload), error)
    finally:
        os._exit(0)  # Tearing the interpreter down would only keep the host waiting.


def _payload() -> bytes:
    if len(payload := sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)) > MAX_PAYLOAD_BYTES:
        from agentix.errors import BadInput

        raise BadInput(f"the payload is over {MAX_PAYLOAD_BYTES:,} bytes")
    return payload


def _folder() -> str:
    try:
        return os.getcwd()
    except OSError:  # The agent has deleted it. The payload may still name the project.
        return os.sep


def _state(folder: str) -> str | None:
    """Where a responder may be: a quick guess, which the responder checks with `project.find`."""
    while folder:
        git_dir = os.path.join(folder, ".git")
        if os.path.isfile(git_dir):
            git_dir = _pointed_at(folder, git_dir)
            git_dir = _pointed_at(git_dir, os.path.join(git_dir, "commondir"))
        if os.path.isdir(state := os.path.join(git_dir, "agentix")):
            return state
        if folder == (folder := os.path.dirname(folder)):
            break
    return None


def _pointed_at(base: str, pointer: str) -> str:
    try:
        with open(pointer, "rb") as file:
            return os.path.join(base, os.fsdecode(file.read().removeprefix(b"gitdir:").strip()))
    except OSError:
        return base


def _set_alarm(seconds: int) -> None:
    def expire(*_: object) -> None:
        raise Overdue

    if hasattr(_signal, "alarm"):
        _signal.signal(_signal.SIGALRM, expire)
        _signal.alarm(seconds)
