"""The shell command that hosts run for a hook."""

import os
import shlex
import site
import sys

import agentix

_PACKAGE = os.path.dirname(agentix.__file__)
_CLIENT = ("agentix", "hooks", "client.py")
TIMEOUT_SECONDS = 10


def hook_command(host: str) -> str:
    """It exits 0 even when this environment has been deleted: some hosts block a tool otherwise."""
    installed = {*site.getsitepackages(), site.getusersitepackages()}
    libraries = [os.path.dirname(_PACKAGE), *(folder for folder in sys.path if folder in installed)]
    client = os.path.join(os.path.dirname(_PACKAGE), *_CLIENT)
    words = [sys.executable, "-I", "-S", client, host, *dict.fromkeys(libraries)]
    return f"{shlex.join(word.replace(os.sep, '/') for word in words)} || true"


def is_ours(command: object) -> bool:
    return isinstance(command, str) and "/".join(_CLIENT) in command


def missing_file(command: str) -> str | None:
    """The interpreter or the client, if an installed command names one that has gone."""
    python, _, _, client, *_ = shlex.split(command)
    return next((path for path in (python, client) if not os.path.exists(path)), None)
