"""The shell command that hosts run for a hook."""

import os
import shlex
import site
import sys

import agentix
from agentix.hosts.contract import CLIENT

_PACKAGE = os.path.dirname(agentix.__file__)
TIMEOUT_SECONDS = 10


def hook_command(host: str) -> str:
    """It exits 0 even when this environment has been deleted: some hosts block a tool otherwise."""
    client = os.path.join(os.path.dirname(_PACKAGE), CLIENT)
    return f"{shlex.join([*isolated(client), host, *libraries()])} || true"


def isolated(script: str) -> list[str]:
    """The words that run a script of ours without Python's slow search for packages."""
    return [_slashed(sys.executable), "-I", "-S", _slashed(script)]


def libraries() -> list[str]:
    installed = {*site.getsitepackages(), site.getusersitepackages()}
    folders = [os.path.dirname(_PACKAGE), *(folder for folder in sys.path if folder in installed)]
    return list(dict.fromkeys(map(_slashed, folders)))


def is_ours(command: object) -> bool:
    return isinstance(command, str) and CLIENT in command


def missing_file(command: str) -> str | None:
    """The interpreter or the client, if an installed command names one that has gone."""
    python, _, _, client, *_ = shlex.split(command)
    return next((path for path in (python, client) if not os.path.exists(path)), None)


def _slashed(path: str) -> str:
    return path.replace(os.sep, "/")
