"""Running git."""

import os
from collections.abc import Iterable, Mapping

from agentix.errors import AgentixError

# Git sets these for its hooks. Inherited, they would point our git at another index or repository.
_REPOSITORY_VARIABLES = frozenset(
    "GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_PREFIX GIT_OBJECT_DIRECTORY "
    "GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_NAMESPACE GIT_CONFIG_PARAMETERS".split()
)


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
    import subprocess  # Most hooks run no git.

    try:
        done = subprocess.run(
            ["git", "--no-optional-locks", "-C", folder, *arguments],
            input=stdin,
            capture_output=True,
            timeout=timeout,
            env={**clean_environment(), **(env or {})},
        )
    except subprocess.TimeoutExpired as error:
        raise GitError(f"git {arguments[0]} took over {timeout:g} seconds") from error
    except OSError as error:
        raise GitError(f"git {arguments[0]} could not run: {error}") from error
    if done.returncode not in accept:
        raise GitError(f"git {arguments[0]}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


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
