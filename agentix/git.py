"""Running git."""

import os
import time
from collections.abc import Iterable, Mapping

from agentix.errors import AgentixError

# Git sets these for its hooks. Inherited, they would point our git at another index or repository.
_REPOSITORY_VARIABLES = frozenset(
    "GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_PREFIX GIT_OBJECT_DIRECTORY "
    "GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_NAMESPACE GIT_CONFIG_PARAMETERS".split()
)
_SIGKILL = 9
_Done = tuple[int, bytes, bytes]  # The exit code, stdout and stderr.


class GitError(AgentixError):
    pass


def clean_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}


def run(
    folder: str,
    *arguments: str,
    stdin: bytes = b"",
    timeout: float | None = None,
    accept: tuple[int, ...] = (0,),
    env: Mapping[str, str] | None = None,
) -> bytes:
    """Git's output. It takes no optional lock, so it never gets in the way of the user's git."""
    command = ["git", "--no-optional-locks", "-C", folder, *arguments]
    execute = _spawned if os.name == "posix" else _through_subprocess
    try:
        code, output, errors = execute(
            command, stdin, timeout, {**clean_environment(), **(env or {})}
        )
    except OSError as error:
        raise GitError(f"git {arguments[0]} could not run: {error}") from error
    if code not in accept:
        raise GitError(f"git {arguments[0]}: {errors.decode(errors='replace').strip()}")
    return output


def records(output: bytes) -> list[str]:
    """The NUL-ended records that `-z` gives."""
    return os.fsdecode(output).split("\0")[:-1]


def listed_files(root: str) -> list[str]:
    """Tracked files, and untracked ones that git does not ignore."""
    output = run(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return list(dict.fromkeys(records(output)))


def read_blobs(
    folder: str, ids: Iterable[str], *, env: Mapping[str, str] | None = None
) -> dict[str, bytes]:
    """The contents of those objects that the repository has."""
    wanted = "".join(f"{id}\n" for id in ids).encode()
    output = run(folder, "cat-file", "--batch", stdin=wanted, env=env)
    blobs, position = {}, 0
    while position < len(output):
        end = output.index(b"\n", position)
        id, *found = output[position:end].decode().split()
        position = end + 1
        if len(found) == 2:
            blobs[id] = output[position : position + int(found[1])]
            position += int(found[1]) + 1
    return blobs


def _spawned(command: list[str], stdin: bytes, timeout: float | None, env: dict[str, str]) -> _Done:
    """Importing `subprocess` would take a check's hook longer than both of its git commands."""
    import select

    (its_input, feed), (output, its_output), (errors, its_errors) = (os.pipe() for _ in range(3))
    its_ends, pid = (its_input, its_output, its_errors), None
    received = {output: bytearray(), errors: bytearray()}
    unsent, open_ends, poll = memoryview(stdin), {feed, output, errors}, select.poll()
    try:
        try:
            streams = [(os.POSIX_SPAWN_DUP2, end, number) for number, end in enumerate(its_ends)]
            pid = os.posix_spawnp(command[0], command, env, file_actions=streams)
        finally:
            for end in its_ends:
                os.close(end)
        os.set_blocking(feed, False)
        for end in open_ends:
            poll.register(end, select.POLLOUT if end == feed else select.POLLIN)
        began = time.monotonic()
        while open_ends:
            left = None if timeout is None else (began + timeout - time.monotonic()) * 1000
            if left is not None and left <= 0:
                raise TimeoutError(f"it took over {timeout:g} seconds")
            for end, _ in poll.poll(left):
                if end == feed:
                    more = bool(unsent := _feed(end, unsent))
                else:
                    received[end] += (chunk := os.read(end, 1 << 16))
                    more = bool(chunk)
                if not more:
                    poll.unregister(end)
                    open_ends.remove(end)
                    os.close(end)
    finally:
        for end in open_ends:
            os.close(end)
        if pid and open_ends:
            os.kill(pid, _SIGKILL)
        status = os.waitpid(pid, 0)[1] if pid else 0
    return os.waitstatus_to_exitcode(status), bytes(received[output]), bytes(received[errors])


def _feed(pipe: int, unsent: memoryview) -> memoryview:
    try:
        return unsent[os.write(pipe, unsent) :]
    except BrokenPipeError:  # Git has stopped reading, and its exit code says why.
        return unsent[:0]


def _through_subprocess(
    command: list[str], stdin: bytes, timeout: float | None, env: dict[str, str]
) -> _Done:
    import subprocess

    try:
        done = subprocess.run(command, input=stdin, capture_output=True, timeout=timeout, env=env)
    except subprocess.TimeoutExpired as error:
        raise TimeoutError(str(error)) from error
    return done.returncode, done.stdout, done.stderr
