"""What each host captures and enforces, and whether agentix is really wired into it."""

import json
import os
import shutil
from contextlib import closing
from typing import NamedTuple

from agentix import activity, files
from agentix.capture import spool
from agentix.errors import Status
from agentix.hosts.contract import PROBE
from agentix.install import command, edits, hosts, servers, user
from agentix.project import Project
from agentix.store.opening import open_local

_FIX = "Run `agentix doctor --fix`."
_UPDATE = "Run `agentix update`."
_SPOOL_FILES_READ = 200


class HostState(NamedTuple):
    name: str
    installed: bool
    problem: str | None
    last_event_at: float | None
    events: tuple[str, ...]
    abilities: hosts.Abilities


class Overview(NamedTuple):
    status: Status
    capturing: bool
    items: list[HostState]
    total: int


def overview(project: Project, limit: int) -> Overview:
    chosen, latest = hosts.chosen(project), _latest_stored(project) | _latest_waiting(project)
    items = [
        HostState(
            name,
            name in chosen,
            problem(project, name) if name in chosen else None,
            latest.get(name),
            wiring.events,
            wiring.abilities,
        )
        for name, wiring in hosts.WIRING.items()
    ]
    return Overview(Status.OK, not is_off(project), items[:limit], len(items))


def is_off(project: Project) -> bool:
    return os.path.exists(project.path("off"))


def switch(project: Project, *, on: bool) -> None:
    """Hooks look for this marker before anything else."""
    marker = os.path.join(project.folder(), "off")
    files.remove(marker) if on else files.replace(marker, b"")


def problem(project: Project, name: str) -> str | None:
    """What keeps this host's hooks from working, as far as its settings show."""
    try:
        commands = _commands(project, name)
        gone = [path for line in commands.values() if (path := command.missing_file(project, line))]
    except (ValueError, RecursionError, OSError) as error:
        file = hosts.WIRING[name].hooks_file
        return f"{file} cannot be read ({error}). Correct it, then run `agentix init`."
    if gone:
        return f"The hooks name {gone[0]}, which is gone. {_UPDATE}"
    if missing := [event for event in hosts.WIRING[name].events if event not in commands]:
        return f"The {name} hooks for {', '.join(missing)} are missing. {_FIX}"
    return None


def test_event_problem(project: Project, name: str) -> str | None:
    """Sends an event that is answered, and not recorded, through each installed command."""
    import subprocess

    for line in set(_commands(project, name).values()):
        # A cloned file can hold any command, so only one that agentix wrote is run.
        if line not in (command.hook_command(name), command.portable_command(name)):
            return f"A {name} hook is not the one that this agentix installs. {_UPDATE}"
        event = {PROBE: (nonce := os.urandom(8).hex()), "cwd": project.root}
        try:
            answer = subprocess.run(
                ["sh", "-c", line],
                cwd=project.root,
                input=json.dumps(event).encode(),
                capture_output=True,
                timeout=command.TIMEOUT_SECONDS,
            ).stdout
        except subprocess.TimeoutExpired:
            answer = b""
        if nonce.encode() not in answer:
            return f"The {name} hook did not answer a test event. {_FIX}"
    return None


def server_problem(project: Project, name: str) -> str | None:
    try:
        words = servers.registered(name, _text(project, hosts.WIRING[name].mcp_file))
        fix = _FIX
        if not words and name in user.registered():
            words, fix = user.server(name), "Run `agentix init --global`."
    except (ValueError, RecursionError) as error:
        return f"The {name} MCP settings cannot be read ({error}). Correct them."
    if not words:
        return f"The MCP server is not registered with {name}. {fix}"
    if os.path.isabs(words[0]) and not shutil.which(words[0]):
        return f"The {name} MCP server runs {words[0]}, which is gone. {fix}"
    if words[0] == "agentix" and not shutil.which("agentix"):
        return f"The {name} MCP server runs `agentix`, which is not on the PATH. Add it there."
    return None


def _commands(project: Project, name: str) -> dict[str, str]:
    return edits.installed_commands(name, _text(project, hosts.WIRING[name].hooks_file))


def _text(project: Project, file: str) -> str:
    return (files.read(os.path.join(project.root, file)) or b"").decode()


def _latest_stored(project: Project) -> dict[str, float | None]:
    """Of this clone, and not of a team. No body is read for a host that has never been heard."""
    spans = "SELECT host, min(id), max(id) FROM activity GROUP BY host"
    # Only an activity that a hook did not send has an origin in its body.
    latest = (
        "SELECT at FROM activity WHERE host = ? AND id BETWEEN ? AND ? AND body NOT LIKE ? "
        "ORDER BY id DESC LIMIT 1"
    )
    with closing(open_local(project)) as store:
        return {
            host: store.value(latest, host, first, last, '%, "origin": "%')
            for host, first, last in store.rows(spans)
            if host in hosts.WIRING
        }


def _latest_waiting(project: Project) -> dict[str, float]:
    latest = {}
    for path in sorted(spool.waiting(project))[-_SPOOL_FILES_READ:]:
        try:
            first = activity.loads((files.read(path) or b"").partition(b"\n")[0])
        except (ValueError, TypeError, KeyError):
            continue  # Ingest has just taken it, or will report it as unreadable.
        latest[first.host] = first.at
    return latest
