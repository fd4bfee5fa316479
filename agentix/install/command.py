"""The shell command that hosts run for a hook."""

import os
import shlex
import site
import sys

import agentix
from agentix import files, hosts
from agentix.hosts.contract import CLIENT, LAUNCHER
from agentix.project import Project

_PACKAGE = os.path.dirname(agentix.__file__)
TIMEOUT_SECONDS = 10


def hook_command(host: str) -> str:
    """It exits 0 even when this environment has been deleted: some hosts block a tool otherwise.

    The client itself never fails, so the second, slower call is made only when it has moved. A
    reinstall on a newer Python does that, and would leave every project unguarded until `update`.
    """
    client = os.path.join(os.path.dirname(_PACKAGE), CLIENT)
    python, *_ = words = [*isolated(client), host, *libraries()]
    searching = shlex.join([python, "-I", "-m", "agentix.hooks.client", host])
    return f"{shlex.join(words)} || {searching} 2>/dev/null || true"


def portable_command(host: str) -> str:
    """For a committed file. It does nothing in a clone where agentix is not set up."""
    return f'sh "$(git rev-parse --git-common-dir)/{LAUNCHER}" {host} 2>/dev/null || true'


def launcher(project: Project) -> str:
    return os.path.join(project.common_dir, LAUNCHER)


def write_launcher(project: Project) -> None:
    cases = "".join(f"{host}) {hook_command(host)} ;;\n" for host in hosts.NAMES)
    files.replace(launcher(project), os.fsencode(f'case "$1" in\n{cases}esac\n'))


def isolated(script: str) -> list[str]:
    """The words that run a script of ours without Python's slow search for packages."""
    return [_slashed(sys.executable), "-I", "-S", _slashed(script)]


def libraries() -> list[str]:
    installed = {*site.getsitepackages(), site.getusersitepackages()}
    folders = [os.path.dirname(_PACKAGE), *(folder for folder in sys.path if folder in installed)]
    return list(dict.fromkeys(map(_slashed, folders)))


def is_ours(command: str) -> bool:
    return CLIENT in command or LAUNCHER in command


def missing_file(project: Project, command: str) -> str | None:
    """The interpreter or the client, if an installed command names one that has gone."""
    if LAUNCHER in command:
        if (script := files.read(launcher(project))) is None:
            return launcher(project)
        command = os.fsdecode(script).partition(") ")[2]
    python, _, _, client, *_ = shlex.split(command)
    return next((path for path in (python, client) if not os.path.exists(path)), None)


def _slashed(path: str) -> str:
    return path.replace(os.sep, "/")
