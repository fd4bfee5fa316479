"""The hosts that agentix can be installed in, and the state of each installation."""

import json
from typing import Protocol

from agentix import files
from agentix.install import claude, command
from agentix.install.journal import Edit
from agentix.project import Project


class Installer(Protocol):
    def edits(self, project: Project) -> list[Edit]: ...
    def events(self) -> tuple[str, ...]: ...
    def installed_commands(self, project: Project) -> dict[str, str]: ...


INSTALLERS: dict[str, Installer] = {"claude": claude}


def chosen(project: Project) -> list[str]:
    """The hosts that `init` was run for."""
    return list(json.loads(files.read(project.path("hosts.json")) or b"[]"))


def choose(project: Project, hosts: list[str]) -> None:
    files.replace(project.path("hosts.json"), json.dumps(hosts).encode())


def problem(project: Project, host: str) -> str | None:
    """What keeps this host's hooks from working."""
    installer = INSTALLERS[host]
    try:
        commands = installer.installed_commands(project)
        gone = [path for each in commands.values() if (path := command.missing_file(each))]
    except (ValueError, AttributeError, TypeError) as error:
        return (
            f"The {host} settings cannot be read ({error}). Correct them, then run `agentix init`."
        )
    if gone:
        return f"The {host} hooks run {gone[0]}, which is gone. Run `agentix doctor --fix`."
    if missing := [event for event in installer.events() if event not in commands]:
        return f"The {host} hooks for {', '.join(missing)} are missing. Run `agentix doctor --fix`."
    return None
